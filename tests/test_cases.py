"""Small tables on which other tools go wrong. The values come from R."""

import numpy as np
import pytest
from pytest import approx as pytest_approx

import core as vs

from .support import case, kinds, said

TARGETS = {
    "redundant_columns": "cost",
    "missing_rows": "score",
    "category_as_one_term": "spend",
    "rare_level": "crop",
    "quasi_separation": "failed",
    "more_columns_than_rows": "y",
    "lars_ties": "output",
    "lars_sign_change": "y",
    "tiny_p_values": "y",
    "huge_offset": "level",
    "odd_names_and_ids": "net *gain*",
    "nothing_significant": "y",
}


def approx(expected):
    return pytest_approx(expected, rel=1e-5, abs=1e-30)


def load(name, **options):
    return case(name, TARGETS[name], **options)


def backward(problem):
    return vs.select(problem, "backward").at(0.10)


@pytest.mark.parametrize("method", vs.METHODS)
@pytest.mark.parametrize("name", TARGETS)
def test_every_method_runs_or_says_why_not(name, method):
    problem = load(name)
    if name == "more_columns_than_rows" and method in ("pac", "significance", "backward"):
        with pytest.raises(vs.VarsiftError, match=r"12 rows for 30 slopes.*Forward selection, the lasso"):
            vs.select(problem, method)
        return
    quicker = {"best_subsets": {"folds": None, "time_limit": 0.05}, "stability_selection": {"folds": None}}
    path = vs.select(problem, method, **quicker.get(method, {"folds": 4}))
    assert path.cv is None or np.isfinite(path.cv.to_numpy()).all()
    ends = [] if method == "stability_selection" else path.knobs[[0, -1]]  # its intervals take 1,000 paths
    for model in (path.default, *map(path.at, ends)):
        predictions = model.predict(problem.table.frame[problem.used])
        assert predictions.prediction.notna().all()
        if problem.family == "linear":
            assert np.sum((predictions.prediction - problem.rows.y) ** 2) == pytest_approx(
                model.stats["rss"], abs=1e-9
            )


def test_redundant_columns():
    problem = load("redundant_columns")
    assert problem.left_out == {"batch": "it is constant", "indoor_copy": "it is a copy of “indoor”"}
    assert problem.terms == ["indoor", "outdoor", "total", "noise"]
    assert "“total” is an exact combination of “indoor” and “outdoor”" in said(problem)
    assert problem.full.coefficients.dropna().tolist() == approx([10.35376, 1.983637, -1.514146, -1.833682])
    assert np.isnan(problem.full.coefficients["total"])
    assert (problem.full.stats["df_residual"], problem.full.stats["adj_r2"]) == (26, approx(0.987185))
    for method in ("pac", "significance", "backward", "best_subsets"):
        assert vs.select(problem, method).default.stats["adj_r2"] == pytest_approx(0.987185, abs=0.01)


def test_missing_rows():
    assert load("missing_rows").n_rows == 38  # dropping would cost over a fifth of them
    problem = load("missing_rows", missing="drop")
    assert problem.n_rows == 27
    assert "“lab” has 12 gaps" in said(problem)
    model = backward(problem)
    assert (model.selected, model.trace.score[0], model.stats["adj_r2"]) == (
        ["dose", "age"],
        approx(0.413924),
        approx(0.908649),
    )
    without = load("missing_rows", exclude=["lab"])
    assert (without.n_rows, without.full.stats["adj_r2"]) == (37, approx(0.885548))


def test_category_as_one_term():
    problem = load("category_as_one_term")
    path = vs.select(problem, "backward")
    model, plan = path.at(0.10), path.candidates(0.10).loc["plan"]
    assert (problem.n_rows, model.selected) == (48, ["plan", "usage"])
    assert (model.trace.score[0], model.stats["adj_r2"]) == approx((0.462024, 0.819832))
    assert (plan.df, plan.statistic, plan.p) == approx((2, 4.42838, 0.0176908))
    assert "plan=None" in model.coefficients
    assert vs.select(problem, "significance").candidates(0.05).p["plan"] == approx(0.08369252)  # statsmodels


def test_rare_level():
    problem = load("rare_level")
    assert "“peat”" in said(problem)
    cv = vs.select(problem, "pcr", folds=problem.n_rows).cv
    assert np.sqrt(cv.error[1:]).tolist() == approx([2.368878, 1.364305, 1.141480, 0.732268])
    assert problem.full.stats["adj_r2"] == approx(0.908061)


def test_quasi_separation():
    problem = load("quasi_separation", event="yes")
    assert "“alarm” separates the outcome" in said(problem)
    path = vs.select(problem, "backward")
    model = path.at(0.10)
    assert (model.selected, model.trace.score[0]) == (["load", "alarm"], approx(0.234838))
    assert path.candidates(0.10).p[["alarm", "load"]].tolist() == approx([1.03713e-6, 4.26497e-4])
    assert (model.coefficients["load"], model.stats["deviance"]) == approx((1.418315, 51.09769))
    assert model.coefficients["alarm"] == np.inf
    assert model.table().p.isna().tolist() == [False, False, True]
    assert vs.select(problem, "significance").default.selected == ["load", "alarm"]


def test_more_columns_than_rows():
    problem = load("more_columns_than_rows")
    assert "wide" in kinds(problem)
    forward = vs.select(problem, "forward")
    assert forward.default.trace.term.tolist() == ["g07", "g22", "g29", "g03"]
    assert forward.default.stats["adj_r2"] == approx(0.996526)
    assert (len(forward.at(1).selected), kinds(forward.at(1))) == (6, ["max_terms"])
    pair = vs.select(problem, "best_subsets").at(2)
    assert (pair.selected, pair.stats["rss"]) == (["g07", "g22"], approx(3.036136))
    lars = vs.select(problem, "lars")
    assert (lars.steps.term.tolist()[:3], len(lars.at(99).selected)) == (["g07", "g30", "g22"], 11)


@pytest.mark.parametrize("lasso", [False, True])
def test_lars_ties(lasso):
    problem = load("lars_ties")
    path = vs.select(problem, "lars", lasso=lasso)
    knots = [path.at(step).coefficients.reindex(problem.terms, fill_value=0).tolist() for step in path.knobs]
    assert knots == [[0, 0, 0], approx([2, 2, 0]), approx([3, 3, 1])]
    assert path.at(2).stats["rss"] == approx(4)
    assert vs.select(problem, "lasso").at(2).coefficients[1:].to_dict() == approx({"heat": 1, "time": 1})


def test_lars_sign_change():
    problem = load("lars_sign_change")
    lars, lasso = (vs.select(problem, "lars", lasso=flag) for flag in (False, True))
    assert lars.steps.term.tolist() == list("aebcd")
    assert [lars.at(step).stats["rss"] for step in range(1, 6)] == approx(
        [556.1577, 107.2641, 24.49316, 22.13978, 18.60288]
    )
    assert lasso.steps.term.tolist() == list("aebedce")
    for path in (lars, lasso):
        assert path.at(99).coefficients[1:].tolist() == approx(
            [1.811492, -1.428809, -0.1002425, -0.5115231, -0.2078686]
        )


def test_tiny_p_values():
    path = vs.select(load("tiny_p_values"), "forward")
    first = path.candidates(0.05, 0).loc[["fine", "rough"]]
    assert first.statistic.tolist() == approx([251789, 20500.8])
    assert first.log10_p.tolist() == approx([-786.470, -464.200])
    assert (path.default.trace.term.tolist(), path.default.stats["adj_r2"]) == (
        ["fine", "rough"],
        approx(0.997787),
    )
    assert min(first.p.min(), path.steps.score.min(), path.default.table().p.min()) > 0


def test_huge_offset():
    problem = load("huge_offset")
    assert problem.full.stats["adj_r2"] == approx(0.962317)
    for model in (
        problem.full,
        *(vs.select(problem, m).at(k) for m, k in [("lars", 2), ("pcr", 2), ("lasso", 0), ("pac", 0.01)]),
    ):
        assert model.coefficients[1:].tolist() == approx([2.2012603e-8, 1.1390063])


def test_odd_names_and_ids():
    problem = load("odd_names_and_ids")
    assert set(problem.left_out) == {"id", "ref"}
    model = backward(problem)
    assert model.trace.term.tolist() == ["2nd dose", "class"]
    assert model.coefficients[1:].to_dict() == approx(
        {"Price ($)": 1.851703, "const": -1.412133, "a:b [m²]": 0.9463142}
    )
    assert model.stats["adj_r2"] == approx(0.939370)
    assert "id" in load("odd_names_and_ids", include=["id"]).terms


def test_nothing_significant():
    problem = load("nothing_significant")
    model = backward(problem)
    assert (model.trace.term.tolist(), model.trace.score[2]) == (list("wuv"), approx(0.117527))
    assert model.coefficients.to_dict() == approx({"(Intercept)": 10.16233})
    assert vs.select(problem, "forward").default.selected == []
    cycling = vs.select(problem, "stepwise", alpha_exit=0.10).at(0.15)
    assert (cycling.selected, kinds(cycling)) == (["v"], ["exit_level"])


@pytest.mark.parametrize(
    ("method", "options", "keep", "at"),
    [("lasso", {"relaxed": True}, [], 0.01), ("lasso", {}, ["alarm"], 0.01), ("pcr", {}, [], 3)],
)
def test_separation_is_named_wherever_no_penalty_bounds_it(method, options, keep, at):
    path = vs.select(load("quasi_separation", keep=keep), method, folds=None, **options)
    assert "separation" in kinds(path.at(at))
    assert "separation" not in kinds(vs.select(load("quasi_separation"), "lasso", folds=None).at(0.01))
