"""A decision tree as a model."""

from collections.abc import Mapping
from dataclasses import dataclass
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

    @classmethod
    def restored(cls, family: Family, body: Mapping[str, Any], **fields: Any) -> Self:
        nodes = tuple(Node(**with_tuples(node)) for node in body["predictor"]["nodes"])
        splits = np.array([[not node.is_leaf for node in nodes]])
        return cls(
            predictor=Trees(family, nodes, splits, np.array([body["kept"]], dtype=bool)),
            **fields,
        )

    @property
    def coefficients(self) -> None:
        return None

    def table(self) -> pd.DataFrame:
        raise VarsiftError("A tree has no coefficients. See its `importance` instead.")

    def paper_table(self, resamples: int | None = None, stability: Floats | None = None) -> pd.DataFrame:
        return self.table()

    def as_classifier(self, kind: str, abstain: bool = False) -> Model:
        return LinearModel.classifier_of(self, kind, abstain)

    @property
    def _central_values(self) -> Floats:
        """A tree keeps no means. The start of each range is at least a value that occurs."""
        return self.ranges[:, 0]
