"""The exact piecewise-linear path of least angle regression, and of the lasso (Efron et al., 2004)."""

from threading import Lock
from typing import NamedTuple

import numpy as np

from ...fitting.sweep import ALIASED
from ...rows import Rows
from ...support.arrays import Floats, Ints, Mask
from ...support.compiling import compiled
from ...support.errors import VarsiftError
from ...support.progress import checkpoint
from ..shrinkage import Partialled, interpolated

OUTSIDE, ACTIVE, REDUNDANT = 0, 1, 2
PAUSED, ENDED, NO_ROOM = 0, 1, 2
WORK_AT_ONCE = 20_000_000  # cells of the matrix that are passed over between checkpoints
MAX_EVENTS_PER_KNOT = 20
KNOTS_PER_COLUMN = (3, 12, 50)  # room is tried in this order: the lasso may drop and add many times
TIE = 1e-12  # of the first level: events that are closer than this coincide
NEAR_ZERO = 1e-100  # of a level, in place of a division by zero
NOT_CLOSING = 1e-11  # a column that catches up more slowly never will
LITTLE_CANCELLED = 0.01  # of a unit vector's square: if more is left, one orthogonalisation is enough


class Knots(NamedTuple):
    levels: Floats  # the largest inner product with the residual, descending
    columns: Ints  # those that are ever active
    coefficients: Floats  # by knot and such column

    @property
    def active(self) -> Ints:
        """The columns with a coefficient at the last knot."""
        return self.columns[self.coefficients[-1] != 0]


class LassoHomotopy:
    """The linear lasso at any lambdas. The path is followed only as far down as it has been asked for.

    Each column's weight in the penalty is taken into its length.
    """

    def __init__(self, rows: Rows, weights: Floats) -> None:
        self._basis = basis = Partialled(rows)
        least = weights.min(initial=np.inf, where=weights > 0) if weights.any() else 1.0
        self._lengths = least / np.where(weights > 0, weights, least)
        self._vectors = (
            basis.vectors if (self._lengths == 1).all() else basis.vectors * self._lengths[:, None]
        )
        self._scale = float(rows.moments.sd[-1] / least)
        self._knots: Knots | None = None
        self._floor = np.inf
        self._lock = Lock()

    def largest_lambda(self) -> float:
        return float(np.abs(self._vectors @ self._basis.y).max()) * self._scale

    def coefficients(self, lambdas: Floats) -> Floats:
        basis, levels = self._basis, lambdas / self._scale
        lowest = float(levels.min())
        with self._lock:
            if self._knots is None or lowest < self._floor:
                self._knots = homotopy(self._vectors, basis.y, basis.rank, True, lowest)
                self._floor = lowest
            knots = self._knots
        beta = interpolated(-knots.levels, knots.coefficients, -levels) * self._lengths[knots.columns]
        return basis.coefficients(beta, knots.columns)[None]

    def first_groups(self, count: int) -> Mask:
        knots = homotopy(self._vectors, self._basis.y, self._basis.rank, True, most=count)
        return np.isin(np.arange(len(self._vectors)), knots.active)[None]

    def converged(self, lam: float) -> bool:
        return True


def homotopy(
    vectors: Floats, y: Floats, rank: int, lasso: bool, floor: float = 0.0, most: int | None = None
) -> Knots:
    """Follow the path of y on the vectors (rows), which are of length 1 or less and span that rank.

    It ends at the level `floor`, or where more than `most` of them would be active.
    """
    most = rank if most is None else most
    rank = min(rank, most + 1)
    for knots_per_column in KNOTS_PER_COLUMN:
        room = knots_per_column * rank + 2
        walk = _Walk.start(vectors, y, rank, room)
        outcome, quota = PAUSED, max(WORK_AT_ONCE // vectors.size, 1)
        for _ in range(0, MAX_EVENTS_PER_KNOT * (room + len(vectors)), quota):
            checkpoint()
            outcome = _follow(walk, vectors, rank, most, lasso, floor, quota)
            if outcome != PAUSED:
                break
        if outcome == ENDED:
            knots, columns = walk.counts[1], np.flatnonzero(walk.slots >= 0)
            return Knots(walk.levels[:knots], columns, walk.path[:knots, walk.slots[columns]])
    raise VarsiftError("The path does not end: too many variables tie exactly. Leave out redundant ones.")


class _Walk(NamedTuple):
    """Where the path has got to, so that compiled code can pause and go on.

    The active vectors are L Q, with Q orthonormal. The fit's heading is z Q, where L z holds their signs.
    """

    Q: Floats
    L: Floats
    z: Floats
    active: Ints  # the active columns, with their signs and coefficients
    signs: Floats
    beta: Floats
    residual: Floats
    heading: Floats
    state: Ints  # each column's
    leeway: Floats  # how much further the residual over the level can travel before a column might enter
    levels: Floats  # by knot
    path: Floats  # by knot and slot
    slots: Ints  # each column's, once it has been active
    counts: Ints  # of active columns, knots and slots
    tiny: float

    @classmethod
    def start(cls, vectors: Floats, y: Floats, rank: int, room: int) -> _Walk:
        (p, m), most, inner = vectors.shape, rank + 1, np.abs(vectors @ y)
        levels = np.zeros(room)
        levels[0] = inner.max()
        return cls(
            Q=np.zeros((most, m)),
            L=np.zeros((most, most)),
            z=np.zeros(most),
            active=np.zeros(most, np.int64),
            signs=np.zeros(most),
            beta=np.zeros(most),
            residual=y.copy(),
            heading=np.zeros(m),
            state=np.zeros(p, np.int8),
            leeway=1 - inner / (levels[0] or 1.0),
            levels=levels,
            path=np.zeros((room, min(room, p))),
            slots=np.full(p, -1),
            counts=np.array([0, 1, 0]),
            tiny=TIE * float(max(levels[0], np.sqrt(y @ y))),
        )


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _follow(walk: _Walk, vectors: Floats, rank: int, most: int, lasso: bool, floor: float, quota: int) -> int:
    """Takes up to `quota` events. Ties are events with no distance between them, and make no knot."""
    Q, L, z, active, signs, beta, residual, heading, state, leeway, levels, path, slots, counts, tiny = walk
    k, knots, taken = counts[0], counts[1], counts[2]
    p, level, outcome = len(vectors), levels[knots - 1], PAUSED
    for _ in range(quota):
        if level <= floor + tiny:
            outcome = ENDED
            break
        direction = z[:k].copy()
        for i in range(k - 1, -1, -1):
            direction[i] /= L[i, i]
            for j in range(i):
                direction[j] -= L[i, j] * direction[i]
        step, entering, leaving, sign = level - floor - tiny, -1, -1, 0.0
        if k < rank:
            step, entering, sign = _next_to_enter(walk, vectors, level, step)
        for i in range(k if lasso else 0):
            if direction[i] * signs[i] < 0 and abs(beta[i]) < step * abs(direction[i]):
                step, entering, leaving = abs(beta[i] / direction[i]), -1, i
        if entering >= 0 and not _extend(Q, L, k, vectors[entering]):
            state[entering] = REDUNDANT
            continue
        if entering < 0 and leaving < 0:
            step = level - floor
        if step > tiny:
            if knots == len(path):
                return NO_ROOM
            leeway -= _travel(_unexplained(walk, level), level, step)
            level -= step
            residual -= step * heading
            for i in range(k):
                beta[i] += step * direction[i]
                path[knots, slots[active[i]]] = beta[i]
            levels[knots] = level
            knots += 1
        if entering >= 0 and k < most:
            if slots[entering] < 0:
                if taken == path.shape[1]:
                    return NO_ROOM
                slots[entering], taken = taken, taken + 1
            active[k], signs[k], beta[k], state[entering] = entering, sign, 0.0, ACTIVE
            z[k] = sign
            for j in range(k):
                z[k] -= L[k, j] * z[j]
            z[k] /= L[k, k]
            change, weight = Q[k], z[k]
            k += 1
        elif leaving >= 0:
            path[knots - 1, slots[active[leaving]]] = 0.0
            for j in range(p):
                if state[j] == REDUNDANT or j == active[leaving]:
                    state[j], leeway[j] = OUTSIDE, 0.0
            k -= 1
            for i in range(leaving, k):
                active[i], signs[i], beta[i] = active[i + 1], signs[i + 1], beta[i + 1]
            _shrink(Q, L, z, k, leaving)
            change, weight = Q[k], -z[k]
        else:
            outcome = ENDED
            break
        heading += weight * change
    counts[0], counts[1], counts[2] = k, knots, taken
    return outcome


@compiled(fastmath=True, error_model="numpy")
def _next_to_enter(walk: _Walk, vectors: Floats, level: float, step: float) -> tuple[float, int, float]:
    """The step to the first column that catches up within `step`, that column or -1, and its sign.

    A column enters when its inner product with the residual over the level reaches 1. That cannot change by
    more than this vector travels, so on a wide table most columns need a look only now and then.
    """
    residual, heading, state, leeway = walk.residual, walk.heading, walk.state, walk.leeway
    unexplained, entering, sign = _unexplained(walk, level), -1, 0.0
    for horizon in (0.0, 1.0):  # the overdue come first, and shorten the step for the rest
        reach = min(horizon, _travel(unexplained, level, step))
        for j in range(len(vectors)):
            if leeway[j] > reach or state[j] != OUTSIDE:
                continue
            inner, rate = 0.0, 0.0
            for i in range(len(residual)):
                inner += vectors[j, i] * residual[i]
                rate += vectors[j, i] * heading[i]
            leeway[j] = 1 - abs(inner) / level
            for side in (1.0, -1.0):
                closing, gap = 1 - side * rate, max(level - side * inner, 0.0)
                if gap < step * closing and closing > NOT_CLOSING:
                    step, entering, sign = gap / closing, j, side
                    reach = min(horizon, _travel(unexplained, level, step))
    return step, entering, sign


@compiled(fastmath=True)
def _unexplained(walk: _Walk, level: float) -> float:
    """The length of the residual that the active columns would leave, at level 0."""
    return float(np.linalg.norm(walk.residual - level * walk.heading))


@compiled(error_model="numpy")
def _travel(unexplained: float, level: float, step: float) -> float:
    """How far the residual over the level moves in a step."""
    return unexplained * step / (level * max(level - step, NEAR_ZERO * level))


@compiled(fastmath=True, error_model="numpy")
def _extend(Q: Floats, L: Floats, k: int, vector: Floats) -> bool:
    """Make the vector row k of L Q, by Gram-Schmidt, unless it is a combination of the earlier rows."""
    rest = vector.copy()
    L[k, :] = 0.0
    for _ in range(2 if k else 0):
        shares = Q[:k] @ rest
        rest -= shares @ Q[:k]
        L[k, :k] += shares
        if rest @ rest > LITTLE_CANCELLED:
            break
    L[k, k] = np.sqrt(rest @ rest)
    for j in range(len(rest)):
        Q[k, j] = rest[j] / max(L[k, k], ALIASED)
    return L[k, k] > ALIASED


@compiled(fastmath=True, error_model="numpy")
def _shrink(Q: Floats, L: Floats, z: Floats, k: int, row: int) -> None:
    """Delete a row of L Q, which leaves k, by Givens rotations. Q[k] becomes the direction that is lost."""
    for i in range(row, k):
        for j in range(i + 2):
            L[i, j] = L[i + 1, j]
    for i in range(row, k):
        length = np.hypot(L[i, i], L[i, i + 1])
        c, s = L[i, i] / length, L[i, i + 1] / length
        for j in range(i, k):
            L[j, i], L[j, i + 1] = c * L[j, i] + s * L[j, i + 1], c * L[j, i + 1] - s * L[j, i]
        for j in range(Q.shape[1]):
            Q[i, j], Q[i + 1, j] = c * Q[i, j] + s * Q[i + 1, j], c * Q[i + 1, j] - s * Q[i, j]
        z[i], z[i + 1] = c * z[i] + s * z[i + 1], c * z[i + 1] - s * z[i]
