"""The model file: versioned JSON with no training rows. docs/model-file.md describes the format."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .data.encoding import MAX_DEGREE, Encoding
from .data.outcome import Outcome
from .data.reading import Habits
from .errors import Notice, VarsiftError
from .families.aliasing import Relations
from .families.report import Uncertainty
from .predictors import Equations, Node, Predictor, Trees

if TYPE_CHECKING:
    from .model import Model

FORMAT, VERSION = "varsift-model", 2
NOT_IN_VERSION_1: dict[str, Any] = {"margin": None, "relations": None, "reading": {}}
DAMAGED = (
    "This is not a varsift model file, or it is damaged. Save the model again, and load that file unedited."
)


def write(model: "Model") -> str:
    encoding, predictor, uncertainty = model.encoding, model.predictor, model.uncertainty
    body = {
        "description": model.description,
        "outcome": vars(model.outcome),
        "variables": [
            {"name": name, "levels": encoding.levels.get(j), "range": model.ranges[j]}
            for j, name in enumerate(encoding.variables)
        ],
        "products": encoding.products,
        "fills": encoding.fills,
        "typical": encoding.typical,
        "scale": encoding.scale,
        "kept": predictor.kept[0],
        "effects": model.term_effects,
        "predictor": _write_predictor(predictor),
        "uncertainty": uncertainty and vars(uncertainty),
        "margin": None
        if model.margin is None
        else {"value": None if np.isnan(model.margin) else model.margin},
        "relations": model.relations and vars(model.relations),
        "reading": vars(encoding.habits),
        "stats": dict(model.stats),
        "notices": [vars(notice) for notice in model.notices],
        "trace": model.trace.replace([np.inf, -np.inf, np.nan], None).to_dict("list"),
    }
    plain = json.loads(json.dumps(body, default=lambda array: array.tolist()))
    document = {"format": FORMAT, "version": VERSION, "checksum": _checksum(plain), "model": plain}
    return json.dumps(document, indent=1, allow_nan=False)


def read(content: bytes | str) -> dict[str, Any]:
    """The fields of a Model."""
    document = json.loads(content)
    if document["format"] == FORMAT and document["version"] > VERSION:
        raise VarsiftError(
            f"This model file is in a newer format (version {document['version']:g}) than this varsift "
            f"reads (version {VERSION}). Upgrade varsift to open it."
        )
    body = document["model"]
    known = document["format"] == FORMAT and document["version"] in (1, VERSION)
    if not known or document["checksum"] != _checksum(body):
        raise VarsiftError(DAMAGED)
    if document["version"] == 1:
        body = body | NOT_IN_VERSION_1
    variables, uncertainty = body["variables"], body["uncertainty"]
    encoding = Encoding(
        tuple(variable["name"] for variable in variables),
        {j: tuple(variable["levels"]) for j, variable in enumerate(variables) if variable["levels"]},
        tuple(map(tuple, body["products"])),
        body["fills"],
        None if body["typical"] is None else np.array(body["typical"], dtype=float),
        None if body["scale"] is None else np.array(body["scale"], dtype=float),
        Habits(**_with_tuples(body["reading"])),
    )
    predictor = _read_predictor(body["predictor"], np.array([body["kept"]], dtype=bool))
    columns = len(predictor.centre) if isinstance(predictor, Equations) else None
    # Sizes first: a few bytes can describe a design that would not fit in memory.
    if any(len(term) > MAX_DEGREE for term in encoding.products) or columns not in (
        None,
        encoding.widths.sum(),
    ):
        raise VarsiftError(DAMAGED)
    return {
        "outcome": Outcome(**_with_tuples(body["outcome"])),
        "encoding": encoding,
        "predictor": predictor,
        "ranges": np.array([variable["range"] for variable in variables], dtype=float).reshape(-1, 2),
        "term_effects": np.array(body["effects"], dtype=float),
        "stats": body["stats"],
        "relations": body["relations"] and Relations(**_with_arrays(body["relations"])),
        "find_margin": body["margin"] and partial(float, np.array(body["margin"]["value"], dtype=float)),
        "uncertainty": uncertainty and Uncertainty(**_with_arrays(uncertainty)),
        "notices": tuple(Notice(**_with_tuples(notice)) for notice in body["notices"]),
        "description": str(body["description"]),
        "trace": pd.DataFrame(body["trace"]).astype({"knob": float, "score": float}),
    }


@contextmanager
def damage_reported() -> Iterator[None]:
    """A file can be wrong in any of its parts; they all get the one message."""
    try:
        yield
    except VarsiftError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, AssertionError, RecursionError) as error:
        raise VarsiftError(DAMAGED) from error


def _write_predictor(predictor: Predictor) -> dict[str, Any]:
    if isinstance(predictor, Trees):
        return {"kind": "tree", "nodes": [node._asdict() for node in predictor.nodes]}
    assert isinstance(predictor, Equations)
    parts = {"link": predictor.link, "abstain": predictor.abstain, "centre": predictor.centre}
    return {"kind": "equations", **parts, "coefficients": predictor.coefficients[0]}


def _read_predictor(stored: dict[str, Any], kept: Any) -> Predictor:
    if stored["kind"] == "tree":
        nodes = tuple(Node(**_with_tuples(node)) for node in stored["nodes"])
        return Trees(nodes, np.array([[node.variable >= 0 for node in nodes]]), kept)
    centre, coefficients = (
        np.array(stored["centre"], dtype=float),
        np.array([stored["coefficients"]], dtype=float),
    )
    return Equations(stored["link"], centre, coefficients, kept, stored["abstain"])


def _with_tuples(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}


def _with_arrays(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: np.array(value) for key, value in stored.items()}


def _checksum(body: object) -> str:
    """Of the content, not its spelling: a file that was only reformatted still opens."""
    canonical = json.dumps(json.loads(json.dumps(body), parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()
