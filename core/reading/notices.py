"""What the reader's notices have in common."""

from collections import defaultdict
from functools import reduce
from typing import Literal

from ..support.errors import Notice, Remedy, counted, listing, quote

# A message quotes only this many characters, because a cell or a row can be of any length.
QUOTED_CELL_LENGTH = 40
QUOTED_ROW_LENGTH = 60

_MAX_PER_KIND = 4  # a wide table could otherwise repeat one notice for every column


def stray_notice(name: str, holds: Literal["numbers", "dates"], stray: dict[str, int]) -> Notice:
    """`stray` counts each text that could not be read."""
    examples = listing((cell[:QUOTED_CELL_LENGTH] for cell in stray), 3)
    message = (
        f"{quote(name)} holds {holds}, but has other text in {counted(sum(stray.values()), 'cell')}, "
        f"read as missing: {examples}. "
        "Correct the file, declare the text as a missing code, or make the column a category."
    )
    return Notice("stray_text", message, (name,), serious=holds == "numbers")


def summarise(notices: list[Notice]) -> tuple[Notice, ...]:
    """The same notices, with one for the rest where a kind recurs in many columns."""
    by_kind: defaultdict[str, list[Notice]] = defaultdict(list)
    for notice in notices:
        by_kind[notice.kind].append(notice)
    kept: list[Notice] = []
    for group in by_kind.values():
        if len(group) > _MAX_PER_KIND and all(notice.columns for notice in group):
            in_full = _MAX_PER_KIND - 1
            kept += group[:in_full]
            kept.append(_merged(group[in_full:]))
        else:
            kept += group
    return tuple(kept)


def _merged(notices: list[Notice]) -> Notice:
    first = notices[0]
    names = tuple(name for notice in notices for name in notice.columns)
    message = f"{first} The same kind of thing was found in {listing(names[1:])}."
    remedies = [notice.remedy for notice in notices if notice.remedy]
    remedy = reduce(Remedy.together_with, remedies) if remedies else None
    return Notice(first.kind, message, names, any(notice.serious for notice in notices), remedy)
