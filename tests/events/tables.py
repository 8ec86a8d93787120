"""The problems that tests/reference/make_events.R answers, and simulated ones."""

import numpy as np
import pandas as pd

import core as vs

from ..support import HERE


def insurance(**options):
    return vs.SAMPLES["insurance"].problem(**options)


def absences():
    return vs.Problem(
        vs.read_table(HERE / "reference" / "absences.csv"), "Days", family="poisson", group=None
    )


def gbsg_frame(unit="days"):
    frame = vs.SAMPLES["gbsg"].table().frame.drop(columns="pid")
    if unit == "months":
        return frame.assign(rfstime=np.ceil(frame.rfstime / 30), grade=frame.grade.astype("category"))
    return frame


def gbsg(unit="days", **options):
    return vs.Problem(gbsg_frame(unit), "rfstime", status="status", **options)


def simulated(family, seed, n=150, effects=(0.6, 0, -0.4, 0), dispersion=1.0, ties=False, category=False):
    """Columns x0, x1, ... with those effects; the outcome y; and its second column, e."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, len(effects))) + 0.5 * rng.standard_normal((n, 1))
    frame, rates = pd.DataFrame(X).add_prefix("x"), np.exp(X @ effects)
    if category:
        frame["kind"] = rng.choice(list("abc"), n)
    followed = rng.uniform(0.5, 3, n)
    if family == "cox":
        first = rng.exponential(1 / rates)
        time = np.minimum(first, followed)
        return frame.assign(e=(first <= followed).astype(int), y=np.ceil(5 * time) if ties else time)
    means = 2 * rates * followed
    if dispersion > 1:  # so that the variance is that many times the mean
        means = rng.gamma(means / (dispersion - 1), dispersion - 1)
    return frame.assign(e=followed, y=rng.poisson(means))


def problem_of(family, frame, /, **options):
    return vs.Problem(frame, "y", **{vs.FAMILIES[family].partner_role: "e"}, **options)
