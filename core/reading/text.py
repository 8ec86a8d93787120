"""Delimited text to a grid of cells."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..support.errors import Notice, VarsiftError, quote
from .grid import Grid, Record, from_records, stack
from .limits import MAX_COLUMNS, MB, check_shape
from .numbers import SEVERAL_NUMBERS, parse

SEPARATORS = (",", ";", "\t", "|", "whitespace")

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_FIRST_NON_ASCII = 128
_DOS_END_OF_FILE = b"\x1a"

# The head of the file decides the separator, and its rows may be of any length, as titles are.
_HEAD_LINES = 100
_MIN_HEAD_LINES = 5  # however long they are
_HEAD_BYTES = 30_000  # as much as is worth a detector's time
_ALIGNED_LINES = 5  # the last of the head, which are past any header

_NO_DELIMITER = "\x1f"  # the csv module needs one even for a single column, and text does not hold this
_END_MARKER = "\0"  # follows the last line, to show whether a quote is still open

# Arrow reads in blocks, and each must hold whole rows.
_MIN_BLOCK_BYTES = 4 * MB
_BLOCK_BYTES_PER_COLUMN = 2000


def decode(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it came in."""
    import chardet

    # In a file of numbers only the header can tell anything, and the rest need not be decoded.
    ascii_body = np.frombuffer(raw, np.uint8)[_HEAD_BYTES:].max(initial=0) < _FIRST_NON_ASCII
    evidence = raw[:_HEAD_BYTES] if ascii_body else raw
    if not encoding:
        encoding = chardet.detect(evidence, max_bytes=len(raw), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise VarsiftError(
            "The file is not text, a workbook or Parquet. Save it as CSV or xlsx, or choose its encoding."
        )
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            evidence.decode()  # raises if it is not valid
            return raw, encoding.lower()
        return raw.decode(encoding).encode(), encoding.lower()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise VarsiftError(
            f"Line {line:,} is not valid {quote(encoding)} text. "
            "Choose the file's encoding, or save it again as UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise VarsiftError(
            f"{quote(encoding)} is not a known encoding. Try “utf-8”, “utf-16” or “cp1252”."
        ) from error


def tidy(data: bytes) -> bytes:
    """One kind of line end, and none of the padding that old exports leave."""
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(_DOS_END_OF_FILE).replace(b"\0", b"")
    if b"\r" in data and re.search(rb"\r[^\r\n]", data):  # old Mac line ends
        return re.sub(rb"\r\n?", b"\n", data)
    return data.replace(b"\r", b"")


def find_separator(data: bytes) -> str | None:
    """One of `SEPARATORS`, or None for a single column."""
    import clevercsv

    lines = _head_lines(data)
    # Signs that could be escapes or quotes only make the detector waver between dialects of one separator.
    simplified = re.sub(r"[^\w\s,;|\".:%$+-]", "x", "\n".join(lines))
    dialect = clevercsv.Detector().detect(simplified, delimiters=[",", ";", "\t", "|", " "])
    delimiter = dialect.delimiter if dialect else ""
    if not delimiter or _is_one_column(lines, delimiter):
        return None
    if delimiter == " " or (delimiter == "\t" and _has_aligned_numbers(lines)):
        return "whitespace"
    return delimiter


def _head_lines(data: bytes) -> list[str]:
    lines: list[str] = []
    filled_lines = filter(bytes.strip, io.BytesIO(data))
    for raw in islice(filled_lines, _HEAD_LINES):
        if len(lines) >= _MIN_HEAD_LINES and sum(map(len, lines)) > _HEAD_BYTES:
            break
        lines.append(raw[:_HEAD_BYTES].decode(errors="ignore").rstrip("\n"))
    return lines


def _has_aligned_numbers(lines: list[str]) -> bool:
    """Whether spaces part the numbers and a tab only comes before a name, as in the UCI archive."""
    before_tab = (line.split("\t")[0].strip() for line in lines[-_ALIGNED_LINES:])
    return all(re.match(SEVERAL_NUMBERS, text) for text in before_tab)


def _is_one_column(lines: list[str], delimiter: str) -> bool:
    """Whether the delimiter is only a part of the values, as in 1,5 or New York."""
    header, body = lines[0], lines[1:]
    if body and delimiter not in header.strip():
        with_delimiter = [line for line in body if delimiter in line]
        if all(parse(line.strip('" ')) for line in with_delimiter):
            return True
    if delimiter != " ":
        return False
    rows = [line.split() for line in body]
    single_words = sum(len(row) == 1 for row in rows)
    if single_words >= len(lines) / 2:
        return True
    has_number_or_quote = any(parse(cell) or cell.startswith('"') for row in rows for cell in row)
    return not has_number_or_quote


def split(data: bytes, separator: str | None, notices: list[Notice]) -> Grid:
    """The cells. A body of equal rows, one to a line, goes through Arrow for speed."""
    stream = io.BytesIO(data)
    records = _records(stream, separator, notices)
    has_long_lines = data.find(b"\n", 0, _HEAD_BYTES) < 0
    head = from_records(islice(records, _MIN_HEAD_LINES if has_long_lines else _HEAD_LINES))
    width = int(head.lengths.max(initial=0))
    body = _regular_body(data, stream.tell(), separator, width)
    if body is None:
        body = from_records(records)
    return stack([head, body])


def _delimiter(separator: str | None) -> str:
    """The one character that the csv module splits at."""
    if separator == "whitespace":
        return " "
    return separator or _NO_DELIMITER


def _decoded_lines(stream: io.BytesIO, separator: str | None) -> Iterator[str]:
    """The lines, with one space for each run of whitespace if that is the separator."""
    delimiter = _delimiter(separator).encode()
    for raw in stream:
        if len(raw) > MB and separator != "whitespace":  # refuse before making millions of cells
            check_shape(1, raw.count(delimiter))
        line = raw.decode() if raw.strip(b" \n") else "\n"
        if separator == "whitespace":
            words = line.split(maxsplit=MAX_COLUMNS)
            check_shape(1, len(words))
            line = " ".join(words) + "\n"
        yield line


def _records(stream: io.BytesIO, separator: str | None, notices: list[Notice]) -> Iterator[Record]:
    delimiter = _delimiter(separator)
    data = stream.getvalue()
    space_before_quote = b'"' in data and b' "' in data  # one byte is far quicker to find
    # A cell keeps its spaces, as it does through Arrow, unless they would hide an opening quotation mark.
    skip_spaces = delimiter == " " or space_before_quote
    lines = chain(_decoded_lines(stream, separator), [_END_MARKER])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=skip_spaces)
    line = 1  # where the next row starts
    warned = False
    try:
        for row in reader:
            if row == [_END_MARKER]:
                return
            if row and row[-1].endswith(_END_MARKER):  # an open quote swallowed it
                raise csv.Error
            if reader.line_num > line and not warned and _swallows_rows(row, delimiter):
                warned = True
                message = (
                    f"Lines {line:,} to {reader.line_num:,} were read as one row, because a quotation mark "
                    "opens a cell on the first of them. If they are separate rows, remove the mark."
                )
                notices.append(Notice("joined_lines", message, serious=True))
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise VarsiftError(
            f"A cell on line {line:,} opens a quotation mark that is never closed, or is longer than "
            f"{csv.field_size_limit():,} characters. Correct that line, or check the separator."
        ) from error


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Whether a quoted cell holds as many separators as the rows that its line breaks would start."""
    separators_per_row = len(row) - 1
    if separators_per_row < 1:
        return False
    return any(
        "\n" in cell and cell.count(delimiter) == cell.count("\n") * separators_per_row for cell in row
    )


def _regular_body(data: bytes, start: int, separator: str | None, width: int) -> Grid | None:
    """The lines from byte `start` on, if each is one row of `width` cells."""
    if separator in (None, "whitespace") or start == len(data) or not width:
        return None
    has_quotes = data.find(b'"', start) >= 0
    if has_quotes and data.find(f'{separator} "'.encode(), start) >= 0:  # Arrow keeps such quotes as text
        return None
    first_line = data.count(b"\n", 0, start) + 1
    line_count = data.count(b"\n", start)
    if not data.endswith(b"\n"):
        line_count += 1
    check_shape(first_line + line_count - 1, width)

    block_size = max(_MIN_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * width)
    names = [str(j) for j in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != line_count:  # a quoted cell spans lines
        return None

    lines = np.arange(first_line, first_line + line_count, dtype=np.int32)
    lengths = np.full(line_count, width, dtype=np.int32)
    if pc.any(pc.equal(table.column(0), "")).as_py():  # Arrow pads an empty line with empty cells
        lengths[_empty_lines(data, start)] = 0
    return Grid(table.columns, lines, lengths)


def _empty_lines(data: bytes, start: int) -> np.ndarray:
    """The positions of the empty lines, among those from byte `start` on."""
    from_previous_line_end = np.frombuffer(data, np.uint8)[start - 1 :]
    line_ends = np.flatnonzero(from_previous_line_end == ord("\n"))
    return np.flatnonzero(np.diff(line_ends) == 1)
