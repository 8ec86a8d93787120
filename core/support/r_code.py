"""Pieces of R code. A user's text enters them only as a string literal or a plain identifier."""

import json
import re
from collections.abc import Iterable, Sequence
from unicodedata import category

_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_.*)?")


def r_identifiers(names: Iterable[str]) -> list[str]:
    """A distinct identifier for each name: only its letters and digits, which mean nothing in a formula.

    One that is not ASCII stands in backticks, which R reads in any locale.
    """
    identifiers: dict[str, None] = {}
    for name in names:
        plain = re.sub("_+", "_", "".join(c if category(c)[0] in "LMN" else "_" for c in name)).strip("_")
        if not plain[:1].isalpha() or _RESERVED.fullmatch(plain):
            plain = f"x_{plain}"
        while plain in identifiers:
            plain += "_"
        identifiers[plain] = None
    return [plain if plain.isascii() else f"`{plain}`" for plain in identifiers]


def r_suffixed(identifier: str, suffix: str) -> str:
    return f"{identifier[:-1]}.{suffix}`" if identifier.endswith("`") else f"{identifier}.{suffix}"


def r_strings(values: Iterable[object]) -> str:
    return f"c({', '.join(json.dumps(str(value), ensure_ascii=False) for value in values)})"


def r_factor(column: str, levels: Sequence[object]) -> str:
    """The statement that gives a column of the data frame `d`, numbered from 0, its labels."""
    return f"d${column} <- factor(d${column}, 0:{len(levels) - 1}, {r_strings(levels)})"
