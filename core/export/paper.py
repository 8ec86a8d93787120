"""A model's table as a journal would print it. `documents` writes it in each format."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from ..models import LinearModel, LinearPredictor, Model
from ..support.arrays import Floats
from ..support.errors import counted
from ..support.formatting import number, p_for_paper, true_minus

FULL, SELECTED = "Full model", "Selected model"
WORDS = ("Variable", "Level", "Class")  # the columns that are not of figures
MAX_DECIMALS, LEAST_RATIO_DECIMALS = 6, 2
PLAIN_RATIOS = 0.01, 100  # beyond these, a few significant digits say enough
INFINITE, ALIASED, ENTANGLED = "†", "‡", "§"
MARKS = {
    INFINITE: (
        "No finite estimate: alone or with others so marked, it separates the outcome, as a level with no "
        "events does."
    ),
    ALIASED: "Not estimable: it is an exact combination of other variables.",
    ENTANGLED: "It is a part of a curve or an interaction, so its estimate cannot be read by itself.",
}


@dataclass(frozen=True, eq=False)
class PaperTable:
    title: str
    values: pd.DataFrame  # with all their digits
    text: pd.DataFrame  # its columns are pairs of a group's heading, which may be empty, and their own
    notes: list[str]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each heading, and how many columns it spans. Empty if no column has one."""
        headings = [group for group, _ in self.text.columns]
        return [(group, len(list(own))) for group, own in groupby(headings)] if any(headings) else []

    @property
    def headings(self) -> list[str]:
        return [heading for _, heading in self.text.columns]

    @property
    def flat_headings(self) -> list[str]:
        return [f"{group}: {heading}" if group else heading for group, heading in self.text.columns]

    @property
    def rows(self) -> list[list[str]]:
        return self.text.to_numpy().tolist()

    @property
    def are_words(self) -> list[bool]:
        return [heading in WORDS for heading in self.headings]

    def __str__(self) -> str:
        table = self.text.set_axis(self.flat_headings, axis=1)
        return "\n".join([self.title, table.to_string(index=False) if len(table) else "", *self.notes])


def paper_table(model: Model, resamples: int | None = None, stability: Floats | None = None) -> PaperTable:
    """The arguments are those of `Model.paper_table`. For a tree, it is of the shares that are explained."""
    if not isinstance(model, LinearModel):
        shares = model.importance.rename_axis("term").reset_index(name="share")
        text = {("", "Variable"): shares.term, ("", "Share explained"): shares.share.map("{:.1%}".format)}
        title = f"What each variable's splits explain. {model.outcome.description}"
        return PaperTable(title, shares, pd.DataFrame(text), [])
    values = model.paper_table(resamples, stability)
    if "selected" in values:
        classes = pd.factorize(values["class"])[0] if "class" in values else np.zeros(len(values))
        values = values.iloc[np.lexsort((~values.selected, classes))].reset_index(drop=True)
    text = _Text(model, values).table()
    name = model.predictor.estimate_name
    plural = "changes in probability" if name == "change in probability" else f"{name}s"
    title = f"{plural.capitalize()}. {model.outcome.description}"
    return PaperTable(title, values, text, list(_notes(model, values, text)))


class _Text:
    def __init__(self, model: LinearModel, values: pd.DataFrame) -> None:
        self._values, self._predictor = values, model.predictor
        encoding = model.training()[0].encoding
        self._parts = {term.name: {part.name for part in (term, *term.parents)} for term in encoding.derived}

    def table(self) -> pd.DataFrame:
        values, name = self._values, self._predictor.estimate_name.capitalize()
        keys = values[[key for key in ("class", "term") if key in values]]
        is_first = (keys != keys.shift()).any(axis=1)
        columns = {}
        if "class" in values:
            labels = values["class"].map(self._predictor.family.outcome.class_name)
            columns["", "Class"] = labels.where(labels != labels.shift(), "")
        columns["", "Variable"], columns["", "Level"] = values.term.where(is_first, ""), values.level
        for key in ("rows", "events"):
            if key in values and values[key].notna().any():
                columns["", key.capitalize()] = (
                    values[key].map("{:,.0f}".format).where(values[key].notna(), "")
                )
        p = values.p.map(p_for_paper).where(is_first, "")
        if "selected" not in values:
            columns["", f"{name} (95% CI)"], columns["", "p"] = self._estimates(""), p
            return pd.DataFrame(columns)
        if "full_estimate" in values:
            columns[FULL, f"{name} (95% CI)"], columns[FULL, "p"] = self._estimates("full_"), p
        interval = " (95% bootstrap)" * bool(values.attrs["bootstraps"])
        if "refit_estimate" in values:
            columns[SELECTED, name] = self._estimates("")
            columns[SELECTED, f"Refitted{interval}"] = self._estimates("refit_")
        else:
            columns[SELECTED, name + interval] = self._estimates("")
        if values.stability.notna().any():
            columns[SELECTED, "Stability"] = values.stability.map("{:.0%}".format).where(is_first, "")
        return pd.DataFrame(columns)

    def _estimates(self, prefix: str) -> list[str]:
        values = self._values
        in_model = (
            values.selected
            if "selected" in values and prefix != "full_"
            else np.ones(len(values), dtype=bool)
        )
        entangled = set[str]().union(*(self._parts.get(term, ()) for term in values.term[in_model]))
        figures = values[[f"{prefix}{name}" for name in ("estimate", "lower", "upper")]].to_numpy()
        cells = []
        for own, line, is_in, decimals in zip(figures, values.itertuples(), in_model, self._decimals()):
            if line.reference:
                cells.append("reference" if is_in else "")
            else:
                cell = _estimate(self._predictor, own, decimals, is_in)
                cells.append(cell + f" {ENTANGLED}" * (line.term in entangled))
        return cells

    def _decimals(self) -> list[int]:
        """By row: enough for two digits of its interval, or without one for three of its estimate."""
        values, no_effect = self._values, self._predictor.no_effect
        with np.errstate(invalid="ignore"):  # both ends may be infinite
            widths = values.filter(like="upper").to_numpy() - values.filter(like="lower").to_numpy()
        scales = np.c_[widths[:, ::-1] / 2, np.abs(values.estimate - no_effect) / 10, np.ones(len(values))]
        first_usable = [row[np.isfinite(row) & (row > 0)][0] for row in scales]
        return [1 - int(np.floor(np.log10(scale))) for scale in first_usable]


def _estimate(predictor: LinearPredictor, figures: Floats, decimals: int, is_in: bool) -> str:
    least, no_effect, most = predictor.as_estimate(np.array([-np.inf, 0, np.inf]))
    estimate, lower, upper = (_figure(value, decimals, is_ratio=no_effect == 1) for value in figures)
    interval = f" ({lower} to {upper})" * bool(figures[1] < figures[2])
    if not is_in:
        return f"dropped{interval}"
    if np.isnan(figures[0]):
        return f"– {ALIASED}"
    return f"{estimate} {INFINITE}" if figures[0] in (least, most) else estimate + interval


def _figure(value: float, decimals: int, is_ratio: bool) -> str:
    is_extreme = is_ratio and not PLAIN_RATIOS[0] <= value < PLAIN_RATIOS[1]
    if is_extreme or not np.isfinite(value):
        return number(value, 2)
    if decimals > MAX_DECIMALS:
        return number(value, decimals + 1 if is_ratio else 3)
    decimals = max(decimals, LEAST_RATIO_DECIMALS if is_ratio else 0)
    return true_minus(f"{round(value, decimals) + 0.0:,.{decimals}f}")


def _notes(model: LinearModel, values: pd.DataFrame, text: pd.DataFrame) -> Iterator[str]:
    rows = model.training()[0]
    events = model.family.events(rows) if "events" in values and "class" not in values else None
    yield counted(rows.n, "row") + (
        "." if events is None else f", with {counted(int(events.sum()), 'event')}."
    )
    if values.p.notna().any():
        if_few = "" if rows.are_exchangeable else "by Rao and Scott's, if it rests on few observations; "
        yield (
            f"Each p-value is of the whole variable, by Wald's test; {if_few}or by the likelihood ratio, if "
            "it separates."
        )
    if values.p.notna().any() and values.term.isin([term.name for term in rows.encoding.derived]).any():
        yield (
            "A variable with a curve or an interaction is tested by dropping it once those have gone, so its "
            "p-value is of its overall effect, and not of the estimate beside it."
        )
    if "full_estimate" in values:
        yield "The full model has every candidate, so no selection has touched its intervals and p-values."
    if count := values.attrs.get("bootstraps"):
        yield (
            f"The selected model's intervals are percentiles from {count:,} bootstrap samples, on each of "
            "which the selection was repeated. Where a variable was dropped, it counts as having no effect, "
            "so a weak effect that is seldom selected may lie outside its interval."
        )
    if "selected" in values and not model.is_ordinary_fit:
        yield "The selected model's own estimates are shrunk toward no effect, so they have no intervals."
    if "refit_estimate" in values:
        yield "Refitted is the ordinary fit of the selected variables, with no shrinkage."
    if "stability" in values and values.stability.notna().any():
        yield "Stability is the share of half-samples of the rows on which the variable was selected."
    if model.family.has_intercept and "class" not in values:
        whose = "The selected model's" if "selected" in values else "The"
        is_linear = model.predictor.shows_coefficients
        scale = "" if is_linear else ", on the log scale"
        yield f"{whose} intercept is {number(model.coefficients.iloc[0], 4)}{scale}."
    figures = text.loc[:, [heading not in WORDS for _, heading in text.columns]].to_numpy().ravel()
    for mark, meaning in MARKS.items():
        if any(mark in cell for cell in figures):
            yield f"{mark} {meaning}"
