"""The `varsift` command: `varsift [FILE]` opens the app, and `varsift select` prints one selection."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from glob import has_magic
from typing import Any

from .export import cv_table, steps_table
from .families import FAMILIES
from .methods import METHODS
from .models import Model
from .path import Path
from .problem import APP_FOLDER, ROLES, Problem
from .reading import read_table
from .reading.many_files import read_many
from .support.errors import VarsiftError, quote
from .support.formatting import number
from .validation import select

READING = ("separator", "decimal", "encoding", "header", "sheet")


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if arguments[:1] == ["select"]:
            _select(_select_parser().parse_args(arguments[1:]))
        else:
            _open_app(arguments)
    except VarsiftError as error:
        print(f"varsift: {error}", file=sys.stderr)
        sys.exit(2)


def _open_app(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "varsift",
        description="Open the app. Streamlit's own options, such as --server.port=8600, are passed on.",
        epilog="To select variables without the app, see: varsift select --help",
    )
    parser.add_argument("file", nargs="?", help="a table to start with")
    own = [word for word in arguments[:1] if word in ("-h", "--help") or not word.startswith("-")]
    if file := parser.parse_args(own).file:
        if not os.path.isfile(file):
            raise VarsiftError(f"There is no file {quote(file)}. Check its name and folder.")
        os.environ["VARSIFT_FILE"] = os.path.abspath(file)
    from streamlit.web.cli import main as streamlit

    sys.modules["core"] = sys.modules[__package__]  # the pages' name for this package
    streamlit(["run", str(APP_FOLDER / "app.py"), *arguments[len(own) :]], prog_name="varsift")


def _select_parser() -> argparse.ArgumentParser:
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
    problem.add_argument("--family", choices=FAMILIES)
    problem.add_argument("--event", help="the class to set against the rest")
    problem.add_argument("--missing", choices=["drop", "fill"], default="drop", help="what to do about gaps")
    problem.add_argument("--degree", type=int, default=1, help="add powers up to this")
    problem.add_argument("--interactions", action="store_true", help="add every product of two variables")
    problem.add_argument(
        "--cut", type=int, metavar="CLASSES", help="cut the outcome into classes of equal counts"
    )
    reading = parser.add_argument_group("reading the file, where detection is not enough")
    for name in READING:
        reading.add_argument(f"--{name}", type=int if name == "header" else str)
    reading.add_argument(
        "--missing-code", action="append", default=[], metavar="CODE", help="such as --missing-code=-999"
    )
    return parser


def _select(args: argparse.Namespace) -> None:
    given = vars(args)
    reading = {name: given[name] for name in READING} | {"missing": args.missing_code}
    is_pattern = has_magic(args.file) and not os.path.isfile(args.file)
    if args.scheduler or is_pattern or os.path.isdir(args.file):
        table: Any = read_many(args.file, args.scheduler, **reading)
    else:
        table = read_table(args.file, **reading)
    names = (*ROLES, "family", "event", "missing", "degree", "interactions", "cut")
    problem = Problem(table, args.target, **{name: given[name] for name in names})
    options = dict(map(_option, args.option))
    if taken := options.keys() & {"problem", "method", "folds", "seed", "progress"}:
        raise VarsiftError(f"{quote(taken.pop())} is not an option of a method. See varsift select --help.")
    path = select(problem, args.method, folds=args.folds, seed=args.seed, **options)
    at = path.default_knob if args.at is None else path.reached(path.knob.check(args.at))
    model = path.at(at)
    if args.save:
        model.save(args.save)
    notices = list(dict.fromkeys(map(str, [*problem.notices, *model.notices])))
    print((_as_json if args.json else _as_text)(problem, path, at, model, notices))


def _option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    with suppress(ValueError):
        return name, json.loads(value.lower())
    return name, value


def _as_text(problem: Problem, path: Path, at: float, model: Model, notices: list[str]) -> str:
    shown = model.importance if model.coefficients is None else model.coefficients
    full = f"Full model: {path.score_name} {path.full_reference.score:.7g}" if path.full_reference else ""
    parts = [
        f"{model.description}\n{problem.target}: {problem.family}, {problem.n_rows:,} rows",
        model.outcome.description if model.outcome.levels else "",
        "\n".join(f"Note: {notice}" for notice in notices),
        "\n".join(filter(None, [full, str(steps_table(path, at)), path.stop_reason(at)])),
        "" if path.tuning or path.cv is None else f"Cross-validation\n{cv_table(path)}",
        f"Kept {len(model.selected)} of {len(problem.terms)}: {', '.join(model.selected) or 'none'}",
        shown.to_string(float_format=lambda value: f"{value:.7g}"),
        ", ".join(f"{name} {number(value, 7)}" for name, value in model.stats.items()),
    ]
    return "\n\n".join(filter(None, parts))


def _as_json(problem: Problem, path: Path, at: float, model: Model, notices: list[str]) -> str:
    result = {
        "method": path.name,
        "at": at,
        "target": problem.target,
        "family": problem.family,
        "outcome": model.outcome.description,
        "classes": model.family.classes,
        "event": model.outcome.event,
        "cuts": model.outcome.cuts,
        "n_rows": problem.n_rows,
        "terms": problem.terms,
        "selected": model.selected,
        "coefficients": None if model.coefficients is None else model.coefficients.to_dict(),
        "importance": model.importance.to_dict(),
        "stats": dict(model.stats),
        "trace": model.trace.to_dict("records"),
        "cv": None if path.cv is None else path.cv.to_dict("records"),
        "notices": notices,
    }
    # JSON has no NaN or infinity: they become null.
    return json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None), indent=2)
