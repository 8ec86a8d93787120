"""Use a model: on new rows, or elsewhere."""

import io
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import core as vs
from core import Model, export, formatting
from pages.ui import downloads, lineup, reading, show, widgets
from pages.ui.study import Study, uploaded_table
from pages.ui.visitors import workspace
from pages.ui.workspace import Workspace

MAX_TYPED, MAX_NAMED = 60, 20  # variables
STEPS = 50  # of a field's buttons, across the training range
PREVIEW_ROWS, PREVIEW_COLUMNS = 1_000, 100
FROM_DATA, FROM_FILE = "From this data", "From a model file"


def ask_value(name: str, levels: Sequence[Any], typical: float, low: float, high: float) -> Any:
    key = f"typed-{hash((name, low, high, levels))}"
    if levels:
        return st.selectbox(show.literal(name), levels, width=170, **widgets.view(key, levels[int(typical)]))
    start = float(f"{typical:.{formatting.significant_digits(low, high - low, 3)}g}")
    step = float(f"{(high - low or 1) / STEPS:.0e}")
    about = f"From {low:g} to {high:g} in training."
    return st.number_input(
        show.literal(name), step=step, format="%g", help=about, width=170, **widgets.view(key, start)
    )


def ask_times(model: Model) -> list[float] | None:
    """For a model that predicts survival."""
    if model.baseline is None:
        return None
    usual = " ".join(f"{time:.10g}" for time in model.baseline.usual_times)
    about = f"Separated by spaces, in the units of the outcome, up to {float(model.baseline.last_time):g}."
    typed = st.text_input("Survival at times", help=about, width=260, **widgets.view(f"times-{usual}", usual))
    try:
        return [float(time.strip(",;")) for time in typed.split()]
    except ValueError:
        raise vs.VarsiftError(
            "Write the times as numbers with spaces between them, such as 365 730."
        ) from None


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
        if name := model.outcome.exposure:
            shown = widgets.view(f"exposure-{hash(name)}", model.stats["median_exposure"])
            row[name] = st.number_input(
                f"Exposure: {show.literal(name)}", 0.0, step=1.0, format="%g", width=170, **shown
            )
    times = ask_times(model)
    result = model.predict(pd.DataFrame([row]), times).iloc[0]
    with st.container(horizontal=True, border=True):
        answer = "–" if pd.isna(result.prediction) else model.family.prediction_text(result.prediction)
        st.metric(show.safe(model.family.prediction_title), show.safe(answer))
        if pd.notna(result.get("rate")):
            st.metric(f"Rate per {show.literal(model.outcome.exposure)}", formatting.number(result.rate, 4))
        for name, chance in result.filter(regex="^survival_").dropna().items():
            st.metric(f"No event by {str(name).removeprefix('survival_')}", f"{chance:.1%}")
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
    label = "Rows to predict: CSV, Excel or Parquet"
    widgets.uploader(label, "rows-upload", lambda file: space.files.update(rows=file), help=about)
    upload = space.files.get("rows")
    if not upload:
        return
    read = partial(uploaded_table, space, "rows", upload, model.read_rows, model.encoding.habits)
    reading.offer(
        "rows", upload, read, lambda options: space.files.update(rows=replace(upload, reading=options))
    )
    table, times = read(), ask_times(model)
    scored = space.cache("predictions", 1, (upload, model, times)).get(
        "predictions", lambda: export.with_predictions(model, table, times), "Predicting"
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
    label = "A model file saved by varsift"
    widgets.uploader(label, "model-upload", lambda file: space.files.update(model=file), max_upload_size=50)
    file = space.files.get("model")
    if not file:
        return None
    return space.cache("model", 1, file.token).get("model", partial(vs.load_model, io.BytesIO(file.content)))


def main() -> None:
    space, study = workspace(), None
    show.heading("Predict and export", "Score new rows, and take the model away.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = FROM_FILE if space.source is None else FROM_DATA
        if (
            st.segmented_control(
                "Use a model", (FROM_DATA, FROM_FILE), required=True, **widgets.view("origin", usual)
            )
            == FROM_DATA
        ):
            study = Study(space)
            lineup.choose_model(study)
    model = study.predicting_model(study.in_hand) if study else saved_model(space)
    if model is None:
        return
    kept = ", ".join(map(show.literal, model.selected[:MAX_NAMED]))
    if len(model.selected) > MAX_NAMED:
        kept += " and more"
    described = model.description if study else show.literal(model.description)
    st.markdown(f"{described} predicts {show.literal(model.outcome.name)} from {kept or 'no variables'}.")
    if not model.outcome.is_plain:
        st.caption(show.safe(model.outcome.description))
    if study:
        show.notices(notice for notice in model.notices if notice.serious)
    else:  # a file's text is a user's text
        for notice in model.notices:
            st.caption(show.literal(notice))
    panels: widgets.Panels = {
        "Type values": partial(typed_values, model),
        "Upload rows": partial(uploaded_rows, space, model),
    }
    if study:
        panels["Export"] = partial(downloads.offer, study)
    widgets.tabs(panels, "predict-tabs")


main()
