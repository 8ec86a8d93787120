"""Newton's method for a stack of small fits, whose steps are taken together.

Only deviances are wanted, so a fit that separates just runs on until its deviance has settled.
"""

import numpy as np

from ..support.arrays import Floats, Ints, Mask
from ..support.progress import checkpoint
from .bounds import least_reachable
from .likelihood import SelfConcordant, scores_of
from .newton import MAX_HALVINGS, NO_GAIN, STRIDE, crawls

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
    likelihood: SelfConcordant,
    Z: Floats,
    used: Mask,
    start: Floats,
    to_beat: Floats,
    are_rivals: bool = False,
) -> tuple[Floats, Floats]:
    """The least deviance of each of the stack's models, and its flattened coefficients.

    One that cannot get below its `to_beat`, or below a rival, is given up and gets a bound above that.
    """
    coefficients, deviances = start * used, np.empty(len(Z))
    going: Ints = np.arange(len(Z))
    last_gain: Floats = np.full(len(Z), np.inf)
    # The start is a step from the empty model, so a poor one is shortened like any other.
    step: Floats = coefficients - likelihood.null_coefficients(Z).reshape(len(Z), -1)
    previous = likelihood.null_deviance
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
        if are_rivals:
            to_beat = np.minimum(to_beat, deviance.min())
        least = least_reachable(deviance, gain)
        if (is_beaten := least > to_beat[going]).any():
            is_beaten &= likelihood.is_short(fitted, scores_of(step, Z))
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


def positions(masks: Mask) -> Ints:
    """Of each row's set cells, padded with -1."""
    set_first = np.argsort(~masks, axis=1, stable=True)[:, : masks.sum(1).max()]
    return np.where(np.take_along_axis(masks, set_first, axis=1), set_first, -1)
