"""`varsift run` replays a saved analysis."""

import argparse
from pathlib import Path

from .. import export
from ..analysis import Analysis, Results
from ..reading import read_table
from ..support.errors import VarsiftError
from ..support.files import write_text
from .select import as_text


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "varsift run", description="Replay an analysis that was saved in the app."
    )
    parser.add_argument("analysis", help="the analysis file")
    parser.add_argument("data", help="the table that it was made for, or a later one like it")
    parser.add_argument("--test", metavar="FILE", help="the test file, if the analysis has one")
    parser.add_argument(
        "--report", metavar="FILE", help="write the report, with the comparison and stability"
    )
    parser.add_argument("--save", metavar="FILE", help="write the model file")
    args = parser.parse_args(arguments)

    analysis = Analysis.load(args.analysis)
    if analysis.test_reading is not None and not args.test:
        raise VarsiftError("This analysis takes its test set from a second file. Name that with --test.")
    table = analysis.read(args.data)
    test = read_table(args.test, **analysis.test_reading or {}) if args.test else None
    results, mismatches = Results(analysis, table, test), analysis.mismatches(table)
    recipe = results.in_hand
    path = results.path(recipe)
    at = path.reached(results.point(recipe))
    model = path.at(at)
    print(as_text(results.problem, path, at, model, [*mismatches, *results.problem.notices, *model.notices]))
    if args.save:
        model.save(args.save)
    if args.report:
        problem, path, by_hand, comparison, stability = results.for_report()
        if comparison:
            print(f"\n{comparison.verdict}\n{export.accuracy_table(comparison)}")
        source = " ".join([f"{Path(args.data).name}.", *map(str, mismatches)])
        paper = results.paper_table(recipe)
        report = export.html_report(problem, path, by_hand, comparison, stability, source, table=paper)
        write_text(args.report, report)
