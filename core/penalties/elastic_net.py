"""The elastic net (Zou and Hastie, 2005), of which the lasso and ridge are the two ends."""

from typing import Any, NamedTuple


class ElasticNet(NamedTuple):
    l1: float
    l2: float

    def value(self, length: float) -> float:
        return self.l1 * length + self.l2 * length**2 / 2

    def slope(self, length: Any) -> Any:
        return self.l1 + self.l2 * length

    def proximal(self, length: float, step: float) -> float:
        return max(length - step * self.l1, 0.0) / (1 + step * self.l2)
