"""Choose the data, the outcome and each column's role."""

from functools import partial

import streamlit as st

from core import Table, VarsiftError, charts, export, formatting
from pages.ui import grouping, outcome, questions, reworking, roles, show, sources, terms, to_do, widgets
from pages.ui.study import Study, table_of
from pages.ui.visitors import workspace

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100
OTHER_FIGURES = {  # of the full model
    "likelihood_ratio": "likelihood ratio",
    "sigma": "residual SD",
    "log_loss": "log loss",
    "dispersion": "dispersion",
    "aic": "AIC",
}


def rows_used(study: Study) -> None:
    problem = study.problem
    lines = [
        f"**{problem.n_rows:,} of {len(study.table.frame):,} rows** are used, the same for every model, "
        f"with **{formatting.counted(len(problem.terms), 'candidate variable')}**."
    ]
    if problem.outcome_family.outcome.logged:
        lines.append("The outcome is logged. Predictions are in its own units.")
    if problem.tally:
        lines.append(show.safe(problem.tally))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("  \n".join(lines), width="stretch")
        questions.offer(study)
        if st.button(
            "Watch variables drop", type="primary", icon=":material/arrow_forward:", icon_position="right"
        ):
            st.switch_page("lasso.py" if problem.rows.wide else "pac.py")
    grouping.tell(study.space, problem)
    to_do.offer(study, study.notices())


def correlations(study: Study) -> None:
    show.chart(study.remember("correlations", lambda: charts.correlation_map(study.problem)), "correlations")


def full_model(study: Study) -> None:
    model = study.remember("full", lambda: study.problem.full, "Fitting the full model")
    family = model.family
    headline = "concordance" if family.concordance_name else "r2"
    names = {headline: family.headline_name, "adj_r2": family.criteria["adj_r2"], **OTHER_FIGURES}
    figures = {key: round(model.stats[key], 9) for key in names if key in model.stats}
    show.figures({names[key]: formatting.number(value, 4) for key, value in figures.items()})
    table = study.remember("full table", lambda: export.paper_table(model))
    show.paper_table(table)
    show.paper_downloads(table)


def preview(table: Table) -> None:
    shown = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    show.frame(shown)
    st.caption(
        f"The first {len(shown):,} of {len(table.frame):,} rows, and {shown.shape[1]:,} of "
        f"{table.frame.shape[1]:,} columns."
    )


def main() -> None:
    space = workspace()
    show.heading("Data", "Which variables does your regression need? Bring a table, or try a sample.")
    sources.choose(space)
    table = table_of(space)
    outcome.choose(space, table)
    study = None
    with st.container(), show.refusals("problem"):
        try:
            study = Study(space)
        except VarsiftError:
            show.notices(table.notices)
            raise
        rows_used(study)
    if not study:
        grouping.offer_way_out(space)
    problem = study.problem if study else None
    panels: widgets.Panels = {
        "Columns": lambda: roles.edit_columns(space, table, problem),
        "Gaps, logs and levels": lambda: reworking.choose(space, problem),
        "Powers and interactions": lambda: terms.choose(space, problem),
        "Preview": lambda: preview(table),
    }
    if study:
        panels |= {"Correlations": partial(correlations, study), "Full model": partial(full_model, study)}
    widgets.tabs(panels, "data-tabs")


main()
