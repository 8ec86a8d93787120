"""Columns of text: one spelling for each label, and notices of likely mistakes."""

import re
import unicodedata
from collections import defaultdict

from ..support.errors import Notice, listing, quote
from .notices import QUOTED_CELL_LENGTH
from .numbers import SEVERAL_NUMBERS

_MINOR_PUNCTUATION = re.compile(
    r"(?<=[^\W\d])[ _-](?=[^\W\d])"  # a space, underscore or hyphen between letters
    r"|[.,;:!]+$"
    r"|['’]"
)
_MIN_ROWS_PER_LABEL = 2  # on average; below this a column is free text, not a category
_SEVERAL_NUMBERS_CELLS = 20  # enough to tell that a whole column was left unsplit


def merge_spellings(name: str, cells: list[str], counts: list[int], notices: list[Notice]) -> list[str]:
    """Each of a column's distinct cells, which occur `counts` times, in its commonest letter case."""
    caseless = [unicodedata.normalize("NFKC", cell).casefold() for cell in cells]
    commonest_first = sorted(range(len(cells)), key=lambda i: -counts[i])
    spellings: dict[str, str] = {}
    for i in commonest_first:
        spellings.setdefault(caseless[i], cells[i])
    labels = [spellings[key] for key in caseless]

    _report_merged(name, cells, labels, notices)
    is_category = sum(counts) >= _MIN_ROWS_PER_LABEL * len(spellings)
    if is_category:
        _report_similar(name, spellings, notices)
    _report_several_numbers(name, cells, notices)
    return labels


def _report_merged(name: str, cells: list[str], labels: list[str], notices: list[Notice]) -> None:
    merged = {cell: label for cell, label in zip(cells, labels) if cell != label}
    if merged:
        targets = dict.fromkeys(merged.values())
        message = (
            f"In {quote(name)}, labels that differ only in letter case were merged: "
            f"{listing(merged.keys(), 3)} into {listing(targets, 3)}."
        )
        notices.append(Notice("merged_labels", message, (name,)))


def _report_similar(name: str, spellings: dict[str, str], notices: list[Notice]) -> None:
    """Labels that differ only in punctuation may be different things, so they are not merged."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for caseless, label in spellings.items():
        groups[_MINOR_PUNCTUATION.sub("", caseless)].append(label)
    similar = next((group for group in groups.values() if len(group) > 1), None)
    if similar:
        message = (
            f"In {quote(name)}, {listing(similar)} count as different labels. "
            "If they mean the same, correct the file."
        )
        notices.append(Notice("similar_labels", message, (name,), serious=True))


def _report_several_numbers(name: str, cells: list[str], notices: list[Notice]) -> None:
    if all(re.match(SEVERAL_NUMBERS, cell) for cell in cells[:_SEVERAL_NUMBERS_CELLS]):
        example = quote(cells[0][:QUOTED_CELL_LENGTH])
        message = (
            f"{quote(name)} holds several numbers in each cell, such as {example}. "
            "If they are separate columns, choose spaces or tabs as the separator."
        )
        notices.append(Notice("several_numbers", message, (name,), serious=True))
