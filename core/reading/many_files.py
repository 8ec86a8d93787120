"""A folder or a pattern of files as one Dask DataFrame. Columns are matched by name."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from glob import escape, glob
from io import BytesIO
from os.path import commonpath, getsize
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..support.errors import VarsiftError, listing, quote
from .cleaning import clean_numbers
from .decoding import decode, tidy
from .grid import select
from .habits import Habits
from .numbers import cast
from .table import Reading, Table, read_table
from .text import split

PARTITION_BYTES = 48 * 2**20
HEAD_BYTES = 2**18  # of a text file, from which its layout is found


class ManyFiles(NamedTuple):
    frame: Any  # a Dask DataFrame
    reading: Reading  # of the first file


class _Layout(NamedTuple):
    names: tuple[str, ...]
    reading: Reading


class _Block(NamedTuple):
    file: str
    start: int
    size: int  # in bytes
    layout: _Layout


def read_many(
    pattern: str, scheduler: str | None = None, missing: Sequence[str] = (), **reading: Any
) -> ManyFiles:
    try:
        import dask.dataframe  # noqa: F401
        from dask.distributed import Client
    except ImportError as error:
        raise VarsiftError(
            "Partitioned files need Dask. In varsift's folder, run: pip install '.[dask]'"
        ) from error
    files = _files(pattern)
    if not files:
        raise VarsiftError(f"No file matches {quote(pattern)}. Check the pattern, and put it in quotes.")
    if scheduler:
        try:
            Client(scheduler, timeout=10)
        except (OSError, ValueError) as error:
            raise VarsiftError(f"There is no Dask scheduler at {quote(scheduler)}: {error}") from error
    if not _head(files[0]).startswith(b"PAR1"):
        return _read_text(files, {"missing": missing, **reading})
    if missing or reading.get("codes"):
        raise VarsiftError("Codes for missing values apply to partitioned text, not to partitioned Parquet.")
    return _read_parquet(files)


def require_same_headers(frame: Any) -> None:
    """Dask reads every block but a file's first under the first file's header, whatever its own says."""
    from dask.dataframe.dask_expr.io.io import FromMap

    for step in frame.expr.find_operations(FromMap):
        if step.operand("label") != "read-csv":
            continue
        header = step.func.keywords["header"].strip().removeprefix(BOM_UTF8)
        blocks, places = step.iterables
        for block, (_, is_first, is_last) in zip(blocks, places):
            if is_first and not is_last:
                with copy(block.args[0]) as stream:
                    agrees = header in stream.read(HEAD_BYTES + len(header))
                if not agrees:
                    raise VarsiftError(
                        f"The file {quote(block.args[0].path)} has another header than the first, so Dask "
                        "would mix up its columns. Read the files with blocksize=None, or give them one "
                        "order of columns."
                    )


def _files(pattern: str) -> list[str]:
    """A folder stands for all the files below it, but for such as `_SUCCESS` and `.checksums`."""
    files = []
    for match in map(Path, [pattern] if Path(pattern).exists() else glob(pattern)):
        below = match.rglob("*") if match.is_dir() else [match]
        for path in below:
            hidden = any(part.startswith(("_", ".")) for part in path.relative_to(match).parts)
            if path.is_file() and not hidden:
                files.append(str(path))
    return sorted(files)


def _read_parquet(files: list[str]) -> ManyFiles:
    """Folders named like `region=north`, as Hive and Spark write them, give columns."""
    import dask.dataframe as dd

    first = _parquet_columns(files[0])
    for file in files[1:]:
        _require_same_columns(file, _parquet_columns(file), files[0], first)
    return ManyFiles(dd.read_parquet(list(map(escape, files)), blocksize=PARTITION_BYTES), Reading("parquet"))


def _parquet_columns(file: str) -> list[str]:
    from pyarrow.parquet import read_schema

    try:
        return read_schema(file).names
    except (ValueError, OSError) as error:
        raise VarsiftError(
            f"The file {quote(file)} is damaged, incomplete or not Parquet. Save it again, or move it away."
        ) from error


def _read_text(files: list[str], options: dict[str, Any]) -> ManyFiles:
    import dask.dataframe as dd

    folders = {part for file in files for part in Path(file).relative_to(commonpath(files)).parts[:-1]}
    if keyed := sorted(folder for folder in folders if "=" in folder):
        raise VarsiftError(
            f"Folders such as {quote(keyed[0])} stand for a column, which is read only from Parquet files. "
            "Save the table as Parquet, or write that column into the files."
        )
    first = _first_rows(files[0], options)
    names, habits = tuple(first.frame), Habits.of(first.reading)
    plain = {name for name in names if first.holds_plain_numbers(name)}
    top = b"".join(_head(files[0]).splitlines(keepends=True)[: first.reading.first_line - 1])

    def layout_of(file: str) -> _Layout:
        if top and _head(file).startswith(top):
            return _Layout(names, first.reading)
        table = habits.applied(_first_rows(file, options))
        _require_same_columns(file, list(table.frame), files[0], names)
        return _Layout(tuple(table.frame), replace(table.reading, decimal_settled=True))

    meta = pd.DataFrame({name: pd.Series(dtype=float if name in plain else "str") for name in names})
    blocks = [
        _Block(file, start, PARTITION_BYTES, layout)
        for file, layout in zip(files, map(layout_of, files))
        for start in range(0, getsize(file), PARTITION_BYTES)
    ]
    return ManyFiles(
        dd.from_map(_read_block, blocks, args=[meta], meta=meta, enforce_metadata=False), first.reading
    )


def _read_block(block: _Block, meta: pd.DataFrame) -> pd.DataFrame:
    """The lines that begin within those bytes. Columns that are not plain numbers stay as text."""
    file, start, size, layout = block
    reading = layout.reading
    with open(file, "rb") as stream:
        stream.seek(max(start - 1, 0))
        for _ in range(1 if start else reading.first_line - 1):
            stream.readline()
        data = stream.read(max(start + size - stream.tell(), 0))
        data += stream.readline() if data and not data.endswith(b"\n") else b""
    grid = split(tidy(decode(data, reading.encoding, [])[0]), reading.separator, [])
    rows, width = np.flatnonzero(~grid.blank()), len(layout.names)
    if not len(rows):
        return meta
    if not grid.blank(width).all() or len(grid.columns) < width:
        raise VarsiftError(f"The rows of {quote(file)} are not all as long as its header. Correct the file.")
    columns = {}
    for name, cells in zip(layout.names, grid.columns):
        cells, convention = select(cells, rows), reading.convention.of_column(name)
        if meta[name].dtype.kind != "f":
            text = cells.to_pandas()
            columns[name] = text.mask(text.str.strip().isin(convention.gaps))
        elif (values := cast(cells, convention)) is not None:
            columns[name] = clean_numbers(name, values, convention, []).astype(float)
        else:
            raise VarsiftError(
                f"In {quote(file)}, {quote(name)} has other text among its numbers. Correct the file, or "
                "declare that text as a missing code."
            )
    return pd.DataFrame(columns)[list(meta)]


def _head(file: str) -> bytes:
    with open(file, "rb") as stream:
        return stream.read(HEAD_BYTES) + stream.readline(4 * HEAD_BYTES)


def _first_rows(file: str, options: dict[str, Any]) -> Table:
    try:
        table = read_table(BytesIO(_head(file)), **options)
    except VarsiftError as error:
        raise VarsiftError(f"In {quote(file)}: {error}") from error
    if table.reading.format != "text":
        raise VarsiftError(
            f"Partitioned files are all Parquet or all delimited text, unlike {quote(file)}. Save it as the "
            "others are."
        )
    return table


def _require_same_columns(file: str, names: Sequence[str], first: str, expected: Sequence[str]) -> None:
    lacking = [name for name in expected if name not in names]
    extra = [name for name in names if name not in expected]
    if lacking or extra:
        difference = f"lacks {listing(lacking)}" if lacking else f"also has {listing(extra)}"
        raise VarsiftError(
            f"Unlike {quote(first)}, the file {quote(file)} {difference}. Give them all the same columns."
        )
