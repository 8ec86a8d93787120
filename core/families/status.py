"""The column that says whether a row's time ended in the event, or was censored."""

import re
from dataclasses import replace

import pandas as pd

from ..reading.codes import Level, levels_of
from ..support.errors import VarsiftError, listing, quote
from .outcome import MAX_CLASSES, Outcome

# What such columns are called. In the first kind a yes is the event, and in the second it is censoring.
OF_EVENTS = re.compile(
    r"status|event|dea[dt]|died|deceased|mortal|relaps|recur|progress|fail|churn|attrition|arrest|observed"
    r"|^(?:delta|fustat|fstat|d)$",
    re.IGNORECASE,
)
OF_CENSORING = re.compile(r"censored|cnsr|alive|surviv(?:ed|or)|living", re.IGNORECASE)
OF_EITHER = re.compile(r"cens(?!us)", re.IGNORECASE)  # published tables use "cens" and "censor" both ways
STATUS_NAME, MAX_KINDS = re.compile(r"f?u?.?stat(?:us)?|event(?:.?type)?|cause", re.IGNORECASE), 4
NO, YES = {"0", "false", "f", "no", "n"}, {"1", "true", "t", "yes", "y"}
CENSORED_LABEL = re.compile(
    r"^(?:no|not|non|none)(?:\b|_)|(?<!un)cens|alive|living|surviv|free|\bactive|ongoing|stay|retain|lost",
    re.IGNORECASE,
)
EVENT_LABEL = re.compile(r"event|dea[dt]|died|deceased|relaps|recur|progress|fail|churn", re.IGNORECASE)


def read_status(cells: pd.Series, event: Level | None) -> Outcome:
    """From its cells in the rows used."""
    name = quote(cells.name)
    if cells.nunique() > MAX_CLASSES:
        raise VarsiftError(
            f"The status, {name}, has {cells.nunique():,} different values. Choose the column that says "
            "whether each row's time ended in the event, such as 1 for died and 0 for censored."
        )
    status = Outcome(str(cells.name), levels_of(cells), event)
    if event is not None:
        return status.with_event()
    if len(status.levels) > 2:
        raise VarsiftError(
            f"The status, {name}, has more than two values: {listing(status.levels)}. Choose the one that is "
            "the event, and the others will count as censored."
        )
    event = clear_event(status.name, status.levels)
    if len(status.levels) == 1 and event is None:
        raise VarsiftError(
            f"There are no events: the status, {name}, is {quote(status.levels[0])} in every row used. "
            "Choose another status or, if that value is the event, name it so."
        )
    return replace(status, event=event).with_event()


def clear_event(name: str, levels: tuple[Level, ...]) -> Level | None:
    """Of one or two levels, the one that the column's name or its labels show to be the event."""
    words = [str(level).casefold() for level in levels]
    if set(words) <= NO | YES:
        meaning_event = NO if OF_CENSORING.search(name) else YES
        events = [level for level, word in zip(levels, words) if word in meaning_event]
    elif words == ["1", "2"]:  # as R reads it
        events = [levels[1]]
    elif any(map(CENSORED_LABEL.search, words)):
        events = [level for level, word in zip(levels, words) if not CENSORED_LABEL.search(word)]
    else:
        events = [level for level, word in zip(levels, words) if EVENT_LABEL.search(word)]
    return events[0] if len(events) == 1 else None


def is_in_doubt(status: Outcome) -> bool:
    """Whether the event could as well be the other level."""
    is_coded = not any(isinstance(level, str) and level.casefold() not in NO | YES for level in status.levels)
    name_cuts_both_ways = bool(OF_EITHER.search(status.name)) and not OF_CENSORING.search(status.name)
    is_unclear = clear_event(status.name, status.levels) is None or (is_coded and name_cuts_both_ways)
    return len(status.levels) == 2 and is_unclear


def has_competing_events(cells: pd.Series) -> bool:
    """Whether it is a status with a few kinds of event, beside one value for censored times."""
    if not STATUS_NAME.fullmatch(str(cells.name)) or not 2 < cells.nunique() <= MAX_KINDS + 1:
        return False
    return any(level == 0 or CENSORED_LABEL.search(str(level)) for level in levels_of(cells))


def is_status(cells: pd.Series) -> bool:
    """Whether it has two values, and is named or labelled like a status."""
    is_named = any(kind.search(str(cells.name)) for kind in (OF_EVENTS, OF_CENSORING, OF_EITHER))
    if not (is_named or cells.dtype.kind == "O") or cells.iloc[:MAX_CLASSES].nunique() > 2:
        return False
    levels = levels_of(cells) if cells.nunique() == 2 else ()
    words = [str(level) for level in levels]
    is_labelled = any(EVENT_LABEL.search(word) or OF_EITHER.search(word) for word in words)
    return bool(levels) and (is_named or is_labelled) and clear_event(str(cells.name), levels) is not None
