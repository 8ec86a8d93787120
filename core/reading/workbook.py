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

_DAMAGE_ERRORS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    expat.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
# The tag of an xlsx cell that is not empty, such as <c r="B7">, with its column letters and row number.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_BLOCK_OVERLAP = 200  # bytes kept from the block before, in case a tag was cut in two

# A sheet holds data, and is not a cover or notes, if enough of its first rows have a number.
_PREVIEW_ROWS = 50
_MIN_ROWS_WITH_NUMBERS = 3


def read_sheet(raw: bytes, sheet: str | None, notices: list[Notice]) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of a sheet, its name and the names of all the sheets."""
    try:
        if raw.startswith(b"PK"):
            _check_archive(raw)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = tuple(info.name for info in book.sheets_metadata if info.typ == SheetTypeEnum.WorkSheet)
        if sheet is not None and sheet not in names:
            raise VarsiftError(f"The workbook has no sheet {quote(sheet)}. Choose from {listing(names, 20)}.")
        chosen = _first_with_data(book, names) if sheet is None else _load(book, sheet)
        grid = _to_grid(chosen)
    except PasswordError as error:
        raise VarsiftError("The workbook is protected by a password. Save a copy without one.") from error
    except VarsiftError:
        raise
    except _DAMAGE_ERRORS as error:
        raise VarsiftError(
            "The file is a damaged workbook, or an archive of another kind. "
            "Unpack it if it is a zip file, or save it again as xlsx or CSV."
        ) from error
    if sheet is None and len(names) > 1:
        others = listing(name for name in names if name != chosen.name)
        message = f"The sheet {quote(chosen.name)} was read. The workbook also has {others}."
        notices.append(Notice("sheet", message))
    return grid, chosen.name, names


def _to_grid(sheet: CalamineSheet) -> Grid:
    rows: Iterable[Iterable[object]] = sheet.iter_rows(preserve_errors=True) if sheet.height else []
    records = ((line, [_text(cell) for cell in row]) for line, row in enumerate(rows, 1))
    return from_records(records, limits.MAX_WORKBOOK_CELLS)


def _check_archive(raw: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far cell could end the process."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_size(size, limits.MAX_WORKBOOK_BYTES, "Unpacked, the workbook")
        for name in archive.namelist():
            if name == "xl/workbook.bin":
                raise VarsiftError("The file is a binary workbook (xlsb). Save it as xlsx or CSV.")
            if name == "content.xml":
                with archive.open(name) as part:
                    _check_ods(part)
            elif "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as part:
                    _check_xlsx(part)


def _check_xlsx(part: IO[bytes]) -> None:
    height = width = 0
    block = b""
    while more := part.read(limits.MB):
        block = block[-_BLOCK_OVERLAP:] + more
        addresses = _FILLED_CELL.findall(block)
        rows = {row for _, row in addresses}
        columns = {letters for letters, _ in addresses}
        height = max([height, *map(int, rows)])
        width = max([width, *map(_column_number, columns)])
        limits.check_shape(height, width, limits.MAX_WORKBOOK_CELLS)


def _check_ods(part: IO[bytes]) -> None:
    """Rows and cells carry repeat counts, so a few bytes can stand for a vast sheet."""
    row = column = width = 0

    def on_tag(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row += int(attributes.get("table:number-rows-repeated", 1))
            column = 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                width = max(width, column)
                limits.check_shape(row, width, limits.MAX_WORKBOOK_CELLS)

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_tag
    parser.ParseFile(part)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + (letter - ord("A") + 1)
    return number


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_with_data(book: CalamineWorkbook, names: tuple[str, ...]) -> CalamineSheet:
    """The first visible sheet with rows of numbers, or else the largest."""
    visible = {info.name for info in book.sheets_metadata if info.visible == SheetVisibleEnum.Visible}
    candidates = [name for name in names if name in visible] or names
    largest = None
    for name in candidates:
        sheet = _load(book, name)
        if _has_rows_of_numbers(sheet):
            return sheet
        if largest is None or sheet.height * sheet.width > largest.height * largest.width:
            largest = sheet
    if largest is None:
        raise VarsiftError("The workbook has no sheet of cells. Choose another file.")
    return largest


def _has_rows_of_numbers(sheet: CalamineSheet) -> bool:
    rows_with_numbers = 0
    for row in sheet.to_python(nrows=_PREVIEW_ROWS):
        if any(type(cell) in (int, float) for cell in row):  # isinstance would count TRUE and FALSE
            rows_with_numbers += 1
    return rows_with_numbers >= _MIN_ROWS_WITH_NUMBERS


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if hasattr(cell, "type"):  # only an error has one, and it is a missing value, not an empty cell
        return "#N/A"
    return as_text(cell)
