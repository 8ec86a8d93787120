"""Time to an event: Cox's proportional hazards model.

A row's outcome is whether it had the event, and its exposure is its time. The means are the scores
themselves: the logs of the hazards, relative to that of a row with average values.
"""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ..fitting import Fitter
from ..rows import Outcomes, Rows
from ..splitting import WithinClasses
from ..support.arrays import Floats, Mask, exponentials
from ..support.errors import Notice, Remedy, VarsiftError, listing, quote
from ..support.formatting import number
from .calibration import Calibration, tenths
from .events import Events, non_negative, non_negative_columns
from .family import Family
from .outcome import Outcome
from .partial_likelihood import PartialLikelihood, risk_sets_of
from .proportional_hazards import proportional_hazards
from .scored import Scored, averaged_within
from .status import has_competing_events, is_in_doubt, is_status
from .survival import Baseline, chance_by

TIME_NAME = re.compile(
    r"time(?!s|r)|duration|surv|tenure|follow.?up|lenfol|days|weeks|months"
    r"|^(?:t|week|years|os|pfs|dfs|rfs|aval|stop)$|[\W_]years",
    re.IGNORECASE,
)
MAX_SEARCHED = 100  # columns


class Cox(Events):
    name = "cox"
    title = "Time to event (Cox)"
    regression = "a proportional hazards regression (Cox, 1972), with Efron's method for tied times"
    r_call = "coxph({}, d, control = coxph.control(eps = 1e-11, iter.max = 100, timefix = FALSE))"
    partner_role, ratio_name = "status", "hazard ratio"
    splitter = WithinClasses()
    has_intercept, tree_criterion = False, None

    r2_name, concordance_name = "Cox and Snell's R²", "Harrell's C"
    loss_name = error_name = scatter_name = "Cox deviance"
    criteria: ClassVar = {**Family.criteria, "adj_r2": "likelihood ratio less slopes"}
    measure_names: ClassVar = {"error": error_name, "concordance": concordance_name}
    fit_charts, prediction_chart = (), "survival_by_risk"
    mean_title = "relative risk"
    term_checks_meaning = (
        "The test of proportional hazards (Grambsch and Therneau, 1994). A small p-value says that the "
        "variable's hazard ratio changes over time, so that the model's is only an average."
    )

    @classmethod
    def of(cls, outcome: Outcome, numeric: bool) -> Family:
        if outcome.status is None:
            raise VarsiftError(
                f"A time to an event needs a status: the column that says whether each {quote(outcome.name)} "
                "ended in the event, or was censored. Choose it; if none was censored, add a column of ones."
            )
        return cls(Outcome(outcome.name, status=outcome.status))

    def read(self, cells: pd.Series, partner: pd.Series | None) -> tuple[Floats, Floats | None]:
        assert partner is not None
        return self._status.read(partner), non_negative(cells, "time")

    @classmethod
    def likely_partner(cls, frame: pd.DataFrame, target: str) -> str | None:
        """Of several statuses, the nearest to the time in the table."""
        place = frame.columns.get_loc(target)
        nearest_first = sorted(range(frame.shape[1]), key=lambda j: abs(j - place - 0.25))[1:]
        nearby = [frame.iloc[:, j] for j in nearest_first[:MAX_SEARCHED]]
        statuses = chain(filter(is_status, nearby), filter(has_competing_events, nearby))
        return next((str(cells.name) for cells in statuses), None)

    @classmethod
    def suggestion(cls, frame: pd.DataFrame, target: str) -> Notice | None:
        """The outcome may be either of the pair."""
        times = non_negative_columns(frame, list(filter(TIME_NAME.search, frame.columns)))
        times = [name for name in times if frame[name].nunique() > 2]
        if target in times:
            time, status, harm = target, cls.likely_partner(frame, target), "takes censored times for events"
        elif times and is_status(frame[target]):
            time = min(
                times, key=lambda name: abs(frame.columns.get_loc(name) - frame.columns.get_loc(target))
            )
            status, harm = target, "ignores how long each row was followed"
        else:
            return None
        if status is None:
            return None
        message = (
            f"{quote(time)} looks like the time to an event, and {quote(status)} like whether it happened. "
            f"If so, the present model is wrong: it {harm}."
        )
        options = {"family": cls.name, "status": status, "event": None}
        remedy = Remedy("Treat it as time to event", options, target=time, done="{} are now one outcome.")
        return Notice("survival", message, (time, status), serious=True, remedy=remedy)

    def tally(self, rows: Rows) -> str:
        status, events = self._status, int(rows.y.sum())
        text = f"In all, {events:,} had the event ({quote(status.name)} is {quote(status.event)})"
        if events == rows.n:
            return f"{text}, and none was censored."
        return f"{text}, and {rows.n - events:,} were censored ({listing(status.others)})."

    def guesses(self) -> list[Notice]:
        status = self._status
        if not is_in_doubt(status):
            return []
        message = (
            f"The event is taken to be {quote(status.event)} in {quote(status.name)}, but it could be "
            f"{listing(status.others)}. The wrong one makes every result wrong, so choose the event."
        )
        remedy = Remedy(
            "It is the other one", {"event": status.others[0]}, done="The event in {} is changed."
        )
        return [Notice("which_event", message, (status.name,), serious=True, remedy=remedy)]

    def likelihood(self, rows: Rows | Outcomes) -> PartialLikelihood:
        return PartialLikelihood.of(rows)

    def null_residuals(self, rows: Rows) -> Floats:
        return _martingale_residuals(np.zeros(rows.n), rows)

    def inverse_link(self, scores: Floats) -> Floats:
        return scores

    def in_own_units(self, values: Floats) -> Floats:
        return exponentials(values)

    def scores_of(self, means: Floats) -> Floats:
        return means

    def observed(self, rows: Rows) -> None:
        return None

    def baseline(self, training: Scored) -> Baseline:
        assert training.exposure is not None
        sets, times = risk_sets_of(training), training.exposure
        log_steps = sets.log_hazards(sets.risks(training.means[0]))
        return Baseline.of_steps(times[sets.events][::-1], log_steps[::-1], float(times.max()))

    def errors(self, means: Floats, rows: Rows) -> Floats:
        return _deviances(means, Outcomes(rows.y, rows.weights, rows.exposure)) / rows.n

    def new_errors(self, predict: Callable[[Rows], Floats], rows: Rows, training: Rows) -> Floats:
        """What the rows add to the training rows' deviance (Verweij and van Houwelingen, 1993), as in glmnet.

        By themselves, a few rows would have hardly any risk sets.
        """
        old, new = (Outcomes(each.y, each.raw.weights, each.exposure) for each in (training, rows))
        both = Outcomes._make(None if a is None or b is None else np.r_[a, b] for a, b in zip(old, new))
        of_training = predict(training)
        added = _deviances(np.dstack([of_training, predict(rows)]), both) - _deviances(of_training, old)
        return added / (rows.n if new.weights is None else new.weights.sum())

    def concordances(self, means: Floats, rows: Rows) -> Floats:
        sets = risk_sets_of(rows)
        return np.array([sets.concordance(scores) for scores in means[:, 0]])

    def squared_misses(self, means: Floats, rows: Rows) -> Floats:
        return _martingale_residuals(means[0], rows) ** 2

    def r2(self, error: Any, null_error: float) -> Any:
        return -np.expm1(error - null_error)

    def yardstick(self, error: float, rows: Rows) -> float:
        """The error grows with the risk sets whatever the fit, so 1 for each event stands in for it."""
        return float(np.average(rows.y, weights=rows.weights))

    def statistics(self, deviance: float, null_deviance: float, n: int) -> dict[str, float]:
        return super().statistics(deviance, null_deviance, n) | {"likelihood_ratio": null_deviance - deviance}

    def training_statistics(self, training: Scored) -> dict[str, float]:
        own = {"events": float(training.actual.sum()), "concordance": _concordance(training)}
        return {name: value for name, value in own.items() if not np.isnan(value)}

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        concordance = averaged_within(parts, _concordance)
        return {"error": Scored.pooled(parts).error, "concordance": concordance}

    def calibrations(self, parts: Sequence[Scored]) -> list[Calibration]:
        """Of the chance of the event by about the median time of events, against Kaplan and Meier's."""
        pooled, baselines = Scored.pooled(parts), [part.baseline for part in parts if part.baseline]
        assert pooled.exposure is not None
        time = min(
            float(f"{np.median(pooled.exposure[pooled.actual > 0]):.2g}"), *(b.last_time for b in baselines)
        )
        survival = [baseline.survival(part.means[0], time) for baseline, part in zip(baselines, parts)]
        predicted = 1 - np.concatenate(survival)[:, 0]
        groups, rows = tenths(predicted), []
        for own in (groups == group for group in range(groups.max() + 1)):
            observed = chance_by(time, pooled.exposure[own], pooled.actual[own], pooled.row_weights[own])
            rows.append((own.sum(), np.average(predicted[own], weights=pooled.row_weights[own]), *observed))
        table = pd.DataFrame(rows, columns=["rows", "predicted", "observed", "se"])
        return [Calibration(f"chance of the event by {time:.10g}", table, self.calibration_slope(pooled))]

    @property
    def brief_error_name(self) -> str:
        return "deviance"

    @property
    def prediction_title(self) -> str:
        return "Risk, relative to an average row"

    def prediction_text(self, prediction: Any) -> str:
        return f"{number(prediction)}×"

    def leaks(self, rows: Rows, log_odds_against_luck: float) -> tuple[Mask, str]:
        """The status again, or the time in other units."""
        assert rows.exposure is not None
        found = np.zeros(len(rows.encoding.variables), dtype=bool)
        for part in (rows.y, rows.exposure):
            if np.ptp(part):
                found |= super().leaks(rows.with_outcome(part), log_odds_against_luck)[0]
        return found, f"all but gives {quote(self.outcome.name)} or {quote(self._status.name)}"

    def term_checks(self, rows: Rows, kept: Mask) -> pd.DataFrame:
        return proportional_hazards(self.fitter(rows), kept)

    def r_outcome(self, rows: Rows) -> dict[str, Floats]:
        assert rows.exposure is not None
        return {self.outcome.name: rows.exposure, self._status.name: rows.y}

    def r_formula(self, outcome: Sequence[str], terms: str) -> str:
        return f"Surv({', '.join(outcome)}) ~ {terms}"

    def r_setup(self, identifier: str) -> list[str]:
        return ["library(survival)  # In the data, the status is 1 for the event and 0 for censoring."]

    def r_ending(self) -> list[str]:
        return ["if (length(coef(fit))) print(try(cox.zph(fit)))"]

    def textbook_summary(self, fitter: Fitter, X: Floats, start: Floats, names: list[str]) -> str:
        from statsmodels.duration.hazard_regression import PHReg

        if len(names) == 1:
            raise VarsiftError("A Cox model with no variables has no coefficients to summarise.")
        fit = PHReg(fitter.rows.exposure, X[:, 1:], fitter.rows.y, ties="efron").fit(
            start_params=start[1:, 0]
        )
        return str(fit.summary(yname=self.outcome.name, xname=names[1:]))

    @property
    def _status(self) -> Outcome:
        assert self.outcome.status is not None
        return self.outcome.status


def _deviances(means: Floats, rows: Outcomes) -> Floats:
    sets = risk_sets_of(rows)
    return np.array([sets.deviance(sets.risks(scores)) for scores in means[:, 0]])


def _concordance(part: Scored) -> float:
    return risk_sets_of(part).concordance(part.means[0])


def _martingale_residuals(scores: Floats, rows: Rows) -> Floats:
    sets = risk_sets_of(rows)
    return rows.y - sets.expected(sets.risks(scores)) / (1.0 if rows.weights is None else rows.weights)
