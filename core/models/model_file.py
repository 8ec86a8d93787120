"""The model file's envelope and its versions. docs/model-file.md describes the format."""

import hashlib
import json
from typing import Any

from ..support.errors import VarsiftError
from ..terms import Category, Encoding, Number, Product

FORMAT, VERSION = "varsift-model", 2
DAMAGED = (
    "This is not a varsift model file, or it is damaged. Save the model again, and load that file unedited."
)


def write(body: dict[str, Any]) -> str:
    plain = json.loads(json.dumps(body, default=lambda array: array.tolist()))
    document = {"format": FORMAT, "version": VERSION, "checksum": _checksum(plain), "model": plain}
    return json.dumps(document, indent=1, allow_nan=False)


def read(content: bytes | str) -> dict[str, Any]:
    """The body, as the current version has it."""
    document = json.loads(content)
    version, body = document["version"], document.get("model")
    if document["format"] != FORMAT:
        raise VarsiftError(DAMAGED)
    if version > VERSION:
        raise VarsiftError(
            f"This model file is in a newer format (version {version:g}) than this varsift reads "
            f"(version {VERSION}). Upgrade varsift to open it."
        )
    if version not in (1, VERSION) or document["checksum"] != _checksum(body):
        raise VarsiftError(DAMAGED)
    return _from_version_1(body) if version == 1 else body


def _from_version_1(body: dict[str, Any]) -> dict[str, Any]:
    outcome, uncertainty = body["outcome"], body["uncertainty"]
    if uncertainty:
        uncertainty["separation"] = uncertainty.pop("escape")
    return body | {
        "kind": {"equations": "linear", "tree": "tree"}[body["predictor"]["kind"]],
        "family": outcome["family"],
        "outcome": {key: outcome[key] for key in ("name", "levels", "event", "cuts")},
        **_encoding_of_version_1(body).stored(),
        "ranges": [variable["range"] for variable in body["variables"]],
        "typical": None,
        "margin": None,
        "baseline": None,
        "relations": None,
    }


def _encoding_of_version_1(body: dict[str, Any]) -> Encoding:
    variables = tuple(
        Category(variable["name"], tuple(variable["levels"]))
        if variable["levels"]
        else Number(variable["name"])
        for variable in body["variables"]
    )
    products = []
    for positions in body["products"]:
        factors = tuple(variables[j] for j in positions)
        centres = tuple(0.0 if variables[j].levels else body["typical"][j] for j in positions)
        scales = tuple(1.0 if variables[j].levels else body["scale"][j] for j in positions)
        products.append(Product(Product.of(factors).name, factors, centres, scales))
    return Encoding(variables, fills=tuple(body["typical"]) if body["fills"] else None).with_derived(products)


def _checksum(body: object) -> str:
    """Of the content, not its spelling: a file that was only reformatted still opens."""
    canonical = json.dumps(json.loads(json.dumps(body), parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()
