"""The takeaways of the lessons on the lasso, LARS and PCR."""

import numpy as np
import pytest

from core.teaching import components, lars, lasso
from tests.support import reference


@pytest.mark.parametrize(("penalty", "order"), [("lasso", 1), ("ridge", 2)])
def test_the_answer_is_where_the_ellipse_touches_the_shape(penalty, order):
    path = lasso.shrink(penalty).path
    assert path[0] == pytest.approx(lasso.BEST)
    for point in path:
        edge = lasso.CIRCLE * np.linalg.norm(point, order) / np.linalg.norm(lasso.CIRCLE, order, axis=0)
        misses = np.vstack([point, edge.T]) - lasso.BEST
        errors = np.vecdot(misses @ lasso.CORRELATIONS, misses)
        assert errors[0] <= errors.min() + 1e-9


def test_only_the_lasso_reaches_zero():
    diamond, disc = lasso.shrink("lasso"), lasso.shrink("ridge")
    assert disc.path.min() > 0.1 and "nothing reaches zero" in disc.scene(1).takeaway
    for strength, zeros, phrase in [(0.2, 0, "a side"), (0.5, 1, "b2 is exactly zero"), (1, 2, "both are")]:
        assert (diamond.path[lasso.LAMBDAS.index(strength)] == 0).sum() == zeros
        assert phrase in diamond.scene(strength).takeaway


def test_only_the_geometric_grid_ignores_units():
    results = [lasso.search(factor) for factor in lasso.FACTORS]
    even, geometric = ([result.models(grid) for result in results] for grid in lasso.GRIDS)
    assert len(set(geometric)) == 1 and min(even) == 2 < max(even) <= geometric[0]
    assert f"finds 2 different models and the geometric grid {geometric[0]}." in results[0].scene().takeaway


@pytest.mark.parametrize("step", range(1, lars.STEPS))
def test_lars_ties_correlations_and_forward_selection_zeroes_them(step):
    race = lars.race()
    now, tied = race.lars.correlations[step], np.isin(race.terms, race.lars.order[: step + 1])
    assert now[tied] == pytest.approx(now.max()) and (now[~tied] < now.max()).all()
    assert 0 < now.max() < race.lars.correlations[step - 1].max()
    assert race.forward.correlations[step][np.isin(race.terms, race.forward.order[:step])].max() < 1e-9
    assert f"until {race.lars.order[step]} catches up" in race.scene(step).takeaway


def test_lars_and_forward_selection_begin_and_end_alike():
    race = lars.race()
    assert race.lars.order[0] == race.forward.order[0] and race.lars.order != race.forward.order
    assert race.lars.correlations[[0, -1]] == pytest.approx(race.forward.correlations[[0, -1]], abs=1e-9)
    assert race.lars.correlations[-1].max() < 1e-9


@pytest.mark.parametrize("signal", range(1, components.COLUMNS + 1))
def test_pcr_is_useless_until_it_reaches_the_signal(signal):
    hidden = components.hide(signal, seed=0)
    result = hidden.components
    assert result.error[:signal].min() > 2 and result.error[signal:].max() < 1.25
    assert result.variance == pytest.approx(components.hide(1, seed=0).components.variance)
    assert f"to {result.error[signal]:.2f}" in hidden.scene().takeaway


def test_cars_reproduce_the_published_errors():
    cars = components.cars()
    assert cars.result.error[1:] == pytest.approx(reference("pcr")["mtcars_pcr"]["rmsep_cv"][1:])
    assert "34.25 hp (published: 34.25). The error is least with 2" in cars.scene(2).takeaway
