"""From a model file back to a model."""

from functools import partial
from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd

from ..families import FAMILIES, Baseline, Outcome, with_log
from ..fitting.aliasing import Relations
from ..support.errors import Notice, VarsiftError
from ..support.files import read_content
from ..support.stored import with_arrays, with_tuples
from ..terms import restored_encoding
from . import model_file
from .linear_model import LinearModel
from .model import Model
from .tree_model import TreeModel

KINDS: dict[str, type[Model]] = {kind.kind: kind for kind in (LinearModel, TreeModel)}
# A file can be wrong in any of its parts, and they all get the one message.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RecursionError)


def load_model(source: str | PathLike[str] | IO[bytes] | IO[str]) -> Model:
    """A model that `Model.save` wrote, from a path or a file object."""
    content = read_content(source)
    try:
        model = _restored(model_file.read(content))
        _use_every_part(model)
    except VarsiftError:
        raise
    except _DAMAGE as error:
        raise VarsiftError(model_file.DAMAGED) from error
    return model


def _restored(body: dict[str, Any]) -> Model:
    family = FAMILIES[body["family"]](Outcome.restored(body["outcome"]))
    family = with_log(family) if family.outcome.logged else family
    margin, relations, baseline = body["margin"], body["relations"], body["baseline"]
    return KINDS[body["kind"]].restored(
        family,
        body,
        encoding=restored_encoding(body),
        ranges=np.array(body["ranges"], dtype=float).reshape(-1, 2),
        typical=None if body["typical"] is None else np.array(body["typical"], dtype=float),
        term_effects=np.array(body["effects"], dtype=float),
        stats=body["stats"],
        notices=tuple(Notice(**with_tuples(notice)) for notice in body["notices"]),
        description=str(body["description"]),
        trace=pd.DataFrame(body["trace"]).astype({"knob": float, "score": float}),
        find_margin=partial(float, np.array(margin["value"], dtype=float)) if margin else None,
        relations=Relations(**with_arrays(relations)) if relations else None,
        baseline=Baseline(**with_arrays(baseline)) if baseline else None,
    )


def _use_every_part(model: Model) -> None:
    """So that a file whose parts do not fit fails now, and not later."""
    needed = [*model.encoding.variable_names, *filter(None, [model.outcome.exposure])]
    model.predict(pd.DataFrame(np.nan, [0], needed))
    _ = model.effects, model.typical_values
    if model.coefficients is not None:
        model.table()
