"""The files that a visitor can take away. All are made in memory."""

from collections.abc import Callable

import streamlit as st

from core import Sample, export

from . import show, widgets
from .study import Study


def offer(study: Study) -> None:
    model, script = study.predicting_model(study.in_hand), study.code(study.in_hand, with_comparison=True)
    report, *others = st.columns(4)
    files: list[tuple[str, str, Callable[[], str | bytes], str]] = [
        (
            "Model file",
            "varsift-model.json",
            model.to_json,
            "JSON with no training rows. Load it here, or with `varsift.load_model`.",
        ),
        (
            "Python script",
            "varsift-analysis.py",
            lambda: script,
            "Repeats this selection and the comparison with the varsift package.",
        ),
        (
            "R script",
            "varsift-refit.zip",
            lambda: export.r_bundle(model),
            "Refits the final model in plain R. Comes with the rows that it needs.",
        ),
    ]
    for column, file in zip(others, files):
        with column:
            _button(*file)
    whole = st.toggle(
        "Put the comparison and stability in the report",
        True,
        key="whole-report",
        help="As set on their pages.",
    )
    source = study.space.source
    results = study.for_report(whole)  # now, with progress, and not while the report downloads
    table = study.paper_table(study.in_hand)
    credit = study.space.name + (f". Data: {source.credit}." if isinstance(source, Sample) else "")
    with report:
        about = "One HTML file that opens offline, and prints: data, method, table, performance and cautions."
        _button(
            "Report",
            "varsift-report.html",
            lambda: export.html_report(*results, credit, study.truth, table),
            about,
            True,
        )
    st.subheader("Methods paragraph", anchor=False)
    show.text(export.methods_paragraph(*results), "paragraph")
    st.subheader("Table", anchor=False)
    show.paper_table(table)
    show.paper_downloads(table)
    widgets.folded("Show the Python script", "python-box", lambda: show.text(script, "python", "python"))
    widgets.folded("Show the R script", "r-box", lambda: show.text(export.r_script(model)[0], "r", "r"))


def _button(
    label: str, file: str, make: Callable[[], str | bytes], about: str, primary: bool = False
) -> None:
    show.download(label, make, file, type="primary" if primary else "secondary", width="stretch")
    st.caption(about)
