"""Would another sample of rows have given the same model?"""

import streamlit as st

from core import Stability, charts, export, validation
from pages.ui import lineup, show
from pages.ui.study import Study
from pages.ui.workspace import workspace

SHUFFLES = 100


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


def main() -> None:
    show.heading("Stability", "Would another sample of rows have given the same model?")
    study = Study(workspace())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe = lineup.choose_model(study)
        about = (
            "A half-sample is half of your rows or, for a method that starts from the full model, half of "
            "those that it can spare. A bootstrap sample is drawn with replacement: it shows how far the "
            "coefficients spread, but keeps noise far too often."
        )
        kinds = validation.RESAMPLINGS
        resamples = st.selectbox(
            "Resamples", [50, 200, 500, 1000], 1, key="resamples", width=120, **show.KEPT
        )
        kind = st.selectbox(
            "Drawn as",
            list(kinds),
            0,
            kinds.__getitem__,
            key="resampling",
            help=about,
            width=190,
            **show.KEPT,
        )
        about = "Another seed draws other resamples."
        seed = st.selectbox("Seed", range(10), key="seed", help=about, width=90, **show.KEPT)
    view, result = study.view(recipe), study.stability(recipe, kind, resamples, seed)
    st.info(f"**{result.model.description}.** {show.safe(result.summary)}", icon=":material/repeat:")
    if result.failed:
        st.warning(f"The method could not run on {result.failed:,} resamples, which are not counted.")
    labels = [
        "Variables",
        f"Along {view.path.knob.name}",
        "Frequent models",
        "Stand-ins",
        "Shuffle the outcome",
    ]
    variables, along, models, pairs, shuffle = st.tabs(labels, key="stability-tabs", on_change="rerun")
    if variables.open:
        left, right = variables.columns(2)
        with left:
            show.chart(charts.inclusion_bars(result, view.colours), "inclusion")
            show.csv_button(export.inclusion_table(result).csv, "inclusion")
        with right:
            show.chart(charts.effect_spread(result, view.colours), "spread")
    if along.open:
        with along:
            show.chart(charts.inclusion_along(result, view), "along")
    if models.open:
        with models:
            frequent_models(result)
    if pairs.open:
        with pairs:
            substitutes(result)
    if shuffle.open:
        with shuffle:
            noise = study.stability(recipe, "halves", min(resamples, SHUFFLES), seed, shuffle=True)
            st.markdown(show.safe(noise.summary))
            show.chart(charts.inclusion_bars(noise, view.colours), "shuffled")


main()
