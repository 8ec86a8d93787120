"""Tables of pure noise, whose rows depend on one another in known ways."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import core as vs

from ..support import random_frame

COLUMNS = [f"x{j}" for j in range(5)]


def _frame(values, family, **extras):
    y = values[:, -1] if family == "linear" else (values[:, -1] > np.median(values[:, -1])).astype(int)
    return pd.DataFrame(values[:, :-1], columns=COLUMNS).assign(y=y, **extras)


def clustered(seed, family, alike=0.5):
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(40), rng.integers(3, 10, 40))
    lasting, passing = rng.standard_normal((40, 6))[patient], rng.standard_normal((len(patient), 6))
    return _frame(np.sqrt(alike) * lasting + np.sqrt(1 - alike) * passing, family, patient_id=patient)


def drifting(seed, family, correlation=0.8):
    shocks = np.random.default_rng(seed).standard_normal((350, 6))
    series = lfilter([1], [1, -correlation], shocks, axis=0)[50:]
    return _frame(series, family, day=pd.date_range("2020-01-01", periods=300))


def with_roles(seed, family="linear"):
    """With a signal, a weight `w` and a group `g` of uneven sizes."""
    frame, rng = random_frame(seed, family, n=150, p=3), np.random.default_rng(seed)
    return frame.assign(w=rng.gamma(3, 1 / 3, 150), g=rng.integers(0, 30, 150))


def grouped_problem(seed, family="linear", /, **options):
    return vs.Problem(with_roles(seed, family), "y", group="g", exclude=["w"], **options)
