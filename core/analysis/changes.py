"""What it did to a model that one variable was left out, always kept or handed back to the method."""

from typing import NamedTuple

from ..inspection.influence import moves_between
from ..support.errors import counted, quote
from ..support.formatting import fixed

OPENINGS = {"exclude": "Without {}", "keep": "With {} always kept", "include": "With {} as a candidate"}


class Snapshot(NamedTuple):
    selected: tuple[str, ...]
    n_rows: int
    headline: float | None  # R², or the like, on new rows, if that is known


def describe_change(variable: str, role: str, before: Snapshot, after: Snapshot, headline_name: str) -> str:
    """`role` is the option of Problem that the variable was put in."""
    # Its own move goes without saying, unless the method made it.
    before_terms, after_terms = (
        [t for t in state.selected if t != variable or role == "include"] for state in (before, after)
    )
    no_move = "the selection is the same" if role == "include" else "nothing else moves"
    clauses = [
        f"{OPENINGS[role].format(quote(variable))}: {moves_between(before_terms, after_terms) or no_move}"
    ]
    if before.headline is not None and after.headline is not None:
        old, new = fixed(before.headline), fixed(after.headline)
        verb = "rises" if after.headline > before.headline else "falls"
        clauses.append(
            f"{headline_name} on new rows "
            + (f"stays at {old}" if old == new else f"{verb} from {old} to {new}")
        )
    if after.n_rows != before.n_rows:  # the variable has gaps
        clauses.append(f"it now rests on {counted(after.n_rows, 'row')}, not {before.n_rows:,}")
    return "; ".join(clauses) + "."
