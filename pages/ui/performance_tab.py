"""The tab that shows how the model does on rows that its method did not see."""

from functools import partial

import streamlit as st

from core import charts, export, formatting, inspection

from . import show, widgets
from .point import Point


def draw(point: Point) -> None:
    work = partial(inspection.Performance, point.path, point.at)
    performance = point.study.at_point("performance", point.recipe, work, "Cross-validating")
    show.figures(export.performance_figures(performance))
    left, right = st.columns(2)
    with left:
        show.chart(charts.prediction_chart(performance.scored, performance.family), "predictions")
    if performance.calibrations:
        with right:
            show.chart(charts.calibration(performance.calibrations), "calibration")
    if performance.has_threshold:
        _threshold(performance)
    st.caption(
        f"Each row is predicted by the whole method on the other {performance.folds - 1} folds. A point that "
        "was picked for its error flatters itself a little: the Compare page allows for that."
    )
    widgets.folded("The error at every point of the slider", "cv-box", partial(cross_validation, point))


def _threshold(performance: inspection.Performance) -> None:
    classes, position = performance.family.classes, 1
    with st.container(border=True):
        if len(classes) > 2:
            shown = widgets.view("threshold-class", 0, among=range(len(classes)))
            position = st.selectbox(
                "Class", range(len(classes)), format_func=lambda i: str(classes[i]), width=200, **shown
            )
        usual = performance.usual_threshold(position)
        label = f"Call a row {show.literal(classes[position])} from a probability of"
        threshold = st.slider(
            label, 0.0, 1.0, step=0.01, **widgets.view(f"threshold-{position}-{usual}", usual)
        )
        show.figures(export.threshold_figures(performance, position, threshold))
    if len(classes) > 2:
        show.chart(charts.confusion_map(performance.scored, performance.family), "confusion")


def cross_validation(point: Point) -> None:
    path, space = point.study.validated(point.recipe), point.study.space

    def go_to(at: float) -> None:
        is_default = at == path.default_knob
        space.do(space.analysis.with_point(point.recipe.method, None if is_default else at))

    show.chart(charts.cv_curve(point.view), "cv-curve")
    with st.container(horizontal=True):
        for rule, words in {"min": "Least error", "1se": "Simplest within one standard error"}.items():
            choice = path.cv_choice(rule)
            label = f"{words}: {path.knob.name} = {formatting.number(choice)}"
            st.button(label, key=f"cv-{rule}", on_click=go_to, args=[choice])
    show.csv_button(export.cv_table(path).csv, "cross-validation")
