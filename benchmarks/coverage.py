"""How often the paper table's bootstrap intervals hold the truth, in simulated tables."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz

import core as vs

from .measure import row

TABLES, BOOTSTRAPS, ROWS, CORRELATION = 200, 200, 200, 0.3
KINDS = np.array(["strong", "null", "weak", "null"] * 2)
# About 6 and 1.5 standard errors.
EFFECTS = {
    "linear": {"strong": 0.45, "weak": 0.11, "null": 0},
    "logistic": {"strong": 1.2, "weak": 0.29, "null": 0},
}
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "PAC": ("pac", {}),
    "Backward by AIC": ("backward", {"criterion": "aic"}),
    "Backward at 0.05": ("backward", {}),
    "Lasso, refitted": ("lasso", {}),
}


def run(seed: int, only: str) -> None:
    kinds = ("strong", "weak", "null")
    row("Outcome", "Method", *(kind.capitalize() for kind in kinds), header=True)
    for family, effects in EFFECTS.items():
        truth = np.array([effects[kind] for kind in KINDS])
        for label, (method, options) in METHODS.items():
            if only in label:
                rng = np.random.default_rng(seed)
                covered = np.mean(
                    [_covered(_problem(rng, family, truth), truth, method, options) for _ in range(TABLES)], 0
                )
                row(family.capitalize(), label, *(f"{covered[kind == KINDS].mean():.0%}" for kind in kinds))


def _problem(rng: np.random.Generator, family: str, truth: np.ndarray) -> vs.Problem:
    X = rng.multivariate_normal(np.zeros(len(truth)), toeplitz(CORRELATION ** np.arange(len(truth))), ROWS)
    y = X @ truth + rng.standard_normal(ROWS) if family == "linear" else X @ truth > rng.logistic(size=ROWS)
    return vs.Problem(pd.DataFrame(X).assign(y=y), "y")


def _covered(problem: vs.Problem, truth: np.ndarray, method: str, options: dict[str, Any]) -> pd.Series:
    model = vs.select(problem, method, **options).default
    table, estimates = model.paper_table(BOOTSTRAPS, stability=truth), model.family.as_estimate(truth)
    own = "refit_" if "refit_lower" in table else "" if model.is_ordinary_fit else "full_"
    return (table[f"{own}lower"] <= estimates) & (estimates <= table[f"{own}upper"])
