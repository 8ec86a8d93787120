"""Tables whose cells already have types: DataFrames and Parquet files."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import Notice, VarsiftError
from . import limits, numbers
from .columns import ROW_NAME, read_column, unique_names
from .grid import Cells, as_text
from .numbers import Convention

DAMAGED = "The Parquet file is damaged or incomplete. Save it again."
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError)
_TEXT = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def clean_frame(frame: pd.DataFrame, notices: list[Notice], written: dict[str, Cells]) -> pd.DataFrame:
    """The frame with our names and types. NumPy columns of numbers are neither copied nor scanned."""
    names = _names(frame.columns, notices)
    if names is not None:
        frame = frame.set_axis(names, axis="columns")
    dtypes = frame.dtypes.tolist()
    if all(map(_is_number, set(dtypes))):
        return frame
    frame = frame.copy(deep=False)
    for j, dtype in enumerate(dtypes):
        if not _is_number(dtype) and not isinstance(dtype, pd.CategoricalDtype):
            values = _typed(frame.iloc[:, j])
            if isinstance(values, pa.ChunkedArray):
                convention = numbers.find_convention([values], None, None, ())
                values = read_column(frame.columns[j], values, convention, notices, written)
            frame.isetitem(j, values)
    return frame


def _names(index: pd.Index, notices: list[Notice]) -> list[str] | None:
    """New names, or None if the frame's own will do. The first two cases keep wide frames quick."""
    labels = index.tolist()
    if isinstance(index, pd.RangeIndex):
        return list(map(str, labels))
    if index.inferred_type == "string" and index.is_unique and not index.hasnans:
        joined = f"|{'|'.join(labels)}|"
        if (
            joined.isascii()
            and joined.isprintable()
            and not any(s in joined for s in ("||", "| ", " |", "  "))
        ):
            return None
    return unique_names([_label(label) for label in labels], notices)


def _label(label: object) -> str:
    if isinstance(label, tuple):
        return " ".join(map(_label, label))
    return "" if pd.isna(label) is True else str(label)


def _is_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _typed(column: pd.Series) -> Any:
    """An array of numbers, dates or truth values if the dtype says so, or else the cells as text."""
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().array
    if kind == "b" or (kind == "O" and pd.api.types.infer_dtype(column) == "boolean"):
        return pd.array(column, "boolean")
    if kind == "M":
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).array
    if kind == "m":
        return column.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
    if kind in "iu" and not column.hasnans and not (column >= 2**63).any():
        return column.to_numpy(dtype=np.int64)
    if kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column.fillna("")))
    cells = ["" if gap else as_text(cell) for cell, gap in zip(column, column.isna())]
    return pa.chunked_array([pa.array([cell.encode(errors="replace") for cell in cells], pa.large_string())])


def read_parquet(raw: bytes, notices: list[Notice]) -> dict[str, Cells]:
    """The columns as they are stored, with the row names first."""
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(raw))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check_size(size, limits.MAX_PARQUET_BYTES, "Unpacked, the Parquet file")
        # A repeated text is stored once, so its full size is known only from the dictionary.
        texts = [field.name for field in file.schema_arrow if field.type in _TEXT]
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(raw), read_dictionary=texts).read()
        table.validate(full=True)
        size = sum(_text_size(chunk) for column in table.columns for chunk in column.chunks)
        limits.check_size(size, limits.MAX_PARQUET_BYTES, "Unpacked, the Parquet file")
        labels = [ROW_NAME if name == "__index_level_0__" else name for name in table.column_names]
    except VarsiftError:
        raise
    except _DAMAGE as error:
        raise VarsiftError(DAMAGED) from error
    if not table.num_rows or not labels:
        raise VarsiftError("The Parquet file has no data rows. Check that it was saved completely.")
    named = zip(unique_names(labels, notices), table.columns)
    return dict(sorted(named, key=lambda column: column[0] != ROW_NAME))


def type_columns(
    stored: dict[str, Cells],
    decimal: str | None,
    missing: tuple[str, ...],
    notices: list[Notice],
    written: dict[str, Cells],
) -> tuple[dict[str, Any], Convention]:
    """A Parquet file's columns with our types. Text may hold numbers or dates, as in any other file."""
    try:
        typed = {name: _typed(_plain(column).to_pandas()) for name, column in stored.items()}
    except _DAMAGE as error:
        raise VarsiftError(DAMAGED) from error
    texts = [values for values in typed.values() if isinstance(values, pa.ChunkedArray)]
    convention = numbers.find_convention(texts, decimal, None, missing)
    columns = {}
    for name, values in typed.items():
        if isinstance(values, pa.ChunkedArray):
            values = read_column(name, values, convention, notices, written)
        elif values.dtype.kind in "if":
            values = numbers.finish(name, values, convention, notices)
        columns[name] = values
    return columns, convention


def _text_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or chunk.type.value_type not in _TEXT:
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    return column.cast(pa.float64()) if pa.types.is_decimal(column.type) else column
