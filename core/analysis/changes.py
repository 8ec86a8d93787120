"""What it did to a model that one variable was left out, always kept or handed back to the method."""

from typing import NamedTuple

from ..inspection.influence import moves_between
from ..support.errors import counted, quote
from ..support.formatting import fixed

OPENINGS = {"exclude": "Without {}", "keep": "With {} always kept", "include": "With {} as a candidate"}


class Snapshot(NamedTuple):
    selected: tuple[str, ...]
    n_rows: int
    r2: float | None  # on new rows, if that is known


def describe_change(variable: str, role: str, before: Snapshot, after: Snapshot, r2_name: str) -> str:
    """`role` is the option of Problem that the variable was put in."""
    # Its own move goes without saying, unless the method made it.
    before_terms, after_terms = (
        [t for t in state.selected if t != variable or role == "include"] for state in (before, after)
    )
    no_move = "the selection is the same" if role == "include" else "nothing else moves"
    clauses = [
        f"{OPENINGS[role].format(quote(variable))}: {moves_between(before_terms, after_terms) or no_move}"
    ]
    if before.r2 is not None and after.r2 is not None:
        old, new = fixed(before.r2), fixed(after.r2)
        verb = "rises" if after.r2 > before.r2 else "falls"
        clauses.append(
            f"{r2_name} on new rows " + (f"stays at {old}" if old == new else f"{verb} from {old} to {new}")
        )
    if after.n_rows != before.n_rows:  # the variable has gaps
        clauses.append(f"it now rests on {counted(after.n_rows, 'row')}, not {before.n_rows:,}")
    return "; ".join(clauses) + "."
