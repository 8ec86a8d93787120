"""Fits whose optimum lies at infinity (Albert and Anderson, 1984)."""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats
from .likelihood import Likelihood

COMPLETE = 1e-3  # a smaller deviance means that every row is told without error
BISECTIONS = 20


class Separation(NamedTuple):
    direction: Floats  # in which the coefficients run to infinity; shaped like them
    likelihood: Likelihood

    def finite_slopes(self, centred: Floats, coefficients: Floats) -> Floats:
        """A separating slope is as large as the iterations left it. Take the least that fits about as well.

        Otherwise a level of three rows would outweigh any real effect. It is taken back no further than to
        where the separating terms contribute least, so its sign holds.
        """
        slopes, direction = coefficients[1:], self.direction[1:]
        if not direction.any():
            return slopes
        scores = coefficients[0] + centred @ slopes
        contribution = centred @ (slopes * (direction != 0))
        step = centred @ direction
        swing = step - step.mean(0)
        limit = max(np.vdot(contribution, swing) / np.vdot(swing, swing), 0.0)
        return slopes - self._steps_back(scores.T, (self.direction[0] + step).T, limit) * direction

    def _steps_back(self, scores: Floats, step: Floats, limit: float) -> float:
        """How many steps, up to the limit, can be taken back before the deviance has risen by 1.

        That is the finite end of a one-standard-error profile interval.
        """

        def deviance(steps: float) -> float:
            return self.likelihood.evaluate(scores - steps * step)[0]

        allowed, low, high = deviance(0) + 1, 0.0, limit
        if deviance(limit) <= allowed:
            return limit
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if deviance(middle) <= allowed else (low, middle)
        return low
