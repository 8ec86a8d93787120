"""Newton's method for any likelihood. `likelihood` describes the arrays' shapes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..support.arrays import Floats
from ..support.progress import checkpoint
from .likelihood import Likelihood

MAX_ITERATIONS = 500  # a row at 1e100 takes one for each factor of e in its square
MAX_HALVINGS = 40
MAX_GROWTH = 3.0  # of the standardised coefficients in one step, from 1 or their largest
FAST_CONVERGENCE = 0.03  # an old Hessian serves while each step cuts the expected gain to this share
CRAWL, STRIDE = 0.25, 3.0  # if a step leaves over that share of the gain, the next is so many times as long
NO_GAIN = 1e-9  # in deviance, by a fresh Hessian
ROUNDING = 1e-13  # of the deviance
NOTICEABLE_MOVE, NOTICEABLE_SHARE = 0.1, 1e-3  # of a score: in itself, and for its size
ROW_ROUNDING = 1e-12  # of each row's part in it
FLATTEST, NO_CURVATURE = 1e-15, 1e-30  # of a Hessian's eigenvalues: against the largest, and at all
FAR = 100.0  # standardised values beyond this are far from the bulk of their column


class Iterate(NamedTuple):
    coefficients: Floats
    deviance: float
    fitted: Floats

    @classmethod
    def at(cls, likelihood: Likelihood, Z: Floats, coefficients: Floats) -> Iterate:
        return cls(coefficients, *likelihood.evaluate(coefficients.T @ Z))


class Step(NamedTuple):
    origin: Iterate
    change: Floats
    gain: float  # the fall in deviance that it promises
    curved_at: Iterate | None  # where its Hessian is from, unless that was a similar fit


class Optimum(NamedTuple):
    coefficients: Floats
    deviance: float
    separation: Floats | None = None  # if it lies at infinity, the direction to it
    gain_left: float | None = None  # if it was not followed to the end, what the next step promised


def maximise(
    likelihood: Likelihood,
    Z: Floats,
    start: Floats | None = None,
    nearby_hessian: Floats | None = None,
    is_enough: Callable[[Step], bool] | None = None,
) -> Optimum:
    """A Hessian is the costly part, so each is used for as long as it gives fast convergence.

    The first may be that of a similar fit. `is_enough` may end the work before any step.
    """
    here = Iterate.at(likelihood, Z, likelihood.null_coefficients(Z) if start is None else start)
    if start is not None and not here.deviance <= likelihood.poor_deviance:
        return maximise(likelihood, Z, is_enough=is_enough)
    root = None if nearby_hessian is None else inverse_root(nearby_hessian)
    gain, curved_at = np.inf, None
    for _ in range(MAX_ITERATIONS):
        checkpoint()
        gradient = likelihood.gradient(Z, here.fitted)
        fresh = root is None or np.sum((gradient @ root) ** 2) > FAST_CONVERGENCE * gain
        if root is None or fresh:
            root, curved_at = inverse_root(likelihood.hessian(Z, here.fitted)), here
        whitened = gradient @ root
        step = (root @ whitened).reshape(here.coefficients.shape)
        last_gain, gain = gain, float(whitened @ whitened)
        negligible = NO_GAIN + ROUNDING * here.deviance if fresh else ROUNDING
        if gain < negligible:
            if not fresh or not _still_moves(Z, here.coefficients, step):
                break
            # With nothing left to gain, a step that still moves some scores is heading for infinity. Unless
            # it is tiny, and moves only a far value's row: that row hides the others until its weight fades.
            if _still_moves(Z.clip(-FAR, FAR), np.zeros_like(step), step):
                return Optimum(here.coefficients, max(here.deviance, 0.0), step)
            root = None
        if is_enough and is_enough(Step(here, step, gain, curved_at)):
            return Optimum(here.coefficients, here.deviance, gain_left=gain)
        if start is not None and np.abs(step).max() > _longest_step(here):
            # The start was certain of some rows, and without their curvature the step is absurd.
            return maximise(likelihood, Z, is_enough=is_enough)
        if fresh and crawls(gain, last_gain):
            step, root = STRIDE * step, None
        better = _line_search(likelihood, Z, here, step)
        if better is None:  # the likelihood is concave, so only rounding can leave no way down
            return Optimum(here.coefficients, here.deviance)
        here = better
    return Optimum(here.coefficients + step, here.deviance)


def crawls[T: (float, Floats)](gain: T, last_gain: T) -> Any:
    """Toward infinity, a step only divides the gain by e. A longer one then does the work of several."""
    return (np.maximum(CRAWL * last_gain, NO_GAIN) < gain) & (gain < last_gain)


def inverse_root(H: Floats) -> Floats:
    """L with L Lᵀ the inverse of H. Separation flattens H, so its eigenvalues are kept above rounding."""
    factor, failed = lapack.dpotrf(H)
    if not failed:
        return lapack.dtrtri(factor)[0]
    values, vectors = np.linalg.eigh(H)
    floor = max(FLATTEST * values[-1], NO_CURVATURE)
    return vectors / np.sqrt(np.maximum(values, floor))


def _still_moves(Z: Floats, coefficients: Floats, step: Floats) -> bool:
    moves = np.abs(step.T @ Z)
    if moves.max() <= NOTICEABLE_MOVE:
        return False
    return bool((moves > NOTICEABLE_MOVE + NOTICEABLE_SHARE * np.abs(coefficients.T @ Z)).any())


def _longest_step(here: Iterate) -> float:
    """A flat Hessian may ask for a step of 1e13. Even if that helped, it would take the scores' digits."""
    return MAX_GROWTH * max(float(np.abs(here.coefficients).max()), 1.0)


def _line_search(likelihood: Likelihood, Z: Floats, here: Iterate, step: Floats) -> Iterate | None:
    """The step, halved until the deviance does not rise; or None if no part of it will do."""
    allowed = here.deviance + ROW_ROUNDING * here.fitted.size
    longest = _longest_step(here)
    step = step * (longest / max(np.abs(step).max(), longest))
    for halvings in range(MAX_HALVINGS):
        there = Iterate.at(likelihood, Z, here.coefficients + step / 2**halvings)
        if there.deviance <= allowed:
            return there
    return None
