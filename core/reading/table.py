"""The two ways in, `read_table` and `as_table`, and what they return."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import IO, Any, Literal

import pandas as pd
import pyarrow as pa

from ..support.errors import Notice, VarsiftError, listing, quote
from . import frames, limits, parquet, text, workbook
from .columns import TypedColumn, read_columns, read_labels, trim
from .grid import Cells
from .layout import find_table
from .notices import summarise
from .numbers import Convention, cast, has_leading_zeros

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

# A format is known by its signature, the first bytes of the file.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx or ods, and xls
_UNREADABLE_FORMATS = {
    (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd"): "compressed, or saved by R",
    (b"$FL2", b"$FL3"): "an SPSS data file",
    (b"<stata_dta>",): "a Stata data file",
    (b"%PDF",): "a PDF document",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON",
}


@dataclass(frozen=True)
class Reading:
    """How a table was read. A setting that does not apply to its format is None."""

    format: Literal["text", "workbook", "parquet", "frame"]
    separator: str | None = None  # also None for a single column
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None  # the row of the file, from 1, or 0 for no header
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # the declared codes, beyond the usual ones
    decimal_settled: bool = field(default=False, compare=False)  # by the user or a cell, not the separator


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    notices: tuple[Notice, ...]
    reading: Reading
    written: Mapping[str, Cells] = field(default_factory=dict, repr=False)  # where typing lost something
    cells: pd.DataFrame | None = field(default=None, repr=False)  # as they came, if read `verbatim`

    def holds_plain_numbers(self, name: str) -> bool:
        """Whether any CSV reader would get the column right: it has no units, separators or leading zeros."""
        if self.frame[name].dtype.kind not in "iuf" or not self.frame[name].count():
            return False
        convention = Convention(self.reading.decimal or ".", "chosen", self.reading.missing)
        cells = self.written.get(name)
        if cells is None:
            return True
        return cast(cells, convention) is not None and not has_leading_zeros(cells)

    def with_labels(self, names: Iterable[str]) -> pd.DataFrame:
        """The frame, with these columns as they were written if numbers or dates do not say it all."""
        labels = {
            name: read_labels(self.written[name], self.reading.missing)
            for name in names
            if name in self.written
        }
        frame = self.frame.copy(deep=False) if labels else self.frame
        for name, column in labels.items():
            frame[name] = column
        return frame


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    missing: Iterable[str] = (),
    verbatim: bool = False,
) -> Table:
    """Read delimited text, a workbook or Parquet, told apart by content. None means "detect".

    `header` is the row of the file that holds the names, from 1, or 0 if there is none. `missing` adds codes
    for missing values, such as "-999". `verbatim` is for rows to predict, which must join back: no row below
    the header is left out, and the table's `cells` are as they came. Every failure is a `VarsiftError`.
    """
    if separator not in (None, *text.SEPARATORS):
        raise VarsiftError(
            f"{quote(separator)} is not a separator. Choose “,”, “;”, “|”, a tab or “whitespace”."
        )
    if decimal not in (None, ".", ","):
        raise VarsiftError(f"{quote(decimal)} is not a decimal mark. Choose one of {listing('.,')}.")
    if header is not None and not (isinstance(header, Integral) and header >= 0):
        raise VarsiftError(f"The header row is {quote(header)}. Give its number, from 1, or 0 for none.")
    if isinstance(missing, str):
        missing = [missing]
    codes = tuple(trim(str(code)) for code in missing)
    asked = Reading("text", separator, decimal, encoding, header, sheet, missing=codes)
    try:
        return _read(source, asked, verbatim)
    except MemoryError as error:
        raise VarsiftError(
            "There is not enough memory to read the file. Save a sample of the rows, or fewer columns."
        ) from error


def table_from(data: object) -> Table:
    if not isinstance(data, Table | pd.DataFrame):
        raise VarsiftError(f"Give a DataFrame or the result of read_table, not {quote(type(data).__name__)}.")
    return data if isinstance(data, Table) else as_table(data)


def as_table(frame: pd.DataFrame) -> Table:
    """Name and type a DataFrame's columns as a file's would be, keeping every row, column and the index.

    Columns of NumPy numbers and of the `category` dtype stay as they are. If nothing needs to change,
    the table holds `frame` itself.
    """
    notices: list[Notice] = []
    written: dict[str, Cells] = {}
    cleaned = frames.clean_frame(frame, notices, written)
    return Table(cleaned, summarise(notices), Reading("frame"), written)


def _read(source: Source, asked: Reading, verbatim: bool) -> Table:
    notices: list[Notice] = []
    written: dict[str, Cells] = {}
    data, came_as_text = _load(source)
    if parquet.is_parquet(data):
        stored = parquet.read_stored(data, notices)
        cells = _as_given(stored) if verbatim else None
        columns, convention = parquet.type_columns(stored, asked.decimal, asked.missing, notices, written)
        return _assemble(columns, Reading("parquet"), convention, notices, written, cells)

    # Each stage frees the one before, by rebinding or by `del`, which bounds the peak of memory.
    if data.startswith(_WORKBOOK_SIGNATURES):
        grid, sheet, sheets = workbook.read_sheet(data, asked.sheet, notices)
        used = Reading("workbook", sheet=sheet, sheets=sheets)
    else:
        _refuse_unreadable_format(data)
        encoding = None
        if not came_as_text:
            data, encoding = text.decode(data, asked.encoding)
        data = text.tidy(data)
        separator = asked.separator or text.find_separator(data)
        grid = text.split(data, separator, notices)
        used = Reading("text", separator, encoding=encoding)
    del data
    layout = find_table(
        grid,
        notices,
        header=asked.header,
        decimal=asked.decimal,
        separator=used.separator,
        missing=asked.missing,
        verbatim=verbatim,
    )
    del grid
    cells = _as_given(layout.verbatim) if verbatim else None
    columns = read_columns(layout.columns, layout.convention, notices, written)
    used = replace(used, header=layout.header)
    return _assemble(columns, used, layout.convention, notices, written, cells)


def _refuse_unreadable_format(data: bytes) -> None:
    for signatures, description in _UNREADABLE_FORMATS.items():
        if data.startswith(signatures):
            raise VarsiftError(f"The file is {description}. Save the table as plain CSV, xlsx or Parquet.")


def _assemble(
    columns: dict[str, TypedColumn],
    used: Reading,
    convention: Convention,
    notices: list[Notice],
    written: dict[str, Cells],
    cells: pd.DataFrame | None,
) -> Table:
    pa.default_memory_pool().release_unused()  # the cells' memory, before the frame takes its own
    reading = replace(
        used, decimal=convention.decimal, decimal_settled=convention.settled, missing=convention.missing
    )
    return Table(pd.DataFrame(columns), summarise(notices), reading, written, cells)


def _as_given(columns: Mapping[str, Cells]) -> pd.DataFrame:
    return pd.DataFrame({name: pd.arrays.ArrowExtensionArray(cells) for name, cells in columns.items()})


def _load(source: Source) -> tuple[bytes, bool]:
    """The whole content, and whether it came as text and so is now UTF-8."""
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise VarsiftError(f"Give a path or an open file to read, not {quote(type(source).__name__)}.")
    try:
        if isinstance(source, str | os.PathLike):
            with open(os.path.expanduser(source), "rb") as file:
                content = _content(file)
        else:
            content = _content(source)
    except VarsiftError:
        raise
    except FileNotFoundError as error:
        raise VarsiftError(f"There is no file {quote(source)}. Check its name and folder.") from error
    except UnicodeError as error:
        raise VarsiftError("The file was opened with the wrong encoding. Open it in binary mode.") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise VarsiftError(
            f"The file could not be read: {quote(cause)}. Check that it is a file that you may open."
        ) from error
    if not content or content.isspace():
        raise VarsiftError("The file is empty. Check that it was saved completely.")
    if isinstance(content, str):
        return content.encode(errors="replace"), True
    return content, False


def _content(file: IO[Any]) -> bytes | str:
    if hasattr(file, "seekable") and file.seekable():
        size = file.seek(0, os.SEEK_END)
        limits.check_size(size, limits.MAX_BYTES, "The file")
        file.seek(0)  # an upload is read again whenever an option changes
        return file.read()
    content = file.read(limits.MAX_BYTES + 1)
    limits.check_size(len(content), limits.MAX_BYTES, "The file")
    return content
