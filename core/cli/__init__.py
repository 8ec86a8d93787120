"""The `varsift` command. Each subcommand has a file, and without one it opens the app."""

import sys
from collections.abc import Sequence

from ..support.errors import VarsiftError
from . import app, predict, run, select

COMMANDS = {"select": select, "run": run, "predict": predict}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if arguments and arguments[0] in COMMANDS:
            COMMANDS[arguments[0]].main(arguments[1:])
        else:
            app.main(arguments)
    except VarsiftError as error:
        print(f"varsift: {error}", file=sys.stderr)
        sys.exit(2)
