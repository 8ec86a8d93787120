"""What was done, in sentences for a paper. Each claims only what the result itself can vouch for."""

from itertools import compress
from typing import Any

from ..models import Model
from ..path import Option, Path
from ..problem import Problem
from ..support.errors import counted, listing, quote
from ..validation.comparison import Comparison
from ..validation.stability import Stability
from .tables import beside_full_model


def methods_paragraph(
    problem: Problem,
    path: Path,
    at: float | None = None,
    comparison: Comparison | None = None,
    stability: Stability | None = None,
) -> str:
    """`at` is a point that was set by hand. Without it, the method chose its own."""
    model = path.default if at is None else path.at(at)
    sentences = [data_sentence(problem), _selection_sentence(path, at, model)]
    sentences += [str(notice) for notice in model.notices if notice.kind == "not_proven"]
    if model.regression:
        forced = list(compress(problem.terms, problem.rows.forced))
        always = f", with {listing(forced, len(forced))} always kept" if forced else ""
        sentences.append(f"The model is {model.regression}{always}.")
    if comparison:
        repeated = f", repeated {comparison.repeats} times" if comparison.repeats > 1 else ""
        sentences.append(
            f"Out-of-sample accuracy was estimated by {comparison.folds}-fold cross-validation{repeated}, "
            "with the same folds for all methods and with selection and any automatic tuning repeated inside "
            "each training set."
        )
    if stability:
        sentences.append(f"The selection was repeated on {stability.repeats}. {stability.summary}")
    if beside_full_model(model, problem):
        sentences.append(
            "The coefficients' intervals and p-values are those of the full model, because selection biases "
            "those of a selected one."
        )
    return " ".join(sentences)


def data_sentence(problem: Problem) -> str:
    filled = problem.rows.encoding.fills and problem.dropped.gaps
    sentences = [
        problem.outcome_family.outcome.description,
        f"The analysis used {counted(len(problem.terms), 'candidate term')}, and {problem.n_rows:,} of "
        f"{problem.dropped.total:,} rows.",
        *_rows_sentences(problem),
        "Gaps were filled with the training mean or commonest level." if filled else "",
        f"A further {problem.test_rows.n:,} rows were held out as a test set." if problem.test_rows else "",
    ]
    return " ".join(filter(None, sentences))


def _rows_sentences(problem: Problem) -> list[str]:
    sentences = [problem.grouping]
    if problem.weights:
        sentences.append(f"Rows were weighted by {quote(problem.weights)}.")
    if problem.rows.grouped:
        sentences.append(
            "No fold or resample parted a group, and standard errors and tests are the cluster jackknife's, "
            f"on {problem.rows.n_groups - 1:,} degrees of freedom."
        )
    elif problem.weights:
        sentences.append("Standard errors and tests are HC3's.")
    return sentences


def kept_terms(model: Model) -> str:
    if not model.selected:
        return "no variables"
    return f"{counted(len(model.selected), 'term')}: {listing(model.selected, 30)}"


def _selection_sentence(path: Path, at: float | None, model: Model) -> str:
    point = path.reached(path.default_knob if at is None else at)
    used = path.settings(point)
    settings = "; ".join(_setting(o, used[o.name]) for o in path.offers(path.family) if o.name in used)
    method = quote(path.label) + (f" ({settings})" if settings else "")
    chosen = f", chosen by {path.default_rule}" if at is None and path.default_rule else ""
    return (
        f"Variables were selected in varsift with the method {method} at {path.knob.name} = {point:.6g}"
        f"{chosen}, which kept {kept_terms(model)}."
    )


def _setting(option: Option, value: Any) -> str:
    if option.choices:
        value = option.choices.get(value, "custom")
    elif isinstance(option.default, bool):
        value = "yes" if value else "no"
    else:
        value = f"{value:g}"
    return f"{option.label.lower()}: {value}"
