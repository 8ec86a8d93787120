import numpy as np
import pytest
from pytest import approx

import core as vs
from core.families.survival import kaplan_meier

from ..support import reference, refit_in_r
from .tables import absences, gbsg, gbsg_frame, insurance

R = reference("events")
WALD = ["estimate", "se", "statistic", "p"]
units = pytest.mark.parametrize("unit", ["days", "months"])


def close(expected, rel=1e-6, **more):
    return approx(np.array(expected), rel=rel, **more)


def deletion_tests(task):
    return vs.select(task, "backward").candidates(0.05, 0)


def test_poisson_with_an_exposure_is_glm():
    task, expected = insurance(), R["insurance"]
    model = task.full
    assert model.table()[WALD].to_numpy() == close(expected["wald"], 1e-5)
    assert model.table().ratio.to_numpy() == close(np.exp(expected["wald"])[:, 0])
    assert {name: model.stats[name] for name in ("deviance", "aic", "bic")} == approx(
        {name: expected[name] for name in ("deviance", "aic", "bic")}
    )
    assert (model.stats["deviance"], model.stats["dispersion"]) == (approx(51.42003), 1)
    assert model.predict(task.table).prediction.to_numpy() == close(expected["fitted"])
    assert deletion_tests(task).statistic.tolist() == approx([13.871, 88.667, 84.870], abs=1e-3)
    assert deletion_tests(task).p.to_numpy() == close(expected["drop_p"], 1e-5)
    assert vs.select(task, "backward", criterion="bic").default.selected == expected["step_bic"]


def test_overdispersed_counts_are_quasi_poisson():
    task, expected = absences(), R["absences"]
    model, dispersion = task.full, expected["dispersion"]
    assert model.table()[WALD].to_numpy() == close(expected["wald"], 1e-5)
    assert (model.stats["dispersion"], model.stats["aic"]) == approx((dispersion, expected["qaic"]))
    assert deletion_tests(task)[["statistic", "p"]].to_numpy() == close(expected["f_tests"], 1e-5)
    assert vs.select(task, "backward", criterion="aic").default.selected == expected["step_qaic"]
    assert task.fit(["Eth"]).table().se.to_numpy() == close(expected["smaller_se"], 1e-5)
    null = task.fit([]).stats["deviance"]
    assert vs.select(task).full_score == approx(1 - (model.stats["deviance"] + 6 * dispersion) / null)


@units
def test_cox_is_coxph(unit):
    task, expected = gbsg(unit), R[unit]
    model, (null, fitted) = task.full, expected["log_lik"]
    assert model.table()[WALD].to_numpy() == close(expected["wald"], 1e-5)
    assert model.coefficients.index.equals(model.table().index) and "(Intercept)" not in model.coefficients
    for name in ("aic", "bic", "concordance"):
        assert model.stats[name] == approx(expected[name])
    assert (model.stats["log_lik"], model.stats["events"]) == (approx(fitted), 299)
    assert vs.select(task).full_score == approx(2 * (fitted - null) - len(expected["wald"]))
    assert deletion_tests(task).p.to_numpy() == close(expected["drop_p"], 1e-5)
    for criterion in ("aic", "bic"):
        assert (
            vs.select(task, "backward", criterion=criterion).default.selected == expected[f"step_{criterion}"]
        )


def test_the_published_answers_for_gbsg():
    task = vs.SAMPLES["gbsg"].problem()
    assert task.full.coefficients[["nodes", "hormon"]].tolist() == approx([0.04989391, -0.3372029])
    assert (task.full.stats["aic"], task.full.stats["concordance"]) == approx((3490.349, 0.6879283))
    kept = vs.select(task, "backward", criterion="aic").default.selected
    assert kept == ["size", "grade", "nodes", "pgr", "hormon"]


@units
def test_the_test_of_proportional_hazards_is_cox_zph(unit):
    assert vs.inspection.term_checks(gbsg(unit).full).to_numpy() == close(R[unit]["zph"], 1e-5)


@units
def test_survival_is_survfit(unit):
    frame, expected = gbsg_frame(unit), R[unit]
    predicted = gbsg(unit).full.predict(frame[:5], times=expected["times"])
    assert predicted.prediction.to_numpy() == close(expected["risk"])
    assert predicted[[f"survival_{time}" for time in expected["times"]]].to_numpy() == close(
        expected["survival"]
    )
    curve = kaplan_meier(frame.rfstime.to_numpy(), frame.status.to_numpy())
    assert curve.asof(np.array(expected["times"], dtype=float)).to_numpy() == close(expected["kaplan_meier"])


@units
def test_weighted_cox_is_coxph(unit):
    frame, expected = gbsg_frame(unit).assign(w=1 + np.arange(1, 687) % 4), R[unit]["weighted"]
    model = vs.Problem(frame, "rfstime", status="status", weights="w").full
    assert model.coefficients.to_numpy() == close(expected["coefficients"])
    assert model.stats["concordance"] == approx(expected["concordance"])
    survival = model.predict(frame[:5], R[unit]["times"]).filter(like="survival")
    assert survival.to_numpy() == close(expected["survival"])


@pytest.mark.parametrize("name", ["insurance", "days", "months"])
def test_the_lasso_and_its_cross_validation_are_glmnets(name):
    task, expected = insurance() if name == "insurance" else gbsg(name), R[name]["lasso"]
    options = {"lambdas": expected["lambdas"], "folds": np.arange(task.n_rows) % 10, "categories": "dummies"}
    for key, l1_ratio in (("net", 0.4), ("coefficients", 1.0)):
        path = vs.select(task, "lasso", l1_ratio=l1_ratio, **options)
        for lam, coefficients in zip(expected["lambdas"], expected[key]):
            ours = path.at(lam).coefficients.reindex(task.full.coefficients.index, fill_value=0)
            assert ours.to_numpy() == close(coefficients, 1e-4, abs=1e-6)
    assert path.cv.error[::-1].to_numpy() == close(expected["cv"], 1e-5)


def test_without_ties_the_cox_curve_is_cv_glmnets_own():
    frame, expected = gbsg_frame(), R["untied"]
    frame["rfstime"] += np.arange(1, 687) / 1000
    task, lambdas = vs.Problem(frame, "rfstime", status="status"), R["days"]["lasso"]["lambdas"]
    curve = vs.select(task, "lasso", lambdas=lambdas, folds=np.arange(686) % 10).cv[::-1]
    for ours, theirs in (("error", "cv"), ("se", "se"), ("concordance", "concordance")):
        assert curve[ours].to_numpy() == close(expected[theirs], 1e-4)


@pytest.mark.parametrize(
    "make", [insurance, absences, lambda: gbsg("months", log=["nodes"], splines=["age"])]
)
def test_the_r_script_refits_the_model(make, tmp_path):
    model = vs.select(make(), "backward").default
    assert refit_in_r(model, tmp_path, "logLik(fit)") == approx([model.stats["log_lik"]])
    assert refit_in_r(model, tmp_path, "tail(coef(fit), 1)") == approx([model.coefficients.iloc[-1]])
