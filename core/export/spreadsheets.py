"""CSV files that a spreadsheet can open without running anything."""

from collections.abc import Sequence

import pandas as pd

from ..models import Model
from ..reading import Table

# A spreadsheet runs a cell that starts with one of these as a formula, unless it is just a signed number.
FORMULA = r"[\t\r]|\s*[=+@-]"
SIGNED_NUMBER = r" *[-+][0-9., ]*(?:[eE][-+]?[0-9]+|%)? *"


def safe_csv(table: pd.DataFrame) -> bytes:
    """Without the index. Text that looks like a formula gets a leading apostrophe; numbers stay numbers."""
    safe = table.set_axis(_inert(pd.Series(table.columns)), axis=1)
    for j, dtype in enumerate(table.dtypes):
        if dtype.kind not in "iufbM":
            safe.isetitem(j, _inert(table.iloc[:, j]))
    return safe.to_csv(index=False).encode("utf-8-sig")  # the mark tells Excel that it is UTF-8


def with_predictions(model: Model, table: Table, times: Sequence[float] | None = None) -> pd.DataFrame:
    """The predictions, then the user's own columns, with their names and cells as they came."""
    predictions, outcome = model.predict(table, times), model.outcome
    meanings = {label: outcome.class_name(label) for label in model.family.classes}
    if outcome.cuts and meanings:  # or the file would not say what "high" means
        predictions.insert(1, "meaning", predictions.prediction.map(meanings))
    cells = table.frame if table.cells is None else table.cells
    predictions = predictions.rename(columns=lambda name: f"{name} (varsift)" if name in cells else name)
    return pd.concat([predictions, cells], axis=1)


def _inert(cells: pd.Series) -> pd.Series:
    text = cells.astype(object).astype("str")  # gaps stay gaps
    runs = text.str.match(FORMULA) & ~text.str.fullmatch(SIGNED_NUMBER)
    return text.mask(runs, "'" + text)
