"""One HTML file that opens offline and contacts no host."""

from collections.abc import Collection
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from .. import charts
from ..inspection import term_checks
from ..models import Model
from ..path import Path
from ..problem import Problem
from ..validation.comparison import Comparison
from ..validation.stability import Stability
from .paragraph import data_sentence, kept_terms, methods_paragraph
from .tables import ResultTable, accuracy_table, model_table, steps_table, term_checks_table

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
    at: float | None = None,
    comparison: Comparison | None = None,
    stability: Stability | None = None,
    source: str = "",
    truth: Collection[str] | None = None,
) -> str:
    """`at` is a point set by hand, `source` says where the data came from, and `truth` is a simulation's."""
    point = path.default_knob if at is None else at
    model = path.at(point)
    view = charts.PathView(path, charts.term_colours(problem))
    parts = [_tag("h1", f"Which variables explain {problem.target}?"), _tag("p", source)]
    result = f"{model.description} keeps {kept_terms(model)}. {model.outcome.description}"
    parts += [_tag("h2", "Result"), _tag("p", result), _notices(model), _table(model_table(model, problem))]
    if model.coefficients is None:
        outline = charts.tree_outline(model, view.colours)
        parts.append(f"<figure>{outline}{_tag('figcaption', charts.tree_caption(model))}</figure>")
    parts += [
        _tag("h2", "Data"),
        _tag("p", data_sentence(problem)),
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
        parts += [_table(steps_table(path, point)), _tag("p", path.stop_reason(point) or "")]
    parts += [
        _tag("h2", "Fit on the training rows"),
        _chart(charts.fit_charts(model.in_sample(), model.family)[0]),
    ]
    if (checks := term_checks(model)) is not None:
        parts += [_table(term_checks_table(checks)), _tag("p", model.family.term_checks_meaning)]
    if comparison:
        parts += [
            _tag("h2", "Comparison"),
            _tag("p", comparison.verdict),
            _tag("p", comparison.optimism),
            _table(accuracy_table(comparison, truth=truth)),
        ]
        parts += [_tag("p", f"{label}: {note}") for label, note in comparison.table.note.items() if note]
        parts += [_chart(charts.error_against_size(comparison)), _chart(charts.agreement_grid(comparison))]
        if comparison.test is not None:
            parts += [
                _tag("h3", "On the test set"),
                _table(accuracy_table(comparison, on_test=True, truth=truth)),
            ]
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


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>" if words else ""


def _notices(result: Model | Problem) -> str:
    return (
        f"<ul>{''.join(_tag('li', str(notice)) for notice in result.notices)}</ul>" if result.notices else ""
    )


def _table(table: ResultTable) -> str:
    return table.text.to_html(index=False, border=0, escape=True) if len(table.values) else ""


def _chart(chart: go.Figure) -> str:
    body = chart.update_layout(template="plotly_white").to_html(
        full_html=False, include_plotlyjs=False, config={"displayModeBar": False}
    )
    return f"<figure>{body}{_tag('figcaption', charts.caption(chart))}</figure>"
