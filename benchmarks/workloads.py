"""Seeded tables: normal columns whose neighbours correlate, ten evenly spaced effects, and an outcome y."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Workload(NamedTuple):
    rows: int
    columns: int
    classes: int = 0
    effects: int = 10
    correlation: float = 0.5
    levels: int = 0  # if any, each column is cut into so many, numbered from 0
    events: str = ""  # "counts"; or "times", which are negative where they are censored

    def frame(self, seed: int) -> pd.DataFrame:
        """Columns are standardised, so that peers which do not scale them give the same answers."""
        rng = np.random.default_rng(seed)
        X: np.ndarray = rng.standard_normal((self.columns, self.rows))
        for j in range(1, self.columns):
            X[j] = self.correlation * X[j - 1] + np.sqrt(1 - self.correlation**2) * X[j]
        X = ((X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True)).T
        shape = self.effects, max(self.classes - 1, 1)
        means = X[:, np.arange(self.effects) * (self.columns // max(self.effects, 1))] @ (
            rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape)
        )
        means *= np.sqrt(2) / np.maximum(means.std(0), 1e-9)
        y: np.ndarray = means[:, 0] + rng.standard_normal(self.rows)
        if self.classes:
            y = (np.c_[np.zeros(self.rows), means] + rng.gumbel(size=(self.rows, self.classes))).argmax(1)
        elif self.events == "counts":
            y = rng.poisson(np.exp(means[:, 0] / 3))
        elif self.events == "times":
            time, limit = rng.exponential(np.exp(-means[:, 0] / 2)), rng.exponential(2.0, self.rows)
            y = np.where(time <= limit, time, -limit)
        if self.levels:
            X = X.argsort(0).argsort(0) * self.levels // self.rows
        return pd.DataFrame(X).add_prefix("x").assign(y=y.astype(float))

    def csv(self, seed: int) -> bytes:
        return self.frame(seed).round(5).to_csv(index=False).encode()

    def __str__(self) -> str:
        return (
            f"{self.rows:,} × {self.columns:,}"
            + ", noise" * (not self.effects)
            + f", of {self.levels} levels" * bool(self.levels)
        )


SMALL, TALL, WIDE = Workload(500, 20), Workload(100_000, 100), Workload(200, 5_000)
LOGISTIC, WIDE_LOGISTIC = Workload(20_000, 50, classes=2), Workload(200, 5_000, classes=2)
CATEGORIES = Workload(20_000, 20, levels=6)
COUNTS, TIMES = Workload(20_000, 50, events="counts"), Workload(5_000, 30, events="times")
COMPARED = ["pac", "backward", "best_subsets", "lasso", "lars", "pcr", "tree"]  # as on the Compare page


def folds(frame: pd.DataFrame) -> np.ndarray:
    return np.arange(len(frame)) % 10


def lambdas(frame: pd.DataFrame) -> np.ndarray:
    X, y = frame.to_numpy()[:, :-1], frame.y.to_numpy()
    top = np.abs((y - y.mean()) @ (X / X.std(0))).max() / len(y)
    return top * np.geomspace(1, 1e-3 if len(X) > X.shape[1] else 1e-2, 100)
