"""`varsift select` prints one selection."""

import argparse
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from glob import has_magic
from typing import Any

from ..export import cv_table, steps_table
from ..families import FAMILIES
from ..methods import METHODS
from ..models import Model
from ..path import Path
from ..problem import GAP_WAYS, PARTNER_ROLES, ROLES, ROW_ROLES, Problem
from ..reading import read_table
from ..reading.many_files import read_many
from ..support.errors import Notice, VarsiftError, quote
from ..support.formatting import number
from ..validation import select
from . import reading


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "varsift select", description="Select variables, and print the trace and the model."
    )
    parser.add_argument(
        "file", help="delimited text, a workbook or Parquet; or, for Dask, a folder or a pattern in quotes"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster, not local threads")
    parser.add_argument("--target", required=True, help="the outcome's column")
    parser.add_argument("--method", default="pac", choices=METHODS)
    parser.add_argument(
        "--at", type=float, help="the point on the method's knob, such as k; by default its own"
    )
    parser.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of the method's, such as criterion=aic",
    )
    parser.add_argument("--folds", type=int, help="cross-validate on this many folds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--save", metavar="FILE", help="write the model file")
    problem = parser.add_argument_group("the problem")
    for role, meaning in ROLES.items():
        problem.add_argument(
            f"--{role}", nargs="+", action="extend", default=[], metavar="COLUMN", help=meaning
        )
    for role, meaning in (ROW_ROLES | PARTNER_ROLES).items():
        problem.add_argument(f"--{role}", metavar="COLUMN", help=meaning)
    problem.add_argument("--independent", action="store_true", help="look for no groups, time or copies")
    problem.add_argument("--family", choices=FAMILIES)
    problem.add_argument("--event", help="the class to set against the rest, or the status that is the event")
    problem.add_argument("--missing", choices=GAP_WAYS, default=GAP_WAYS[0], help="what to do about gaps")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    problem.add_argument("--log", metavar="COLUMN", help="take logs of these, the outcome too", **several)
    problem.add_argument("--splines", metavar="COLUMN", help="let these bend", **several)
    problem.add_argument(
        "--merge-rare", type=int, default=0, metavar="ROWS", help="pool the levels with fewer"
    )
    problem.add_argument(
        "--baseline", metavar="COLUMN=LEVEL", help="measure the other levels from this", **several
    )
    problem.add_argument(
        "--skip-rows", type=int, metavar="ROW", help="leave these rows out; the first is 0", **several
    )
    problem.add_argument("--degree", type=int, default=1, help="add powers up to this")
    problem.add_argument("--interactions", action="store_true", help="add every product of two variables")
    problem.add_argument(
        "--cut", type=int, metavar="CLASSES", help="cut the outcome into classes of equal counts"
    )
    reading.add_flags(parser)
    return parser


def main(arguments: list[str]) -> None:
    args = _parser().parse_args(arguments)
    given = vars(args)
    is_pattern = has_magic(args.file) and not os.path.isfile(args.file)
    if args.scheduler or is_pattern or os.path.isdir(args.file):
        table: Any = read_many(args.file, args.scheduler, **reading.options(args))
    else:
        table = read_table(args.file, **reading.options(args))
    names = (
        *ROLES,
        "family",
        "event",
        "missing",
        "log",
        "splines",
        "merge_rare",
        "skip_rows",
        "degree",
        "interactions",
        "cut",
    )
    settings = {name: given[name] for name in names}
    if not all("=" in pair for pair in args.baseline):
        raise VarsiftError("Give each --baseline as COLUMN=LEVEL, such as arm=placebo.")
    settings["baseline"] = dict(pair.partition("=")[::2] for pair in args.baseline)
    settings |= {role: given[role] for role in ROW_ROLES | PARTNER_ROLES if given[role]}
    if args.independent:
        settings = {"group": None, "time": None} | settings
    problem = Problem(table, args.target, **settings)
    options = dict(map(_option, args.option))
    if taken := options.keys() & {"problem", "method", "folds", "seed", "progress"}:
        raise VarsiftError(f"{quote(taken.pop())} is not an option of a method. See varsift select --help.")
    path = select(problem, args.method, folds=args.folds, seed=args.seed, **options)
    at = path.default_knob if args.at is None else path.reached(path.knob.check(args.at))
    model = path.at(at)
    if args.save:
        model.save(args.save)
    print((_as_json if args.json else as_text)(problem, path, at, model, [*problem.notices, *model.notices]))


def _option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    with suppress(ValueError):
        return name, json.loads(value.lower())
    return name, value


def as_text(problem: Problem, path: Path, at: float, model: Model, notices: Iterable[Notice]) -> str:
    shown = model.importance if model.coefficients is None else model.coefficients
    if model.family.ratio_name and model.coefficients is not None:
        shown = shown.to_frame().assign(**{model.family.ratio_name: model.table().ratio})
    full = "" if path.full_score is None else f"Full model: {path.score_name} {path.full_score:.7g}"
    promise = path.promise(at)
    parts = [
        f"{model.description}\n{problem.target}: {problem.family}, {problem.n_rows:,} rows",
        "" if model.outcome.is_plain else model.outcome.description,
        problem.tally if model.outcome.partner else "",
        problem.grouping,
        f"Rows are weighted by {quote(problem.weights)}." if problem.weights else "",
        "\n".join(f"Note: {notice}" for notice in dict.fromkeys(notices)),
        "\n".join(filter(None, [full, str(steps_table(path, at)), path.stop_reason(at)])),
        "" if path.tuning or path.cv is None else f"Cross-validation\n{cv_table(path)}",
        f"Kept {len(model.selected)} of {len(problem.terms)}: {', '.join(model.selected) or 'none'}",
        promise.at(at) if promise else "",
        shown.to_string(float_format=lambda value: f"{value:.7g}"),
        ", ".join(f"{name} {number(value, 7)}" for name, value in model.stats.items()),
    ]
    return "\n\n".join(filter(None, parts))


def _as_json(problem: Problem, path: Path, at: float, model: Model, notices: Iterable[Notice]) -> str:
    result = {
        "method": path.name,
        "at": at,
        "target": problem.target,
        "family": problem.family,
        "outcome": model.outcome.description,
        "classes": model.family.classes,
        "event": (model.outcome.status or model.outcome).event,
        "cuts": model.outcome.cuts,
        "n_rows": problem.n_rows,
        "grouping": problem.grouping or None,
        "weights": problem.weights,
        "exposure": model.outcome.exposure,
        "status": model.outcome.status and model.outcome.status.name,
        "terms": problem.terms,
        "selected": model.selected,
        "coefficients": None if model.coefficients is None else model.coefficients.to_dict(),
        "ratios": model.table().ratio.to_dict() if model.family.ratio_name and model.link else None,
        "importance": model.importance.to_dict(),
        "stats": dict(model.stats),
        "trace": model.trace.to_dict("records"),
        "cv": None if path.cv is None else path.cv.to_dict("records"),
        "notices": list(dict.fromkeys(map(str, notices))),
    }
    # JSON has no NaN or infinity: they become null.
    return json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None), indent=2)
