"""A table inside a gzip or zip file."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath

from ..support.errors import VarsiftError, listing
from . import limits

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_NOTES = ("readme", "licen", "codebook")  # how the names of a table's companions begin
_NOT_TABLES = (".md", ".pdf", ".html", ".doc", ".docx", ".names")
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def unpacked(raw: bytes) -> bytes:
    """Any other file stays as it is."""
    if not raw.startswith((_GZIP, _ZIP)):
        return raw
    try:
        content = _from_zip(raw) if raw.startswith(_ZIP) else _from_gzip(raw)
    except VarsiftError:
        raise
    except _DAMAGE_ERRORS as error:
        raise VarsiftError(
            "The file is a damaged workbook or archive, or has a password. Save the table again, as xlsx or "
            "CSV."
        ) from error
    if not content or content.isspace():
        raise VarsiftError("The file in the archive is empty. Check that it was saved completely.")
    return content


def _from_gzip(raw: bytes) -> bytes:
    with gzip.open(io.BytesIO(raw)) as stream:
        # Its size is known only by unpacking it, which a seek does without keeping anything.
        limits.check_size(stream.seek(limits.MAX_BYTES + 1), limits.MAX_BYTES, "Unpacked, the file")
        stream.seek(0)
        return stream.read()


def _from_zip(raw: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return raw
        tables = list(filter(_may_be_table, archive.infolist()))
        if len(tables) != 1:
            holds = listing(table.filename for table in tables) or "no table"
            raise VarsiftError(f"The zip file holds {holds}. Unpack it, and choose one table.")
        limits.check_size(tables[0].file_size, limits.MAX_BYTES, "Unpacked, the file")
        if tables[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others ignore a limit
            raise VarsiftError("The zip file is packed in an unusual way. Unpack it, and choose the table.")
        with archive.open(tables[0]) as stream:
            return stream.read(tables[0].file_size + 1)


def _may_be_table(member: zipfile.ZipInfo) -> bool:
    path = PurePosixPath(member.filename.lower())
    is_hidden = any(part.startswith((".", "__macosx")) for part in path.parts)
    return not (member.is_dir() or is_hidden or path.name.startswith(_NOTES) or path.suffix in _NOT_TABLES)
