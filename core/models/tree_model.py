"""A decision tree as a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..families import Family
from ..support.arrays import Floats
from ..support.errors import VarsiftError
from ..support.stored import with_tuples
from .linear_model import LinearModel
from .model import Model
from .trees import Node, Trees


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
    kind = "tree"

    predictor: Trees
    typical: Floats | None = None  # once the rows are gone

    @classmethod
    def restored(cls, family: Family, body: Mapping[str, Any], **fields: Any) -> Self:
        nodes = tuple(Node(**with_tuples(node)) for node in body["predictor"]["nodes"])
        splits = np.array([[not node.is_leaf for node in nodes]])
        typical = np.array(body["typical"], dtype=float) if "typical" in body else None
        return cls(
            typical=typical,
            predictor=Trees(family, nodes, splits, np.array([body["kept"]], dtype=bool)),
            **fields,
        )

    @property
    def coefficients(self) -> None:
        return None

    def table(self) -> pd.DataFrame:
        raise VarsiftError("A tree has no coefficients. See its `importance` instead.")

    def as_classifier(self, kind: str, abstain: bool = False) -> Model:
        return LinearModel.classifier_of(self, kind, abstain)

    @property
    def typical_values(self) -> Floats:
        """A file of version 1 has none, and the start of each range is at least a value that occurs."""
        if self.rows is not None:
            return self.encoding.typical_values(self.own_rows().raw.values)
        return self.ranges[:, 0] if self.typical is None else self.typical

    def without_rows(self) -> Self:
        return replace(super().without_rows(), typical=self.typical_values)

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"typical": self.typical_values}
