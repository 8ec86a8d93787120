"""The `varsift` command. Each subcommand has a file, and without one it opens the app."""

import io
import os
import sys
from collections.abc import Sequence

from ..support.errors import VarsiftError
from . import app, predict, run, select

COMMANDS = {"select": select, "run": run, "predict": predict}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows code page lacks most signs and alphabets
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if arguments and arguments[0] in COMMANDS:
            COMMANDS[arguments[0]].main(arguments[1:])
        else:
            app.main(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has had enough. Python would flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except VarsiftError as error:
        print(f"varsift: {error}", file=sys.stderr)
        sys.exit(2)
