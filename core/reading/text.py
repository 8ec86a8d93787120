"""Delimited text to a grid of cells."""

import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..support.errors import Notice, VarsiftError
from .grid import Cells, Grid, interleaved
from .limits import MAX_COLUMNS, MB, check_shape
from .numbers import SEVERAL_NUMBERS, parse

SEPARATORS = (",", ";", "\t", "|", "whitespace")

# The head of the file decides the separator, and its rows may be of any length, as titles are.
_HEAD_LINES = 100
_MIN_HEAD_LINES = 5  # however long they are
_HEAD_BYTES = 20_000  # as much as is worth a detector's time
_ALIGNED_LINES = 5  # the last of the head, which are past any header

_NO_DELIMITER = "\x1f"  # Arrow needs one even for a single column, and text does not hold this
_END_MARKER = "\0"  # a last line, which an open quotation mark would swallow

# Arrow reads in blocks, and each must hold whole rows.
_MIN_BLOCK_BYTES = 4 * MB
_BLOCK_BYTES_PER_COLUMN = 2000


def find_separator(data: bytes) -> str | None:
    """One of `SEPARATORS`, or None for a single column."""
    lines = _head_lines(data)
    marks = [mark for mark in ",;\t| " if _may_separate(mark, lines)]
    delimiter = _most_consistent(marks, lines) if len(marks) > 1 else next(iter(marks), None)
    return "whitespace" if delimiter == " " else delimiter


def _most_consistent(marks: list[str], lines: list[str]) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    dialects = {mark: SimpleDialect(mark, '"', "") for mark in marks}
    scores = ConsistencyDetector().compute_consistency_scores("\n".join(lines), list(dialects.values()))
    return max(marks, key=lambda mark: scores[dialects[mark]].Q or 0)


def _head_lines(data: bytes) -> list[str]:
    lines: list[str] = []
    filled_lines = filter(bytes.strip, io.BytesIO(data))
    for raw in islice(filled_lines, _HEAD_LINES):
        if len(lines) >= _MIN_HEAD_LINES and sum(map(len, lines)) > _HEAD_BYTES:
            break
        lines.append(raw[:_HEAD_BYTES].decode(errors="ignore").rstrip("\n"))
    return lines


def _may_separate(mark: str, lines: list[str]) -> bool:
    """Not if it is only a part of the values, as in 1,5 or New York."""
    marked = [line for line in lines[1:] or lines if mark in line.strip(" ")]
    if not marked or (mark not in lines[0].strip(" ") and all(parse(line.strip('" ')) for line in marked)):
        return False
    if mark == "\t":  # in the UCI archive spaces part the numbers, and a tab only comes before a name
        before_tab = (line.split("\t")[0].strip() for line in lines[-_ALIGNED_LINES:])
        return not all(re.match(SEVERAL_NUMBERS, text) for text in before_tab)
    if mark != " ":
        return True
    has_number_or_quote = any(parse(word) or word[0] == '"' for line in marked for word in line.split())
    return has_number_or_quote and len(lines) - 1 - len(marked) < len(lines) / 2


def split(data: bytes, separator: str | None, notices: list[Notice]) -> Grid:
    delimiter = " " if separator == "whitespace" else separator or _NO_DELIMITER
    data, has_quotes = _unpadded(data, delimiter), b'"' in data
    marker = ("\n" * (not data.endswith(b"\n")) + _END_MARKER).encode()
    try:
        columns, lengths = _cells(data + marker if has_quotes else data, delimiter)
    except pa.ArrowInvalid as error:
        raise _open_quote(data) from error
    if has_quotes and columns[0][-1].as_py() != _END_MARKER:
        raise _open_quote(data)
    rows = len(lengths) - has_quotes
    columns, lengths = [cells.slice(0, rows) for cells in columns], lengths[:rows]
    lines = np.arange(1, rows + 1, dtype=np.int32)
    if has_quotes and rows < _line_ends(data) + marker.count(b"\n"):
        lines += _breaks_before(Grid(columns, lines, lengths), delimiter, notices)
    if pc.any(pc.equal(columns[0], "")).as_py():  # Arrow pads an empty line with empty cells
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        lengths[np.diff(line_ends, prepend=-1, append=len(data))[lines - 1] == 1] = 0
    return Grid(columns, lines, lengths)


def _unpadded(data: bytes, delimiter: str) -> bytes:
    """Without the spaces that align columns, fill a blank line or hide an opening quotation mark."""
    if b" " not in data and delimiter != " ":
        return data
    if delimiter == " ":
        return b"\n".join(b" ".join(line.split(maxsplit=MAX_COLUMNS)) for line in io.BytesIO(data))
    if b' "' in data:
        start = re.escape(delimiter.encode())
        data = re.sub(rb'(?m)(^|%b) +"(?!"[^%b\n])' % (start, start), rb'\1"', data)
    return re.sub(rb"\n +(?=\n|$)", b"\n", data)


def _cells(data: bytes, delimiter: str) -> tuple[list[Cells], np.ndarray]:
    """The columns, and each row's length. Rows that are not of the usual length are padded, and put back."""
    head = list(islice(filter(bytes.strip, io.BytesIO(data)), _HEAD_LINES)) or [b""]
    width = sorted(line.count(delimiter.encode()) for line in head)[len(head) // 2] + 1
    odd: list[pyarrow.csv.InvalidRow] = []
    usual = _parsed(data, delimiter, min(width, MAX_COLUMNS), odd)
    widest = max((row.actual_columns for row in odd), default=0)
    count = len(usual[0]) + len(odd)
    check_shape(count, max(widest, len(usual)))
    lengths, is_odd = np.full(count, len(usual), dtype=np.int32), np.zeros(count, dtype=bool)
    if not odd:
        return usual, lengths
    is_odd[[row.number - 1 for row in odd]] = True
    lengths[is_odd] = [row.actual_columns for row in odd]
    padded = "".join(row.text + delimiter * (widest - row.actual_columns) + "\n" for row in odd)
    others = _parsed(padded.encode(), delimiter, widest, still_odd := list[pyarrow.csv.InvalidRow]())
    if still_odd:
        raise pa.ArrowInvalid
    return interleaved(usual, others, is_odd), lengths


def _parsed(data: bytes, delimiter: str, width: int, odd: list[pyarrow.csv.InvalidRow]) -> list[Cells]:
    """The rows of that width. The others are added to `odd`."""

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    check_shape(_line_ends(data), width)
    names, block_size = list(map(str, range(width))), max(_MIN_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * width)
    return pyarrow.csv.read_csv(
        pa.BufferReader(data or b"\n"),
        # Only one thread can number the rows.
        pyarrow.csv.ReadOptions(column_names=names, block_size=block_size, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    ).columns


def _line_ends(data: bytes) -> int:
    """Several times as quick as `bytes.count`, which would be a tenth of the whole reading."""
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // MB + 1)
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _open_quote(data: bytes) -> VarsiftError:
    uneven = [line for line, text in enumerate(io.BytesIO(data), 1) if text.count(b'"') % 2]
    if not uneven:
        return VarsiftError(
            "A line of the file is far longer than the others, or has more than the limit of "
            f"{MAX_COLUMNS:,} columns. Check the separator."
        )
    return VarsiftError(
        f"A cell on line {uneven[-1]:,} opens a quotation mark that is never closed. Correct that line, or "
        "check the separator."
    )


def _breaks_before(grid: Grid, delimiter: str, notices: list[Notice]) -> np.ndarray:
    """By row: the line breaks inside earlier cells. A cell that seems to hold whole rows gets a notice."""
    breaks, swallows = np.zeros(len(grid), dtype=np.int32), np.zeros(len(grid), dtype=bool)
    for cells in grid.columns:
        if (own := pc.count_substring(cells, "\n").to_numpy()).any():
            separators = pc.count_substring(cells, delimiter).to_numpy()
            swallows |= (separators > 0) & (separators == own * (grid.lengths - 1))
            breaks += own
    before = np.cumsum(breaks, dtype=np.int32) - breaks
    for row in np.flatnonzero(swallows)[:1]:
        line = grid.lines[row] + before[row]
        message = (
            f"Lines {line:,} to {line + breaks[row]:,} were read as one row, because a quotation mark opens "
            "a cell on the first of them. If they are separate rows, remove the mark."
        )
        notices.append(Notice("joined_lines", message, serious=True))
    return before
