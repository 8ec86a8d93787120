"""What was done, in sentences for a paper. Each claims only what the result itself can vouch for."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ..models import Model
from ..path import Path
from ..problem import Problem
from ..problem.checks import named_rows
from ..support.errors import VarsiftError, counted, listing, quote
from ..support.formatting import number
from ..terms import Merged, Spline
from ..terms.spline import QUANTILES
from ..validation.comparison import Comparison
from ..validation.stability import Stability

MOST_LISTED = 30
GAP_SENTENCES = {
    "fill": "Gaps were filled with the training mean or commonest level.",
    "mark": (
        "Gaps were marked: in a category a gap was a level, and a number was filled with its training mean "
        "and given an indicator."
    ),
}


def methods_paragraph(
    problem: Problem,
    path: Path,
    at: float | None = None,
    comparison: Comparison | None = None,
    stability: Stability | None = None,
) -> str:
    """`at` is a point that was set by hand. Without it, the method chose its own."""
    sentences = [data_sentence(problem), method_sentences(problem, path, at)]
    if comparison:
        sentences.append(
            f"Methods were compared by {comparison.design}, with the same "
            "folds for all and with selection and any automatic tuning repeated inside each training set."
        )
    if stability:
        sentences.append(f"The selection was repeated on {stability.repeats}. {stability.summary}")
    return " ".join([*sentences, "The analysis was made with varsift."])


def method_sentences(problem: Problem, path: Path, at: float | None) -> str:
    point = path.reached(path.default_knob if at is None else at)
    model = path.at(point)
    sentences = [_selection_sentence(path, point, at is None, model)]
    if promise := path.promise(point):
        sentences.append(promise.at(point))
    sentences += [str(notice) for notice in model.notices if notice.kind == "not_proven"]
    if model.regression:
        forced = list(compress(problem.terms, problem.rows.forced))
        always = f", with {listing(forced, len(forced))} always kept" if forced else ""
        sentences.append(f"The model is {model.regression}{always}.")
        sentences += _dispersion_sentences(model)
    elif not problem.rows.encoding.is_plain and (
        problem.dropped.way == "mark" or problem.options.keys() & {"merge_rare", "splines"}
    ):
        sentences.append("The tree itself used no indicators of gaps, splines or merged levels.")
    if model.regression and not problem.rows.wide and model.link == model.family.link:
        sentences.append(
            "Because selection biases a model's own tests, p-values are those of the full model, and the "
            "selected model's intervals come from bootstrapping the whole selection (Heinze et al., 2018)."
            if model.is_ordinary_fit
            else "Because selection and shrinkage bias a model's own tests, p-values are those of the full "
            "model (Heinze et al., 2018), and the shrunken estimates have no intervals."
        )
        sentences += _crowding_sentences(problem)
    return " ".join(sentences)


def _dispersion_sentences(model: Model) -> list[str]:
    if model.stats.get("dispersion", 1) == 1:
        return []
    return [
        f"The counts were overdispersed, so standard errors, tests and criteria were scaled for a "
        f"dispersion of {number(model.stats['dispersion'])}."
    ]


def _crowding_sentences(problem: Problem) -> list[str]:
    try:
        full = problem.fitter.fit(np.ones_like(problem.rows.forced))
    except VarsiftError:  # it has too many coefficients to fit
        return []
    if full.deviance == 0 or (crowding := problem.fitter.crowding(full)) == 1:
        return []
    return [
        "The full model had many slopes for its rows, which inflates test statistics (Sur et al., 2019), so "
        f"they were divided by {number(crowding)}."
    ]


def data_sentence(problem: Problem) -> str:
    sentences = [
        problem.outcome_family.outcome.description,
        f"The analysis used {counted(len(problem.terms), 'candidate term')}, and {problem.n_rows:,} of "
        f"{problem.dropped.total:,} rows.",
        problem.tally if problem.outcome_family.outcome.partner else "",
        *_rows_sentences(problem),
        *_reworking_sentences(problem),
        f"A further {problem.test_rows.n:,} rows were held out as a test set." if problem.test_rows else "",
    ]
    return " ".join(filter(None, sentences))


def _reworking_sentences(problem: Problem) -> Iterator[str]:
    """What was done to the rows and the variables."""
    encoding, options = problem.rows.encoding, problem.options
    if len(problem.skipped):
        names = problem.row_names(problem.skipped)
        yield f"The analyst left out {counted(len(names), 'row')}: {named_rows(names, MOST_LISTED)}."
    if problem.dropped.lost:
        yield f"Rows with a gap in any variable were dropped: {problem.dropped.lost:,}."
    elif problem.dropped.gaps and problem.dropped.way != "drop":
        yield GAP_SENTENCES[problem.dropped.way]
    if logged := [encoding.names[j] for j in encoding.logged]:
        yield f"Natural logarithms were taken of {listing(logged, MOST_LISTED)}."
    if bent := [term.variable.name for term in encoding.derived if isinstance(term, Spline)]:
        points = [f"{share:.0%}" for share in QUANTILES]
        yield (
            f"Natural cubic splines were candidates for {listing(bent, MOST_LISTED)}, with knots at the "
            f"{', '.join(points[:-1])} and {points[-1]} points, as far as those differ."
        )
    if merged := [v.name for v in encoding.variables if isinstance(v, Merged) and v.rare]:
        least = options["merge_rare"]
        yield f"Levels with under {least:,} rows were merged in {listing(merged, MOST_LISTED)}."
    for name in filter(options.get("baseline", {}).__contains__, encoding.categories):
        yield f"The baseline of {quote(name)} is {quote(encoding.levels[encoding.names.index(name)][0])}."
    if bent or merged or (problem.dropped.gaps and problem.dropped.way != "drop"):
        yield "Any fills, knots and merges were learned afresh in each training fold."


def _rows_sentences(problem: Problem) -> list[str]:
    sentences = [problem.grouping]
    if problem.weights:
        sentences.append(f"Rows were weighted by {quote(problem.weights)}.")
    if problem.rows.grouped:
        sentences.append(
            "No fold or resample parted a group, and standard errors and tests are the cluster jackknife's "
            "(MacKinnon et al., 2023), "
            f"on {problem.rows.n_groups - 1:,} degrees of freedom."
        )
    elif problem.weights:
        sentences.append("Standard errors and tests are HC3's.")
    if not problem.rows.are_exchangeable:
        sentences.append(
            "An effect that rests on few independent observations was given fewer degrees of freedom, and "
            "a test that allows for them (Rao and Scott, 1984)."
        )
    return sentences


def kept_terms(model: Model) -> str:
    if not model.selected:
        return "no variables"
    return f"{counted(len(model.selected), 'term')}: {listing(model.selected, MOST_LISTED)}"


def _selection_sentence(path: Path, point: float, is_own_choice: bool, model: Model) -> str:
    chosen = f" That point was chosen by {path.default_rule}." if is_own_choice and path.default_rule else ""
    return f"Variables were selected by {path.in_words(point)}.{chosen} This kept {kept_terms(model)}."
