"""Use a model: on new rows, or elsewhere."""

import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

import core as vs
from core import Model, export, formatting
from pages.ui import downloads, lineup, reading, show, sources
from pages.ui.cache import private
from pages.ui.study import Study, other_table
from pages.ui.workspace import Upload, Workspace, workspace

MAX_TYPED, MAX_NAMED = 60, 20  # variables
STEPS = 50  # of a field's buttons, across the training range
PREVIEW_ROWS, PREVIEW_COLUMNS = 1_000, 100
ORIGINS = ("From this data", "From a model file")


def ask_value(name: str, levels: Sequence[Any], typical: float, low: float, high: float) -> Any:
    common: dict[str, Any] = {"key": f"typed-{hash((name, low, high, levels))}", "width": 170}
    if levels:
        return st.selectbox(show.literal(name), levels, int(typical), **common)
    start = float(f"{typical:.{formatting.significant_digits(low, high - low, 3)}g}")
    step = float(f"{(high - low or 1) / STEPS:.0e}")
    about = f"From {low:g} to {high:g} in training."
    return st.number_input(show.literal(name), value=start, step=step, format="%g", help=about, **common)


def typed_values(model: Model) -> None:
    variables = model.encoding.variables
    if len(variables) > MAX_TYPED:
        st.write(f"This model needs {len(variables):,} values. Upload a file instead.")
        return
    with st.container(horizontal=True):
        row = {
            variable.name: ask_value(variable.name, variable.levels, typical, low, high)
            for variable, typical, (low, high) in zip(variables, model.typical_values, model.ranges)
        }
    result = model.predict(pd.DataFrame([row])).iloc[0]
    with st.container(horizontal=True, border=True):
        answer = "–" if pd.isna(result.prediction) else model.family.prediction_text(result.prediction)
        st.metric(f"Predicted {show.literal(model.outcome.name)}", show.safe(answer))
        if pd.notna(result.get("lower")):
            about = (
                "Where 95% of new outcomes should fall. It takes the variables as chosen in advance."
                if model.margin is None
                else "Where 95% of new outcomes should fall, going by the errors on rows that the method did "
                "not see."
            )
            st.metric(
                "95% prediction interval",
                f"{formatting.number(result.lower, 4)} to {formatting.number(result.upper, 4)}",
                help=about,
            )
        for label in model.family.classes:
            if pd.notna(result.get(f"p_{label}")):
                st.metric(f"Probability of {show.literal(label)}", f"{result[f'p_{label}']:.1%}")
    if result["flags"]:
        st.warning(show.safe(result["flags"]) + ".", icon=":material/warning:")


def uploaded_rows(space: Workspace, model: Model) -> None:
    about = "Columns are matched by name, in any order. Other columns are passed through."
    sources.uploader(
        "Rows to predict: CSV, Excel or Parquet",
        "rows-upload",
        lambda file: space.picks.update(rows=file),
        help=about,
    )
    if not (upload := space.picks.get("rows")):
        return

    def read() -> vs.Table:
        return other_table(upload, "rows", model.read_rows, model.encoding.habits)

    reading.of_second_file(upload, read, lambda changed: space.picks.update(rows=changed))
    table = read()
    scored = private("predictions", 1, (upload, model)).get(
        "predictions", lambda: export.with_predictions(model, table), "Predicting"
    )
    result = scored.iloc[:, : scored.shape[1] - table.frame.shape[1]]
    predicted, flagged = result.iloc[:, 0].notna().sum(), (result.iloc[:, -1] != "").sum()
    st.markdown(
        f"{show.literal(upload.name)}: {predicted:,} of {len(result):,} rows predicted, {flagged:,} flagged."
    )
    show.notices(table.notices)
    digits = dict.fromkeys(result.select_dtypes("float"), st.column_config.NumberColumn(format="%.6g"))
    show.frame(scored.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS], column_config=digits)
    show.csv_button(lambda: export.safe_csv(scored), "predictions", "Download all the predictions")


def saved_model(space: Workspace) -> Model | None:
    def keep(file: Upload) -> None:
        st.session_state.model_file = file

    sources.uploader("A model file saved by varsift", "model-upload", keep, max_upload_size=50)
    if not (file := st.session_state.get("model_file")):
        return None
    return private("model", 1, file.token).get(
        "model", lambda: vs.load_model(io.BytesIO(file.content)), "Loading the model"
    )


def main() -> None:
    space = workspace()
    show.heading("Predict and export", "Score new rows, and take the model away.")
    study = recipe = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = space.picks.get("origin", ORIGINS[space.source is None])
        origin = space.picks["origin"] = st.segmented_control(
            "Use a model", ORIGINS, default=start, required=True, key=space.key("origin")
        )
        if origin == ORIGINS[0]:
            study = Study(space)
            recipe = lineup.choose_model(study)
    model = study.predicting_model(recipe) if study and recipe else saved_model(space)
    if model is None:
        return
    kept = ", ".join(map(show.literal, model.selected[:MAX_NAMED]))
    if len(model.selected) > MAX_NAMED:
        kept += " and more"
    described = model.description if study else show.literal(model.description)
    st.markdown(f"{described} predicts {show.literal(model.outcome.name)} from {kept or 'no variables'}.")
    if model.outcome.levels:
        st.caption(show.safe(model.outcome.description))
    if study:
        show.notices(notice for notice in model.notices if notice.serious)
    else:  # a file's text is a user's text
        for notice in model.notices:
            st.caption(show.literal(notice))
    labels = ["Type values", "Upload rows", "Export"] if study else ["Type values", "Upload rows"]
    typed, uploaded, *rest = st.tabs(labels, key="predict-tabs", on_change="rerun")
    if typed.open:
        with typed:
            typed_values(model)
    if uploaded.open:
        with uploaded, show.refusals():
            uploaded_rows(space, model)
    if study and recipe and rest[0].open:
        with rest[0]:
            downloads.offer(study, recipe)


main()
