"""Newton's method for a stack of small fits, whose steps are taken together.

Only deviances are wanted, so a fit that separates just runs on until its deviance has settled.
"""

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .likelihood import SelfConcordant, scores_of
from .newton import MAX_HALVINGS, NO_GAIN, STRIDE, crawls, least_reachable

RIDGE = 1e-12  # of a Hessian's largest entry, added to its diagonal: separation flattens it to below rounding
MAX_ITERATIONS = 100
LAST_GAIN = 1e-5  # in deviance. From so near, the quadratic's own minimum is right to about its square
FAST_CONVERGENCE = 0.01  # provided that the last step cut the gain to this share, as separation's do not
CELLS_AT_ONCE = 250_000  # so that a stack stays in the processor's cache


def hessians(likelihood: SelfConcordant, Z: Floats, fitted: Floats, used: Mask) -> Floats:
    """With rows of the identity for the coefficients that are not used."""
    H = likelihood.hessian(Z, fitted) * (used[:, :, None] & used[:, None])
    diagonal = np.arange(used.shape[1])
    largest = H[:, diagonal, diagonal].max(1, keepdims=True, initial=1.0)
    H[:, diagonal, diagonal] += np.where(used, RIDGE * largest, 1.0)
    return H


def maximise_all(
    stacked: SelfConcordant, columns: Floats, sets: Ints, used: Mask, start: Floats, to_beat: float = np.inf
) -> tuple[Floats, Floats]:
    """The least deviance of each model, and its flattened coefficients. Each is of one of the sets.

    A model that cannot get below `to_beat` is given up, and gets a lower bound.
    """
    coefficients, deviances = start * used, np.empty(len(sets))
    going: Ints = np.arange(len(sets))
    last_gain: Floats = np.full(len(sets), np.inf)
    # The start is a step from the empty model, so a poor one is shortened like any other.
    step: Floats = coefficients - stacked.null_coefficients(columns)[sets].reshape(len(sets), -1)
    previous = stacked.null_deviance[sets]
    likelihood, Z = stacked.take(sets), columns[sets]
    for _ in range(MAX_ITERATIONS):
        checkpoint()
        deviance, fitted = likelihood.evaluate(scores_of(coefficients[going], Z))
        for _ in range(MAX_HALVINGS):
            overshot = np.flatnonzero(~(deviance <= previous + NO_GAIN))
            if not len(overshot):
                break
            step[overshot] /= 2
            coefficients[going[overshot]] -= step[overshot]
            scores = scores_of(coefficients[going[overshot]], Z[overshot])
            deviance[overshot], fitted[:, overshot] = likelihood.take(overshot).evaluate(scores)
        gradient = likelihood.gradient(Z, fitted) * used[going]
        H = hessians(likelihood, Z, fitted, used[going])
        step = np.linalg.solve(H, gradient[..., None])[..., 0]
        gain, separates = np.vecdot(step, gradient), likelihood.separates(deviance)
        least = least_reachable(deviance, gain)
        is_beaten = least > to_beat
        deviances[going] = np.where(separates, 0.0, np.where(is_beaten, least, deviance - gain))
        step[crawls(gain, last_gain)] *= STRIDE
        coefficients[going] += step * ~separates[:, None]
        is_near = (gain < LAST_GAIN) & (gain < FAST_CONVERGENCE * last_gain) & (last_gain < np.inf)
        on = ~(separates | is_beaten | is_near | (gain < NO_GAIN))
        going, step, previous, last_gain = going[on], step[on], deviance[on], gain[on]
        if not len(going):
            break
        if not on.all():
            likelihood, Z = likelihood.take(np.flatnonzero(on)), Z[on]
    return deviances, coefficients


def deviances_with_each(likelihood: SelfConcordant, Z: Floats, optimum: Floats, extra: Floats) -> Floats:
    """The least deviance when each of the extra columns, by itself, joins those of a fit.

    One that cannot be the best may get a lower bound, which is above the best.
    """
    at_once, deviances, best = max(CELLS_AT_ONCE // Z.size, 1), [], np.inf
    for own in np.split(extra, range(at_once, len(extra), at_once)):
        columns = np.concatenate([np.broadcast_to(Z, (len(own), *Z.shape)), own[:, None]], axis=1)
        start = np.tile(np.pad(optimum, ((0, 1), (0, 0))).ravel(), (len(own), 1))
        stacked, sets = likelihood.as_stack().take(np.zeros(len(own), dtype=int)), np.arange(len(own))
        used = np.ones_like(start, dtype=bool)
        deviances.append(maximise_all(stacked, columns, sets, used, start, best)[0])
        best = min(best, float(deviances[-1].min()))
    return np.concatenate(deviances)
