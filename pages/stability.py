"""Would another sample of rows have given the same model?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from core import Stability, charts, export, validation
from pages.ui import lineup, show, widgets
from pages.ui.study import Study
from pages.ui.visitors import workspace


def frequent_models(result: Stability) -> None:
    wide = {"variables": st.column_config.TextColumn(width="large")}
    show.table(export.frequent_models_table(result), "models", ["share"], column_config=wide)


def substitutes(result: Stability) -> None:
    if result.substitutes.empty:
        st.write("No two variables clearly stand in for each other.")
        return
    show.table(export.substitutes_table(result), "substitutes", ["exactly one kept", "both kept"])
    st.caption(
        "When one of a pair is kept, the other tends not to be. The data needs one of them, and cannot say "
        "which."
    )


def variables(result: Stability, view: charts.PathView) -> None:
    left, right = st.columns(2)
    with left:
        show.chart(charts.inclusion_bars(result, view.colours, view.truth or ()), "inclusion")
        show.csv_button(export.inclusion_table(result).csv, "inclusion")
    with right:
        show.chart(charts.effect_spread(result, view.colours), "spread")


def shuffled(study: Study, view: charts.PathView) -> None:
    noise = study.shuffled()
    st.markdown(show.safe(noise.summary))
    show.chart(charts.inclusion_bars(noise, view.colours), "shuffled")


def choose_resamples(study: Study) -> None:
    analysis, kinds = study.analysis, validation.RESAMPLINGS

    def bound(name: str) -> dict[str, Any]:
        return widgets.setting(name, getattr(analysis, name), lambda old, new: replace(old, **{name: new}))

    counts = widgets.including([100, 200, 500, 1000], analysis.resamples)
    st.selectbox("Resamples", counts, width=120, **bound("resamples"))
    about = (
        "A half-sample is half of your rows or, for a method that starts from the full model, half of "
        "those that it can spare. A bootstrap sample is drawn with replacement: it shows how far the "
        "coefficients spread, but keeps noise far too often. Groups of rows are drawn whole."
    )
    st.selectbox(
        "Drawn as", list(kinds), format_func=kinds.__getitem__, help=about, width=190, **bound("resampling")
    )
    seeds = widgets.including(range(10), analysis.seed)
    st.selectbox("Seed", seeds, help="Another seed draws other resamples.", width=90, **bound("seed"))


def main() -> None:
    show.heading("Stability", "Would another sample of rows have given the same model?")
    study = Study(workspace())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lineup.choose_model(study)
        choose_resamples(study)
    view, result = study.view(study.in_hand), study.stability()
    st.info(f"**{result.model.description}.** {show.safe(result.summary)}", icon=":material/repeat:")
    if result.failed:
        st.warning(f"The method could not run on {result.failed:,} resamples, which are not counted.")
    panels: widgets.Panels = {
        "Variables": lambda: variables(result, view),
        f"Along {view.path.knob.name}": lambda: show.chart(charts.inclusion_along(result, view), "along"),
        "Frequent models": lambda: frequent_models(result),
        "Stand-ins": lambda: substitutes(result),
        "Shuffle the outcome": lambda: shuffled(study, view),
    }
    widgets.tabs(panels, "stability-tabs")


main()
