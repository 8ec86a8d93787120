"""A closer look at one model on its training rows."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from .arrays import Floats
from .data.rows import Rows
from .errors import VarsiftError, quote
from .families import fitter_for
from .model import Model
from .predictors import Equations

FAR_FROM_ZERO = 1e3  # in standard deviations


def textbook_summary(model: Model) -> str:
    """The statsmodels summary of an ordinary fit of the selected terms."""
    import statsmodels.api as sm

    rows, kept = model.training()
    fitter = fitter_for(rows)
    fit = fitter.fit(rows.encoding.with_parents(kept))
    if fit.escape is not None:
        raise VarsiftError(
            "These variables separate the classes, so the textbook summary would be meaningless."
        )
    if fit.estimable.sum() >= rows.n - 1:
        raise VarsiftError(
            "These variables leave no residual degrees of freedom, so there is no textbook summary."
        )
    # statsmodels loses a column that is nearly constant beside its size, such as a timestamp.
    mean, sd = rows.moments.mean[:-1], rows.moments.sd[:-1]
    shift = np.where(np.abs(mean) > FAR_FROM_ZERO * sd, mean, 0.0)
    product = rows.encoding.owner >= len(rows.encoding.variables)
    notes = np.select([product, shift != 0], [" (standardised)", " (centred)"], "")
    names = [name + note for name, note, used in zip(rows.encoding.columns[1:], notes, fit.estimable) if used]
    X = np.column_stack([np.ones(rows.n), (rows.X - shift)[:, fit.estimable]])
    with warnings.catch_warnings(action="ignore"):  # it remarks on small samples
        if not rows.outcome.classes:
            result = sm.OLS(rows.y, X).fit()
        else:
            start = fit.coefficients[np.r_[True, fit.estimable]]
            start[0] -= (fitter.centre - shift)[fit.estimable] @ start[1:]
            kind = sm.Logit if start.shape[1] == 1 else sm.MNLogit
            result = kind(rows.y.astype(int), X).fit(start.ravel("F"), disp=False)
        classes = (
            {"yname_list": [str(c) for c in rows.outcome.classes[1:]]}
            if len(rows.outcome.classes) > 2
            else {}
        )
        return str(result.summary(yname=rows.outcome.name, xname=["(Intercept)", *names], **classes))


def residual_checks(model: Model) -> dict[str, float]:
    """p-values against constant spread (Breusch-Pagan, on the fitted values) and normality (Jarque-Bera)."""
    from statsmodels.stats.diagnostic import het_breuschpagan
    from statsmodels.stats.stattools import jarque_bera

    fitted = model.fitted_values()[0]
    residuals = model.training()[0].y - fitted
    if model.stats["r2"] > 1 - 1e-12:
        return {}
    checks = {"normality": float(jarque_bera(residuals / residuals.std())[1])}
    if np.ptp(fitted) and np.abs(residuals).std() > 1e-9 * residuals.std():
        design = np.column_stack([np.ones(len(fitted)), (fitted - fitted.mean()) / fitted.std()])
        checks["constant spread"] = float(het_breuschpagan(residuals / residuals.std(), design)[1])
    return checks


def classifier_workings(voter: Model, row: int) -> tuple[pd.DataFrame, str]:
    """A regression classifier's equations, with their values for one training row, and what they decide."""
    assert isinstance(voter.predictor, Equations)
    one, classes = voter.own_rows().take(np.array([row]), voter.encoding), voter.outcome.classes
    equations = pd.DataFrame(voter.coefficients)
    equations = equations.set_axis([str(name) for name in voter.equation_names], axis=1)
    equations.loc[f"Value for row {row + 1}"] = voter.predictor.values(one)[0, :, 0]
    scores = voter.predictor.predict(one)[0]
    winner = voter.predictor.classify(scores)[0]
    votes = ", ".join(
        f"{quote(label)} {count:.0f}" for label, count in zip(classes, scores[:, 0].round() + 0.0)
    )
    verdict = f"Votes: {votes}. " * (voter.predictor.link == "pairwise")
    verdict += (
        "No class wins outright, so it abstains" if winner < 0 else f"It predicts {quote(classes[winner])}"
    )
    verdict += (
        f"; the row is {quote(classes[int(one.y[0])])}. On the training rows it is right for "
        f"{voter.stats['accuracy']:.1%} and abstains for {voter.stats['abstained']:.1%}."
    )
    return equations.reset_index(names="", allow_duplicates=True), verdict


class Curve(NamedTuple):
    x: Floats
    scores: Floats  # a row per class, or one of means
    data: Floats  # the variable in the training rows


def fitted_curve(model: Model, variable: str) -> Curve:
    """The prediction along one variable, with the others at their means or commonest levels."""
    rows, encoding = model.own_rows(), model.encoding
    values = rows.values
    typical = values.mean(0)
    for j in encoding.levels:
        typical[j] = np.bincount(values[:, j].astype(int)).argmax()
    j = encoding.variables.index(variable)
    x = (
        np.arange(float(len(encoding.levels[j])))
        if j in encoding.levels
        else np.linspace(model.ranges[j, 0], model.ranges[j, 1], 200)
    )
    grid = np.tile(typical, (len(x), 1))
    grid[:, j] = x
    scores = model.predictor.predict(Rows.of(encoding, model.outcome, rows.forced, grid, np.zeros(len(x))))
    return Curve(x, scores[0], values[:, j])
