"""Block coordinate descent for a quadratic with an elastic-net penalty on groups."""

import numpy as np
from numba import njit

from ...arrays import Floats, Mask

MEMORY = 6  # sweeps between extrapolations
MAX_SWEEPS = 20_000


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def descend(
    H: Floats, slope: Floats, start: Floats, penalised: Mask, l1: float, l2: float, tolerance: float
) -> Floats:
    """Minimise the quadratic with this Hessian and this gradient at `start`, plus l1 |b| + l2 |b|² / 2.

    Each row b of `start` is a group. Plain descent crawls along correlated columns, so every few sweeps
    the iterates are extrapolated (Anderson acceleration).
    """
    groups, k = start.shape
    origin, gradient = start.ravel(), slope.ravel().copy()
    beta, history, target = origin.copy(), np.zeros((MEMORY, start.size)), np.zeros(k)
    curvature = np.full(groups, 1e-300)
    for i in range(start.size):
        curvature[i // k] = max(curvature[i // k], np.abs(H[i, i - i % k : i - i % k + k]).sum())
    for sweep in range(MAX_SWEEPS):
        largest = 0.0
        for g in range(groups):
            norm = 1e-300
            for a in range(k):
                target[a] = curvature[g] * beta[g * k + a] - gradient[g * k + a]
                norm += target[a] * target[a]
            shrink = (
                max(1 - l1 / np.sqrt(norm), 0.0) / (curvature[g] + l2) if penalised[g] else 1 / curvature[g]
            )
            for a in range(k):
                i = g * k + a
                change = shrink * target[a] - beta[i]
                if change != 0:
                    beta[i] = shrink * target[a]
                    largest = max(largest, abs(change) * curvature[g])
                    for j in range(len(beta)):
                        gradient[j] += change * H[i, j]
        if largest < tolerance:
            break
        for j in range(len(beta)):
            history[sweep % MEMORY, j] = beta[j]
        if sweep % MEMORY == MEMORY - 1:
            moves = history[1:] - history[:-1]
            products = moves @ moves.T
            weights = np.linalg.solve(
                products / np.trace(products) + 1e-14 * np.eye(MEMORY - 1), np.ones(MEMORY - 1)
            )
            leap = weights / weights.sum() @ history[1:] - beta
            bend = H @ leap
            gain = penalty(beta, penalised, l1, l2) - penalty(beta + leap, penalised, l1, l2)
            if gain > leap @ gradient + leap @ bend / 2:
                beta += leap
                gradient += bend
    return beta.reshape(groups, k)


@njit(cache=True, fastmath=True)
def penalty(beta: Floats, penalised: Mask, l1: float, l2: float) -> float:
    total, k = 0.0, len(beta) // len(penalised)
    for g in range(len(penalised)):
        square = 0.0
        for a in range(k if penalised[g] else 0):
            square += beta[g * k + a] ** 2
        total += l1 * np.sqrt(square) + l2 * square / 2
    return total
