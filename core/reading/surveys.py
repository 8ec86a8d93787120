"""Headers of several rows, as SurveyMonkey, Qualtrics and merged cells give."""

from itertools import pairwise, zip_longest

import pyarrow.compute as pc

from .grid import Cells, is_blank
from .header import TopRows

NOT_TICKED = "not chosen"
_PLACEHOLDERS = {"Response", "Open-Ended Response"}  # stand below a question that has one column
_IMPORT_ID = '{"ImportId"'


def import_row(top: TopRows) -> int | None:
    """The last row of a Qualtrics header, below the names and usually the questions."""
    return next((i for i in (1, 2) if i < len(top.rows) and top.rows[i][0].startswith(_IMPORT_ID)), None)


def heads_two_rows(top: TopRows, i: int) -> bool:
    """Whether the row holds questions or groups, and the next one their parts."""
    if not 0 <= i < len(top.rows) - 2 or top.lines[i + 1] > top.lines[i] + 1:
        return False
    upper, lower = top.rows[i], top.rows[i + 1]
    if len(upper) != len(lower) or top.value_columns[i]:
        return False
    placeholders = [j for j, cell in enumerate(lower) if cell in _PLACEHOLDERS]
    if placeholders:  # unless it is an answer, as in a trial with the outcome “Response”
        return not any(row[j : j + 1] == [lower[j]] for row in top.rows[i + 2 :] for j in placeholders) and (
            len(placeholders) > 1 or not top.value_columns[i + 1]
        )
    filled = [j for j, cell in enumerate(upper) if cell]
    spans = any(later > earlier + 1 and lower[earlier + 1] for earlier, later in pairwise(filled))
    repeats = any(earlier and earlier == later for earlier, later in pairwise(upper))
    is_needed = "" in lower or len(set(lower)) < len(lower)  # the lower row alone would not name the columns
    return (
        (spans or repeats)
        and is_needed
        and bool(top.word_columns[i + 1] & top.numeric_columns)
        and not top.value_columns[i + 1]
    )


def joined(upper: list[str], lower: list[str]) -> list[str]:
    """A question stands over its first column only."""
    headings, question = [], ""
    for own, part in zip_longest(upper, lower, fillvalue=""):
        question = own or (question if part else "")
        headings.append(": ".join(filter(None, [question, "" if part in _PLACEHOLDERS else part])))
    return headings


def with_unticked(cells: Cells, option: str) -> Cells:
    """A tick box holds its option or nothing, and nothing is an answer too."""
    blank = is_blank(cells)
    is_ticked = pc.equal(pc.utf8_trim_whitespace(cells), option).to_numpy()
    return (
        pc.if_else(blank, NOT_TICKED, cells)
        if option and is_ticked.any() and (blank | is_ticked).all()
        else cells
    )
