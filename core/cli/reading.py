"""The flags that say how a file is read."""

import argparse
from typing import Any

OPTIONS = ("separator", "decimal", "encoding", "header", "sheet")


def add_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file, where detection is not enough")
    for name in OPTIONS:
        group.add_argument(f"--{name}", type=int if name == "header" else str)
    group.add_argument(
        "--missing-code", action="append", default=[], metavar="CODE", help="such as --missing-code=-999"
    )
    for flag, about in {"missing-in": "a code for a gap", "real-in": "no code, but a value"}.items():
        group.add_argument(
            f"--{flag}",
            nargs=2,
            action="append",
            default=[],
            metavar=("COLUMN", "CELL"),
            help=f"there, it is {about}",
        )
    group.add_argument(
        "--numbers", action="append", default=[], metavar="COLUMN", help="despite leading zeros"
    )


def options(args: argparse.Namespace) -> dict[str, Any]:
    codes: dict[str, dict[str, str]] = {}
    for meaning, pairs in {"missing": args.missing_in, "real": args.real_in}.items():
        for name, cell in pairs:
            codes.setdefault(name, {})[cell] = meaning
    cells = {"missing": args.missing_code, "codes": codes, "numbers": args.numbers}
    return {name: vars(args)[name] for name in OPTIONS} | cells
