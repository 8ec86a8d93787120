"""PAC deletion: remove terms while a prediction accuracy criterion stays within a fraction k."""

from collections.abc import Sequence
from math import inf

import numpy as np

from ..families import Family
from ..fitting import Batch
from ..path import Knob, Option, Run
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, VarsiftError, quote
from ..support.formatting import number
from .criteria import FromDeviance, UserCriterion, UserFunction, named_criterion, short_name
from .exploration import Choices, Exploration, at_terms, single_move
from .search import SearchPath

TIE = 1e-9  # of the full model's criterion
ROUNDING = 1e-12  # of the criterion, or of its unit: a smaller loss is none
MUCH_WORSE = 1.1  # times the full model's scatter


class Pac(SearchPath):
    name = "pac"
    title = "PAC deletion"
    summary = "Drop variables while the model stays almost as good."
    knob = Knob(
        "k",
        "How much of the criterion you will give up: 0.01 means 1%. Below 0, how much better than the full "
        "model you want it.",
        1,
        "intervals",
        low=-inf,
    )
    _left_out_as = "out: deleted, within what k allows"
    from_full = True
    preferred = 0.01

    @classmethod
    def offers(cls, family: Family) -> Sequence[Option]:
        criteria = {name: short_name(family, name) for name in family.unitless_criteria}
        rules = {"least_loss": "least loss", "smallest_coefficient": "smallest coefficient"}
        return [
            Option(
                "criterion",
                "Criterion",
                "The prediction accuracy criterion (PAC) that must stay almost as good. Adjusted R² is the "
                "share of variation explained, less a charge for each variable. Leave-one-out predicts "
                "each row from all the others. AIC is the deviance plus 2 for each "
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
        criterion: str | UserFunction,
        rule: str,
        better: str | None = None,
    ) -> None:
        super().__init__(run)
        if better is not None and not callable(criterion):
            raise VarsiftError("`better` goes with a criterion of your own. Leave it out.")
        self.against_full = rule == "least_loss"
        self.criterion = (
            UserCriterion(self.fitter, criterion, better)
            if callable(criterion)
            else named_criterion(criterion, self.family, self.fitter)
        )

    @property
    def score_name(self) -> str:
        return self.criterion.name

    @property
    def is_heavy(self) -> bool:
        return super().is_heavy and not isinstance(self.criterion, UserCriterion)  # it may keep state

    def score(self, kept: Mask) -> float:
        return self.criterion.of(kept)

    @property
    def needs_only_deviances(self) -> bool:
        return self.against_full and isinstance(self.criterion, FromDeviance)

    def choices(self, origins: Batch, models: Batch) -> Choices:
        candidates = models.droppable()
        if not self.against_full:
            sizes = np.array([self._coefficient_sizes(kept) for kept in models.kept])
            smallest = np.where(candidates, sizes, inf).argmin(1, keepdims=True)
            candidates &= np.arange(sizes.shape[1]) == smallest
        baseline = self._baselines(origins, models)
        scores = self.criterion.after(models, candidates, best_only=True)
        merit = np.where(candidates, self.criterion.sign * scores, -inf)
        tied = candidates & (merit >= (merit.max(1) - TIE * np.abs(baseline))[:, None])
        best = tied.argmax(1)
        if self.needs_only_deviances and tied.sum(1).max() > 1:
            best = np.where(tied, models.strengths, inf).argmin(1)
        score = at_terms(scores, best)
        return single_move(np.where(candidates.any(1), self._loss(baseline, score), inf), best, score)

    def thresholds(self, model: Batch, terms: Mask) -> Floats:
        scores = self.criterion.after(model, model.kept & terms, best_only=False)[0]
        baseline = self._baselines(self._batch(self._origin), model)
        return np.where(model.kept[0], self._loss(baseline, scores), np.nan)

    def limits(self, knobs: Floats) -> Floats:
        baselines = np.array([self._baseline(kept) for kept in self.subsets(knobs)])
        return baselines - self.criterion.sign * knobs * np.abs(baselines)

    def in_words(self, knob: float) -> str:
        order = "mattered least" if self.against_full else "had the smallest coefficient"
        baseline = "the full model's" if self.against_full else "the last model's"
        share = f"{number(100 * abs(knob))}%"
        limit = f"within {share} of" if knob >= 0 else f"at least {share} better than"
        return (
            f"PAC deletion, which removed the term that {order} for as long as the {self.score_name} stayed "
            f"{limit} {baseline}"
        )

    def stop_reason(self, knob: float) -> str:
        kept = self._kept_at(knob)
        for loss, term, score in self._moves_refused_at(knob):
            change = f"{100 * loss:.3g}% worse" if loss >= 0 else f"{-100 * loss:.3g}% better"
            demand = f"allows {100 * knob:.3g}%" if knob >= 0 else f"asks for {-100 * knob:.3g}% better"
            return (
                f"Deleting {quote(self.rows.encoding.names[term])} was refused: {self.score_name} would be "
                f"{score:.7g}, which is {change} than the {'full' if self.against_full else 'current'} "
                f"model's {self._baseline(kept):.7g}, and k {demand}."
            )
        return "Nothing is left that may be deleted."

    def _explore(self, origins: Batch, knobs: Floats | None) -> Exploration:
        found = super()._explore(origins, knobs)
        if not self.against_full or (knobs is not None and knobs.min() >= 0):
            return found
        baselines = self._full_scores(origins, found.nodes.sets)
        return _below_zero(found, np.nan_to_num(self._loss(baselines, found.nodes.score), neginf=0.0))

    def _notices_at(self, knob: float) -> list[Notice]:
        """When R² is near 1, a small share of it is a large share of the error."""
        kept, full = self._kept_at(knob), self._scatter(self._origin)
        if self._scatter(kept) <= MUCH_WORSE * full or self.fitter.fit(self._origin).separation:
            return []
        message = (
            f"This model's {self.family.scatter_name} is {self._scatter(kept):.3g}, against the full "
            f"model's {full:.3g}."
        )
        first = next(move for move in self._route_to(knob) if self._scatter(move.after) > MUCH_WORSE * full)
        if first.knob > 0:
            message += f" Keep k below {first.knob:.3g} to stay within {MUCH_WORSE - 1:.0%} of it."
        return [Notice("error_grew", message, serious=True)]

    def _scatter(self, kept: Mask) -> float:
        return self.family.scatter(self.fitter, self.fitter.fit(kept))

    def _baseline(self, kept: Mask) -> float:
        return self.score(self._origin if self.against_full else kept)

    def _baselines(self, origins: Batch, models: Batch) -> Floats:
        if not self.against_full:
            return self.criterion.of_batch(models)
        return self._full_scores(origins, models.sets)

    def _full_scores(self, origins: Batch, sets: Ints) -> Floats:
        return self.criterion.of_batch(origins)[origins.sets.searchsorted(sets)]

    def _loss(self, baseline: Floats, score: Floats) -> Floats:
        """As a share of the baseline's size, so that it means the same for a negative baseline."""
        worse, size = self.criterion.sign * (baseline - score), np.abs(baseline)
        share = np.divide(worse, size, out=np.copysign(inf, worse), where=size > 0)
        return np.where(np.abs(worse) <= ROUNDING * np.maximum(size, self.criterion.unit), 0.0, share)

    def _coefficient_sizes(self, kept: Mask) -> Floats:
        """Each term's largest coefficient in the data's units. An aliased term has none, so it goes first."""
        encoding, sizes = self.rows.encoding, np.zeros(len(kept))
        coefficients = encoding.in_data_units(self.fitter.centre, self.fitter.fit(kept).coefficients)
        np.maximum.at(sizes, encoding.term_of, np.abs(coefficients[1:]).max(1))
        return sizes


def _below_zero(found: Exploration, losses: Floats) -> Exploration:
    """With stops for k < 0: the last model, up to that of k = 0, that beats the full model by |k|.

    `losses` are the nodes'. Below all the stops the first one holds, which is the criterion's peak.
    """
    nodes, stops, starts = found
    at_zero = starts == 0
    backward = [stops[at_zero]]  # for each row set, from the model of k = 0 to the full one
    while (parents := nodes.parent[backward[-1]]).max() >= 0:
        backward.append(np.where(parents >= 0, parents, backward[-1]))
    routes = np.array(backward)
    least = np.minimum.accumulate(losses[routes])
    beats_all_later = least[1:] < least[:-1] - TIE
    has_peak, peaks = beats_all_later.any(0), routes[1:][beats_all_later]
    low = nodes.low.copy()
    low[routes[:, has_peak]] = least[:, has_peak]
    starts = np.r_[np.where(at_zero, low[stops], starts), low[peaks]]
    return Exploration(nodes._replace(low=low), np.r_[stops, peaks], starts)
