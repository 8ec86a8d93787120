"""The classic PAC examples, with the results that Wang, Chitimalla, Roy and Das published for them."""

from dataclasses import dataclass, field
from typing import Any

from ..problem import SAMPLES, Problem


@dataclass(frozen=True)
class Example:
    title: str
    sample: str
    criterion: str
    full: float  # the full model's criterion, as published
    # The variables left out, as published: by the smallest-coefficient rule at each k, and by the test.
    dropped: dict[float | str, str]
    caveat: str = ""  # ends the sentence that compares our figures with these
    options: dict[str, Any] = field(default_factory=dict)

    def problem(self) -> Problem:
        return SAMPLES[self.sample].problem(**self.options)


_WINE_DELETED = "Proline Magnesium intensity phenols Malic"
_WINE_KEPT = "Alcohol Ash Alcalinity Flavanoids Nonflavanoid Proanthocyanins Hue diluted"
EXAMPLES = {
    "pima_linear": Example(
        "Pima, linear", "pima", "adj_r2", 0.2959093, {0.01: "Thick Insul"}, options={"family": "linear"}
    ),
    "pima": Example("Pima, logistic", "pima", "aic", 741.4454, {0.01: "Thick Insul BP Age"}),
    "pima_loo": Example(
        "Pima, leave-one-out",
        "pima",
        "loo",
        0.7682292,
        {0.01: "Thick Insul BP Age"},
        ": that run compared the log odds with 0.5, not the probability",
    ),
    "breast_cancer": Example(
        "Breast cancer",
        "breast_cancer",
        "aic",
        122.8882,
        {0.01: "Size SECS", 0.05: "Size SECS NN", "test": "Size Shape SECS NN Mit"},
    ),
    "page_blocks": Example(
        "Page blocks",
        "page_blocks",
        "aic",
        1636.061,
        {0.01: "area mean_tr", 0.05: "area mean_tr blackand blackpix wb_trans", "test": "mean_tr"},
        ": our copy lacks one of the 5,473 rows",
    ),
    "wine": Example(
        "Wine",
        "wine",
        "aic",
        28,
        {
            0.01: _WINE_DELETED,
            0.05: _WINE_DELETED,
            "test": f"{_WINE_DELETED} {_WINE_KEPT}",
        },
        ", but the classes separate, and while they do, AIC only counts parameters",
        {"family": "logistic", "event": 1},
    ),
    "protein": Example(
        "Protein",
        "casp",
        "adj_r2",
        0.2802776,
        {0.01: "F5 F7", 0.05: "F5 F7 F1", "test": ""},
        options={"exclude": ["F9"], "group": None},  # the published figures count its copied rows
    ),
}
