"""Block coordinate descent for a quadratic with a penalty on groups.

Plain descent crawls along correlated columns, so every few sweeps the iterates are extrapolated (Bertrand and
Massias, 2021, "Anderson acceleration of coordinate descent").
Where that is not enough, it leaps: see `active_set`.
"""

import numpy as np
from numba.extending import overload

from ...penalties import Groups, Penalty
from ...support.arrays import Floats, Ints, Mask
from ...support.compiling import compiled
from ...support.progress import checkpoint
from .active_set import newton_leap

HISTORY = 6  # cycles between extrapolations
MAX_CYCLES = 20_000
LEAST_CYCLES_PER_LEAP, MAX_HALVINGS = 42, 4
WORK_AT_ONCE = 200_000_000  # cells of the Hessian that are passed over between checkpoints
FLAT = 1e-200  # a group with less curvature is constant in these rows
RIDGE = 1e-14  # keeps the extrapolation's small system solvable


def _value(penalty: Penalty, length: float) -> float:
    return penalty.value(length)


def _proximal(penalty: Penalty, length: float, step: float) -> float:
    return penalty.proximal(length, step)


# Numba sees only a NamedTuple's fields. In compiled code, these two calls stand for its class's methods.
overload(_value, strict=False)(lambda penalty, length: penalty.instance_class.value)
overload(_proximal, strict=False)(lambda penalty, length, step: penalty.instance_class.proximal)


def descend(
    H: Floats, slope: Floats, start: Floats, penalty: Penalty, groups: Groups, tolerances: Floats
) -> Floats:
    """Minimise the quadratic with this Hessian and this gradient at `start`, plus the penalty.

    The first axis runs over a stack of such problems.
    """
    beta, gradient = (array.reshape(len(H), -1).copy() for array in (start, slope))
    bounds = _bounds(groups, start)
    # A leap costs about as much as one cycle for each coefficient that is not zero.
    per_leap = max(LEAST_CYCLES_PER_LEAP, int(np.count_nonzero(beta[0])))
    cycles = min(max(WORK_AT_ONCE // H.size, HISTORY), per_leap)
    going = np.ones(len(H), dtype=bool)
    for done in range(cycles, MAX_CYCLES, cycles):
        checkpoint()
        _cycle_all(H, gradient, beta, penalty, bounds, groups.weights, tolerances, cycles, going)
        if not going.any():
            break
        if done % per_leap < cycles:
            for i in np.flatnonzero(going & beta.any(1)):
                own = H[i], gradient[i], beta[i], penalty, bounds, groups.weights[i]
                leap = newton_leap(*own)
                for halvings in range(MAX_HALVINGS):
                    if _took_if_better(*own, leap / 2**halvings):
                        break
    return beta.reshape(start.shape)


def total_penalties(penalty: Penalty, groups: Groups, beta: Floats) -> Floats:
    """For each of a stack."""
    return _total_penalties(penalty, _bounds(groups, beta), groups.weights, beta.reshape(len(beta), -1))


def _bounds(groups: Groups, beta: Floats) -> Ints:
    """Where each group begins among the flattened coefficients, and where the last ends."""
    return groups.bounds * beta.shape[2]


@compiled(nogil=True)
def _cycle_all(
    H: Floats,
    gradient: Floats,
    beta: Floats,
    penalty: Penalty,
    bounds: Ints,
    weights: Floats,
    tolerances: Floats,
    cycles: int,
    going: Mask,
) -> None:
    for i in np.flatnonzero(going):
        going[i] = not _cycle(H[i], gradient[i], beta[i], penalty, bounds, weights[i], tolerances[i], cycles)


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _cycle(
    H: Floats,
    gradient: Floats,
    beta: Floats,
    penalty: Penalty,
    bounds: Ints,
    weights: Floats,
    tolerance: float,
    cycles: int,
) -> bool:
    """Improves `beta` and its `gradient` in place, and returns whether they have converged."""
    history, target = np.zeros((HISTORY, len(beta))), np.zeros(len(beta))
    curvature = np.zeros(len(weights))  # at least each group's largest eigenvalue, as Gershgorin bounds it
    for g in range(len(weights)):
        for i in range(bounds[g], bounds[g + 1]):
            row_sum = 0.0
            for j in range(bounds[g], bounds[g + 1]):
                row_sum += abs(H[i, j])
            curvature[g] = max(curvature[g], row_sum)
    for cycle in range(cycles):
        largest = 0.0
        for g in range(len(weights)):
            if curvature[g] < FLAT:
                continue
            step, square = 1 / curvature[g], 0.0
            for i in range(bounds[g], bounds[g + 1]):
                target[i] = beta[i] - step * gradient[i]
                square += target[i] ** 2
            length = np.sqrt(square)
            shrinkage = _proximal(penalty, length, weights[g] * step) / length if length else 0.0
            for i in range(bounds[g], bounds[g + 1]):
                change = shrinkage * target[i] - beta[i]
                if change != 0:
                    beta[i] = shrinkage * target[i]
                    largest = max(largest, abs(change) * curvature[g])
                    for j in range(len(beta)):
                        gradient[j] += change * H[i, j]
        if largest < tolerance:
            return True
        for j in range(len(beta)):
            history[cycle % HISTORY, j] = beta[j]
        if cycle % HISTORY == HISTORY - 1:
            _took_if_better(H, gradient, beta, penalty, bounds, weights, _extrapolated(history) - beta)
    return False


@compiled(nogil=True, fastmath=True)
def _took_if_better(
    H: Floats, gradient: Floats, beta: Floats, penalty: Penalty, bounds: Ints, weights: Floats, leap: Floats
) -> bool:
    bend = H @ leap
    saving = _total_penalty(penalty, bounds, weights, beta)
    saving -= _total_penalty(penalty, bounds, weights, beta + leap)
    is_better = saving > leap @ gradient + leap @ bend / 2
    if is_better:
        beta += leap
        gradient += bend
    return bool(is_better)


@compiled(fastmath=True, error_model="numpy")
def _extrapolated(history: Floats) -> Floats:
    """The mix of the iterates whose moves, mixed alike, are shortest."""
    moves = history[1:] - history[:-1]
    products = moves @ moves.T
    mix = np.linalg.solve(products / np.trace(products) + RIDGE * np.eye(len(moves)), np.ones(len(moves)))
    return mix / mix.sum() @ history[1:]


@compiled(fastmath=True)
def _total_penalty(penalty: Penalty, bounds: Ints, weights: Floats, beta: Floats) -> float:
    total = 0.0
    for g in range(len(weights)):
        square = 0.0
        for i in range(bounds[g], bounds[g + 1]):
            square += beta[i] ** 2
        total += weights[g] * _value(penalty, np.sqrt(square))
    return total


@compiled()
def _total_penalties(penalty: Penalty, bounds: Ints, weights: Floats, beta: Floats) -> Floats:
    totals = np.zeros(len(beta))
    for i in range(len(beta)):
        totals[i] = _total_penalty(penalty, bounds, weights[i], beta[i])
    return totals
