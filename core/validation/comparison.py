"""Methods side by side, on the same rows and folds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..data.dealing import FoldSpec
from ..data.spec import Test, names_in
from ..errors import VarsiftError, counted, quote
from ..model import Model
from ..problem import Problem
from ..progress import Progress, each, reporting
from .folds import Folds, mean_and_se
from .metrics import Scored, accuracy_measures, pooled
from .trials import BASELINES, Trial, trial

Methods = Iterable[str] | Mapping[str, str | tuple[str, Mapping[str, Any]]]
NEGLIGIBLE = 0.01  # of the best error: with enough rows, any difference is many standard errors
DEFAULT_METHODS = ("pac", "backward", "lasso", "lars", "pcr")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    problem: Problem
    trials: Mapping[str, Trial]  # by label, with the baselines

    @cached_property
    def models(self) -> dict[str, Model]:
        """Of those that could run, fitted to all the training rows."""
        return {label: result.model for label, result in self.trials.items() if result.model}

    @property
    def folds(self) -> int:
        return len(self.trials["intercept"].by_fold)

    @cached_property
    def fold_errors(self) -> pd.DataFrame:
        return pd.DataFrame(
            {label: [part.error for part in self.trials[label].by_fold] for label in self.models}
        )

    @cached_property
    def predictions(self) -> dict[str, Scored]:
        """Each row's, by the model of the folds that left it out."""
        return {label: pooled(self.trials[label].by_fold) for label in self.models}

    @cached_property
    def test_predictions(self) -> dict[str, Scored]:
        return {label: result.on_test for label, result in self.trials.items() if result.on_test}

    @cached_property
    def test(self) -> pd.DataFrame | None:
        """The measures on the test set, if there is one."""
        return (
            self._measures({label: [s] for label, s in self.test_predictions.items()})
            if self.test_predictions
            else None
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """By label. A method that could not run has NaN and a `note`."""
        errors, sizes = (
            self.fold_errors,
            np.array([len(part.actual) for part in self.trials["intercept"].by_fold]),
        )
        table = self._measures({label: self.trials[label].by_fold for label in self.models})
        table.insert(1, "se", mean_and_se(errors.to_numpy(), sizes)[1])
        table.insert(2, "size", [len(model.selected) for model in self.models.values()])
        table["fold_size"] = [self.trials[label].mean_size for label in self.models]
        differences = errors.sub(errors[table.error.idxmin()], axis=0).to_numpy()
        table["difference"], table["difference_se"] = mean_and_se(differences, sizes)
        table = table.reindex(pd.Index(list(self.trials), name="label"))
        table["as_good"] = table.difference <= np.maximum(table.difference_se, NEGLIGIBLE * table.error.min())
        # To claim any signal at all takes a one-sided paired t test over the folds, at 5%. It is on relative
        # gains, because with a skewed outcome a few folds would swamp the rest.
        best = errors[table.error.idxmin()]
        gains = ((errors.intercept - best) / (errors.intercept + best)).fillna(0).to_numpy()
        gain, se = mean_and_se(gains, sizes)
        table.loc["intercept", "as_good"] = gain <= special.stdtrit(self.folds - 1, 0.95) * se
        table["note"] = [result.note for result in self.trials.values()]
        return table if self.test is None else table.assign(test_error=self.test.error)

    @cached_property
    def grid(self) -> pd.DataFrame:
        """Each term's effect in each method's model, and NaN where it is dropped."""
        effects = {label: model.effects for label, model in self.models.items() if label not in BASELINES}
        return pd.DataFrame(effects, index=pd.Index(self.problem.terms, name="term"), dtype=float)

    @property
    def consensus(self) -> pd.Series:
        """For each term, how many of the methods kept it."""
        return self.grid.notna().sum(axis=1).rename("kept by")

    @property
    def verdict(self) -> str:
        table = self.table.dropna(subset="error")
        methods, close = table.drop(index=list(BASELINES), errors="ignore"), table[table.as_good]
        if methods.empty:
            return "No method that gives an error could be run, so there is nothing to compare."
        if "intercept" in close.index:
            return (
                "Nothing clearly beats the intercept: on new rows, no model here predicts reliably better "
                "than one with no variables. Treat any selected variables as chance."
            )
        best, simplest = table.error.idxmin(), close.sort_values(["size", "error"]).index[0]
        size = counted(int(table.loc[simplest, "size"]), "variable")
        if len(close) > 1 and len(close) == len(table) - 1:
            return (
                f"The data cannot tell these models apart in accuracy. The simplest is {_named(simplest)}, "
                f"with {size}."
            )
        if simplest == best:
            return f"The least error is that of {_named(best)}, with {size}, and no simpler model is as good."
        return (
            f"The simplest model that is as good as the best is {_named(simplest)}, with {size}. Its error "
            f"is within one standard error, or 1%, of that of {_named(best)}, with "
            f"{table.loc[best, 'size']:.0f}."
        )

    def _measures(self, parts: Mapping[str, list[Scored]]) -> pd.DataFrame:
        outcome = self.problem.rows.outcome
        return pd.DataFrame({label: accuracy_measures(scored, outcome) for label, scored in parts.items()}).T


def compare(
    problem: Problem,
    methods: Methods = DEFAULT_METHODS,
    *,
    folds: FoldSpec | None = None,
    seed: int = 0,
    test: Test | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Nested cross-validation of each method, beside the full and the intercept-only model.

    Besides its own options, a method takes `at` (a fixed point), and `classifier` with `abstain`.
    """
    if test is not None:
        problem = problem.holding_out(test, seed)
    if not isinstance(methods, Mapping):
        methods = {name: name for name in names_in(methods)}
    if clash := set(BASELINES) & methods.keys():
        raise VarsiftError(f"The label {quote(clash.pop())} is that of a baseline. Choose another.")
    entries: list[tuple[str, Mapping[str, Any]]] = [
        (entry, {}) if isinstance(entry, str) else entry for entry in (*methods.values(), *BASELINES)
    ]
    shared = Folds(problem.rows, problem.for_rows_used(folds), seed)
    with reporting(progress):
        trials = each(lambda entry: trial(problem, shared, *entry), entries)
    return Comparison(problem, dict(zip([*methods, *BASELINES], trials)))


def _named(label: object) -> str:
    return "the full model" if label == "full" else quote(label)
