"""Which of some cross-validated models to recommend, and in what words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from ..splitting import mean_and_se
from ..support.arrays import Floats
from ..support.errors import counted, quote

NEGLIGIBLE = 0.01  # of the best error: with enough rows, any difference is many standard errors
ROUNDING = 1e-9  # of the intercept's error: two routes to one model differ by less
LEVEL = 0.05  # of the test against the intercept


@dataclass(frozen=True, eq=False)
class Verdict:
    """Every model is judged by one tolerance, so one with less error than an as-good one is as good too."""

    errors: Mapping[str, Floats]  # by label, "intercept" among them: a row per fold, a column per repeat
    fold_sizes: Floats
    selected: Mapping[str, Sequence[str]]  # each model's terms
    yardstick: Callable[[float], float] = float  # from the best error, what NEGLIGIBLE is a share of

    @cached_property
    def recommended(self) -> str:
        """The label of the simplest model that is as good as the best."""
        if not self._has_signal:
            return "intercept"
        as_good = [label for label in self._findings if self.as_good[label]]
        return min(as_good, key=lambda label: (len(self.selected[label]), self._rank(label)))

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each model's error less the best's, paired by fold, and its standard error."""
        best = self.errors[self._best]
        paired = [self._mean_and_se(self._excess(errors, best)) for errors in self.errors.values()]
        return pd.DataFrame(paired, list(self.errors), ["difference", "difference_se"])

    @cached_property
    def as_good(self) -> pd.Series:
        """A model with no variables is the intercept, and is as good only if nothing beats that."""
        difference, se = self.differences.difference, self.differences.difference_se
        rivals = [label for label in self._findings if label != self._best]
        typical_se = se[rivals].median() if rivals else 0.0
        close = difference <= max(typical_se, NEGLIGIBLE * self.yardstick(self._error(self._best)))
        if self._has_signal:
            return close & (difference < difference["intercept"]) & difference.index.isin(self._findings)
        return close | (difference <= difference["intercept"]) | ~difference.index.isin(self._findings)

    def __str__(self) -> str:
        return " ".join(filter(None, [self._finding(), self._doubt()]))

    @cached_property
    def _findings(self) -> list[str]:
        """The labels of the models that have variables."""
        return [label for label in self.errors if self.selected[label]]

    @cached_property
    def _best(self) -> str:
        return min(["intercept", *self._findings], key=self._rank)

    @cached_property
    def _has_signal(self) -> bool:
        """A one-sided paired t test of the best against the intercept.

        It is on relative gains, because with a skewed outcome a few folds would swamp the rest.
        """
        intercept, best = self.errors["intercept"], self.errors[self._best]
        total = intercept + best
        gain, se = self._mean_and_se(self._excess(intercept, best) / np.where(total > 0, total, 1))
        return bool(gain > special.stdtrit(len(self.fold_sizes) - 1, 1 - LEVEL) * se)

    def _error(self, label: str) -> float:
        return self._mean_and_se(self.errors[label])[0]

    def _rank(self, label: str) -> int:
        """The error in steps of rounding, so that of two routes to one model the first listed wins."""
        return round(self._error(label) / self._rounding)

    @cached_property
    def _rounding(self) -> float:
        return ROUNDING * self._error("intercept")

    def _excess(self, errors: Floats, others: Floats) -> Floats:
        excess = errors - others
        return np.where(np.abs(excess) > self._rounding, excess, 0.0)

    def _mean_and_se(self, by_fold: Floats) -> tuple[float, float]:
        """Repeats reuse the same rows, so they steady the standard error but do not shrink it."""
        means, ses = mean_and_se(by_fold, self.fold_sizes)
        return float(means.mean()), float(ses.mean())

    def _finding(self) -> str:
        if self.recommended == "intercept":
            return (
                "Nothing clearly beats the intercept: on new rows, no model here predicts reliably better "
                "than one with no variables. Treat any selected variables as chance."
            )
        simplest = self._with_size(self.recommended)
        if len(self._findings) > 1 and self.as_good[self._findings].all():
            return f"The data cannot tell these models apart in accuracy. The simplest is {simplest}."
        if self.recommended == self._best:
            return f"The least error is that of {simplest}, and no simpler model is as good."
        return (
            f"The simplest model that is as good as the best is {simplest}. Its error is within a typical "
            f"standard error, or 1%, of that of {named(self._best)}, with "
            f"{len(self.selected[self._best]):,}."
        )

    def _doubt(self) -> str:
        """Names the runner-up, if some repeats by themselves would recommend other variables."""
        repeats = self.errors["intercept"].shape[1]
        alone = (self._of_repeat(repeat).recommended for repeat in range(repeats))
        others = Counter(label for label in alone if self.selected[label] != self.selected[self.recommended])
        if not others:
            return ""
        rival, count = others.most_common(1)[0]
        return (
            f"It is a close call between {named(self.recommended)} and {named(rival)}: {count} of "
            f"{repeats} ways of assigning the folds would recommend {self._with_size(rival)}."
        )

    def _of_repeat(self, repeat: int) -> Verdict:
        errors = {label: errors[:, [repeat]] for label, errors in self.errors.items()}
        return replace(self, errors=errors)

    def _with_size(self, label: str) -> str:
        return f"{named(label)}, with {counted(len(self.selected[label]), 'variable')}"


def named(label: str) -> str:
    return {"full": "the full model", "intercept": "the intercept"}.get(label) or quote(label)
