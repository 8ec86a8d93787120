"""The takeaways of the lessons on lines, classes and trees."""

import numpy as np
import pandas as pd
import pytest

from core.teaching import classes, line, splits
from tests.support import outside, reference


@pytest.mark.parametrize("seed", range(3))
def test_no_line_beats_least_squares(seed):
    points = line.scatter(seed)
    assert np.polyfit(points.x, points.y, 1) == pytest.approx([points.best, 0])
    least = points.error(points.best, 0)
    assert least <= min(points.error(slope, height) for slope in line.SLOPES for height in line.HEIGHTS)
    assert "1.00 times the least" in points.scene(points.best, 0).takeaway


@pytest.mark.parametrize("centre", classes.LESSONS[0].controls[0].options)
def test_membership_lines_mask_the_middle_class(centre):
    result = classes.contest(centre, seed=0)
    assert result.middle == (1 if centre < classes.APART else 2)
    assert result.membership.right[result.middle] < 0.05 and result.logistic.right[result.middle] > 0.55
    assert result.membership.curves.sum(0) == pytest.approx(1)
    assert f"of class {'ABC'[result.middle]}" in result.scene().takeaway


def test_the_cart_splits_on_weather():
    result = splits.splits_of(splits.CART, "Cups")
    branches = splits.CART.Cups.to_numpy().reshape(3, 4)
    assert result.reductions["Weather"] == pytest.approx(branches.std() - branches.std(1).mean())
    assert "the tree begins here" in result.scene("Weather").takeaway
    assert "Weather gains" in result.scene("Pitch").takeaway


def test_reductions_match_the_golf_example():
    result = splits.splits_of(pd.read_csv(outside("golf.csv")), "HoursPlayed")
    expected = reference("golf")["as_filed"]
    assert result.sd == pytest.approx(expected["sd"])
    assert result.reductions == pytest.approx(expected["reduction"])
