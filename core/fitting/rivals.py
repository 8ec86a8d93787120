"""Many models of the same rows, of which only the best matters."""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from .bounds import least_reachable
from .likelihood import SelfConcordant
from .newton import inverse_root
from .stacked_newton import CELLS_AT_ONCE, RIDGE, maximise_all

NEARLY_ALIASED = 1e3 * RIDGE  # the ridge would hide what so little information has to gain
COEFFICIENTS_AT_ONCE = 64  # of candidates: their products with one another are made too, and wasted


def rival_deviances(
    likelihood: SelfConcordant, Z: Floats, models: Ints, starts: Floats, to_beat: float = np.inf
) -> Floats:
    """The least deviance of each model, which is a list of rows of `Z` and is padded with -1.

    `starts` has the coefficients of their first few rows, for each or for all. One that cannot be the best
    may get a lower bound, which is above the best.
    """
    count, width = models.shape
    padded = np.zeros((count, width, likelihood.equations))
    padded[:, : starts.shape[-2]] = starts
    at_once, deviances = max(CELLS_AT_ONCE // (width * Z.shape[1]), 1), np.empty(count)
    for first in range(0, count, at_once):
        some = slice(first, first + at_once)
        used = (models[some] >= 0).repeat(likelihood.equations, axis=1)
        stacked = likelihood.as_stack().take(np.zeros(len(used), dtype=int))
        start, limits = padded[some].reshape(used.shape), np.full(len(used), to_beat)
        deviances[some] = maximise_all(stacked, Z[models[some]], used, start, limits, are_rivals=True)[0]
        to_beat = min(to_beat, float(deviances[some].min()))
    return deviances


class _FirstSteps(NamedTuple):
    """By candidate."""

    changes: Floats
    gains: Floats
    is_short: Mask
    is_nearly_aliased: Mask


def deviances_with_each(likelihood: SelfConcordant, Z: Floats, models: Ints, fit: Floats) -> Floats:
    """The same for models that each add one last row to a fit, which has those coefficients.

    All take their first Newton step from that fit's Hessian. It rules out most, once the likeliest is fitted.
    """
    own = Z[models[0, :-1]]
    deviance, fitted = likelihood.evaluate(fit.T @ own)
    at_once = max(COEFFICIENTS_AT_ONCE // likelihood.equations, len(own))
    parts = np.split(models[:, -1], range(at_once, len(models), at_once))
    by_part = [_first_steps(likelihood, own, Z[some], fitted) for some in parts]
    steps = _FirstSteps(*map(np.concatenate, zip(*by_part)))
    starts = np.pad(fit, ((0, 1), (0, 0))) + steps.changes * steps.is_short[:, None, None]
    deviances = np.where(steps.is_short, least_reachable(deviance, steps.gains), 0.0)
    likeliest = [steps.gains.argmax()]
    (to_beat,) = rival_deviances(likelihood, Z, models[likeliest], starts[likeliest])
    waiting = deviances <= to_beat
    deviances[likeliest], waiting[likeliest] = to_beat, False
    deviances[waiting] = rival_deviances(likelihood, Z, models[waiting], starts[waiting], to_beat)
    return np.where(steps.is_nearly_aliased, 0.0, deviances)


def _first_steps(likelihood: SelfConcordant, own: Floats, added: Floats, fitted: Floats) -> _FirstSteps:
    count, equations = len(added), likelihood.equations
    size = len(own) * equations
    H = likelihood.hessian(np.vstack([own, added]), fitted)
    gradients = likelihood.gradient(added, fitted).reshape(count, equations)
    root = inverse_root(H[:size, :size])
    shared = (H[size:, :size] @ root).reshape(count, equations, size)
    alone = np.einsum("iaib->iab", H[size:, size:].reshape(count, equations, count, equations))
    information, scale = alone - shared @ shared.mT, H.diagonal().max()
    slopes = np.linalg.solve(information + RIDGE * scale * np.eye(equations), gradients[..., None])[..., 0]
    changes = -(np.vecmat(slopes, shared) @ root.T).reshape(count, len(own), equations)
    moves = changes.transpose(2, 0, 1) @ own + slopes.T[..., None] * added
    return _FirstSteps(
        np.concatenate([changes, slopes[:, None]], axis=1),
        np.vecdot(slopes, gradients),
        likelihood.as_stack().is_short(fitted[:, None], moves),
        np.linalg.trace(information) < NEARLY_ALIASED * scale,
    )
