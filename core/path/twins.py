"""In nested cross-validation each inner training set occurs twice, and the work on it is done once."""

from ..rows import Rows

MAX_AWAITING_CELLS = 3_000_000


class Twins[T]:
    """Keeps what was made from some rows until their twin asks for it, if there is room."""

    def __init__(self) -> None:
        self._awaiting: dict[object, tuple[Rows, T]] = {}

    def claim(self, rows: Rows) -> T | None:
        return self._awaiting.pop(rows.twin_key, (rows, None))[1]

    def offer(self, rows: Rows, result: T) -> None:
        if not rows.twin_key:
            return
        held = sum(other.cells_held for other, _ in list(self._awaiting.values()))  # a helper may add to it
        if held + rows.cells_held <= MAX_AWAITING_CELLS:
            self._awaiting[rows.twin_key] = rows, result
