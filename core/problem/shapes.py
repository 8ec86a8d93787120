"""Data checks that try other shapes: the outcome's log, a predictor's log, and a bend."""

from collections.abc import Iterator

import numpy as np

from ..families import Family
from ..fitting import Fitter, LeastSquares, toggled
from ..rows import Rows
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, Remedy, listing, quote
from ..support.progress import checkpoint
from ..terms import Encoding, Variable
from ..terms.spline import LEAST_KNOTS, basis_of, knots_of

SKEWED = 1.0  # skewness
LEAST_VALUES = 10  # different ones
LUCK = 1e-3  # the chance that any straight variable is taken for a bent one
CLEAR_GAIN = 0.01  # of the deviance
CLEAR_EVIDENCE = 10.0  # twice the log of a likelihood ratio, where there is no test
CLEAR_PER_ROW = 0.1  # of that, for the outcome: as if its errors were a twentieth smaller
MAX_ROWS, MAX_TRIED, MAX_COEFFICIENTS = 5_000, 60, 1_000  # enough to see what is clear, in little time
ROWS_PER_COLUMN = 5
MAX_ADVISED = 3


def shape_notices(family: Family, rows: Rows, outlying: Ints) -> Iterator[Notice]:
    """A shape must hold without the `outlying` rows. The predictors' wait until the outcome's is settled."""
    if not rows.in_memory or rows.encoding.n_columns * family.equations > MAX_COEFFICIENTS:
        return
    if len(outlying) or rows.n > MAX_ROWS:
        rows = rows.sample(np.setdiff1d(rows.some(MAX_ROWS), outlying))
    trials = _Trials(family, rows) if rows.n >= ROWS_PER_COLUMN * rows.encoding.n_columns else None
    if family.may_be_logged and _is_better_logged(trials.widened if trials else rows):
        name = family.outcome.name
        message = (
            f"The outcome {quote(name)} is positive and skewed, and its logarithm is fitted better. Log it, "
            "and a few large values will not rule the selection."
        )
        yield Notice(
            "skewed_outcome",
            message,
            (name,),
            remedy=Remedy("Log the outcome", {"log": [name]}, done="Logged {}."),
        )
    elif trials:
        yield from _predictor_notices(*trials.gains())


def _is_skewed(x: Floats) -> bool:
    if x.min() <= 0 or not np.ptp(x):
        return False
    return bool(np.mean(((x - x.mean()) / x.std()) ** 3) > SKEWED) and len(np.unique(x)) >= LEAST_VALUES


def _is_better_logged(rows: Rows) -> bool:
    """By Box and Cox's (1964) likelihood: of the full model or, with few rows to spare, the empty one.

    The rows may have columns for every bend, so that a bend is not mistaken for a skewed outcome.
    """
    if not _is_skewed(rows.y):
        return False
    kept, logs = np.full(len(rows.forced), rows.n > 2 * rows.encoding.n_columns), np.log(rows.y)
    plain, logged = (LeastSquares(each).fit(kept).deviance for each in (rows, rows.with_outcome(logs)))
    evidence = rows.n * (np.log(plain / logged) - 2 * np.average(logs, weights=rows.weights))
    return bool(evidence > max(CLEAR_EVIDENCE * rows.greatest_design_effect, CLEAR_PER_ROW * rows.n))


def _predictor_notices(logs: dict[str, float], bends: dict[str, float]) -> Iterator[Notice]:
    to_log = sorted(logs, key=logs.__getitem__, reverse=True)[:MAX_ADVISED]
    if to_log:
        verb, them = ("is skewed, and fits", "it") if len(to_log) == 1 else ("are skewed, and fit", "them")
        remedy = Remedy(f"Log {them}", {"log": to_log}, done="Logged {}.")
        yield Notice("skewed", f"{listing(to_log)} {verb} better logged.", tuple(to_log), remedy=remedy)
    bent = [name for name in sorted(bends, key=bends.__getitem__, reverse=True) if name not in logs][
        :MAX_ADVISED
    ]
    if bent:
        message = f"The outcome clearly bends along {listing(bent)}, which a straight line cannot follow."
        remedy = Remedy(
            "Add a spline" if len(bent) == 1 else "Add splines", {"splines": bent}, done="{} may now bend."
        )
        yield Notice("bend", message, tuple(bent), remedy=remedy)


class _Trials:
    """The full model, with one variable at a time logged or bent. Each of its columns is a term here."""

    def __init__(self, family: Family, rows: Rows) -> None:
        encoding, self._family, self._rows = rows.encoding, family, rows
        values, columns = encoding.by_name(rows.raw.values), list(rows.X.T)
        term_of = list(range(len(columns)))
        self._logs: dict[str, tuple[int, int]] = {}  # by variable: its own term, and that of its log
        self._bends: dict[str, int] = {}

        def added(more: list[Floats]) -> int:
            columns.extend(more)
            term_of.extend([term_of[-1] + 1] * len(more))
            return term_of[-1]

        for j, variable in self._worth_trying():
            x, seen = values[variable.name], values.seen(variable.name)
            if not variable.is_logged and _is_skewed(seen):
                self._logs[variable.name] = int(encoding.starts[j]), added([np.log(x)])
            if len(knots := knots_of(seen)) >= LEAST_KNOTS:
                self._bends[variable.name] = added(basis_of(x, knots))
        self.widened = rows.with_values(
            Encoding.of_numbers(map(str, range(len(columns)))), np.array(columns).T
        )
        self._fitter: Fitter = family.fitter(self.widened, np.array(term_of))
        self._full: Mask = np.arange(term_of[-1] + 1) < encoding.n_columns

    def gains(self) -> tuple[dict[str, float], dict[str, float]]:
        """The clear falls in deviance, by variable: from its log in its place, and from its bend."""
        fitter, full = self._fitter, self._full
        fit, design_effect = fitter.fit(full), self._rows.greatest_design_effect
        if not self._bends or fit.separation:
            return {}, {}
        least = CLEAR_GAIN * fitter.n * self._family.yardstick(fit.deviance / fitter.n, self._rows)
        logs, bends = {}, {}
        for name, (own, log) in self._logs.items():
            gain = fit.deviance - fitter.fit(toggled(toggled(full, log), own)).deviance
            if gain > max(least, CLEAR_EVIDENCE * fitter.dispersion(fit) * design_effect):
                logs[name] = gain
        deviances, ranks = fitter.trials(full, np.array(list(self._bends.values())))
        gains = fit.deviance - deviances
        log_p = fitter.inference.test(gains / design_effect, ranks - fit.rank, deviances, ranks)[1]
        for name, gain, is_sure in zip(self._bends, gains.tolist(), log_p < np.log(LUCK / len(log_p))):
            if is_sure and gain > least:
                bends[name] = gain
        return logs, bends

    def _worth_trying(self) -> list[tuple[int, Variable]]:
        """The numbers of many values that have no curve yet. Of many, those nearest to the outcome."""
        rows, encoding = self._rows, self._rows.encoding
        curved = set(encoding.curved)
        unit = self._family.linearised(rows)[-1].moments.unit
        closeness = np.abs(unit[encoding.starts] @ unit[-1])
        chosen = []
        for j in np.argsort(-closeness[: len(encoding.variables)]).tolist():
            checkpoint()
            variable = encoding.variables[j]
            if (
                not variable.levels
                and variable.name not in curved
                and len(np.unique(rows.values[:, j])) >= LEAST_VALUES
            ):
                chosen.append((j, variable))
        return chosen[:MAX_TRIED]
