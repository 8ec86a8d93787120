"""Use a model: on new rows, or elsewhere."""

import io
from typing import Any

import pandas as pd
import streamlit as st

import core as vs
from core import Model, export, formatting
from pages.ui import downloads, lineup, show, sources
from pages.ui.memory import private
from pages.ui.study import Study, other_table
from pages.ui.workspace import Upload, Workspace, workspace

MAX_TYPED = 60
PREVIEW_ROWS = 1_000
ORIGINS = ("From this data", "From a model file")


def typed_values(model: Model) -> None:
    encoding = model.encoding
    if len(encoding.variables) > MAX_TYPED:
        st.write(f"This model needs {len(encoding.variables):,} values. Upload a file instead.")
        return
    row: dict[str, Any] = {}
    with st.container(horizontal=True):
        for j, (name, (low, high)) in enumerate(zip(encoding.variables, model.ranges)):
            common: dict[str, Any] = {
                "key": f"typed-{hash((name, low, high, encoding.levels.get(j)))}",
                "width": 170,
            }
            if j in encoding.levels:
                row[name] = st.selectbox(show.literal(name), encoding.levels[j], **common)
            else:
                about = f"From {low:g} to {high:g} in training."
                start = float(
                    f"{model.typical_values[j]:.{3 + len(f'{abs(low) / (high - low or 1):.0f}') - 1}g}"
                )
                step = float(f"{(high - low or 1) / 50:.0e}")
                row[name] = st.number_input(
                    show.literal(name), value=start, step=step, format="%g", help=about, **common
                )
    result = model.predict(pd.DataFrame([row])).iloc[0]
    with st.container(horizontal=True, border=True):
        answer = (
            show.literal(result.prediction)
            if model.outcome.classes
            else formatting.number(result.prediction, 4)
        )
        st.metric(f"Predicted {show.literal(model.outcome.name)}", answer)
        if "lower" in result:
            about = (
                "Where 95% of new outcomes should fall. It takes the variables as chosen in advance, so is "
                "a little too narrow."
            )
            st.metric(
                "95% prediction interval",
                f"{formatting.number(result.lower, 4)} to {formatting.number(result.upper, 4)}",
                help=about,
            )
        for label in model.outcome.classes:
            if f"p_{label}" in result:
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
    table = other_table(upload, "rows", space)
    result = private("predictions", 1, (upload.token, model)).get(
        "predictions", lambda: model.predict(table), "Predicting"
    )
    missed, flagged = result.prediction.isna().sum(), (result["flags"] != "").sum()
    st.markdown(
        f"{show.literal(upload.name)}: {len(result) - missed:,} of {len(result):,} rows predicted, "
        f"{flagged:,} flagged."
    )
    show.notices(table.notices)
    scored = export.with_predictions(table.with_labels(table.frame.columns), result)
    show.table(scored.iloc[:PREVIEW_ROWS, :100])
    show.csv_button(scored, "predictions", "Download all the predictions")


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
    model = study.model(recipe) if study and recipe else saved_model(space)
    if model is None:
        return
    kept = ", ".join(map(show.literal, model.selected[:20])) + (" and more" * (len(model.selected) > 20))
    described = model.description if study else show.literal(model.description)
    st.markdown(f"{described} predicts {show.literal(model.outcome.name)} from {kept or 'no variables'}.")
    if study:
        show.notices(notice for notice in model.notices if notice.serious)
    else:  # a file's text is a user's text
        for notice in model.notices:
            st.caption(show.literal(notice))
    typed, uploaded, *rest = st.tabs(
        ["Type values", "Upload rows", *["Export"] * bool(study)], key="predict-tabs", on_change="rerun"
    )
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
