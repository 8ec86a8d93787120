"""Methods side by side: the same rows and folds, with selection and tuning repeated inside every fold."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..data.dealing import FoldSpec
from ..data.rows import Rows
from ..data.spec import Test
from ..errors import VarsiftError, counted, quote
from ..families import fitter_for
from ..methods import configure
from ..model import Model
from ..path import Path
from ..predictors import Equations, Predictor
from ..problem import Problem
from ..progress import Progress, each, reporting, stage
from .folds import Folds, cv_curve, mean_and_se
from .metrics import Scored, accuracy_measures, pooled

Methods = Iterable[str] | Mapping[str, str | tuple[str, Mapping[str, Any]]]
NEGLIGIBLE = 0.01  # of the best error: with enough rows, any difference is many standard errors
BASELINES = ("full", "intercept")
DEFAULT_METHODS = ("pac", "backward", "lasso", "lars", "pcr")


@dataclass(frozen=True, eq=False)
class Comparison:
    problem: Problem
    folds: int
    table: pd.DataFrame  # by label; a method that could not run has NaN and a `note`
    models: Mapping[str, Model]  # fitted to all the training rows
    fold_errors: pd.DataFrame  # a row per fold, a column per label
    predictions: Mapping[str, Scored]  # out of fold
    test: pd.DataFrame | None
    test_predictions: Mapping[str, Scored]

    @cached_property
    def grid(self) -> pd.DataFrame:
        """Each term's effect in each method's model, NaN where it is dropped, and the share that kept it."""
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
                "Nothing clearly beats the intercept: on new rows, no model here predicts reliably better than "
                "one with no variables. Treat any selected variables as chance."
            )
        best, simplest = table.error.idxmin(), close.sort_values(["size", "error"]).index[0]
        size = counted(int(table.loc[simplest, "size"]), "variable")
        if len(close) > 1 and len(close) == len(table) - 1:
            return f"The data cannot tell these models apart in accuracy. The simplest is {_named(simplest)}, with {size}."
        if simplest == best:
            return f"The least error is that of {_named(best)}, with {size}, and no simpler model is as good."
        return (
            f"The simplest model that is as good as the best is {_named(simplest)}, with {size}. Its error "
            f"is within one standard error, or 1%, of that of {_named(best)}, with {table.loc[best, 'size']:.0f}."
        )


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
        problem = Problem(problem.table, problem.target, **{"seed": seed, **problem.options, "test": test})
    named = (
        methods
        if isinstance(methods, Mapping)
        else {name: name for name in ([methods] if isinstance(methods, str) else methods)}
    )
    if clash := set(BASELINES) & named.keys():
        raise VarsiftError(f"The label {quote(clash.pop())} is that of a baseline. Choose another.")
    entries: dict[str, _Entry] = {
        label: _Method(problem.rows, *((entry, {}) if isinstance(entry, str) else entry))
        for label, entry in named.items()
    }
    entries |= {label: _Baseline(label == "full") for label in BASELINES}
    outer = Folds(problem.rows, folds, seed)
    scored: dict[str, list[Scored]] = {label: [] for label in entries}
    sizes: dict[str, list[int]] = {label: [] for label in entries}
    models: dict[str, Model] = {}
    on_test: dict[str, Scored] = {}
    notes: dict[str, str] = {}

    def attempt(work: Callable[[str], None], label: str) -> None:
        try:
            if label not in notes:
                work(label)
        except VarsiftError as error:
            notes[label] = str(error)

    def on_all_rows(label: str) -> None:
        predictor, model = entries[label].fit(problem.rows, lambda: outer)
        models[label] = model()
        if test_rows:
            on_test[label] = Scored.of(predictor, test_rows)

    def on_fold(fold: int) -> None:
        train, held = outer.split(fold)

        def work(label: str) -> None:
            predictor, _ = entries[label].fit(train, lambda: outer.without(fold))
            scored[label].append(Scored.of(predictor, held))
            sizes[label].append(predictor.kept[0].sum())

        each(partial(attempt, work), entries)

    test_rows, share = problem.test_rows, 1 / (len(outer.ids) + 1)
    with reporting(progress):
        with stage(0, share):
            each(partial(attempt, on_all_rows), entries)
        with stage(share, 1):
            each(on_fold, outer.ids)

    if "intercept" in notes:  # then the trouble is not with a method
        raise VarsiftError(notes["intercept"])
    ran, outcome = [label for label in entries if label not in notes], problem.rows.outcome
    errors = pd.DataFrame({label: [part.error for part in scored[label]] for label in ran})
    table = pd.DataFrame({label: accuracy_measures(scored[label], outcome) for label in ran}).T
    table.insert(1, "se", mean_and_se(errors.to_numpy(), outer.sizes)[1])
    table.insert(2, "size", [len(models[label].selected) for label in ran])
    table["fold_size"] = [np.mean(sizes[label]) for label in ran]
    differences = errors.sub(errors[table.error.idxmin()], axis=0).to_numpy()
    table["difference"], table["difference_se"] = mean_and_se(differences, outer.sizes)
    table = table.reindex(pd.Index(entries, name="label"))
    margin = np.maximum(table.difference_se, NEGLIGIBLE * table.error.min())
    # To claim that there is any signal at all takes more: a one-sided paired t test over the folds, at 5%.
    margin["intercept"] = special.stdtrit(len(outer.ids) - 1, 0.95) * table.difference_se["intercept"]
    table["as_good"] = table.difference <= margin
    table["note"] = [notes.get(label, "") for label in entries]
    on_test = {label: on_test[label] for label in ran if test_rows}
    tested = pd.DataFrame({label: accuracy_measures([part], outcome) for label, part in on_test.items()}).T
    if test_rows:
        table["test_error"] = tested.error
    return Comparison(
        problem,
        len(outer.ids),
        table,
        {label: models[label] for label in ran},
        errors,
        {label: pooled(scored[label]) for label in ran},
        tested if test_rows else None,
        on_test,
    )


class _Method:
    def __init__(self, rows: Rows, method: str, options: Mapping[str, Any]) -> None:
        self.method, self.options = method, dict(options)
        self.at = self.options.pop("at", None)
        self.classifier, self.abstain = (
            self.options.pop("classifier", None),
            self.options.pop("abstain", False),
        )
        self.run = configure(method, self.options, rows.outcome)

    def fit(self, rows: Rows, inner: Callable[[], Folds]) -> tuple[Predictor, Callable[[], Model]]:
        """The rule, and a way to the whole Model, which folds do not need."""
        path: Path = self.run(rows)
        path.cross_validate = lambda: cv_curve(self.run, inner(), path.knobs)
        knob = path.default_knob if self.at is None else path.knob.check(self.at)
        predictor = path.predictor(np.array([knob]))
        if not self.classifier:
            return predictor, lambda: path.at(knob)
        voter = Equations.classifier(rows, predictor.kept[0], self.classifier, self.abstain)
        return voter, lambda: path.at(knob).as_classifier(self.classifier, self.abstain)


@dataclass
class _Baseline:
    full: bool

    def fit(self, rows: Rows, inner: Callable[[], Folds]) -> tuple[Predictor, Callable[[], Model]]:
        if self.full:
            rows.require_full_model("The full model")
        fitter, kept = fitter_for(rows), np.full(len(rows.forced), self.full)
        predictor = Equations.of_fits(rows, [fitter.fit(kept)], [kept])
        description = "Full model" if self.full else "Intercept only"
        return predictor, lambda: replace(Model.fitted(fitter, kept), description=description)


_Entry = _Method | _Baseline


def _named(label: object) -> str:
    return "the full model" if label == "full" else quote(label)
