"""Parquet files, whose cells already have types."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import Notice, VarsiftError
from . import limits
from .columns import ROW_NAME, unique_names
from .grid import Cells

_DAMAGE_MESSAGE = "The Parquet file is damaged or incomplete. Save it again."
_DAMAGE_ERRORS = (pa.ArrowException, OSError, ValueError, OverflowError)
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_PANDAS_INDEX = "__index_level_0__"  # what pandas calls an index that has no name
_SIGNATURE = b"PAR1"
_BINARY_WITHIN = 200  # bytes; a Parquet file has a zero byte this early, and text has none


def is_parquet(raw: bytes) -> bool:
    """A CSV file may start with the signature too, and a Parquet file that was cut off does not end in it."""
    return raw.startswith(_SIGNATURE) and (raw.endswith(_SIGNATURE) or b"\0" in raw[:_BINARY_WITHIN])


def read_stored(raw: bytes, notices: list[Notice]) -> dict[str, Cells]:
    """The columns as they are stored, with the row names first."""
    try:
        table = _read_within_limits(raw)
        headings = [ROW_NAME if name == _PANDAS_INDEX else name for name in table.column_names]
    except VarsiftError:
        raise
    except _DAMAGE_ERRORS as error:
        raise VarsiftError(_DAMAGE_MESSAGE) from error
    if not table.num_rows or not headings:
        raise VarsiftError("The Parquet file has no data rows. Check that it was saved completely.")
    columns = dict(zip(unique_names(headings, notices), table.columns))
    if ROW_NAME in columns:
        row_names = columns.pop(ROW_NAME)
        return {ROW_NAME: row_names, **columns}
    return columns


def _read_within_limits(raw: bytes) -> pa.Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(raw))
    metadata = file.metadata
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    stated_size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    limits.check_size(stated_size, limits.MAX_PARQUET_BYTES, "Unpacked, the Parquet file")

    # A repeated text is stored once, so its full size is known only from the dictionary.
    text_columns = [field.name for field in file.schema_arrow if field.type in _TEXT_TYPES]
    table = pyarrow.parquet.ParquetFile(pa.BufferReader(raw), read_dictionary=text_columns).read()
    table.validate(full=True)
    text_size = sum(_text_size(chunk) for column in table.columns for chunk in column.chunks)
    limits.check_size(text_size, limits.MAX_PARQUET_BYTES, "Unpacked, the Parquet file")
    return table


def _text_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or chunk.type.value_type not in _TEXT_TYPES:
        return 0
    row_sizes = pc.binary_length(chunk.dictionary).take(chunk.indices)
    return pc.sum(row_sizes).as_py() or 0


def as_series(stored: dict[str, Cells]) -> dict[str, pd.Series]:
    try:
        return {name: _plain(column).to_pandas() for name, column in stored.items()}
    except _DAMAGE_ERRORS as error:
        raise VarsiftError(_DAMAGE_MESSAGE) from error


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column in a type that pandas will not turn into a category or into Python objects."""
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    return column
