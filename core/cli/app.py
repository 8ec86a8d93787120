"""`varsift [FILE]` opens the app."""

import argparse
import os
import sys

from ..problem import APP_FOLDER
from ..support.errors import VarsiftError, quote


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "varsift",
        description="Open the app. Streamlit's own options, such as --server.port=8600, are passed on.",
        epilog="Without the app: varsift select, varsift run and varsift predict. Each has its own --help.",
    )
    parser.add_argument("file", nargs="?", help="a table to start with")
    own = [word for word in arguments[:1] if word in ("-h", "--help") or not word.startswith("-")]
    if file := parser.parse_args(own).file:
        if not os.path.isfile(file):
            raise VarsiftError(f"There is no file {quote(file)}. Check its name and folder.")
        os.environ["VARSIFT_FILE"] = os.path.abspath(file)
    from streamlit.web.cli import main as streamlit

    sys.modules["core"] = sys.modules[__name__.partition(".")[0]]  # the pages' name for this package
    streamlit(["run", str(APP_FOLDER / "app.py"), *arguments[len(own) :]], prog_name="varsift")
