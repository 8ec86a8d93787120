"""Which cells stand for a gap, where the user has not said: far values such as -200, and NA."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import Notice, Remedy, counted, listing, quote
from .columns import TypedColumn
from .grid import Cells
from .numbers import MISSING, QUICK_CHECK_ROWS, REAL, Codes, Convention

_USUAL_CODE = re.compile(r"-9|-?9{2,}(\.9+)?|-?9{2,}[78]|-?(888+|777+)")  # -9, 99.9, 998, 777 and the like
_SIBLING_DISTANCE = 2  # 997 and 998 often come with 999
_MIN_OTHER_VALUES = 3  # fewer have no range to judge a code by
_MAX_CODES = 6  # in one column

_ABBREVIATION = re.compile(r"(?!(YES|NO|TRUE|FALSE)$)[A-Z]{2,5}")
_REGIONS = {"EU", "EMEA", "APAC", "LATAM"}


def with_found_codes(
    columns: dict[str, TypedColumn], convention: Convention, notices: list[Notice]
) -> tuple[Codes, dict[str, np.ndarray]]:
    """Makes gaps of the repeated far values. Gives those codes, and their columns as they were."""
    numeric = {
        name: values
        for name, values in columns.items()
        if isinstance(values, np.ndarray) and len(values) > _MIN_OTHER_VALUES
    }
    found = {name: list(_far_values(values)) for name, values in numeric.items()}
    # A negative code that is plain in one column is one too where it is the only negative value.
    negative = {code for codes in found.values() for code in codes if code < 0}
    codes, originals = {}, {}
    for name, values in numeric.items():
        far = found[name] or (list(_only_negative(values, negative)) if negative else [])
        far = [code for code in far if _text(code) not in convention.codes.get(name, {})]
        if not far:
            continue
        count = int(np.isin(values, far).sum())
        notices.append(_code_notice(name, list(map(_text, far)), count, is_gap=count > 1))
        if count > 1:
            codes[name], originals[name] = dict.fromkeys(map(_text, far), MISSING), values
            columns[name] = np.where(np.isin(values, far), np.nan, values)
    return codes, originals


def _text(code: float) -> str:
    return str(float(code)).removesuffix(".0")


def _far_values(values: np.ndarray) -> Iterator[float]:
    """Extremes that the other values come nowhere near, from the outside in."""
    for _ in range(_MAX_CODES):
        # fmin and fmax skip NaN and, unlike nanmin and nanmax, do not warn if there is nothing else.
        extremes = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        codes = next(filter(None, (_codes_at(extreme, values, extremes) for extreme in extremes)), None)
        if not codes:
            return
        yield from codes
        values = values[~np.isin(values, codes)]


@np.errstate(over="ignore")
def _codes_at(extreme: float, values: np.ndarray, extremes: tuple[float, float]) -> list[float]:
    """The extreme and its siblings, if they are far: over twice the others' range, and half their size."""
    is_usual = bool(_USUAL_CODE.fullmatch(_text(extreme)))
    if not is_usual and (extreme == 0 or np.count_nonzero(values == extreme) < 2):
        return []
    distances = np.abs(values - extreme)
    is_code = distances <= _SIBLING_DISTANCE * is_usual
    others = values[~is_code & ~np.isnan(distances)].astype(float)
    opposite = extremes[0] if extreme == extremes[1] else extremes[1]
    if _USUAL_CODE.fullmatch(_text(opposite)):  # a code at each end
        others = others[others != opposite] if np.any(others != opposite) else others
    if len(others) < _MIN_OTHER_VALUES or (values[is_code] % 1 != extreme % 1).any():
        return []
    distance, spread = np.abs(others - extreme).min(), float(others.max()) - float(others.min())
    is_far = distance > 2 * spread and distance > abs(extreme) / 2
    if is_usual:
        is_far = is_far or extreme < 0 <= others.min()
    elif is_far:  # doses of 1, 10 and 100 are each far from the last
        is_far = np.diff(np.unique(others)).max(initial=0) <= spread / 2
    return np.unique(values[is_code]).tolist() if is_far and spread > 0 else []  # or they are just two groups


def _only_negative(values: np.ndarray, codes: set[float]) -> Iterator[float]:
    negatives = np.unique(values[values < 0]).tolist()
    return iter(negatives if codes.issuperset(negatives) and (values >= 0).any() else [])


def _code_notice(name: str, codes: list[str], count: int, is_gap: bool) -> Notice:
    fact = f"{quote(name)} has {listing(codes)} in {counted(count, 'cell')}, far from its other values."
    if is_gap:
        remedy = _remedy("Take it as a number", name, codes, REAL)
        return Notice("gap_code", f"{fact} That was read as a code for a gap.", (name,), remedy=remedy)
    message = f"{fact} If it stands for a gap, declare it as a missing code."
    return Notice("missing_code", message, (name,), True, _remedy("Take it as a gap", name, codes, MISSING))


def _remedy(label: str, name: str, codes: list[str], meaning: str) -> Remedy:
    done = f"In {{}}, that now stands for {'a gap' if meaning == MISSING else 'itself'}."
    return Remedy(label, reading={"codes": {name: dict.fromkeys(codes, meaning)}}, done=done)


def real_na(columns: Mapping[str, Cells], convention: Convention, notices: list[Notice]) -> Codes:
    """Where NA stands among abbreviations, as for North America, and the file writes no other gap so."""
    labels = {name: _abbreviations(cells) for name, cells in columns.items()}
    names = [
        name for name, own in labels.items() if "NA" in own and "NA" not in convention.codes.get(name, {})
    ]
    others = [cells for name, cells in columns.items() if "NA" not in labels[name]]
    if not names or "NA" in convention.missing or any(_holds(cells, "NA") for cells in others):
        return {}
    has_empty_cells, codes = any(_holds(cells, "") for cells in columns.values()), {}
    for name in names:
        fact = (
            f"In {quote(name)}, “NA” stands among {listing(sorted(labels[name] - {'NA'}), 3)}, and was read "
            "as"
        )
        if has_empty_cells or _REGIONS & labels[name]:
            codes[name], remedy = {"NA": REAL}, _remedy("Take it as a gap", name, ["NA"], MISSING)
            notices.append(Notice("na_label", f"{fact} a label.", (name,), remedy=remedy))
        else:
            remedy = _remedy("Take it as a label", name, ["NA"], REAL)
            notices.append(Notice("na_gap", f"{fact} a gap.", (name,), remedy=remedy))
    return codes


def _abbreviations(cells: Cells) -> set[str]:
    """A column's labels, if all are in a few capitals and there are two besides NA."""
    if not len(cells) or cells[0].as_py().strip()[:1].isdigit():
        return set()
    for part in (cells.slice(0, QUICK_CHECK_ROWS), cells):
        labels = {label.strip() for label in part.unique().to_pylist()} - {""}
        if not all(map(_ABBREVIATION.fullmatch, labels)):
            return set()
    return labels if len(labels - {"NA"}) > 1 else set()


def _holds(cells: Cells, text: str) -> bool:
    return bool(pc.any(pc.equal(pc.utf8_trim_whitespace(cells), pa.scalar(text, cells.type))).as_py())
