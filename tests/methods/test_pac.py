import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import core as vs

from ..support import design, kinds, problem, random_frame, reference, refit, said, seeds

RULES = {"greedy": "least_loss", "slides": "smallest_coefficient"}
CASES = [
    case
    for case in reference("pac")
    if case["rule"] in RULES
    and case["criterion"] != "loo_accuracy_slides"  # reproduces an error in the published code
    and (case["problem"], case["criterion"]) != ("diabetes", "aic")  # would depend on the units of y
    and (case["problem"], case["rule"]) != ("wine", "greedy")  # the candidates differ only by rounding
]
families = st.sampled_from(["linear", "logistic", "multinomial"])


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['problem']}-{c['criterion']}-{c['rule']}-{c['k']}")
def test_matches_r(case):
    criterion = case["criterion"].removesuffix("_accuracy")
    path = vs.select(problem(case["problem"]), "pac", criterion=criterion, rule=RULES[case["rule"]])
    model = path.at(case["k"])
    assert path.full_score == approx(case["full"], rel=1e-7)
    deleted = [step["variable"] for step in case["deleted"]]
    if case["problem"] == "energy" and case["rule"] == "greedy":
        deleted[1:3] = "X3", "X2"  # X2 is X3 + 2 X4. The reference deletes the first, and not the weakest
    assert model.trace.term.tolist() == deleted
    assert model.trace.score.tolist() == approx([step["pac"] for step in case["deleted"]], rel=1e-7)
    assert model.selected == case["kept"]
    refused = path.steps.iloc[len(model.trace)]
    assert (refused.term, refused.score) == (
        case["refused"]["variable"],
        approx(case["refused"]["pac"], rel=1e-6),
    )
    assert refused.term in path.stop_reason(case["k"])


@pytest.mark.parametrize(
    ("name", "criterion", "full", "deleted", "last"),
    [
        ("pima_linear", "adj_r2", "0.2959093", ["Thick", "Insul"], "0.2962828"),
        ("pima", "aic", "741.4454", ["Thick", "Insul", "BP", "Age"], "744.3059"),
        ("breast_cancer", "aic", "122.8882", ["Size", "SECS"], "119.2668"),
        ("page_blocks", "aic", "1636.061", ["area", "mean_tr"], "1653.132"),
    ],
)
def test_published_traces_to_every_digit(name, criterion, full, deleted, last):
    model = vs.select(problem(name), "pac", criterion=criterion, rule="smallest_coefficient").at(0.01)
    assert f"{problem(name).full.stats[criterion]:.7g}" == full
    assert model.trace.term.tolist() == deleted
    assert f"{model.trace.score.iloc[-1]:.7g}" == last


@given(seeds, families, st.floats(0, 1.2))
def test_equals_a_plain_refit_loop(seed, family, k):
    frame = random_frame(seed, family)
    n, null, kept = len(frame), refit(frame, [])[0], list(frame.columns[:-1])

    def score(terms):
        deviance, slopes = refit(frame, terms)
        return (
            1 - deviance / null * (n - 1) / (n - 1 - slopes)
            if family == "linear"
            else 1 - (deviance + slopes) / null
        )

    full = score(kept)
    while kept:
        scores = {term: score([other for other in kept if other != term]) for term in kept}
        term = max(scores, key=scores.get)
        if full - scores[term] > (k + 1e-12) * abs(full):
            break
        kept.remove(term)
    assert vs.select(vs.Problem(frame, "y"), "pac").at(k).selected == kept


@given(seeds, families)
def test_units_and_column_order_do_not_matter(seed, family):
    frame = random_frame(seed, family)
    changed = frame.assign(x0=frame.x0 * 1e6 + 1e9, x1=frame.x1 / -1e5).iloc[:, ::-1]
    steps, again = (vs.select(vs.Problem(f, "y"), "pac").steps for f in (frame, changed))
    pd.testing.assert_frame_equal(steps, again, rtol=1e-5, atol=1e-7)


def test_each_deletion_happens_exactly_at_its_k():
    path = vs.select(problem("hitters"), "pac")
    assert path.steps["size"].tolist() == list(range(18, -1, -1))
    for step in path.steps.itertuples():
        assert step.term not in path.at(step.knob).selected
        assert step.knob == path.edges[0] or step.term in path.at(np.nextafter(step.knob, -1)).selected


@given(seeds, st.sampled_from(["adj_r2", "aic"]))
def test_below_zero_the_model_is_the_last_that_beats_the_full_one_by_k(seed, criterion):
    task = vs.Simulation(rows=90, true=2, noise=12, family="logistic", seed=seed).problem()
    path, sign = vs.select(task, "pac", criterion=criterion), {"adj_r2": 1, "aic": -1}[criterion]
    at_zero, full = path.at(0), task.full.stats[criterion]
    gains = np.r_[0, sign * (at_zero.trace.score - full) / abs(full)]
    for k in -np.random.default_rng(seed).uniform(0, 1.2 * gains.max() + 1e-3, 6):
        deletions = max(np.flatnonzero(gains >= -k), default=gains.argmax())
        expected = set(task.terms) - set(at_zero.trace.term[:deletions])
        assert set(path.at(k).selected) == expected
        assert set(vs.select(task, "pac", criterion=criterion, folds=None).at(k).selected) == expected
    assert path.scores(path.knobs[:1])[0] == approx(full + sign * gains.max() * abs(full))


def test_the_path_starts_at_zero_unless_a_better_model_lies_before_it():
    assert vs.select(problem("pima"), "pac").edges[0] == 0
    path = vs.select(problem("hitters"), "pac")
    assert path.edges[0] == approx(-0.02339, abs=1e-5) and path.scores(path.knobs).argmax() == 0
    assert path.at(-5).selected == path.at(path.knobs[0]).selected
    assert "better than the full model's" in path.stop_reason(path.knobs[0])


def test_defaults_keep_weak_real_effects_in_a_large_logistic_problem():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((20_000, 33))).add_prefix("x")
    frame["y"] = rng.random(20_000) < 1 / (1 + np.exp(-0.1 * (frame.x0 + frame.x1 + frame.x2)))
    assert {"x0", "x1", "x2"} <= set(vs.select(vs.Problem(frame, "y"), "pac").default.selected)


def test_defaults_on_pima():
    path = vs.select(problem("pima"), "pac")
    assert path.default.selected == ["NPreg", "Gluc", "BP", "BMI", "Genet"]
    assert "BP" not in path.at(0.05).selected
    assert path.cv is None


@given(seeds, families)
def test_leave_one_out_is_exact(seed, family):
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.model_selection import LeaveOneOut, cross_val_predict

    frame = random_frame(seed, family, n=60, p=2)
    step = vs.select(vs.Problem(frame, "y"), "pac", criterion="loo").steps.iloc[0]
    X = design(frame, [term for term in frame.columns[:-1] if term != step.term])[:, 1:]
    if family == "linear":
        errors = frame.y - cross_val_predict(LinearRegression(), X, frame.y, cv=LeaveOneOut())
        assert step.score == approx(1 - np.mean(errors**2) / frame.y.var(ddof=0))
    else:
        model = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10)
        assert step.score == approx(
            np.mean(cross_val_predict(model, X, frame.y.to_numpy(str), cv=LeaveOneOut()) == frame.y)
        )


def test_a_users_criterion():
    def rss(y, X):
        A = np.c_[np.ones(len(y)), X]
        return np.sum((y - A @ np.linalg.lstsq(A, y)[0]) ** 2)

    diabetes = problem("diabetes")
    model = vs.select(diabetes, "pac", criterion=rss, better="min").at(0.02)
    assert model.selected == ["sex", "bmi", "map", "tc", "ldl", "ltg"]
    assert model.trace.score.iloc[-1] == approx(model.stats["rss"])
    with pytest.raises(vs.VarsiftError, match="better="):
        vs.select(diabetes, "pac", criterion=rss)


def test_keep_is_never_deleted():
    path = vs.select(vs.SAMPLES["pima"].problem(keep=["Thick"]), "pac")
    assert path.at(10).selected == ["Thick"]


def test_says_when_a_small_k_costs_much_error():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.standard_normal((200, 2)), columns=["big", "small"])
    frame["y"] = 20 * frame.big + frame.small + 0.3 * rng.standard_normal(200)
    path = vs.select(vs.Problem(frame, "y"), "pac")
    assert path.default.selected == ["big"]
    assert f"below {path.steps.knob[0]:.3g}" in said(path.default)
    assert kinds(path.at(0.001)) == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"criterion": "aic"}, "adj_r2"),
        ({"rule": "first"}, "least_loss"),
        ({"alpha": 1}, "no option “alpha”"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(vs.VarsiftError, match=words):
        vs.select(problem("diabetes"), "pac", **options)


@pytest.mark.parametrize("k", [-float("inf"), float("nan"), float("inf"), "0.01"])
def test_bad_k_is_refused(k):
    with pytest.raises(vs.VarsiftError, match="k is a number, not"):
        vs.select(problem("diabetes"), "pac").at(k)
