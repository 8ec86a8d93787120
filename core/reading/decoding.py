"""Bytes to text."""

import codecs
import io
import re
from itertools import filterfalse, islice

import numpy as np

from ..support.errors import Notice, VarsiftError, quote
from .notices import QUOTED_CELL_LENGTH

WESTERN = "cp1252"
CODE_PAGES = {
    WESTERN: "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp949": "Korean",
}
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]
_WESTERN_HEAD_START = 0.01  # in confidence: a lone µ or è fits any code page
_OTHER_READINGS = 3
_HEAD_BYTES = 30_000
_JUDGED_LINES, _MAX_JUDGED_BYTES = 1_000, 1_000_000
_FIRST_NON_ASCII = 128
_DOS_END_OF_FILE = b"\x1a"


def decode(raw: bytes, encoding: str | None, notices: list[Notice]) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it came in."""
    # In a file of numbers only the header can tell anything, and the rest need not be decoded.
    ascii_body = np.frombuffer(raw, np.uint8)[_HEAD_BYTES:].max(initial=0) < _FIRST_NON_ASCII
    evidence = raw[:_HEAD_BYTES] if ascii_body else raw
    encoding = (encoding or _detect(evidence, notices)).lower()
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            evidence.decode()  # raises if it is not valid
            return raw, encoding
        return raw.decode(encoding).encode(), encoding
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


def _detect(raw: bytes, notices: list[Notice]) -> str:
    import chardet

    found = chardet.detect(raw, max_bytes=len(raw) or 1, include_encodings=[*_UNICODE, *CODE_PAGES])[
        "encoding"
    ]
    if found is None:
        raise VarsiftError(
            "The file is not text, nor in a format that varsift reads. Save it as CSV or xlsx, or choose its "
            "encoding."
        )
    if found.lower() in _UNICODE:
        return found
    if raw.isascii():
        return "utf-8"
    # Numbers and plain words would drown the few bytes that tell one code page from another.
    lines = b"".join(islice((line for line in io.BytesIO(raw) if not line.isascii()), _JUDGED_LINES))[
        :_MAX_JUDGED_BYTES
    ]
    words = list(dict.fromkeys(filterfalse(bytes.isascii, re.split(rb'[\s,;"]+', lines)))) or [b""]
    results = chardet.detect_all(b" ".join(words), True, include_encodings=CODE_PAGES, compat_names=False)
    scores = {str(r["encoding"]): r["confidence"] for r in results if r["encoding"] in CODE_PAGES}
    scores[WESTERN] = scores.get(WESTERN, 0) + _WESTERN_HEAD_START
    ranked = sorted(CODE_PAGES, key=lambda page: -scores.get(page, 0))
    notices.append(_code_page_notice(words[0], ranked))
    return ranked[0]


def _code_page_notice(word: bytes, ranked: list[str]) -> Notice:
    readings: dict[str, str] = {}
    for page in ranked:
        readings.setdefault(word.decode(page, "replace")[:QUOTED_CELL_LENGTH], page)
    (text, page), *others = readings.items()
    whole = [f"{quote(other)} in {CODE_PAGES[own]}" for other, own in others if "\ufffd" not in other]
    message = (
        f"The file does not say its alphabet, and was read as {CODE_PAGES[page]} ({page}), which gives "
        f"{quote(text)}. If that is garbled, choose another encoding"
    )
    return Notice("code_page", message + (f": it is {', '.join(whole[:_OTHER_READINGS])}." if whole else "."))
