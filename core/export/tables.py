"""Results as tables. Each feeds the screen, its CSV file, the report and the script alike."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..inspection import Performance
from ..methods.search import SearchPath
from ..path import Path
from ..problem import Problem
from ..support.formatting import number, p_for_paper, p_text, true_minus
from ..validation import Assessment, Comparison
from ..validation.stability import Stability
from .spreadsheets import safe_csv

Format = Callable[[Any], str]
MOST_MODELS = 10


@dataclass(frozen=True, eq=False)
class ResultTable:
    """Values with all their digits, and how people are shown them. Both have the same rows and columns."""

    values: pd.DataFrame
    formats: Mapping[str, Format] = field(default_factory=dict)  # other fractions get four digits

    @property
    def text(self) -> pd.DataFrame:
        formats = dict.fromkeys(self.values.select_dtypes("float"), _digits(4)) | dict(self.formats)
        return self.values.assign(
            **{name: self.values[name].map(form) for name, form in formats.items() if name in self.values}
        )

    def csv(self) -> bytes:
        return safe_csv(self.values)

    def __str__(self) -> str:
        return self.text.to_string(index=False) if len(self.values) else ""


def _digits(count: int) -> Format:
    return lambda value: number(value, count)


def _decimals(value: float, count: int = 3) -> str:
    return number(value) if np.isnan(value) else true_minus(f"{round(value, count) + 0.0:.{count}f}")


def _percent(share: float) -> str:
    return number(share) if np.isnan(share) else f"{share:.1%}"


# How measures are shown, where that is not to four digits.
MEASURE_FORMATS: dict[str, Format] = {
    **dict.fromkeys(("r2", "correlation", "log_loss", "auc", "brier", "concordance"), _decimals),
    **dict.fromkeys(("accuracy", "balanced_accuracy", "abstained"), _percent),
}


def performance_figures(performance: Performance) -> dict[str, str]:
    """By name, as they are shown."""
    measures = performance.measures.items()
    figures = {name: MEASURE_FORMATS.get(key, _digits(3))(value) for key, (name, value) in measures}
    if len(performance.calibrations) == 1:
        figures["calibration slope"] = _decimals(performance.calibrations[0].slope, 2)
    return figures


def threshold_figures(
    performance: Performance, position: int, threshold: float
) -> dict[str, tuple[str, str]]:
    """By name: the share, and its rows of how many."""
    return {
        name: ("–" if np.isnan(share) else f"{share:.0%}", f"{right:,} of {total:,}")
        for name, (share, right, total) in performance.at_threshold(position, threshold).items()
    }


def steps_table(path: Path, at: float) -> ResultTable:
    """The moves that lead to the model at a point."""
    when = "by" if path.knob.kind == "smooth" else "at"  # a smooth path's moves lie between its knobs
    knob, score = f"{when} {path.knob.name}", path.move_score_name
    names = {"knob": knob, "term": "variable", "size": "variables in", "score": score}
    formats = {knob: _digits(3), score: _digits(7)} | dict.fromkeys(
        ("p-value", "adjusted p-value", "at alpha"), p_text
    )
    return ResultTable(path.trace(path.reached(at)).rename(columns=names), formats)


def candidates_table(path: SearchPath, candidates: pd.DataFrame) -> ResultTable:
    """`path.candidates`, the strongest first."""
    knob = path.knob
    ordered = candidates.sort_values(
        "threshold", ascending=not knob.rises_to_simpler, kind="stable"
    ).reset_index()
    threshold = f"moves at {knob.name}" if knob.rises_to_simpler else path.move_score_name
    names = {"term": "variable", "df": "df", "p": "p-value", "threshold": threshold, "fate": "why"}
    if threshold == names["p"]:
        del names["threshold"]
    formats = dict.fromkeys(("p-value", "adjusted p-value"), p_text)
    return ResultTable(ordered[list(names)].rename(columns=names), formats)


def cv_table(path: Path) -> ResultTable:
    """The cross-validation curve, in the measure that its chart shows."""
    curve, family = path.cv_curve, path.family
    errors = {
        family.error_name: curve.error,
        "less one s.e.": (curve.error - curve.se).clip(lower=0),
        "plus one s.e.": curve.error + curve.se,
    }
    shown = {name: family.shown_error(error) for name, error in errors.items()}
    if family.concordance_name:
        shown[family.concordance_name] = curve.concordance
    return ResultTable(pd.DataFrame({path.knob.name: curve.knob, **shown}))


def term_checks_table(checks: pd.DataFrame) -> ResultTable:
    """`inspection.term_checks`."""
    names = {"term": "variable", "statistic": "chi-squared", "p": "p-value"}
    return ResultTable(
        checks.reset_index().rename(columns=names), {"chi-squared": _digits(3), "p-value": p_for_paper}
    )


def accuracy_table(
    comparison: Comparison, on_test: bool = False, truth: Collection[str] | None = None
) -> ResultTable:
    """The out-of-sample measures of the models that could run. `truth` names a simulation's variables."""
    ran = comparison.table[comparison.table.note == ""]
    measures = comparison.test if on_test and comparison.test is not None else ran
    family = comparison.problem.outcome_family
    table, formats = _measured(comparison.problem, ran["size"].astype(int), measures)
    if not on_test:
        excess = f"{family.loss_name} above the best"
        table[excess], table["± s.e."] = family.loss(ran.difference), family.loss(ran.difference_se)
        table["as good?"] = ran.as_good.map({True: "yes", False: "no"}).where(ran.error.notna(), "")
        formats |= dict.fromkeys((excess, "± s.e."), _digits(2))
    if truth is not None:
        hits = [len(set(truth) & set(comparison.models[label].selected)) for label in table.index]
        table[f"hits, of {len(truth)}"], table["false picks"] = hits, table.variables - hits
    return ResultTable(table.rename_axis("model").reset_index(), formats)


def accuracy_so_far(problem: Problem, assessments: Mapping[str, Assessment]) -> ResultTable:
    """The first rows of `accuracy_table`, without the columns that must wait for all the methods."""
    sizes = {label: len(result.model.selected) for label, result in assessments.items() if result.model}
    measures = pd.DataFrame([assessments[label].measures for label in sizes], list(sizes))
    table, formats = _measured(problem, pd.Series(sizes, dtype=int), measures)
    return ResultTable(table.rename_axis("model").reset_index(), formats)


def _measured(
    problem: Problem, sizes: pd.Series, measures: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, Format]]:
    table, formats = pd.DataFrame({"variables": sizes}), {}
    for key, name in problem.outcome_family.shown_measures(problem.rows).items():
        if key in measures and (key != "abstained" or measures[key].any()):
            table[name], formats[name] = measures[key], MEASURE_FORMATS.get(key, _digits(4))
    return table, formats


def kept_table(comparison: Comparison) -> ResultTable:
    """Each term's effect in each model, and how many kept it."""
    grid = pd.concat([comparison.grid, comparison.consensus], axis=1)
    return ResultTable(grid.reset_index(allow_duplicates=True))


def inclusion_table(result: Stability) -> ResultTable:
    return ResultTable(
        result.inclusion.rename_axis("variable").reset_index(name="share"), {"share": _percent}
    )


def frequent_models_table(result: Stability) -> ResultTable:
    """The commonest sets of terms, and the one chosen on the real rows if that came up."""
    models = result.models[(result.models.index < MOST_MODELS) | result.models.own]
    columns = {
        "yours": models.own.map({True: "✓", False: ""}),
        "share": models.share,
        "size": models["size"],
        "variables": [", ".join(terms) or "(no variables)" for terms in models.terms],
    }
    return ResultTable(pd.DataFrame(columns), {"share": _percent})


def substitutes_table(result: Stability) -> ResultTable:
    names = {"exactly_one": "exactly one kept", "both": "both kept"}
    formats = dict.fromkeys(names.values(), _percent) | {"correlation": _digits(2)}
    return ResultTable(result.substitutes.rename(columns=names), formats)
