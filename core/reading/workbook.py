"""A sheet of an xlsx, xls or ods workbook to a grid of cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from typing import IO
from xml.parsers import expat

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ..support.errors import Notice, VarsiftError, listing, quote
from . import limits
from .grid import Grid, as_text, from_records

_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    expat.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def read_sheet(raw: bytes, sheet: str | None, notices: list[Notice]) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of a sheet, its name and the names of all the sheets."""
    try:
        if raw.startswith(b"PK"):
            _check_archive(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)
        if sheet is not None and sheet not in names:
            raise VarsiftError(f"The workbook has no sheet {quote(sheet)}. Choose from {listing(names, 20)}.")
        chosen = _first_with_data(book, names) if sheet is None else _load(book, sheet)
        rows: Iterable[Iterable[object]] = chosen.iter_rows(preserve_errors=True) if chosen.height else []
        records = ((line, [_text(cell) for cell in row]) for line, row in enumerate(rows, 1))
        grid = from_records(records, limits.MAX_WORKBOOK_CELLS)
    except PasswordError as error:
        raise VarsiftError("The workbook is protected by a password. Save a copy without one.") from error
    except VarsiftError:
        raise
    except _DAMAGE as error:
        raise VarsiftError(
            "The file is a damaged workbook, or an archive of another kind. "
            "Unpack it if it is a zip file, or save it again as xlsx or CSV."
        ) from error
    if sheet is None and len(names) > 1:
        others = listing(name for name in names if name != chosen.name)
        message = f"The sheet {quote(chosen.name)} was read. The workbook also has {others}."
        notices.append(Notice("sheet", message))
    return grid, chosen.name, names


def _check_archive(raw: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far cell could end the process."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_size(size, limits.MAX_WORKBOOK_BYTES, "Unpacked, the workbook")
        for name in archive.namelist():
            if name == "xl/workbook.bin":
                raise VarsiftError("The file is a binary workbook (xlsb). Save it as xlsx or CSV.")
            if name == "content.xml" or ("worksheets/" in name and name.endswith(".xml")):
                with archive.open(name) as part:
                    (_check_ods if name == "content.xml" else _check_xlsx)(part)


def _check_xlsx(part: IO[bytes]) -> None:
    height, width, block = 0, 0, b""
    while more := part.read(limits.MB):
        block = block[-200:] + more
        cells = _FILLED_CELL.findall(block)
        height = max([height, *map(int, {row for _, row in cells})])
        width = max([width, *map(_column_number, {letters for letters, _ in cells})])
        limits.check_shape(height, width, limits.MAX_WORKBOOK_CELLS)


def _check_ods(part: IO[bytes]) -> None:
    """Rows and cells carry repeat counts, so a few bytes can stand for a vast sheet."""
    row = column = width = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                width = max(width, column)
                limits.check_shape(row, width, limits.MAX_WORKBOOK_CELLS)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_with_data(book: CalamineWorkbook, names: tuple[str, ...]) -> CalamineSheet:
    """The first visible sheet with rows of numbers, or else the largest."""
    visible = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
    largest = None
    for name in [name for name in names if name in visible] or names:
        sheet = _load(book, name)
        if sum(any(type(cell) in (int, float) for cell in row) for row in sheet.to_python(nrows=50)) > 2:
            return sheet
        if largest is None or sheet.height * sheet.width > largest.height * largest.width:
            largest = sheet
    if largest is None:
        raise VarsiftError("The workbook has no sheet of cells. Choose another file.")
    return largest


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return "#N/A" if hasattr(cell, "type") else as_text(cell)  # an error is a gap, not an empty cell
