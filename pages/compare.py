"""The methods on the same rows and folds."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from core import Comparison, charts, export, validation
from pages.ui import grouping, lineup, show, test_set, widgets
from pages.ui.study import Study
from pages.ui.visitors import workspace


def accuracy(study: Study, result: Comparison) -> None:
    show.chart(charts.error_against_size(result), "error-size")
    show.table(export.accuracy_table(result, truth=study.truth), "comparison", height="content")
    st.caption(
        f"From {result.design}, with each method's selection and tuning done "
        "afresh inside every fold. The difference from the best is paired by fold. As good means within the "
        "median of those standard errors, or 1%. A point that you set by hand stays fixed, which flatters it "
        "if you chose it by its error."
    )
    if optimism := study.optimism(result):
        st.caption(f"{show.safe(study.problem.grouping)} {show.safe(optimism)}")
    for label, note in result.table.note.items():
        if note:
            name = "the full model" if label == "full" else show.literal(label)
            st.caption(f"Not shown: {name}. {show.safe(note)}")


def kept(study: Study, result: Comparison) -> None:
    show.chart(charts.agreement_grid(result, study.truth or ()), "grid")
    show.csv_button(export.kept_table(result).csv, "kept")


def predictions(result: Comparison, on_test: bool) -> None:
    scored = result.test_predictions if on_test else result.predictions
    labels = list(scored)
    starts = {"Model": 0, "Beside": labels.index("full") if "full" in labels else 0}
    for column, (side, start) in zip(st.columns(2), starts.items()):
        with column:
            label = st.selectbox(side, labels, start, key=f"predictions-of-{side}", **show.KEPT)
            show.chart(
                charts.prediction_chart(scored[label], result.problem.outcome_family), f"predictions-{side}"
            )


def out_of_fold(study: Study, result: Comparison) -> None:
    predictions(result, on_test=False)
    st.caption("Each row is predicted by the model of the folds that left it out.")


def on_test_set(study: Study, result: Comparison) -> None:
    show.notices(notice for notice in study.notices() if notice.kind.startswith("test"))
    show.table(export.accuracy_table(result, on_test=True, truth=study.truth), "test-set", height="content")
    st.caption("These rows were kept out of every fit. Choosing a model by this table would use them up.")
    predictions(result, on_test=True)


def compared_row_by_row(study: Study) -> Comparison:
    place = st.empty()

    def show_rows(finished: Mapping[str, validation.Assessment]) -> None:
        with place.container():
            st.caption(
                f"{len(finished)} of {len(study.compared)} methods are done. The verdict waits for all."
            )
            show.cells(export.accuracy_so_far(study.problem, finished), height="content")

    result = study.comparison(show_rows)
    place.empty()
    return result


def main() -> None:
    space = workspace()
    show.heading("Compare", "Every method on the same rows and folds, judged on rows that it did not see.")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        choices = st.container(horizontal=True, vertical_alignment="bottom", key="lineup")
        with st.popover("Test set", icon=":material/call_split:"):
            test_set.choose(space)
    study = Study(space)
    with choices:
        lineup.choose(study)
    if not study.compared:
        st.info("Choose at least one method to compare.")
        return
    grouping.ask(space, study.notices())
    result = compared_row_by_row(study)
    is_in_doubt = any(notice.kind == grouping.QUESTION for notice in study.notices())
    verdict = "If the rows are independent: " * is_in_doubt + show.safe(result.verdict)
    (st.info if is_in_doubt else st.success)(verdict, icon=":material/balance:")
    show.notices(
        replace(notice, message=f"{label}: {notice}")
        for label, model in result.models.items()
        for notice in model.notices
        if notice.kind == "not_proven"
    )
    panels = {"Errors": accuracy, "What each kept": kept, "Predictions": out_of_fold}
    if result.test is not None:
        panels["Test set"] = on_test_set
    widgets.tabs({label: partial(panel, study, result) for label, panel in panels.items()}, "compare-tabs")


main()
