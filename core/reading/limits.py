"""The sizes past which a file is refused, each checked before the memory is spent."""

from ..support.errors import VarsiftError

MB = 2**20
MAX_BYTES = 500 * MB
MAX_COLUMNS = 20_000
MAX_CELLS = 100_000_000
MAX_WORKBOOK_BYTES = 500 * MB  # unpacked
MAX_WORKBOOK_CELLS = 20_000_000  # a sheet is loaded whole, at several times the cost of text
MAX_PARQUET_BYTES = 2000 * MB  # unpacked


def check_size(size: int, max_bytes: int, what: str) -> None:
    if size > max_bytes:
        raise VarsiftError(
            f"{what} is larger than the limit of {max_bytes // MB:,} MB. "
            "Save a sample of the rows, or only the columns that you need."
        )


def check_shape(rows: int, columns: int, max_cells: int | None = None) -> None:
    max_cells = max_cells or MAX_CELLS
    if columns > MAX_COLUMNS:
        raise VarsiftError(
            f"The table has more than the limit of {MAX_COLUMNS:,} columns. "
            "Check that each observation is a row, or save only the columns that you need."
        )
    if rows * columns > max_cells:
        raise VarsiftError(
            f"The table spans at least {rows:,} rows and {columns:,} columns, more than the limit of "
            f"{max_cells:,} cells. Delete any stray cells far from the data, or save a sample of the rows."
        )
