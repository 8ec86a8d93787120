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


def options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: vars(args)[name] for name in OPTIONS} | {"missing": args.missing_code}
