"""One HTML file that opens offline, contacts no host, and prints on A4."""

from collections.abc import Collection, Iterable, Iterator
from html import escape

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from .. import charts
from ..inspection import Performance, term_checks
from ..models import LinearModel, Model
from ..path import Path
from ..problem import Problem
from ..support.errors import Notice, VarsiftError, counted, listing, quote
from ..validation.comparison import Comparison
from ..validation.stability import Stability
from .documents import as_html
from .paper import PaperTable, paper_table
from .paragraph import data_sentence, kept_terms, method_sentences
from .references import cited_in
from .tables import ResultTable, accuracy_table, performance_figures, term_checks_table, threshold_figures
from .take_away import TAKE_AWAY

POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
WIDTH = 680  # pixels: A4 within its margins
STYLE = f"""
@page {{ size: A4; margin: 15mm }}
body {{ font: 15px/1.5 system-ui, sans-serif; color: #1d2433; max-width: {WIDTH}px; margin: 2.5rem auto }}
@media screen {{ body {{ padding: 0 1rem }} figure, section {{ overflow-x: auto }} }}
@media print {{ body {{ margin: 0 auto; font-size: 13.5px }} }}
h1 {{ line-height: 1.2; font-size: 1.7em }} h1, p, li {{ overflow-wrap: anywhere }}
h2 {{ margin-top: 1.8rem; font-size: 1.25em; border-bottom: 1px solid #dde1e8 }}
h2, h3 {{ break-after: avoid }}
section {{ margin: 1rem 0; break-inside: avoid }} section .varsift-paper {{ font-size: 11.5px }}
section .varsift-paper :is(th, td) {{ padding-inline: 5px }}
.dataframe {{ border-collapse: collapse; font-size: 12px; width: 100%; break-inside: avoid }}
.dataframe :is(th, td) {{ padding: 3px 6px; text-align: right; border-bottom: 1px solid #e6e9ef }}
.dataframe :is(th, td):first-child {{ text-align: left }}
figure {{ position: relative; margin: 1.2rem 0; break-inside: avoid }}
figcaption {{ color: #566073; font-size: 12.5px }}
"""
# What the sentences on the data have said already, or only the app can act on.
NOT_CAUTIONS = "marked", "filled", "skipped", "keeps_all", "numeric_header", "wide"
OF_THE_DATA = "left_out", "missing_outcome", "no_weight", "no_exposure", "no_status"
NOT_CAUSES = Notice(
    "association",
    "The estimates are associations, given the other variables in the model. A variable that was dropped may "
    "still matter, and one that was kept need not be a cause.",
)


def html_report(
    problem: Problem,
    path: Path,
    at: float | None = None,
    comparison: Comparison | None = None,
    stability: Stability | None = None,
    source: str = "",
    truth: Collection[str] | None = None,
    table: PaperTable | None = None,
) -> str:
    """`at` is a point set by hand, `source` says where the data came from, and `truth` is a simulation's.

    `table` is the model's, if that is at hand.
    """
    point = path.default_knob if at is None else at
    model, view = path.at(point), charts.PathView(path, charts.term_colours(problem), truth)
    performance = _cross_validated(path, point)
    sections = {
        "Summary": [_tag("p", _summary(problem, model, performance))],
        "Data": _data(problem, source),
        "Method": [_tag("p", method_sentences(problem, path, at)), _chart(charts.coefficient_path(view))],
        "The model": _model(model, table or paper_table(model), view),
        "Performance on new rows": _performance(performance, model),
        "Stability": _stability(stability, view),
        "Other methods": _comparison(comparison, truth),
        "Cautions": [_list(map(str, _cautions(problem, model)))],
    }
    bodies = {heading: "".join(parts) for heading, parts in sections.items()}
    bodies["References"] = _list(cited_in(" ".join(bodies.values())))
    title = f"Which variables explain {problem.target}?"
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">{_tag("title", title)}'
        f"<style>{STYLE}{TAKE_AWAY.style}</style><script>{get_plotlyjs()}</script>"
        f"<script>{TAKE_AWAY.script}</script></head><body>{_tag('h1', title)}"
        f"{''.join(_tag('h2', heading) + body for heading, body in bodies.items() if body)}</body></html>"
    )


def _cross_validated(path: Path, point: float) -> Performance | str:
    """Or why it cannot be."""
    try:
        return Performance(path, point)
    except VarsiftError as error:
        return str(error)


def _summary(problem: Problem, model: Model, performance: Performance | str) -> str:
    candidates = counted(len(problem.terms), "candidate")
    sentences = [f"Of {candidates} in {problem.n_rows:,} rows, the selection kept {kept_terms(model)}."]
    if isinstance(performance, Performance):
        figures = [f"{name} {value}" for name, value in performance_figures(performance).items()]
        sentences.append(f"On rows that it did not see: {', '.join(figures)}.")
    if any(notice.serious for notice in _cautions(problem, model)):
        sentences.append("Some of the cautions at the end are serious.")
    return " ".join(sentences)


def _data(problem: Problem, source: str) -> Iterator[str]:
    said = [str(notice) for notice in problem.notices if notice.kind in OF_THE_DATA]
    yield _tag("p", source)
    yield _tag("p", " ".join([data_sentence(problem), *said]))
    yield _tag("p", f"The candidates were {listing(problem.terms, 60)}.")


def _model(model: Model, table: PaperTable, view: charts.PathView) -> Iterator[str]:
    yield f"<section>{as_html(table)}</section>"
    if not isinstance(model, LinearModel):
        outline = charts.tree_outline(model, view.colours)
        yield f"<figure>{outline}{_tag('figcaption', charts.tree_caption(model))}</figure>"
    elif model.selected:
        yield _chart(charts.forest(model, table.values))
    yield from map(_chart, charts.fit_charts(model.in_sample(), model.family)[:1])
    if (checks := term_checks(model)) is not None:
        yield _tag("p", model.family.term_checks_meaning) + _table(term_checks_table(checks))


def _performance(performance: Performance | str, model: Model) -> Iterator[str]:
    if isinstance(performance, str):
        yield _tag("p", f"It could not be measured. {performance}")
        return
    yield _tag(
        "p",
        f"Each row was predicted in {performance.folds}-fold cross-validation, with the selection repeated "
        "in each training set. The charts show how well the predictions tell the rows apart, and how well "
        "they are calibrated (Steyerberg et al., 2010). The method's setting was held fixed, so if it was "
        "picked for its error, these figures are a little too good.",
    )
    yield _table(ResultTable(pd.DataFrame([performance_figures(performance)])))
    if len(performance.scored.means) == 2:
        threshold = performance.usual_threshold(1)
        figures = threshold_figures(performance, 1, threshold).items()
        shares = ", ".join(f"{name} {share} ({rows})" for name, (share, rows) in figures)
        yield _tag(
            "p",
            f"Calling a row {quote(model.family.classes[1])} from a probability of {threshold:.0%} gives "
            f"{shares}.",
        )
    yield _chart(charts.prediction_chart(performance.scored, model.family))
    if performance.calibrations:
        yield _chart(charts.calibration(performance.calibrations))


def _stability(stability: Stability | None, view: charts.PathView) -> Iterator[str]:
    if stability:
        yield _tag("p", stability.summary)
        yield _chart(charts.inclusion_bars(stability, view.colours, view.truth or ()))


def _comparison(comparison: Comparison | None, truth: Collection[str] | None) -> Iterator[str]:
    if not comparison:
        return
    yield _tag(
        "p",
        f"All were judged by the same {comparison.design}, with selection and "
        "tuning repeated inside each training set.",
    )
    yield _tag("p", comparison.verdict) + _tag("p", comparison.optimism)
    yield _chart(charts.error_against_size(comparison)) + _table(accuracy_table(comparison, truth=truth))
    yield from (_tag("p", f"{label}: {note}") for label, note in comparison.table.note.items() if note)
    if comparison.test is not None:
        yield _tag("h3", "On the test set") + _table(accuracy_table(comparison, on_test=True, truth=truth))


def _cautions(problem: Problem, model: Model) -> list[Notice]:
    own = [notice for notice in model.notices if notice.kind not in NOT_CAUTIONS]
    said = {*NOT_CAUTIONS, *OF_THE_DATA, *(notice.kind for notice in own)}
    notices = [*own, *(notice for notice in problem.notices if notice.kind not in said)]
    return [*sorted(notices, key=lambda notice: not notice.serious), NOT_CAUSES]


def _tag(name: str, words: str) -> str:
    return f"<{name}>{escape(words)}</{name}>" if words else ""


def _list(items: Iterable[str]) -> str:
    inside = "".join(_tag("li", item) for item in items)
    return f"<ul>{inside}</ul>" if inside else ""


def _table(table: ResultTable) -> str:
    return (
        f"<section>{table.text.to_html(index=False, border=0, escape=True)}</section>"
        if len(table.values)
        else ""
    )


def _chart(chart: go.Figure) -> str:
    body = chart.update_layout(template="plotly_white", width=WIDTH).to_html(
        full_html=False, include_plotlyjs=False, config=TAKE_AWAY.chart_config
    )
    return f"<figure>{body}{TAKE_AWAY.save_buttons}{_tag('figcaption', charts.caption(chart))}</figure>"
