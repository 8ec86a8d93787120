"""Tables within the limits whose cost could run away. Work is counted, not timed."""

import json
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from streamlit import config, net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

import core as vs
from core import charts
from core.fitting import newton_fitter, toggled
from core.fitting.bounds import score_se
from core.methods.solvers import descent
from pages.ui import server

from .support import HERE, kinds


def classes(n, p, count):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p))
    y = (X[:, :3] @ rng.standard_normal((3, count)) / 2 + rng.gumbel(size=(n, count))).argmax(1)
    return pd.DataFrame(X).add_prefix("x").assign(y=[f"c{i}" for i in y])


def peak_mb(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def test_the_reach_of_many_classes_is_the_largest_contrast_and_takes_little_memory():
    rng = np.random.default_rng(0)
    root, Z = rng.standard_normal((6 * 19, 6 * 19)), rng.standard_normal((6, 20_000))
    by_class = np.pad(np.einsum("jkp,jn->knp", root.reshape(6, 19, -1), Z[:, -50:]), ((1, 0), (0, 0), (0, 0)))
    assert score_se(root, Z)[-50:] == approx(np.linalg.norm(by_class - by_class[:, None], axis=3).max((0, 1)))
    assert peak_mb(lambda: score_se(root, Z)) < 80


@pytest.mark.parametrize("family", ["logistic", "multinomial", "poisson", "cox"])
def test_forward_selection_of_a_wide_table_takes_the_best_step_with_few_fits(family, monkeypatch):
    task, fits, maximise = vs.Simulation(70, 3, 150, family=family).problem(), [], newton_fitter.maximise
    monkeypatch.setattr(newton_fitter, "maximise", lambda *given: fits.append(1) or maximise(*given))
    monkeypatch.setattr("core.fitting.rivals.CELLS_AT_ONCE", 4_000)  # so that some are given up
    fitter, kept, chosen = task.outcome_family.fitter(task.rows), task.rows.forced, []
    for _ in range(3):
        terms = np.flatnonzero(~kept)
        chosen.append((kept, terms, terms[fitter.trials(kept, terms, best_only=True)[0].argmin()]))
        kept = toggled(kept, chosen[-1][2])
    assert len(fits) < 30 or family == "poisson"  # whose dispersion is refitted too
    for kept, terms, best in chosen:
        assert best == min(terms, key=lambda term: fitter.fit(toggled(kept, term)).deviance)


def test_a_lasso_of_nearly_equal_columns_reaches_its_optimum_in_few_cycles(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 1)) + 0.02 * rng.standard_normal((300, 30))
    y = 50 * (X[:, 0] - X[:, 1]) + rng.logistic(size=300) > 0
    cycles, cycle_all = [], descent._cycle_all
    monkeypatch.setattr(descent, "_cycle_all", lambda *given: cycles.append(given[7]) or cycle_all(*given))
    path = vs.select(vs.Problem(pd.DataFrame(X).add_prefix("x").assign(y=y), "y"), "lasso", folds=None)
    lam = path.knobs[20]
    coefficients = path.at(lam).coefficients.reindex(path.rows.encoding.columns, fill_value=0).to_numpy()
    residuals = y - special.expit(coefficients[0] + X @ coefficients[1:])
    pulls, signs = residuals @ X / X.std(0) / 300 / lam, np.sign(coefficients[1:])
    assert pulls[signs != 0] == approx(signs[signs != 0], abs=1e-3) and np.abs(pulls).max() < 1.001
    assert np.count_nonzero(signs) > 5 and sum(cycles) < 20_000


def test_best_subsets_keeps_its_limit_during_its_opening(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr("core.methods.best_subsets.thread_time", lambda: next(ticks))
    path = vs.select(vs.Problem(classes(300, 40, 2), "y"), "best_subsets", time_limit=4)
    assert 2 <= len(path.knobs) <= 6 and "not_proven" in kinds(path.default)


def test_a_fit_too_large_for_memory_is_refused_and_the_checks_go_on():
    task = vs.Problem(classes(1_500, 300, 20), "y")
    assert "no_full_model" in kinds(task)
    with pytest.raises(vs.VarsiftError, match="5,719 coefficients"):
        vs.select(task).prepare()
    assert vs.select(task, "forward", max_terms=1).default.selected[0] in {"x0", "x1", "x2"}


def test_a_long_path_is_sent_as_its_changes():
    task = vs.Simulation(450, 5, 300).problem()
    slider = charts.Slider(charts.PathView(vs.select(task, "lars"), charts.term_colours(task)))
    assert len(json.dumps(slider.packed)) < len(json.dumps(slider.path_data)) / 1.5


def test_loops_compile_where_nothing_can_be_written():
    script = (
        "from numba.core import caching; caching.CacheImpl._locator_classes = [];"
        "from core.support.compiling import compiled; import core.methods.solvers.descent;"
        "print(compiled()(lambda x: x + 1)(1))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=HERE.parent, capture_output=True, env=os.environ
    )
    assert done.stdout.strip() == b"2"


def test_warming_compiles_every_loop():
    from core.fitting import risk_sets
    from core.methods.solvers import branch_and_bound, descent
    from core.warming import warm_up

    warm_up()
    assert all(
        loop.signatures
        for loop in (risk_sets._risks, descent._cycle_all, branch_and_bound.advance_on_inverse)
    )


def test_serving_others_keeps_localhost_and_asks_nobody_for_our_address(monkeypatch):
    asked, hosts = [], config.get_option("server.allowedHosts")
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append(1))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    config.set_option("server.allowedHosts", ["stats.example.org"])
    try:
        server.stay_local()
        assert config.get_option("server.allowedHosts") == ["stats.example.org", "localhost", "127.0.0.1"]
    finally:
        config.set_option("server.allowedHosts", hosts)
    assert not is_url_from_allowed_origins("https://proxy.example.org") and not asked
