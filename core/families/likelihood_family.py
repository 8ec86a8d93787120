"""A family that is fitted by Newton's method need give only its likelihood."""

from abc import abstractmethod
from collections.abc import Sequence

from ..fitting import Batch, Fitter, Likelihood, MaximumLikelihood, SelfConcordant
from ..fitting.losses import LikelihoodLoss, Loss
from ..fitting.stacked_likelihood import StackedLikelihood
from ..fitting.standardising import has_far_values
from ..rows import Outcomes, Rows, RowSets
from ..support.arrays import Ints, Mask
from .family import Family


class LikelihoodFamily(Family):
    @abstractmethod
    def likelihood(self, rows: Rows | Outcomes) -> Likelihood: ...

    def fitter(self, rows: Rows, term_of: Ints | None = None) -> Fitter:
        return MaximumLikelihood(rows, self.likelihood(rows), term_of)

    def stacked_models(self, sets: RowSets, rows: Rows, kept: Mask) -> Batch | None:
        if not isinstance(self.likelihood(rows), SelfConcordant) or has_far_values(rows):
            return None
        stack = sets.stack(rows)
        return StackedLikelihood.start(stack, rows, kept, self.likelihood) if stack else None  # type: ignore[arg-type]

    def penalised_loss(self, sets: Sequence[Rows]) -> Loss:
        return LikelihoodLoss(sets, self.likelihood(Outcomes.of(sets)))

    def null_deviance(self, rows: Rows) -> float:
        return self.likelihood(rows).null_deviance
