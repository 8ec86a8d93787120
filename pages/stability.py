"""Would another sample of rows have given the same model?"""

import streamlit as st

from core import Stability, charts
from pages.ui import lineup, show
from pages.ui.study import Study
from pages.ui.workspace import workspace

SHARE = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
SHUFFLES = 100


def frequent_models(result: Stability) -> None:
    models = result.models[(result.models.index < 10) | result.models.own]
    table = models.assign(
        terms=[", ".join(terms) or "(no variables)" for terms in models.terms],
        own=models.own.map({True: "✓", False: ""}),
    )
    table = table.rename(columns={"terms": "variables", "own": "yours"})[
        ["yours", "share", "size", "variables"]
    ]
    show.table(
        table,
        "models",
        column_config={"share": SHARE, "variables": st.column_config.TextColumn(width="large")},
    )


def substitutes(result: Stability) -> None:
    if result.substitutes.empty:
        st.write("No two variables clearly stand in for each other.")
        return
    table = result.substitutes.round(2).rename(
        columns={"exactly_one": "exactly one kept", "both": "both kept"}
    )
    show.table(table, "substitutes", column_config={"exactly one kept": SHARE, "both kept": SHARE})
    st.caption(
        "When one of a pair is kept, the other tends not to be. The data needs one of them, and cannot say "
        "which."
    )


def main() -> None:
    show.heading("Stability", "Would another sample of rows have given the same model?")
    study = Study(workspace())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe = lineup.choose_model(study)
        about = "Each is a bootstrap sample: as many rows as yours, drawn from yours with replacement."
        resamples = show.pick("Resamples", [50, 200, 500, 1000], 200, help=about, width=120)
        seed = show.pick("Seed", range(10), help="Another seed draws other resamples.", width=90)
    view, result = study.view(recipe), study.stability(recipe, resamples, seed)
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
            show.csv_button(result.inclusion.rename_axis("term").reset_index(), "inclusion")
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
            noise = study.stability(recipe, min(resamples, SHUFFLES), seed, shuffle=True)
            st.markdown(show.safe(noise.summary))
            show.chart(charts.inclusion_bars(noise, view.colours), "shuffled")


main()
