"""An analysis meets a table whose columns may not be quite those that it was made for."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

from ..families.linear import Linear
from ..inspection.overview import column_types as types
from ..problem import PARTNER_ROLES, ROLES, ROW_ROLES, Problem
from ..reading import Source, Table, read_table
from ..support.errors import Notice, VarsiftError, listing, quote

DERIVED = ("degree", "interactions", "splines")
MAX_NAMED = 10


def are_alike(expected: Collection[str], table: Table) -> bool:
    """Whether over half of each's columns are the other's too."""
    shared = sum(name in table.frame for name in expected)
    return shared > max(len(expected), table.frame.shape[1]) / 2


def mismatches(expected: Mapping[str, str], table: Table) -> list[Notice]:
    found, notices = types(table), []
    if gone := tuple(name for name in expected if name not in found):
        message = f"The table no longer has {listing(gone, MAX_NAMED)}."
        notices.append(Notice("columns_gone", message, gone, serious=True))
    if new := tuple(name for name in found if name not in expected):
        message = f"New in the table, and so among the candidates: {listing(new, MAX_NAMED)}."
        notices.append(Notice("columns_new", message, new, serious=True))
    retyped = [name for name in expected if found.get(name, expected[name]) != expected[name]]
    for kind in dict.fromkeys(found[name] for name in retyped):
        names = tuple(name for name in retyped if found[name] == kind)
        message = f"Now read as a {kind}, unlike before: {listing(names, MAX_NAMED)}."
        notices.append(Notice("columns_retyped", message, names, serious=True))
    return notices


def read_like(
    source: Source, reading: Mapping[str, Any], expected: Collection[str], separator: str | None
) -> tuple[Table, dict[str, Any]]:
    """A file's table, and the options that gave it: an earlier file's, as far as they suit this one."""

    options = {name: value for name, value in reading.items() if name != "decimal"}
    layout_free = {name: value for name, value in options.items() if name in ("missing", "codes", "numbers")}
    table = None
    if options != layout_free:
        with suppress(VarsiftError):
            table = read_table(source, **options)
    if table is None or (expected and not are_alike(expected, table)):
        table, options = read_table(source, **layout_free), layout_free
    if "decimal" not in reading:
        return table, options
    # A file that is saved another way, and shows its own decimal mark, keeps that.
    is_same_layout = separator is None or table.reading.separator == separator
    contradicts = table.reading.decimal_settled and table.reading.decimal != reading["decimal"]
    if contradicts or not is_same_layout:
        return table, options
    options["decimal"] = reading["decimal"]
    return read_table(source, **options), options


def applicable(options: Mapping[str, Any], table: Table, target: str) -> dict[str, Any]:
    """The options of Problem, without the names of columns that are absent or are the outcome."""

    def is_candidate(name: str) -> bool:
        return name not in of_outcome and name in table.frame

    options, of_outcome = dict(options), {target, *map(options.get, PARTNER_ROLES)}
    for role in ROLES.keys() & options.keys():
        options[role] = list(filter(is_candidate, options[role]))
    options |= _applicable_to_types(options, table, target)
    for role in (*ROW_ROLES, *PARTNER_ROLES):
        name = options.get(role)
        if name == target or (name and name in of_outcome and role in ROW_ROLES):
            del options[role]
        elif name and name not in table.frame:  # passing over it would make the results look too good
            raise VarsiftError(
                f"The table has no column {quote(name)} for the {role}. Choose another, or none."
            )
    if isinstance(options.get("test"), list):
        column, level = options["test"]
        if not is_candidate(column):
            raise VarsiftError(
                f"The test rows are marked by {quote(column)}, which is the outcome or is not in the table. "
                "Choose another test set."
            )
        options["test"] = column, level
    return options


def _applicable_to_types(options: Mapping[str, Any], table: Table, target: str) -> dict[str, Any]:
    """Logs are of numbers, and baselines of categories."""
    if not options.keys() & {"log", "baseline"}:
        return {}
    kinds = types(table) | dict.fromkeys(
        table.frame.columns.intersection(options.get("categorical", [])), "category"
    )
    if options.keys() & {"cut", "event", *PARTNER_ROLES} or options.get("family", Linear.name) != Linear.name:
        kinds[target] = "classes"
    return {
        "log": [name for name in options.get("log", []) if kinds.get(name) == "number"],
        "baseline": {
            name: level
            for name, level in options.get("baseline", {}).items()
            if kinds.get(name) == "category"
        },
    }


def problem_with_candidates(table: Table, target: str, options: dict[str, Any]) -> Problem:
    """Powers, interactions and splines are only of the columns that turn out to be candidates."""
    named = [name for name in DERIVED if isinstance(options.get(name), dict | list)]
    if not named:
        return Problem(table, target, **options)
    plain = {name: value for name, value in options.items() if name not in DERIVED}
    encoding = Problem(table, target, **plain).rows.encoding
    numbers = set(encoding.names) - set(encoding.categories)
    allowed = {
        "splines": numbers.__contains__,
        "degree": numbers.__contains__,
        "interactions": encoding.names.__contains__,
    }
    return Problem(table, target, **options | {name: _only(options[name], allowed[name]) for name in named})


def _only(names: Any, allowed: Callable[[str], bool]) -> Any:
    if isinstance(names, dict):
        return {name: value for name, value in names.items() if allowed(name)}
    return list(filter(allowed, names))
