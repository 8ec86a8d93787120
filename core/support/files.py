"""Small files of our own, by path or as a file object."""

from os import PathLike
from pathlib import Path
from typing import IO

from .errors import VarsiftError, quote


def read_content(source: str | PathLike[str] | IO[bytes] | IO[str]) -> bytes | str:
    try:
        return Path(source).read_bytes() if isinstance(source, str | PathLike) else source.read()
    except OSError as error:
        raise VarsiftError(f"Cannot read {quote(source)}: {error.strerror}.") from error


def write_text(file: str | PathLike[str] | IO[str], text: str) -> None:
    try:
        if isinstance(file, str | PathLike):
            Path(file).write_text(text, encoding="utf-8", newline="")
        else:
            file.write(text)
    except OSError as error:
        raise VarsiftError(f"Cannot write {quote(file)}: {error.strerror}.") from error
