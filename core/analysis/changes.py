"""What it did to a model that one variable was left out, always kept or handed back to the method."""

from typing import NamedTuple

from ..support.errors import counted, listing, quote
from ..support.formatting import fixed

MAX_NAMED = 4
OPENINGS = {"exclude": "Without {}", "keep": "With {} always kept", "include": "With {} as a candidate"}


class Snapshot(NamedTuple):
    selected: tuple[str, ...]
    n_rows: int
    r2: float | None  # on new rows, if that is known


def describe_change(variable: str, role: str, before: Snapshot, after: Snapshot, r2_name: str) -> str:
    """`role` is the option of Problem that the variable was put in."""
    came = [term for term in after.selected if term not in before.selected]
    went = [term for term in before.selected if term not in after.selected]
    if role != "include":  # its own move goes without saying
        came, went = ([term for term in terms if term != variable] for terms in (came, went))
    moves = [
        f"{listing(terms, MAX_NAMED)} {one if len(terms) == 1 else several}"
        for terms, one, several in ((came, "comes in", "come in"), (went, "drops out", "drop out"))
        if terms
    ]
    no_move = "the selection is the same" if role == "include" else "nothing else moves"
    clauses = [f"{OPENINGS[role].format(quote(variable))}, {' and '.join(moves) or no_move}"]
    if before.r2 is not None and after.r2 is not None:
        old, new = fixed(before.r2), fixed(after.r2)
        verb = "rises" if after.r2 > before.r2 else "falls"
        clauses.append(
            f"{r2_name} on new rows " + (f"stays at {old}" if old == new else f"{verb} from {old} to {new}")
        )
    if after.n_rows != before.n_rows:  # the variable has gaps
        clauses.append(f"it now rests on {counted(after.n_rows, 'row')}, not {before.n_rows:,}")
    return "; ".join(clauses) + "."
