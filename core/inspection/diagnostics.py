"""A closer look at one model, and at its predictions."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..families import Family, Scored
from ..families.classes import areas_under_roc, has_rare_class
from ..fitting import Fit, Fitter, SelfConcordant, with_intercept
from ..models import Model
from ..models.classifiers import Classifier
from ..rows import LoadedRows
from ..support.arrays import Floats
from ..support.errors import VarsiftError, counted, quote

FAR_FROM_ZERO = 1e3  # standard deviations: statsmodels would lose such a column, a timestamp for one
CURVE_POINTS = 200
MOST_NAMED = 3  # classes


def textbook_summary(model: Model) -> str:
    """The statsmodels summary of an ordinary fit of the selected terms."""
    rows, kept = model.training()
    if not rows.are_exchangeable:
        raise VarsiftError(
            "The textbook summary takes the rows as independent and alike in weight. The R script gives "
            "standard errors that allow for the groups or weights."
        )
    encoding, fitter = rows.encoding, model.family.fitter(rows)
    fit = fitter.fit(encoding.with_parents(kept))
    preface = ""
    if fit.separation:
        fitter = _without_certain_rows(model.family, fitter, fit)
        left_out, rows = rows.n - fitter.n, fitter.rows
        fit = fitter.fit(encoding.with_parents(kept))
        preface = f"Without {counted(left_out, 'row')} that a separating term predicts with certainty.\n\n"
    if fit.separation or not fitter.null_deviance:
        raise VarsiftError(
            "These variables separate the outcome, so the textbook summary would be meaningless."
        )
    if fit.estimable.sum() >= rows.n - 1:
        raise VarsiftError(
            "These variables leave no residual degrees of freedom, so there is no textbook summary."
        )
    mean, sd = rows.moments.mean[:-1], rows.moments.sd[:-1]
    shift = np.where(np.abs(mean) > FAR_FROM_ZERO * sd, mean, 0.0)
    is_standardised = np.array([bool(term.expansion) for term in encoding.terms])[encoding.term_of]
    notes = np.select([is_standardised, shift != 0], [" (standardised)", " (centred)"], "")
    used = with_intercept(fit.estimable)
    names = np.char.add(encoding.columns, ["", *notes])[used].tolist()
    X = np.c_[np.ones(rows.n), rows.X - shift][:, used]
    start = fit.coefficients[used]
    start[0] -= (fitter.centre - shift)[fit.estimable] @ start[1:]
    with warnings.catch_warnings(action="ignore"):  # it remarks on small samples
        return preface + model.family.textbook_summary(fitter, X, start, names)


def _without_certain_rows(family: Family, fitter: Fitter, fit: Fit) -> Fitter:
    """The other rows give the other coefficients just the same. If too few are left, it is all the rows."""
    assert fit.separation is not None
    likelihood, rows = fit.separation.likelihood, fitter.rows
    if not isinstance(likelihood, SelfConcordant):
        return fitter
    scores = (fit.coefficients[0] + (rows.X - fitter.centre) @ fit.coefficients[1:]).T
    uncertain = np.flatnonzero(likelihood.uncertain_rows(likelihood.evaluate(scores)[1]))
    return family.fitter(rows.sample(uncertain)) if len(uncertain) > rows.n / 2 else fitter


def residual_checks(model: Model) -> dict[str, float]:
    """p-values against what the family assumes. They hold only for independent rows of equal weight."""
    return model.family.residual_checks(model.in_sample()) if model.training()[0].are_exchangeable else {}


def term_checks(model: Model) -> pd.DataFrame | None:
    """Any test of what the family assumes of each term, in an ordinary fit of the selected ones."""
    rows, kept = model.training()
    kept = rows.encoding.with_parents(kept)
    if not kept.any() or rows.encoding.widths[kept].sum() >= rows.n - 1:
        return None
    return model.family.term_checks(rows, kept)


def classifier_workings(model: Model, row: int) -> tuple[pd.DataFrame, str]:
    """A regression classifier's equations, with their values for one training row, and what they decide."""
    classifier, classes = model.predictor, model.family.classes
    assert isinstance(classifier, Classifier)
    one = model.own_rows().sample(np.array([row]))
    equations = pd.DataFrame(model.coefficients).set_axis(list(map(str, classifier.equation_names)), axis=1)
    equations.loc[f"Value for training row {row + 1}"] = classifier.scores(one)[0, :, 0]
    merits = classifier.predict(one)[0]
    sentences = []
    if classifier.link == "pairwise":
        votes = (f"{quote(label)} {round(count)}" for label, count in zip(classes, merits[:, 0].tolist()))
        sentences.append(f"Votes: {', '.join(votes)}.")
    winner = classifier.decide(merits)[0]
    decision = (
        "No class wins outright, so it abstains" if winner < 0 else f"It predicts {quote(classes[winner])}"
    )
    sentences += [
        f"{decision}; the row is {quote(classes[int(one.y[0])])}.",
        f"On the training rows it abstains for {model.stats['abstained']:.1%}.",
        hits_sentence(model.in_sample(), model.family),
    ]
    return equations.reset_index(names="", allow_duplicates=True), " ".join(sentences)


class Curve(NamedTuple):
    x: Floats
    means: Floats  # a row of means, or a row of probabilities for each class
    data: Floats  # the variable in the training rows, with any gaps
    band: Floats | None = None  # a row of lower ends and a row of upper ends, for the last of the means


def fitted_curve(model: Model, variable: str) -> Curve:
    """The prediction along one variable, with the others at their means or commonest levels."""
    values, encoding = model.own_rows().raw.values, model.encoding
    j = encoding.variable_names.index(variable)
    levels, (low, high) = encoding.variables[j].levels, model.ranges[j]
    x = np.arange(float(len(levels))) if levels else np.linspace(low, high, CURVE_POINTS)
    grid = np.tile(encoding.typical_values(values), (len(x), 1))
    grid[:, j] = x
    rows = LoadedRows(encoding, grid, np.zeros(len(x)))
    means, band = model.predictor.predict(rows)[0], model.confidence_band(rows)
    return Curve(
        x,
        model.means_in_own_units(means),
        values[:, j],
        None if band is None else model.means_in_own_units(band),
    )


def confusion(scored: Scored, family: Family) -> pd.DataFrame:
    """Counts of actual classes (rows) by predicted ones."""
    labels = [str(label) for label in family.classes]
    counts = np.zeros((len(labels), len(labels) + 1), dtype=int)
    np.add.at(counts, (scored.actual.astype(int), scored.predicted.astype(int)), 1)
    actual, predicted = pd.Index(labels, name="actual"), pd.Index([*labels, "(abstains)"], name="predicted")
    table = pd.DataFrame(counts, actual, predicted)
    return table if counts[:, -1].any() else table.iloc[:, :-1]


def hits_sentence(scored: Scored, family: Family) -> str:
    """How many are classified rightly: by class if one is rare, since the total would then flatter."""
    if not has_rare_class(scored.actual):
        return f"It classifies {scored.average(scored.predicted == scored.actual):.1%} of the rows rightly."
    counts = confusion(scored, family).to_numpy()
    rarest_first = np.argsort(counts.sum(1), kind="stable")[:MOST_NAMED]
    found = (f"{counts[i, i]:,} of the {counts[i].sum():,} {quote(family.classes[i])}" for i in rarest_first)
    return f"It finds {', and '.join(found)}."


def roc_curves(scored: Scored) -> dict[int, tuple[Floats, Floats]]:
    """For the event, or for each class against the rest: false and true positive rates."""
    from sklearn.metrics import roc_curve

    curves = {}
    for position in areas_under_roc(scored):
        false, true, _ = roc_curve(
            scored.actual == position, scored.means[position], sample_weight=scored.weights
        )
        curves[position] = false, true
    return curves
