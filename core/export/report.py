"""One HTML file that opens offline and contacts no host."""

from html import escape
from itertools import compress

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from .. import charts
from ..diagnostics import coefficient_table
from ..errors import counted, listing, quote
from ..formatting import number
from ..model import Model
from ..path import Path
from ..problem import Problem
from ..validation.comparison import Comparison
from ..validation.metrics import Scored
from ..validation.stability import Stability
from .tables import accuracy_table

POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1d2433 }
body { max-width: 900px; margin: 2.5rem auto; padding: 0 1rem }
h1 { line-height: 1.2 } h2 { margin-top: 2.2rem; border-bottom: 1px solid #dde1e8 }
table { border-collapse: collapse; font-size: 14px; margin: 1rem 0; width: 100% }
th, td { font-variant-numeric: tabular-nums }
th, td { padding: 4px 10px; text-align: right; border-bottom: 1px solid #e6e9ef }
th:first-child, td:first-child { text-align: left }
figure { margin: 1.5rem 0; break-inside: avoid } figcaption { color: #566073; font-size: 14px }
"""


def html_report(
    problem: Problem,
    path: Path,
    at: float,
    comparison: Comparison | None = None,
    stability: Stability | None = None,
    source: str = "",
) -> str:
    """`source` says where the data came from."""
    model, outcome = path.at(at), problem.rows.outcome
    view = charts.PathView(path, charts.term_colours(problem.rows))
    parts = [_tag("h1", f"Which variables explain {problem.target}?"), _tag("p", source)]
    parts += [_tag("h2", "Result"), _tag("p", f"{model.description} keeps {_kept(model)}."), _notices(model)]
    if model.coefficients is None:
        parts.append(_chart(charts.tree_diagram(model, view.colours)))
    else:
        parts.append(_table(coefficient_table(model, problem)))
    parts += [
        _tag("h2", "Data"),
        _tag("p", _data_sentence(problem)),
        _notices(problem),
        _chart(charts.correlation_map(problem)),
    ]
    parts += [
        _tag("h2", "Selection"),
        _chart(charts.score_trace(view)),
        _chart(charts.coefficient_path(view)),
    ]
    if path.cv is not None:
        parts.append(_chart(charts.cv_curve(view)))
    if len(model.trace):
        steps = model.trace.rename(columns={"knob": path.knob.name, "score": path.move_score_name})
        parts += [_table(steps), _tag("p", path.stop_reason(at) or "")]
    scored = Scored.in_sample(model)
    parts += [
        _tag("h2", "Fit on the training rows"),
        _chart(charts.roc(scored, outcome) if outcome.classes else charts.residuals(scored)),
    ]
    if comparison:
        parts += [_tag("h2", "Comparison"), _tag("p", comparison.verdict), _table(accuracy_table(comparison))]
        parts += [_tag("p", f"{label}: {note}") for label, note in comparison.table.note.items() if note]
        parts += [_chart(charts.error_against_size(comparison)), _chart(charts.agreement_grid(comparison))]
        if comparison.test is not None:
            parts += [_tag("h3", "On the test set"), _table(accuracy_table(comparison, on_test=True))]
    if stability:
        parts += [_tag("h2", "Stability"), _tag("p", stability.summary)]
        parts += [
            _chart(draw(stability, view.colours)) for draw in (charts.inclusion_bars, charts.effect_spread)
        ]
    parts += [_tag("h2", "Methods"), _tag("p", methods_paragraph(problem, path, at, comparison, stability))]
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{_tag('title', f'varsift report: {problem.target}')}<style>{STYLE}</style>"
        f"<script>{get_plotlyjs()}</script></head><body>{''.join(parts)}</body></html>"
    )


def methods_paragraph(
    problem: Problem,
    path: Path,
    at: float,
    comparison: Comparison | None = None,
    stability: Stability | None = None,
) -> str:
    """What was done, for a paper."""
    model, offered = path.at(at), path.offers(problem.rows.outcome)
    values = [(option, path.options.get(option.name, option.default)) for option in offered]
    settings = "; ".join(
        f"{o.label.lower()}: {o.choices.get(v, 'custom') if o.choices else v}"
        for o, v in values
        if v is not None
    )
    how_chosen = ""
    if path.cv is not None and (path.tuning or at != path.preferred):
        rules = {
            "min": "the least cross-validated error",
            "1se": "cross-validation with the one-standard-error rule",
        }
        how_chosen = {path.cv_choice(rule): f", chosen by {words}" for rule, words in rules.items()}.get(
            at, ""
        )
    sentences = [
        _data_sentence(problem),
        "Variables were selected in varsift with the method "
        f"{quote(path.title)}{f' ({settings})' * bool(settings)} at {path.knob.name} = "
        f"{number(at)}{how_chosen}, which kept {_kept(model)}.",
    ]
    if model.coefficients is not None:
        forced = list(compress(problem.terms, problem.rows.forced))
        kind = "logistic" if getattr(model.predictor, "link", "") == "logit" else "linear"
        always = f", with {listing(forced)} always kept" if forced else ""
        sentences.append(f"The model is a {kind} regression{always}.")
    if comparison:
        sentences.append(
            f"Out-of-sample accuracy was estimated by {comparison.folds}-fold cross-validation, with the "
            "same folds for all methods and with selection and any automatic tuning repeated inside each "
            "training set."
        )
    if stability:
        sentences.append(
            f"The selection was repeated on {len(stability.kept):,} bootstrap resamples. {stability.summary}"
        )
    if not problem.rows.wide and model.coefficients is not None:
        sentences.append(
            "Intervals and p-values are those of the full model, because selection biases those of a "
            "selected one."
        )
    return " ".join(sentences)


def _data_sentence(problem: Problem) -> str:
    rows, outcome = problem.rows, problem.rows.outcome
    event = f" (event: {quote(outcome.event)})" if outcome.event is not None else ""
    held = (
        f" A further {problem.test_rows.n:,} rows were held out as a test set." if problem.test_rows else ""
    )
    gaps = " Gaps were filled with the training mean or commonest level." if rows.encoding.fills else ""
    kind = f"{len(outcome.classes)} classes" if outcome.classes else "a quantity"
    return (
        f"The outcome {quote(problem.target)}{event} was modelled as {kind}, "
        f"with {counted(len(problem.terms), 'candidate term')}, on {problem.n_rows:,} of "
        f"{problem.losses.total:,} rows.{gaps}{held}"
    )


def _kept(model: Model) -> str:
    return (
        f"{counted(len(model.selected), 'term')}: {listing(model.selected, 30)}"
        if model.selected
        else "no variables"
    )


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>" if words else ""


def _notices(result: Model | Problem) -> str:
    return (
        f"<ul>{''.join(_tag('li', str(notice)) for notice in result.notices)}</ul>" if result.notices else ""
    )


def _table(table: pd.DataFrame) -> str:
    return table.to_html(
        index=False, border=0, escape=True, na_rep="", float_format=lambda value: number(value, 5)
    )


def _chart(chart: go.Figure) -> str:
    body = chart.update_layout(template="plotly_white").to_html(
        full_html=False, include_plotlyjs=False, config={"displayModeBar": False}
    )
    return f"<figure>{body}{_tag('figcaption', charts.caption(chart))}</figure>"
