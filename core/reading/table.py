"""The two ways in, `read_table` and `as_table`, and what they return."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..support.errors import Notice, VarsiftError, listing, quote, with_more
from . import archives, decoding, frames, gap_codes, limits, packages, parquet, text, workbook
from .columns import TypedColumn, read_columns, read_labels, trim
from .grid import Cells
from .layout import find_table
from .notices import summarise
from .numbers import MISSING, REAL, Basis, Codes, Convention, cast, has_leading_zeros

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

# A format is known by its signature, the first bytes of the file.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx or ods, and xls
_UNREADABLE_FORMATS = {
    (
        b"\x1f\x8b",
        b"BZh91AY",
        b"\xfd7zXZ",
        b"7z\xbc\xaf",
        b"\x28\xb5\x2f\xfd",
    ): "compressed, and not just by gzip or zip",
    (b"RDX", b"X\n\0\0"): "in R's own format",
    (b"%PDF",): "a PDF document",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON",
}


@dataclass(frozen=True)
class Reading:
    """How a table was read. A setting that does not apply to its format is None."""

    format: str  # text, workbook, parquet, sav, dta, sas7bdat, xport, arff or frame
    separator: str | None = None  # also None for a single column
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None  # the row of the file, from 1, or 0 for no header
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # the declared codes, beyond the usual ones
    decimal_settled: bool = field(default=False, compare=False)  # by the user or a cell, not the separator
    codes: Codes = field(default_factory=dict)  # declared, or found
    numbers: tuple[str, ...] = ()
    first_line: int = field(default=1, compare=False)  # of the data

    @property
    def convention(self) -> Convention:
        basis: Basis = "chosen" if self.decimal else "default"
        return Convention(self.decimal or ".", basis, self.missing, self.codes, self.numbers)


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    notices: tuple[Notice, ...]
    reading: Reading
    written: Mapping[str, Cells] = field(default_factory=dict, repr=False)  # where typing lost something
    cells: pd.DataFrame | None = field(default=None, repr=False)  # as they came, if read `verbatim`
    descriptions: Mapping[str, str] = field(default_factory=dict, repr=False)  # such as variable labels
    coded: Mapping[str, np.ndarray] = field(
        default_factory=dict, repr=False
    )  # before codes were found in them

    def holds_plain_numbers(self, name: str) -> bool:
        """Whether any CSV reader would get the column right: it has no units, separators or leading zeros."""
        if self.frame[name].dtype.kind not in "iuf" or not self.frame[name].count():
            return False
        convention = self.reading.convention.of_column(name)
        cells = self.written.get(name)
        if cells is None:
            return True
        return cast(cells, convention) is not None and not has_leading_zeros(cells)

    def with_labels(self, names: Iterable[str]) -> pd.DataFrame:
        """The frame, with these columns as they were written if numbers or dates do not say it all."""
        labels = {
            name: read_labels(self.written[name], self.reading.convention.of_column(name))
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
    codes: Codes | None = None,
    numbers: Iterable[str] = (),
    verbatim: bool = False,
) -> Table:
    """Read a table in any of the formats, told apart by content. None means "detect".

    `header` is the row of the file that holds the names, from 1, or 0 if there is none. `missing` adds codes
    for missing values, such as "-999", and `codes` overrules that by column: {"region": {"NA": "real"}}.
    `numbers` are columns to read so despite leading zeros. `verbatim` is for rows to predict, which must join
    back: no row below the header is left out, and the table's `cells` are as they came. Every failure is a
    `VarsiftError`.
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
    asked = Reading(
        "text",
        separator,
        decimal,
        encoding,
        header,
        sheet,
        missing=tuple(trim(str(code)) for code in missing),
        codes=_checked_codes(codes or {}),
        numbers=(numbers,) if isinstance(numbers, str) else tuple(numbers),
    )
    try:
        return _read(source, asked, verbatim)
    except MemoryError as error:
        raise VarsiftError(
            "There is not enough memory to read the file. Save a sample of the rows, or fewer columns."
        ) from error


def _checked_codes(codes: Codes) -> Codes:
    are_mappings = isinstance(codes, Mapping) and all(isinstance(own, Mapping) for own in codes.values())
    if not are_mappings or any(
        what not in (MISSING, REAL) for own in codes.values() for what in own.values()
    ):
        raise VarsiftError(
            'Give the codes by column, as in {"age": {"-1": "missing"}, "region": {"NA": "real"}}.'
        )
    return {name: {trim(str(code)): what for code, what in own.items()} for name, own in codes.items()}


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
    # Each stage frees the one before, by rebinding or by `del`, which bounds the peak of memory.
    data, came_as_text = _load(source)
    data = archives.unpacked(data)
    encoding = "utf-8" if came_as_text else asked.encoding
    if kind := "parquet" if parquet.is_parquet(data) else packages.format_of(data):
        series, cells, descriptions = _read_typed(data, kind, encoding, notices, verbatim)
        columns, convention = frames.type_columns(series, asked.convention, notices, written)
        table = _assemble(columns, Reading(kind), convention, notices)
        return replace(table, written=written, cells=cells, descriptions=descriptions)

    if data.startswith(_WORKBOOK_SIGNATURES):
        grid, sheet, sheets = workbook.read_sheet(data, asked.sheet, notices)
        used = Reading("workbook", sheet=sheet, sheets=sheets)
    else:
        _refuse_unreadable_format(data)
        data, encoding = decoding.decode(data, encoding, notices)
        data = decoding.tidy(data)
        separator = asked.separator or text.find_separator(data)
        grid = text.split(data, separator, notices)
        used = Reading("text", separator, encoding=None if came_as_text else encoding)
    del data
    layout = find_table(
        grid,
        notices,
        header=asked.header,
        asked=asked.convention,
        separator=used.separator,
        verbatim=verbatim,
    )
    del grid
    cells = _as_given(layout.verbatim) if verbatim else None
    real = gap_codes.real_na(layout.columns, layout.convention, notices)
    convention = replace(layout.convention, codes=with_more(asked.codes, real))
    columns = read_columns(layout.columns, convention, notices, written)
    used = replace(used, header=layout.header, first_line=layout.first_line)
    table = _assemble(columns, used, convention, notices)
    return replace(table, written=written, cells=cells, descriptions=layout.descriptions)


def _read_typed(
    data: bytes, kind: str, encoding: str | None, notices: list[Notice], verbatim: bool
) -> tuple[dict[str, pd.Series], pd.DataFrame | None, dict[str, str]]:
    """The columns, the cells as they came if those are wanted, and the columns' descriptions."""
    if kind == "parquet":
        stored = parquet.read_stored(data, notices)
        return parquet.as_series(stored), _as_given(stored) if verbatim else None, {}
    if kind == "arff":
        content = decoding.tidy(decoding.decode(data, encoding, notices)[0]).decode()
        series, descriptions = packages.read_arff(content, notices), dict[str, str]()
    else:
        series, descriptions = packages.read_labelled(data, kind, encoding, notices)
    return series, pd.DataFrame(series) if verbatim else None, descriptions


def _refuse_unreadable_format(data: bytes) -> None:
    for signatures, description in _UNREADABLE_FORMATS.items():
        if data.startswith(signatures):
            raise VarsiftError(f"The file is {description}. Save the table as plain CSV, xlsx or Parquet.")


def _assemble(
    columns: dict[str, TypedColumn], used: Reading, convention: Convention, notices: list[Notice]
) -> Table:
    pa.default_memory_pool().release_unused()  # the cells' memory, before the frame takes its own
    found, coded = gap_codes.with_found_codes(columns, convention, notices)
    reading = replace(
        used,
        decimal=convention.decimal,
        decimal_settled=convention.settled,
        missing=convention.missing,
        codes=with_more(convention.codes, found),
        numbers=convention.numbers,
    )
    return Table(pd.DataFrame(columns), summarise(notices), reading, coded=coded)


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
