"""Notices as a short list: the one that matters most comes first, and those of one kind are merged."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..support.errors import Notice, listing

# Among the serious ones, and among the rest. What is not listed follows.
ORDER = (
    "survival",
    "which_event",
    "counts",
    "giveaway",
    "perfect_fit",
    "missing_code",
    "maybe_group",
    "wide",
    "few_rows",
    "missing",
    "gap_code",
    "na_gap",
    "skewed_outcome",
    "few_values",
    "rare_level",
    "skewed",
    "bend",
    "influential",
    "mostly_empty",
    "marked",
    "left_out",
)
ASKED_SINGLY = ("maybe_group",)  # each is a question of its own
MAX_IN_FULL = 2  # messages of one kind
ALL_IN_FULL = ("left_out",)  # each has another reason


def to_do(notices: Iterable[Notice]) -> list[Notice]:
    by_kind: dict[object, list[Notice]] = {}
    for notice in notices:
        by_kind.setdefault(notice if notice.kind in ASKED_SINGLY else notice.kind, []).append(notice)
    return sorted(map(_merged, by_kind.values()), key=_place)


def _place(notice: Notice) -> tuple[bool, int]:
    return not notice.serious, ORDER.index(notice.kind) if notice.kind in ORDER else len(ORDER)


def _merged(notices: Sequence[Notice]) -> Notice:
    """The later ones are named by their columns."""
    first, *others = notices = sorted(notices, key=_place)
    in_full = len(notices) if first.kind in ALL_IN_FULL or not all(n.columns for n in others) else MAX_IN_FULL
    sentences = [notice.message for notice in notices[:in_full]]
    named = {name for notice in notices[:in_full] for name in notice.columns[:1]}
    if rest := [name for notice in notices[in_full:] for name in notice.columns if name not in named]:
        sentences.append(f"Likewise {listing(dict.fromkeys(rest))}.")
    remedy = first.remedy
    for other in others:
        remedy = remedy.together_with(other.remedy) if remedy and other.remedy else remedy
    columns = tuple(dict.fromkeys(name for notice in notices for name in notice.columns))
    return replace(first, message=" ".join(sentences), columns=columns, remedy=remedy)
