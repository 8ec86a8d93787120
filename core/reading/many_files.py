"""A folder or a pattern of files as one Dask DataFrame. Columns are matched by name."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from glob import escape, glob
from io import BytesIO
from itertools import groupby
from os.path import commonpath
from pathlib import Path
from typing import Any, NamedTuple

from ..support.errors import VarsiftError, listing, quote
from .habits import Habits
from .numbers import GAPS
from .table import Reading, Table, read_table

PARTITION_BYTES = "48MB"
HEAD_BYTES = 2**18  # of a text file, from which its layout is found


class ManyFiles(NamedTuple):
    frame: Any  # a Dask DataFrame
    reading: Reading  # of the first file


class _Layout(NamedTuple):
    names: tuple[str, ...]
    reading: Reading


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
    if missing:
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
    top = b"".join(_head(files[0]).splitlines(keepends=True)[: first.reading.header])

    def layout_of(file: str) -> _Layout:
        if top and _head(file).startswith(top):
            return _Layout(names, first.reading)
        table = habits.applied(_first_rows(file, options))
        _require_same_columns(file, list(table.frame), files[0], names)
        return _Layout(tuple(table.frame), replace(table.reading, decimal_settled=True))

    def read(alike: list[str], layout: _Layout) -> Any:
        found = layout.reading
        return dd.read_csv(
            list(map(escape, alike)),  # Dask takes every name for a pattern
            sep=r"\s+" if found.separator == "whitespace" else found.separator or ",",
            decimal=found.decimal,
            encoding=found.encoding,
            skiprows=found.header,
            header=None,
            names=layout.names,
            dtype={name: float if name in plain else str for name in names},
            na_values=[*GAPS, *found.missing],
            keep_default_na=False,
            blocksize=PARTITION_BYTES,
        )[list(names)]

    frames = [read(list(alike), layout) for layout, alike in groupby(files, layout_of)]
    return ManyFiles(dd.concat(frames), first.reading)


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
