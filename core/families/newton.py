"""The multinomial logit likelihood, of which two classes are the simplest case, and its maximum.

`Z` has a row per parameter of an equation (ones first) and a column per row of data. `Y` has a row of
indicators for each class but the baseline. Coefficients have a row per row of `Z`, a column per row of `Y`.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats

MAX_ITERATIONS = 500  # a row at 1e100 takes one for each factor of e in its square
FAR = 100.0  # standardised values beyond this are far from the bulk of their column


class Point(NamedTuple):
    coefficients: Floats
    deviance: float
    probabilities: Floats  # shaped like Y


def evaluate(Z: Floats, Y: Floats, coefficients: Floats) -> Point:
    scores = coefficients.T @ Z
    probabilities, log_total = softmax(scores)
    # Row by row, or a far row's huge score would take the others' digits with it.
    losses = log_total - np.einsum("ij,ij->j", Y, scores)
    return Point(coefficients, 2 * float(losses.sum()), probabilities)


def softmax(scores: Floats) -> tuple[Floats, Floats]:
    """Probabilities of the classes along axis 0, beside a baseline that scores 0; and the log normaliser."""
    top = scores.max(0, initial=0.0) if scores.max(initial=0.0) > 300 else 0.0  # only to prevent overflow
    odds = np.exp(scores - top)
    total = reduce(np.add, odds, np.exp(-top))
    return np.divide(odds, total, out=odds), top + np.log(total)


def null_coefficients(Z: Floats, Y: Floats) -> Floats:
    counts = Y.sum(1)
    coefficients = np.zeros((len(Z), len(Y)))
    coefficients[0] = np.log(np.maximum(counts, 1e-3) / max(Y.shape[1] - counts.sum(), 1e-3))
    return coefficients


def hessian(Z: Floats, probabilities: Floats) -> Floats:
    """Of minus the log likelihood, for the flattened coefficients."""
    q, k = len(Z), len(probabilities)
    H = np.empty((q, k, q, k))
    for a in range(k):
        for b in range(a + 1):
            weighted = Z * np.sqrt(probabilities[a] * (1 - probabilities[a] if a == b else probabilities[b]))
            H[:, a, :, b] = H[:, b, :, a] = (1 if a == b else -1) * (weighted @ weighted.T)
    return H.reshape(q * k, q * k)


def inverse_root(H: Floats) -> Floats:
    """L with L Lᵀ the inverse of H. Separation flattens H, so its eigenvalues are kept above rounding."""
    factor, failed = lapack.dpotrf(H)
    if not failed:
        return lapack.dtrtri(factor)[0]
    values, vectors = np.linalg.eigh(H)
    return vectors / np.sqrt(np.maximum(values, max(1e-15 * values[-1], 1e-30)))


def maximise(
    Z: Floats, Y: Floats, start: Floats | None = None, nearby: Floats | None = None
) -> tuple[Point, Floats | None]:
    """Newton's method. Returns the optimum and, if it lies at infinity, the direction to it.

    `nearby` is the Hessian of a similar fit. A Hessian is the costly part, so each is used for as long as
    it gives fast convergence.
    """
    point = evaluate(Z, Y, null_coefficients(Z, Y) if start is None else start)
    if start is not None and point.deviance > 2 * Y.shape[1] * np.log(len(Y) + 1):
        return maximise(Z, Y)  # worse than guessing
    root, previous = None if nearby is None else inverse_root(nearby), np.inf
    for _ in range(MAX_ITERATIONS):
        gradient = np.matvec(Z, Y - point.probabilities).ravel("F")
        fresh = root is None or np.sum((gradient @ root) ** 2) > 0.03 * previous
        if fresh or root is None:
            root = inverse_root(hessian(Z, point.probabilities))
        whitened = gradient @ root
        step, previous = (root @ whitened).reshape(point.coefficients.shape), float(whitened @ whitened)
        if previous < (1e-9 + 1e-13 * point.deviance if fresh else 1e-13):
            if not fresh or not _still_moves(Z, point.coefficients, step):
                break
            # With nothing left to gain, a step that still moves some scores is heading for infinity. Unless
            # it is tiny, and moves only a far value's row: that row hides the others until its weight fades.
            if _still_moves(Z.clip(-FAR, FAR), np.zeros_like(step), step):
                return point._replace(deviance=max(point.deviance, 0.0)), step
            root = None
        if (better := _line_search(Z, Y, point, step)) is None:
            return point, None
        point = better
    return point._replace(coefficients=point.coefficients + step), None


def _still_moves(Z: Floats, coefficients: Floats, step: Floats) -> bool:
    """Whether the step changes some row's log odds noticeably, in themselves and for their size."""
    moves = np.abs(step.T @ Z)
    return bool(moves.max() > 0.1 and (moves > 0.1 + 1e-3 * np.abs(coefficients.T @ Z)).any())


def _line_search(Z: Floats, Y: Floats, point: Point, step: Floats) -> Point | None:
    """The step, halved until the deviance does not rise; or None if no part of it will do."""
    for halvings in range(40):
        trial = evaluate(Z, Y, point.coefficients + step / 2**halvings)
        if trial.deviance <= point.deviance + 1e-12 * Y.size:
            return trial
    return None


def pulled_back(Y: Floats, scores: Floats, escape: Floats, limit: float) -> float:
    """How many steps of `escape`, up to the limit, can be taken back before the deviance has risen by 1.

    That is the finite end of a one-standard-error profile interval. Both are scores, shaped like Y.
    """

    def deviance(steps: float) -> float:
        moved = scores - steps * escape
        return 2 * float((softmax(moved)[1] - np.einsum("ij,ij->j", Y, moved)).sum())

    allowed, low, high = deviance(0) + 1, 0.0, limit
    if deviance(limit) <= allowed:
        return limit
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if deviance(middle) <= allowed else (low, middle)
    return low
