"""The data files of SPSS, Stata, SAS and Weka, whose columns come with types and labels."""

import io
import re
import warnings
from collections.abc import Mapping
from itertools import islice
from typing import Any

import pandas as pd

from ..support.errors import Notice, VarsiftError, quote
from . import limits
from .columns import trim, unique_names
from .grid import as_text
from .notices import QUOTED_ROW_LENGTH

_SIGNATURES = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "arff": rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\n]*\n)*+@relation\s",
}
_PROGRAMS = {"sav": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_HEAD_BYTES = 100_000
_ARFF_DATE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^'\n]*'|"[^"\n]*"|\S+)\s+)date\b.*$""")


def format_of(raw: bytes) -> str | None:
    return next((name for name, start in _SIGNATURES.items() if re.match(start, raw[:_HEAD_BYTES])), None)


def read_labelled(
    raw: bytes, kind: str, encoding: str | None, notices: list[Notice]
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """The columns, with declared missing values as gaps; and the variables' labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    try:
        with warnings.catch_warnings(action="ignore"):  # it remarks on the names that it makes unique
            _, about = read(io.BytesIO(raw), metadataonly=True, encoding=encoding)
            most_rows = _most_rows(about.number_rows or 0, about.number_columns)
            frame, about = read(
                io.BytesIO(raw), encoding=encoding, row_limit=most_rows, dates_as_pandas_datetime=True
            )
    except VarsiftError:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise VarsiftError(
            f"The {_PROGRAMS[kind]} file could not be read: {quote(error)}. Save it again, or as CSV."
        ) from error
    columns = [_with_value_labels(frame[name], about.variable_value_labels.get(name, {})) for name in frame]
    names = _checked_names(frame, notices)
    descriptions = {name: trim(label) for name, label in zip(names, about.column_labels) if label}
    return dict(zip(names, columns)), descriptions


def read_arff(text: str, notices: list[Notice]) -> dict[str, pd.Series]:
    import arff

    # The library has no dates, and as text they are read like any other file's.
    stream = io.StringIO(_ARFF_DATE.sub(r"\1string", text))
    try:
        parts = arff.load(stream, return_type=arff.DENSE_GEN)
        types = dict(parts["attributes"])
        frame = pd.DataFrame(islice(parts["data"], _most_rows(0, len(types))), columns=list(types))
    except VarsiftError:
        raise
    except (arff.ArffException, ValueError) as error:
        line = stream.getvalue().count("\n", 0, stream.tell() - 1) + 1
        cause = re.sub(r",? (at|in) line -?\d+", "", str(error))[:QUOTED_ROW_LENGTH]
        raise VarsiftError(
            f"The ARFF file could not be read on line {line:,}: {quote(cause)}. Correct it, or save it as "
            "CSV."
        ) from error
    columns = [
        _with_value_labels(frame[name], dict(zip(kind, kind)) if isinstance(kind, list) else {})
        for name, kind in types.items()
    ]
    return dict(zip(_checked_names(frame, notices), columns))


def _most_rows(stated_rows: int, columns: int) -> int:
    """One more than the limit allows, for a file that does not state its rows."""
    limits.check_shape(stated_rows, columns, limits.MAX_WORKBOOK_CELLS)
    return limits.MAX_WORKBOOK_CELLS // max(columns, 1) + 1


def _checked_names(frame: pd.DataFrame, notices: list[Notice]) -> list[str]:
    limits.check_shape(len(frame), frame.shape[1], limits.MAX_WORKBOOK_CELLS)
    if frame.empty:
        raise VarsiftError("The file has no data rows. Check that it was saved completely.")
    return unique_names(list(frame), notices)


def _with_value_labels(column: pd.Series, labels: Mapping[Any, str]) -> pd.Series:
    """A category, in the order of its codes. But a scale whose ends alone are labelled is of numbers."""
    if not labels:
        return column
    values = column.dropna().unique().tolist()
    if column.dtype.kind == "f" and not all(value in labels for value in values):
        return column
    text = {
        value: trim(labels.get(value, "")) or as_text(value) for value in [*labels, *values] if value != ""
    }
    present = set(values)
    levels = dict.fromkeys(label for value, label in text.items() if value in present)
    return column.map(text).astype(pd.CategoricalDtype(list(levels), ordered=True))
