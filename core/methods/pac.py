"""PAC deletion: remove terms while a prediction accuracy criterion stays within a fraction k."""

from collections.abc import Sequence

import numpy as np

from ..families import Family
from ..path import Knob, Option, Run
from ..support.arrays import Floats, Ints, Mask
from ..support.caching import cached_property
from ..support.errors import Notice, quote
from .criteria import UserCriterion, UserFunction, named_criterion
from .search import STOP, Choice, SearchPath

TIE = 1e-9  # of the full model's criterion; tied deletions go to the first column
ROUNDING = 1e-14  # of the criterion: a smaller loss is none
MUCH_WORSE = 1.1  # times the full model's scatter
CRITERIA = {"adj_r2": "adjusted R²", "aic": "AIC", "loo": "leave-one-out"}


class Pac(SearchPath):
    name = "pac"
    title = "PAC deletion"
    summary = "Drop variables while the model stays almost as good."
    knob = Knob("k", "How much of the criterion you will give up: 0.01 means 1%.", 1, "intervals")
    from_full = True
    preferred = 0.01

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        criteria = {name: CRITERIA[name] for name in family.unitless_criteria}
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
        criterion: str | UserFunction = "adj_r2",
        rule: str = "least_loss",
        better: str | None = None,
    ) -> None:
        super().__init__(run)
        self.against_full = rule == "least_loss"
        self.criterion = (
            UserCriterion(self.fitter, criterion, better)
            if callable(criterion)
            else named_criterion(criterion, self.family, self.fitter)
        )
        self._scores: dict[bytes, float] = {}

    @property
    def score_name(self) -> str:
        return self.criterion.name

    def score(self, kept: Mask) -> float:
        key = kept.tobytes()
        if key not in self._scores:
            self._scores[key] = self.criterion.of(kept)
        return self._scores[key]

    def choices(self, kept: Mask) -> Sequence[Choice]:
        terms = self.droppable(kept)
        if not len(terms):
            return [STOP]
        if not self.against_full:
            terms = terms[[self._coefficient_sizes(kept)[terms].argmin()]]
        baseline, scores = self._baseline(kept), self.criterion.after(kept, terms, best_only=True)
        merit = self.criterion.sign * scores
        best = (merit >= merit.max() - TIE * abs(baseline)).argmax()
        score = float(scores[best])
        return [STOP, Choice(self._loss(baseline, score), int(terms[best]), score)]

    def thresholds(self, kept: Mask, terms: Ints) -> Floats:
        thresholds, inside = np.full(len(terms), np.nan), kept[terms]
        if inside.any():
            baseline, scores = (
                self._baseline(kept),
                self.criterion.after(kept, terms[inside], best_only=False),
            )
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
            f"Deleting {quote(self.rows.encoding.names[term])} was refused: {self.score_name} would be "
            f"{score:.7g}, which is {100 * loss:.3g}% worse than the "
            f"{'full' if self.against_full else 'current'} model's {self._baseline(kept):.7g}, and k allows "
            f"{100 * knob:.3g}%."
        )

    def _notices_at(self, knob: float) -> list[Notice]:
        """When R² is near 1, a small share of it is a large share of the error."""
        stop, full = self._stop_at(knob), self._scatter(self._origin)
        if self._scatter(stop.kept) <= MUCH_WORSE * full or self.fitter.fit(self._origin).separation:
            return []
        message = (
            f"This model's {self.family.scatter_name} is {self._scatter(stop.kept):.3g}, against the full "
            f"model's {full:.3g}."
        )
        first = next(move for move in stop.route if self._scatter(move.after) > MUCH_WORSE * full)
        if first.knob:
            message += f" Keep k below {first.knob:.3g} to stay within {MUCH_WORSE - 1:.0%} of it."
        return [Notice("error_grew", message, serious=True)]

    def _scatter(self, kept: Mask) -> float:
        return self.family.scatter(self.fitter, self.fitter.fit(kept))

    @cached_property
    def _full_score(self) -> float:
        return self.score(self._origin)

    def _baseline(self, kept: Mask) -> float:
        return self._full_score if self.against_full else self.score(kept)

    def _loss(self, baseline: float, score: float) -> float:
        """As a share of the baseline's size, so that it means the same for a negative baseline."""
        worse = self.criterion.sign * (baseline - score)
        if abs(worse) <= ROUNDING * abs(baseline):
            return 0.0
        return worse / abs(baseline) if baseline else np.copysign(np.inf, worse)

    def _coefficient_sizes(self, kept: Mask) -> Floats:
        """Each term's largest coefficient in the data's units. An aliased term has none, so it goes first."""
        encoding, sizes = self.rows.encoding, np.zeros(len(kept))
        coefficients = encoding.in_data_units(self.fitter.centre, self.fitter.fit(kept).coefficients)
        np.maximum.at(sizes, encoding.term_of, np.abs(coefficients[1:]).max(1))
        return sizes
