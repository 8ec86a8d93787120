"""`varsift predict` scores rows with a saved model."""

import argparse
import sys

from .. import export
from ..models import load_model
from ..support.files import write_text
from . import reading


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "varsift predict", description="Print a CSV of predictions, with each row's own cells after them."
    )
    parser.add_argument("model", help="the model file")
    parser.add_argument("data", help="the rows to predict")
    parser.add_argument("--output", metavar="FILE", help="write the CSV here instead")
    parser.add_argument("--times", type=float, nargs="+", metavar="TIME", help="at which to give survival")
    reading.add_flags(parser)
    args = parser.parse_args(arguments)

    model = load_model(args.model)
    table = model.read_rows(args.data, **reading.options(args))
    csv = export.safe_csv(export.with_predictions(model, table, args.times))
    for notice in table.notices:
        print(f"Note: {notice}", file=sys.stderr)
    if args.output:
        write_text(args.output, csv.decode("utf-8"))
    else:  # without the mark that tells Excel of the encoding
        sys.stdout.write(csv.decode("utf-8-sig"))
