"""Tables for people, and for spreadsheets."""

import pandas as pd

from ..formatting import number
from ..validation.comparison import Comparison

# A spreadsheet runs a cell that starts with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MEASURES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "correlation": "correlation",
    "log_loss": "log loss",
    "accuracy": "accuracy",
    "auc": "AUC",
    "abstained": "abstained",
}


def inert(cell: object) -> object:
    return (
        f"'{cell}"
        if isinstance(cell, str)
        and (cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS))
        else cell
    )


def safe_csv(table: pd.DataFrame) -> bytes:
    """Without the index. Text that looks like a formula gets a leading apostrophe; numbers stay numbers."""
    safe = table.apply(
        lambda column: column if column.dtype.kind in "iufbM" else column.astype(object).map(inert)
    )
    return (
        safe.rename(columns=inert).to_csv(index=False).encode("utf-8-sig")
    )  # the mark tells Excel it is UTF-8


def with_predictions(rows: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The predictions, then the user's own columns, which keep their names."""
    return pd.concat(
        [predictions.rename(columns=lambda c: f"{c} (varsift)" if c in rows else c), rows], axis=1
    )


def accuracy_table(comparison: Comparison, on_test: bool = False) -> pd.DataFrame:
    """As text: the out-of-sample measures of the models that could run."""
    ran = comparison.table[comparison.table.note == ""]
    source = comparison.test if on_test and comparison.test is not None else ran
    table = pd.DataFrame({"variables": ran["size"].astype(int)})
    for key, name in MEASURES.items():
        if key in source and (key != "abstained" or source[key].any()):
            share, fixed = key in ("accuracy", "abstained"), key in ("r2", "correlation", "auc", "log_loss")
            table[name] = [
                number(v, 4)
                if v != v or not (share or fixed)
                else f"{v:.1%}"
                if share
                else f"{v:.3f}".replace("-", "−")
                for v in source[key]
            ]
    if not on_test:
        name, scale = ("log loss", 0.5) if "log_loss" in ran else ("MSE", 1.0)
        table[f"{name} above the best"] = [
            "–" if d != d else f"{number(d * scale, 2)} ± {number(se * scale, 2)}" if d else "best"
            for d, se in zip(ran.difference, ran.difference_se)
        ]
        table["as good?"] = ran.as_good.map({True: "yes", False: "no"}).where(ran.error.notna(), "–")
    return table.rename_axis("model").reset_index()
