"""`varsift [FILE]` opens the app."""

import argparse
import os
import sys
from itertools import pairwise

from ..problem import APP_FOLDER
from ..support.errors import VarsiftError, quote


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "varsift",
        description="Open the app. Streamlit's own options, such as --server.port=8600, are passed on.",
        epilog="Without the app: varsift select, varsift run and varsift predict. Each has its own --help.",
    )
    parser.add_argument("file", nargs="?", help="a table to start with")
    own, passed_on = list[str](), list[str]()
    for before, word in pairwise(["", *arguments]):
        is_value = before.startswith("--") and "=" not in before  # as in --server.port 8600
        is_own = word in ("-h", "--help") or not (word.startswith("-") or is_value)
        (own if is_own else passed_on).append(word)
    if file := parser.parse_args(own).file:
        if not os.path.isfile(file):
            raise VarsiftError(f"There is no file {quote(file)}. Check its name and folder.")
        os.environ["VARSIFT_FILE"] = os.path.abspath(file)
    from streamlit.web.cli import main as streamlit

    sys.modules["core"] = sys.modules[__name__.partition(".")[0]]  # the pages' name for this package
    streamlit(["run", str(APP_FOLDER / "app.py"), *passed_on], prog_name="varsift")
