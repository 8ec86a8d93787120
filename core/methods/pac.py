"""PAC deletion: remove terms while a prediction accuracy criterion stays within a fraction k."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.outcome import Outcome
from ..errors import Notice, quote
from ..path import Knob, Option, Run
from .criteria import UserCriterion, named_criterion, user_criterion
from .search import STOP, Choice, SearchPath

TIE = 1e-9  # of the full model's criterion; tied deletions go to the first column
MUCH_WORSE = 1.1


class Pac(SearchPath):
    name = "pac"
    title = "PAC deletion"
    summary = "Drop variables while the model stays almost as good."
    knob = Knob("k", "How much of the criterion you will give up: 0.01 means 1%.", 1, "intervals")
    from_full = True
    preferred = 0.01

    @classmethod
    def offers(cls, outcome: Outcome) -> Sequence[Option]:
        # A fraction of a linear model's AIC would depend on the outcome's units.
        criteria = {
            "adj_r2": "adjusted R²",
            **({"aic": "AIC"} if outcome.classes else {}),
            "loo": "leave-one-out",
        }
        rules = {"least_loss": "least loss", "smallest_coefficient": "smallest coefficient"}
        return [
            Option(
                "criterion",
                "Criterion",
                "The prediction accuracy criterion (PAC) that must stay almost as good. Adjusted R² is the "
                "share of variation explained, less a charge for each variable. Leave-one-out predicts "
                "each row from all the others. AIC, offered for classes, is the deviance plus 2 for each "
                "parameter.",
                "adj_r2",
                criteria,
                takes_function=True,
            ),
            Option(
                "rule",
                "Delete next",
                "Least loss deletes whichever variable costs least, and compares with the full model. "
                "Smallest coefficient is the published rule: it depends on units, and compares with the "
                "previous model.",
                "least_loss",
                rules,
            ),
        ]

    def __init__(
        self,
        run: Run,
        criterion: str | UserCriterion = "adj_r2",
        rule: str = "least_loss",
        better: str | None = None,
    ) -> None:
        super().__init__(run)
        self.against_full = rule == "least_loss"
        self.criterion = (
            user_criterion(self.fitter, criterion, better)
            if callable(criterion)
            else named_criterion(self.fitter, criterion)
        )
        self._scores: dict[bytes, float] = {}

    @property
    def score_name(self) -> str:
        return self.criterion.name

    def score(self, kept: Mask) -> float:
        if (key := kept.tobytes()) not in self._scores:
            self._scores[key] = self.criterion.of(kept)
        return self._scores[key]

    def choices(self, kept: Mask) -> Sequence[Choice]:
        terms = self.droppable(kept)
        if not len(terms):
            return [STOP]
        if not self.against_full:
            terms = terms[[self._coefficient_sizes(kept)[terms].argmin()]]
        baseline, scores = self._baseline(kept), self.criterion.after(kept, terms, True)
        merit = self.criterion.sign * scores
        best = (merit >= merit.max() - TIE * abs(baseline)).argmax()
        score = float(scores[best])
        return [STOP, Choice(self._loss(baseline, score), int(terms[best]), score)]

    def thresholds(self, kept: Mask, terms: Ints) -> Floats:
        thresholds, inside = np.full(len(terms), np.nan), kept[terms]
        if inside.any():
            baseline, scores = self._baseline(kept), self.criterion.after(kept, terms[inside], False)
            thresholds[inside] = [self._loss(baseline, score) for score in scores.tolist()]
        return thresholds

    def limits(self, knobs: Floats) -> Floats:
        baselines = np.array([self._baseline(kept) for kept in self.subsets(knobs)])
        return baselines - self.criterion.sign * knobs * np.abs(baselines)

    def stop_reason(self, knob: float) -> str:
        kept = self._stop_at(knob).kept
        loss, term, score = self._choices[kept.tobytes()][-1]
        if term is None:
            return "Nothing is left that may be deleted."
        return (
            f"Deleting {quote(self.rows.encoding.terms[term])} was refused: {self.score_name} would be "
            f"{score:.7g}, which is {100 * loss:.3g}% worse than the "
            f"{'full' if self.against_full else 'current'} model's {self._baseline(kept):.7g}, and k allows "
            f"{100 * knob:.3g}%."
        )

    def _notices_at(self, knob: float) -> list[Notice]:
        """When R² is near 1, a small share of it is a large share of the error."""
        allowed = MUCH_WORSE * self._noise(self._origin)
        stop = self._stop_at(knob)
        if self._noise(stop.kept) <= allowed or self.fitter.fit(self._origin).escape is not None:
            return []
        first = next(move for move in stop.route if self._noise(move.after) > allowed)
        message = (
            f"This model's {'log loss' if self.rows.outcome.classes else 'residual standard deviation'} is "
            f"{self._noise(stop.kept):.3g}, against the full model's {self._noise(self._origin):.3g}."
        )
        advice = f" Keep k below {first.knob:.3g} to stay within 10% of it." if first.knob else ""
        return [Notice("error_grew", message + advice, serious=True)]

    def _noise(self, kept: Mask) -> float:
        fit = self.fitter.fit(kept)
        if self.rows.outcome.classes:
            return fit.deviance / (2 * self.rows.n)
        return self.fitter.dispersion(fit) ** 0.5

    @cached_property
    def _full_score(self) -> float:
        return self.score(self._origin)

    def _baseline(self, kept: Mask) -> float:
        return self._full_score if self.against_full else self.score(kept)

    def _loss(self, baseline: float, score: float) -> float:
        """As a share of the baseline's size, so that it means the same for a negative baseline."""
        worse = self.criterion.sign * (baseline - score)
        if abs(worse) <= 1e-14 * abs(baseline):
            return 0.0
        return worse / abs(baseline) if baseline else np.copysign(np.inf, worse)

    def _coefficient_sizes(self, kept: Mask) -> Floats:
        """Each term's largest coefficient in the data's units. An aliased term has none, so it goes first."""
        encoding, sizes = self.rows.encoding, np.zeros(len(kept))
        coefficients = encoding.in_data_units(self.fitter.centre, self.fitter.fit(kept).coefficients)
        np.maximum.at(sizes, encoding.owner, np.abs(coefficients[1:]).max(1))
        return sizes
