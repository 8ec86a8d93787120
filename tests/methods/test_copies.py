"""Of columns that say the same thing, the first is chosen. Rounding has no say."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import core as vs

from ..support import seeds

COPIES = ["fahrenheit", "town_code"]
METHODS = [
    ("forward", {}),
    ("stepwise", {"criterion": "aic"}),
    ("best_subsets", {}),
    ("lasso", {}),
    ("lasso", {"categories": "dummies"}),
    ("lars", {}),
]


def with_copies(seed, n=120, noise=3):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((n, noise))).add_prefix("x")
    frame.insert(0, "celsius", 20 + (frame.x0 + rng.standard_normal(n)) / 50_000)
    frame.insert(1, "town", rng.choice(list("abc"), n))
    frame["y"] = 50_000 * (frame.celsius - 20) + frame.x1 + (frame.town == "b") + rng.standard_normal(n)
    return frame.assign(fahrenheit=1.8 * frame.celsius + 32, town_code=frame.town.str.upper() + "X")


@pytest.mark.parametrize(("method", "options"), METHODS)
@settings(max_examples=8)
@given(seeds, st.booleans())
def test_a_later_copy_changes_no_model(method, options, seed, has_classes):
    frame = with_copies(seed)
    if has_classes:
        frame["y"] = frame.y > frame.y.median()
    path, expected = (
        vs.select(vs.Problem(table, "y", group=None), method, folds=None, **options)
        for table in (frame, frame.drop(columns=COPIES))
    )
    for knob in expected.knobs[:: len(expected.knobs) // 6 + 1]:
        assert path.at(knob).selected == expected.at(knob).selected


def test_the_elastic_net_still_shares_a_coefficient_evenly():
    effects = vs.select(vs.Problem(with_copies(0), "y"), "lasso", l1_ratio=0.5).at(0.1).effects
    assert effects.fahrenheit == approx(effects.celsius, rel=1e-4)


@pytest.mark.parametrize("noise", [20, 1_500])
def test_copies_do_not_split_the_vote_of_stability_selection(noise):
    frame = with_copies(0, n=100, noise=noise).drop(columns=["town", "town_code"])
    frame = frame.assign(kelvin=frame.celsius + 273.15, rankine=frame.fahrenheit + 459.67)
    selected = vs.select(vs.Problem(frame, "y"), "stability_selection").default.selected
    assert {"celsius", "fahrenheit", "kelvin", "rankine"} & set(selected) == {"celsius"}


@pytest.mark.parametrize("seed", [18, 21])
def test_at_zero_pac_deletes_all_that_is_redundant_however_poor_the_fit(seed):
    frame = with_copies(seed, n=400).assign(y=np.random.default_rng(seed + 1000).standard_normal(400))
    model = vs.select(vs.Problem(frame.assign(total=frame.x0 + frame.x1), "y", group=None), "pac").at(0)
    assert model.coefficients.notna().all()
