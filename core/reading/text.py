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
_HEAD = 100  # lines that decide the separator, and may be of any length
_SAMPLE = 30_000  # characters of them that are worth the detector's time
_END = "\0"  # follows the last line, to show whether a quote is still open


def decode(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it came in."""
    import chardet

    # In a file of numbers only the header can tell anything, and the rest need not be decoded.
    ascii_body = np.frombuffer(raw, np.uint8)[_SAMPLE:].max(initial=0) < 128
    sample = raw[:_SAMPLE] if ascii_body else raw
    encoding = (
        encoding or chardet.detect(sample, max_bytes=len(raw), include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise VarsiftError(
            "The file is not text, a workbook or Parquet. Save it as CSV or xlsx, or choose its encoding."
        )
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            sample.decode()  # raises if it is not valid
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
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a").replace(b"\0", b"")
    if b"\r" in data and re.search(rb"\r[^\r\n]", data):  # old Mac line ends
        return re.sub(rb"\r\n?", b"\n", data)
    return data.replace(b"\r", b"")


def find_separator(data: bytes) -> str | None:
    """One of `SEPARATORS`, or None for a single column."""
    import clevercsv

    lines: list[str] = []
    for raw in islice(filter(bytes.strip, io.BytesIO(data)), _HEAD):
        if len(lines) > 4 and sum(map(len, lines)) > _SAMPLE:
            break
        lines.append(raw[:_SAMPLE].decode(errors="ignore").rstrip("\n"))
    # Signs that could be escapes or quotes only make the detector waver between dialects of one separator.
    sample = re.sub(r"[^\w\s,;|\".:%$+-]", "x", "\n".join(lines))
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|", " "])
    found = dialect.delimiter if dialect else ""
    if not found or _is_one_column(lines, found):
        return None
    # Aligned numbers with a tab before a name, as in the UCI archive.
    if found == "\t" and all(re.match(SEVERAL_NUMBERS, line.split("\t")[0].strip()) for line in lines[-5:]):
        return "whitespace"
    return "whitespace" if found == " " else found


def _is_one_column(lines: list[str], separator: str) -> bool:
    """Whether the separator is only a part of the values, as in 1,5 or New York."""
    if separator not in lines[0].strip() and len(lines) > 1:
        values = [line for line in lines[1:] if separator in line]
        if all(parse(value.strip('" ')) for value in values):
            return True
    if separator != " ":
        return False
    rows = [line.split() for line in lines]
    mostly_single = sum(len(row) == 1 for row in rows[1:]) * 2 >= len(rows)
    return mostly_single or not any(parse(cell) or cell[0] == '"' for row in rows[1:] for cell in row)


def split(data: bytes, separator: str | None, notices: list[Notice]) -> Grid:
    """The cells. A body of equal rows, one to a line, goes through Arrow for speed."""
    stream = io.BytesIO(data)
    records = _records(stream, separator, notices)
    head = from_records(islice(records, _HEAD if data.find(b"\n", 0, _SAMPLE) >= 0 else 5))
    body = _regular_body(data, stream.tell(), separator, int(head.lengths.max(initial=0)))
    return stack([head, from_records(records) if body is None else body])


def _records(stream: io.BytesIO, separator: str | None, notices: list[Notice]) -> Iterator[Record]:
    delimiter = " " if separator == "whitespace" else separator or "\x1f"

    def lines() -> Iterator[str]:
        for raw in stream:
            if len(raw) > MB and separator != "whitespace":  # refuse before making millions of cells
                check_shape(1, raw.count(delimiter.encode()))
            line = raw.decode() if raw.strip(b" \n") else "\n"
            if delimiter == " ":
                words = line.split(maxsplit=MAX_COLUMNS)
                check_shape(1, len(words))
                line = " ".join(words) + "\n"
            yield line

    # A cell keeps its spaces, as it does through Arrow, unless they would hide an opening quotation mark.
    data = stream.getvalue()
    spaced_quotes = delimiter == " " or (b'"' in data and b' "' in data)  # one byte is far quicker to find
    reader = csv.reader(chain(lines(), [_END]), delimiter=delimiter, skipinitialspace=spaced_quotes)
    line, warned = 1, False
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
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
    return len(row) > 1 and any(
        "\n" in cell and cell.count(delimiter) == cell.count("\n") * (len(row) - 1) for cell in row
    )


def _regular_body(data: bytes, start: int, separator: str | None, width: int) -> Grid | None:
    """The lines from byte `start` on, if each is one row of `width` cells."""
    if separator in (None, "whitespace") or start == len(data) or not width:
        return None
    quoted = data.find(b'"', start) >= 0
    if quoted and data.find(f'{separator} "'.encode(), start) >= 0:  # Arrow keeps such quotes as text
        return None
    first = data.count(b"\n", 0, start) + 1
    count = data.count(b"\n", start) + (not data.endswith(b"\n"))
    check_shape(first + count - 1, width)
    names = [str(j) for j in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(4 * MB, 2000 * width)),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != count:
        return None
    lines = np.arange(first, first + count, dtype=np.int32)
    lengths = np.full(count, width, dtype=np.int32)
    if pc.any(pc.equal(table.column(0), "")).as_py():  # Arrow pads an empty line with empty cells
        ends = np.flatnonzero(np.frombuffer(data, np.uint8)[start - 1 :] == ord("\n"))
        lengths[np.flatnonzero(np.diff(ends) == 1)] = 0
    return Grid(table.columns, lines, lengths)
