"""DataFrames and files whose cells already have types."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..support.errors import Notice
from .cleaning import clean_numbers
from .columns import TypedColumn, read_column, unique_names
from .grid import Cells, as_text
from .numbers import Convention, find_convention

_BEYOND_INT64 = 2**63


def clean_frame(frame: pd.DataFrame, notices: list[Notice], written: dict[str, Cells]) -> pd.DataFrame:
    """The frame with our names and types. NumPy columns of numbers are neither copied nor scanned."""
    names = _new_names(frame.columns, notices)
    if names is not None:
        frame = frame.set_axis(names, axis="columns")
    dtypes = frame.dtypes.tolist()
    if all(map(_is_numpy_number, set(dtypes))):
        return frame
    frame = frame.copy(deep=False)
    for j, dtype in enumerate(dtypes):
        if _is_numpy_number(dtype) or isinstance(dtype, pd.CategoricalDtype):
            continue
        values = typed_or_text(frame.iloc[:, j])
        if isinstance(values, pa.ChunkedArray):
            convention = find_convention([values], Convention(), separator=None)
            values = read_column(frame.columns[j], values, convention, notices, written)
        frame.isetitem(j, values)
    return frame


def type_columns(
    columns: dict[str, pd.Series], asked: Convention, notices: list[Notice], written: dict[str, Cells]
) -> tuple[dict[str, TypedColumn], Convention]:
    """A file's columns with our types. Text may hold numbers or dates, as in any other file."""
    typed = {
        name: column.array if isinstance(column.dtype, pd.CategoricalDtype) else typed_or_text(column)
        for name, column in columns.items()
    }
    texts = [values for values in typed.values() if isinstance(values, pa.ChunkedArray)]
    convention = find_convention(texts, asked, separator=None)
    for name, values in typed.items():
        if isinstance(values, pa.ChunkedArray):
            typed[name] = read_column(name, values, convention, notices, written)
        elif values.dtype.kind in "if":
            typed[name] = clean_numbers(name, values, convention, notices)
        elif isinstance(values, pd.Categorical):
            declared = values.categories.intersection(convention.of_column(name).missing)
            typed[name] = values.remove_categories(declared)
    return typed, convention


def _new_names(index: pd.Index, notices: list[Notice]) -> list[str] | None:
    """None if the frame's own names will do. The first two cases keep wide frames quick."""
    headings = index.tolist()
    if isinstance(index, pd.RangeIndex):
        return list(map(str, headings))
    distinct_strings = index.inferred_type == "string" and index.is_unique and not index.hasnans
    if distinct_strings and _are_trimmed(headings):
        return None
    return unique_names([_heading_text(heading) for heading in headings], notices)


def _are_trimmed(headings: list[str]) -> bool:
    """Whether all are surely trimmed and none is blank. One joined string is quicker to check than many."""
    joined = "|" + "|".join(headings) + "|"
    if not (joined.isascii() and joined.isprintable()):
        return False
    has_blank = "||" in joined
    has_spare_space = "| " in joined or " |" in joined or "  " in joined
    return not has_blank and not has_spare_space


def _heading_text(heading: object) -> str:
    if isinstance(heading, tuple):  # the levels of a MultiIndex
        return " ".join(map(_heading_text, heading))
    return "" if pd.isna(heading) is True else str(heading)


def _is_numpy_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def typed_or_text(column: pd.Series) -> TypedColumn | Cells:
    """An array of numbers, dates or truth values if the dtype says so, or else the cells as text."""
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().array
    if kind == "b" or (kind == "O" and pd.api.types.infer_dtype(column) == "boolean"):
        return pd.array(column, "boolean")
    if kind == "M":  # dates
        return pd.to_datetime(column, utc=True).dt.tz_localize(None).array
    if kind == "m":  # durations
        return column.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
    if kind in "iu" and not column.hasnans and not (column >= _BEYOND_INT64).any():
        return column.to_numpy(dtype=np.int64)
    if kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column.fillna("")))
    texts = ["" if is_missing else as_text(cell) for cell, is_missing in zip(column, column.isna())]
    valid_utf8 = [text.encode(errors="replace") for text in texts]
    return pa.chunked_array([pa.array(valid_utf8, pa.large_string())])
