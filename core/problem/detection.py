"""Finding out, without being told, that a table's rows are not independent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ..families import Family
from ..fitting import LeastSquares
from ..fitting.tails import log_p_f
from ..reading.codes import is_number
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from .blocks import block_names
from .census import ID_NAME
from .dependence import PLACE_NAME, UNIT_NAME, Dependence, times_of
from .screening import TIME_NAME, names_units
from .spec import AUTO, Spec

LEAST_UNITS, LEAST_REPEATS = 10, 10  # values of a column, and rows beyond each value's first
LEVEL = 0.01  # of the test that the outcome differs among the units
CORRELATED, STANDARD_ERRORS = 0.3, 2.33  # the residuals' lag-one correlation must be above both
MANY_COPIES = 0.05  # of the rows
FEW_DISAGREE = 0.1  # of the sets of rows that are equal but for their outcomes
GLANCE = 3  # columns: with the outcome, they rule out copies in nearly any table


def detect(
    frame: pd.DataFrame, used: Mask, rows: Rows, family: Family, left_out: Mapping[str, str], spec: Spec
) -> Dependence | None:
    """`rows` are the frame's `used` ones. The first of these that holds: a unit, time, copies."""
    if spec.group == AUTO:
        names = unit_names(frame.dtypes, left_out, spec, block_names(rows, LEAST_UNITS))
        if unit := _clearest_unit({name: frame[name][used] for name in names}, rows, family):
            return Dependence("group", unit, found=True)
    if spec.time == AUTO:
        dates = [name for name, dtype in zip(frame.columns, frame.dtypes.tolist()) if dtype.kind == "M"]
        times = {name: times_of(frame[name])[used] for name in dates}
        if drift := _drift(times, rows, family):
            return drift
    if spec.group == AUTO and unlikely_copies(rows, at_least=MANY_COPIES * rows.n):
        return Dependence("copies", found=True)
    return None


def unit_names(
    types: pd.Series, left_out: Mapping[str, str], spec: Spec, in_blocks: Iterable[str] = ()
) -> list[str]:
    """Columns that may name a unit. One that the user wants as a predictor is not taken."""
    spoken_for = {spec.target, spec.partner, spec.weights, *spec.keep, *spec.include, *spec.categorical}
    # The screening has looked at the candidates of floats, which are most of a wide table's columns.
    kinds = dict(zip(types.index.tolist(), (dtype.kind for dtype in types.tolist())))
    unscreened = [name for name, kind in kinds.items() if kind != "f" or name in spec.exclude]
    named = [*filter(ID_NAME.search, unscreened), *filter(UNIT_NAME.match, kinds)]
    screened = [name for name, reason in left_out.items() if names_units(reason)]
    laid_out = [name for name in in_blocks if not (PLACE_NAME.match(name) or TIME_NAME.search(name))]
    return [name for name in dict.fromkeys([*named, *screened, *laid_out]) if name not in spoken_for]


def possible_groups(frame: pd.DataFrame, used: Mask, rows: Rows, family: Family) -> Iterator[str]:
    """Columns such as a state or a store, among whose values the outcome differs."""
    for name in filter(PLACE_NAME.match, frame.columns.drop(family.outcome.name)):
        if name != family.outcome.partner and _log_p_alike(
            frame[name][used], family.linearised(rows)
        ) < np.log(LEVEL):
            yield name


def row_hashes(*columns: np.ndarray) -> pd.Series:
    return pd.util.hash_pandas_object(pd.DataFrame(np.column_stack(columns) + 0.0), index=False)


def row_numbers(*columns: np.ndarray) -> Ints:
    """The same number for rows that are equal in all the columns."""
    return pd.factorize(row_hashes(*columns))[0]


def outcome_numbers(rows: Rows) -> Floats:
    """Equal only where both the events and their exposure are, since events are whole numbers."""
    return rows.y if rows.exposure is None else rows.y + np.pi * rows.exposure


def unlikely_copies(rows: Rows, at_least: float = 1) -> int:
    """How many rows copy an earlier one: 0 if they are fewer than that, or if chance would give some."""
    values, y = rows.raw.values, outcome_numbers(rows)
    first = np.nan_to_num(values[:, :GLANCE])
    glance = np.sort(y + first @ np.sqrt(2 + np.arange(first.shape[1])))
    if np.count_nonzero(np.isclose(glance[1:], glance[:-1], rtol=1e-12, atol=0)) < at_least:
        return 0
    numbers = row_numbers(values, y)
    copies = rows.n - int(numbers.max()) - 1
    if copies < at_least or _are_replicates(values, y, numbers):
        return 0
    # The pairs of equal rows to be expected, if the columns were independent.
    expected = rows.n * (rows.n - 1) / 2
    for column in (y, *values.T):
        counts = np.unique(column, return_counts=True)[1]
        expected *= float(counts @ (counts - 1)) / (rows.n * (rows.n - 1))
        if expected < 1:
            return copies
    return 0


def _are_replicates(values: Floats, y: Floats, numbers: Ints) -> bool:
    """Whether the same settings recur with other outcomes, of which there are so few that some must tie."""
    distinct = np.unique(numbers, return_index=True)[1]
    if len(np.unique(y)) > len(distinct) / 2:
        return False
    settings = row_numbers(values)
    recurring, disagreeing = ((np.bincount(of) > 1).sum() for of in (settings, settings[distinct]))
    return bool(disagreeing > FEW_DISAGREE * recurring)


def _clearest_unit(columns: Mapping[str, pd.Series], rows: Rows, family: Family) -> str | None:
    """The one among whose values the outcome differs most clearly; or else its residual does.

    Growth within each unit may hide how the units differ, and the residual is rid of it.
    """
    if not columns:
        return None
    outcomes = family.linearised(rows)
    for of_residuals in (False, True):
        tested = [own.with_outcome(_residuals(own)) for own in outcomes] if of_residuals else outcomes
        log_p = {name: _log_p_alike(cells, tested) for name, cells in columns.items()}
        if min(log_p.values()) < np.log(LEVEL):
            return min(log_p, key=log_p.__getitem__)
    return None


def _log_p_alike(cells: pd.Series, linearised: Sequence[Rows]) -> float:
    """The analysis of variance of the outcome among a column's values."""
    if is_number(cells) and (cells.dropna() % 1).any():
        return 0.0
    codes = pd.factorize(cells)[0]
    codes, responses = codes[codes >= 0], np.array([rows.y[codes >= 0] for rows in linearised])
    sizes = np.bincount(codes)
    within_df = len(codes) - len(sizes)
    if len(sizes) < LEAST_UNITS or within_df < LEAST_REPEATS:
        return 0.0
    centred = responses - responses.mean(1, keepdims=True)
    total = float(np.vdot(centred, centred))
    between = sum(float(np.bincount(codes, response) ** 2 @ (1 / sizes)) for response in centred)
    within = max(total - between, 1e-12 * total)
    statistic = between / (len(sizes) - 1) / (within / within_df) if total else 0.0
    return float(log_p_f(np.array([statistic]), np.array([len(sizes) - 1]), np.array([within_df]))[0])


def _drift(times: Mapping[str, Floats], rows: Rows, family: Family) -> Dependence | None:
    """The date in whose order the full model's residuals are most alike, if they clearly are."""
    ordered = {name: t for name, t in times.items() if len(np.unique(t)) >= LEAST_UNITS}
    if not ordered:
        return None
    residuals = np.array(list(map(_residuals, family.linearised(rows))))
    # Rows of one moment are put in a random order, so that the table's own order counts for nothing.
    ties = np.random.default_rng(0).random(rows.n)
    lag_one = {name: _lag_one(residuals[:, np.lexsort((ties, t))]) for name, t in ordered.items()}
    name = max(lag_one, key=lag_one.__getitem__)
    if lag_one[name] > max(CORRELATED, STANDARD_ERRORS / np.sqrt(rows.n)):
        return Dependence("time", name, found=True, autocorrelation=lag_one[name])
    return None


def _residuals(rows: Rows) -> Floats:
    """Of least squares, which serves any family here. Without rows to spare, about the mean."""
    fitter = LeastSquares(rows)
    spare = rows.n > 2 * rows.encoding.n_columns
    coefficients = fitter.fit(np.full(len(rows.forced), spare)).coefficients[:, 0]
    return rows.y - coefficients[0] - (rows.X - fitter.centre) @ coefficients[1:]


def _lag_one(series: Floats) -> float:
    total = np.vdot(series, series)
    return float(np.vdot(series[:, 1:], series[:, :-1]) / total) if total else 0.0
