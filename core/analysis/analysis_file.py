"""The analysis file, and what may stand in it or in a link. docs/analysis-file.md describes the format."""

import json
from collections.abc import Mapping
from typing import Any

from ..families import FAMILIES
from ..families.outcome import MAX_CLASSES
from ..methods import METHODS
from ..path.resampling import MAX_RESAMPLES, RESAMPLINGS
from ..problem import GAP_WAYS, PARTNER_ROLES, ROLES
from ..support.errors import VarsiftError, quote
from ..terms.product import MAX_DEGREE
from .recipe import Recipe

FORMAT, VERSION = "varsift-analysis", 1
NOT_AN_ANALYSIS = (
    "This is not a varsift analysis file, or it is damaged. Save the analysis again, and load that."
)

Schema = dict[str, Any]


def write(stored: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, "analysis": stored}, indent=1, allow_nan=False)


def read(content: bytes | str) -> Any:
    try:
        document = json.loads(content)
        if document["format"] == "varsift-model":
            raise VarsiftError("This is a model file, which predicts new rows. Load an analysis file here.")
        if document["format"] == FORMAT and document["version"] > VERSION:
            raise VarsiftError(
                f"This analysis file is in a newer format (version {document['version']:g}) than this "
                f"varsift reads (version {VERSION}). Upgrade varsift to open it."
            )
        if (document["format"], document["version"]) != (FORMAT, VERSION):
            raise VarsiftError(NOT_AN_ANALYSIS)
        return document["analysis"]
    except VarsiftError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise VarsiftError(NOT_AN_ANALYSIS) from error


def check(stored: Any) -> None:
    from jsonschema import Draft202012Validator, validators

    # JSON Schema takes 2.0 for a whole number, and Python's reader takes NaN for a number.
    types = Draft202012Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: type(value) in (int, float) and abs(value) < 1e300,
        }
    )
    for error in validators.extend(Draft202012Validator, type_checker=types)(_schema()).iter_errors(stored):
        raise _impossible(" ".join(map(str, error.path)) or "setting")
    if isinstance(stored.get("model"), int) and stored["model"] >= len(stored.get("pins", ())):
        raise _impossible("model")
    methods, points = stored.get("methods", {}), stored.get("points", {})
    recipes = [Recipe(name, methods.get(name, {}), points.get(name)) for name in {*methods, *points}]
    for settings in (stored, *stored.get("other_outcomes", {}).values()):
        recipes += [Recipe(**pin) for pin in settings.get("pins", ())]
    for recipe in recipes:
        if recipe.at is not None:
            recipe.knob.check(recipe.at)


def _impossible(what: str) -> VarsiftError:
    return VarsiftError(
        f"This analysis has an unknown or impossible {quote(what)}. Save it again from the app."
    )


def _schema() -> Schema:
    text, number, method = {"type": "string"}, {"type": "number"}, {"enum": list(METHODS)}
    level = {"type": ["string", "number", "boolean"]}
    names, degree = _list(text), _whole(1, MAX_DEGREE)
    marker = {"type": "array", "prefixItems": [text, level], "minItems": 2, "maxItems": 2}
    name_or_none = {"anyOf": [text, {"const": False}]}
    options = _record(
        **dict.fromkeys(ROLES, names),
        group=name_or_none,
        time=name_or_none,
        weights=text,
        **dict.fromkeys(PARTNER_ROLES, text),
        event=level,
        family={"enum": list(FAMILIES)},
        missing={"enum": list(GAP_WAYS)},
        log=names,
        splines=names,
        merge_rare=_whole(0, 10**9),
        baseline=_mapping(text, level),
        skip_rows=_list({"anyOf": [text, _whole(-(2**63), 2**63)]}),
        degree={"anyOf": [degree, _mapping(text, degree)]},
        interactions={"anyOf": [{"type": "boolean"}, names]},
        cut={"anyOf": [_whole(2, MAX_CLASSES), _list(number)]},
        cut_by={"enum": ["counts", "widths"]},
        test={"anyOf": [number | {"exclusiveMinimum": 0, "exclusiveMaximum": 1}, marker]},
    )
    reading = _record(
        separator=text,
        decimal=text,
        encoding=text,
        sheet=text,
        header=_whole(0, 10**9),
        missing=names,
        codes=_mapping(text, _mapping(text, {"enum": ["missing", "real"]})),
        numbers=names,
    )
    settings, points = _mapping(text, level), _mapping(method, number)
    pins = _list(_record(method=method, options=settings, at=number) | {"required": ["method", "at"]})
    return _record(
        target=text,
        options=options,
        reading=reading,
        test_reading=reading,
        columns=_mapping(text, text),
        separator=text,
        row_marks=_mapping(text, text),
        methods=_mapping(method, settings),
        points=points,
        pins=pins,
        search=method,
        model={"anyOf": [method, _whole(0, 10**9)]},
        added=names,
        removed=names,
        folds=_whole(2, 10**9),
        resamples=_whole(2, MAX_RESAMPLES),
        bootstraps=_whole(2, MAX_RESAMPLES),
        resampling={"enum": list(RESAMPLINGS)},
        seed=_whole(0, 2**63),
        other_outcomes=_mapping(text, _record(options=options, points=points, pins=pins)),
    )


def _record(**fields: Any) -> Schema:
    return {"type": "object", "properties": fields, "additionalProperties": False}


def _mapping(keys: Any, values: Any) -> Schema:
    return {"type": "object", "propertyNames": keys, "additionalProperties": values}


def _list(items: Any) -> Schema:
    return {"type": "array", "items": items}


def _whole(low: int, high: int) -> Schema:
    return {"type": "integer", "minimum": low, "maximum": high}
