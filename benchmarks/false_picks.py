"""How many noise variables each method picks, in simulated tables whose true variables are known."""

from typing import Any

import numpy as np

import core as vs

from .measure import row

TABLES = 200
SHAPES = [(300, 10, 40, 1.0), (150, 5, 995, 2.0), (150, 0, 1_000, 0.0)]  # rows, true, noise, signal
METHODS: dict[str, tuple[str, dict[str, Any]]] = {
    "Lasso": ("lasso", {}),
    "Adaptive lasso": ("lasso", {"adaptive": True}),
    "Filter at 0.05": ("significance", {}),
    "Filter, FDR 0.05": ("significance", {"adjust": "fdr"}),
    "Filter, Holm 0.05": ("significance", {"adjust": "holm"}),
    "Stability selection": ("stability_selection", {}),
}


def run(seed: int, only: str) -> None:
    row("Rows × columns", "Method", "True ones found", "False picks", "False share", "Any false", header=True)
    for rows, true, noise, signal in SHAPES:
        for label, (method, options) in METHODS.items():
            if only in label and (rows > noise or method != "significance"):
                figures = [
                    _figures(
                        [vs.Simulation(rows, true, noise, rho, signal, seed=s) for s in _seeds(seed)],
                        method,
                        options,
                    )
                    for rho in (0.0, 0.6)
                ]
                row(f"{rows} × {true + noise:,}, {true} true", label, *map("; ".join, zip(*figures)))


def _seeds(seed: int) -> range:
    return range(seed * TABLES, (seed + 1) * TABLES)


def _figures(simulations: list[vs.Simulation], method: str, options: dict[str, Any]) -> list[str]:
    scores = [s.score(vs.select(s.problem(), method, **options).default.selected) for s in simulations]
    hits, false = np.array(scores).T
    share = false / np.maximum(hits + false, 1)
    return [f"{hits.mean():.1f}", f"{false.mean():.2f}", f"{share.mean():.1%}", f"{(false > 0).mean():.0%}"]
