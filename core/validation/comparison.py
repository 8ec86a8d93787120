"""Methods side by side, on the same rows and folds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..families import Scored
from ..methods import METHODS
from ..models import Model
from ..problem import Problem, Test
from ..splitting import Folds, FoldSpec, mean_and_se
from ..support.arrays import Floats
from ..support.errors import VarsiftError, quote
from ..support.formatting import number
from ..support.progress import Progress, each, reporting
from ..terms import names_in
from .assessment import BASELINES, Assessment, assess, repeated_folds
from .verdict import Verdict, named

Methods = Iterable[str] | Mapping[str, str | tuple[str, Mapping[str, Any]]]
DEFAULT_METHODS = ("pac", "backward", "lasso", "lars", "pcr")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    problem: Problem
    assessments: Mapping[str, Assessment]  # by label, with the baselines
    entries: Mapping[str, tuple[str, Mapping[str, Any]]]  # what each label ran

    @cached_property
    def models(self) -> dict[str, Model]:
        """Of those that could run, fitted to all the training rows."""
        return {label: result.model for label, result in self.assessments.items() if result.model}

    @property
    def folds(self) -> int:
        return len(self._fold_sizes)

    @property
    def repeats(self) -> int:
        """How many times the rows were assigned to folds."""
        return len(self.assessments["intercept"].by_repeat)

    @property
    def design(self) -> str:
        """Its cross-validation, in words."""
        return f"{self.folds}-fold cross-validation" + f", repeated {self.repeats} times" * (self.repeats > 1)

    @cached_property
    def predictions(self) -> dict[str, Scored]:
        """Each row's, by the model of the folds that left it out, in the first repeat."""
        return {label: Scored.pooled(self.assessments[label].by_repeat[0]) for label in self.models}

    @cached_property
    def test_predictions(self) -> dict[str, Scored]:
        return {label: result.on_test for label, result in self.assessments.items() if result.on_test}

    @cached_property
    def test(self) -> pd.DataFrame | None:
        """The measures on the test set, if there is one."""
        if not self.test_predictions:
            return None
        measures = self.problem.outcome_family.measures
        return pd.DataFrame({label: measures([scored]) for label, scored in self.test_predictions.items()}).T

    @cached_property
    def table(self) -> pd.DataFrame:
        """By label. A method that could not run has NaN and a `note`."""
        ran = {label: self.assessments[label] for label in self.models}
        table = pd.DataFrame({label: t.measures for label, t in ran.items()}).T
        table.insert(1, "se", [mean_and_se(t.errors, self._fold_sizes)[1].mean() for t in ran.values()])
        table.insert(2, "size", [len(model.selected) for model in self.models.values()])
        table["fold_size"] = [t.mean_size for t in ran.values()]
        table = table.join(self._verdict.differences).reindex(pd.Index(list(self.assessments), name="label"))
        table["as_good"] = self._verdict.as_good.reindex(table.index, fill_value=False)
        table["note"] = [result.note for result in self.assessments.values()]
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
    def recommended(self) -> str:
        """The label of the model that the verdict names, or "intercept" if nothing beats that."""
        return self._verdict.recommended

    @property
    def verdict(self) -> str:
        if self._verdict.errors.keys() <= set(BASELINES):
            return "No method that gives an error could be run, so there is nothing to compare."
        return str(self._verdict)

    @cached_property
    def optimism(self) -> str:
        """For rows in groups, a sentence on what folds of rows taken at random would have shown."""
        problem, family, errors = self.problem, self.problem.outcome_family, self.table.error.dropna()
        with_variables = [label for label in errors.index if self.models[label].selected]
        if not problem.rows.grouped or not with_variables:
            return ""
        label = next(name for name in (self.recommended, "full", *with_variables) if name in with_variables)
        at_random = assess(problem, [Folds(problem.rows, family.splitter, self.folds)], *self.entries[label])
        if not at_random.model:
            return ""
        honest, hopeful = map(
            family.shown_error, (errors[label], Scored.pooled(at_random.by_repeat[0]).error)
        )
        gain = 1 - hopeful / honest
        looked = f"{gain:.0%} better" if gain >= 0.005 else "no better"
        return (
            f"On rows split at random, the {family.error_name} of {named(label)} would have looked {looked}: "
            f"{number(hopeful)} in place of {number(honest)}."
        )

    @cached_property
    def _verdict(self) -> Verdict:
        """On the models that have an error: a classifier that gives no probabilities has none."""
        errors = {label: self.assessments[label].errors for label in self.models}
        errors = {label: by_fold for label, by_fold in errors.items() if not np.isnan(by_fold).any()}
        selected = {label: self.models[label].selected for label in errors}
        yardstick = partial(self.problem.outcome_family.yardstick, rows=self.problem.rows)
        return Verdict(errors, self._fold_sizes, selected, yardstick)

    @cached_property
    def _fold_sizes(self) -> Floats:
        return np.array([part.size for part in self.assessments["intercept"].by_repeat[0]])


def compare(
    problem: Problem,
    methods: Methods | None = None,
    *,
    folds: FoldSpec | None = None,
    repeats: int | None = None,
    seed: int = 0,
    test: Test | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Nested cross-validation of each method, beside the full and the intercept-only model.

    Besides its own options, a method takes `at` (a fixed point), and `classifier` with `abstain`.
    `repeats` is how often the rows are assigned to folds: by default 5 times for a small table.
    """
    if test is not None:
        problem = problem.holding_out(test, seed)
    if methods is None:
        methods = [name for name in DEFAULT_METHODS if METHODS[name].fits(problem.outcome_family)]
    if not isinstance(methods, Mapping):
        methods = {name: name for name in names_in(methods)}
    if clash := set(BASELINES) & methods.keys():
        raise VarsiftError(f"The label {quote(clash.pop())} is that of a baseline. Choose another.")
    entries: list[tuple[str, Mapping[str, Any]]] = [
        (entry, {}) if isinstance(entry, str) else entry for entry in (*methods.values(), *BASELINES)
    ]
    shared = repeated_folds(problem, folds, repeats, seed)
    with reporting(progress):
        results = each(lambda entry: assess(problem, shared, *entry), entries)
    labels = [*methods, *BASELINES]
    return Comparison(problem, dict(zip(labels, results)), dict(zip(labels, entries)))
