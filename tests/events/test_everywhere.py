"""Counts and survival through every route."""

import io
import json
import pickle
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import d2_tweedie_score
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor

import core as vs
from core.cli import main

from ..pages.driver import Visitor
from ..support import NASTY
from .tables import gbsg, gbsg_frame, insurance, problem_of, simulated

families = pytest.mark.parametrize("family", ["poisson", "cox"])
NOT_APPLICABLE = {"poisson": {"lars"}, "cox": {"lars", "tree"}}


@families
@pytest.mark.parametrize("method", vs.METHODS)
def test_every_method_fits_saves_and_predicts_or_names_one_that_does(family, method):
    frame = simulated(family, 0, n=300, category=True).assign(
        w=1 + np.arange(300) % 3, unit=np.arange(300) // 3
    )
    frame.loc[:5, "x1"] = np.nan
    task = problem_of(family, frame, weights="w", group="unit", missing="mark", keep=["x3"], test=0.2)
    if method in NOT_APPLICABLE[family]:
        assert not vs.METHODS[method].suits(task)
        with pytest.raises(vs.VarsiftError, match=rf"{family} family.*the lasso"):
            vs.select(task, method)
        return
    path = pickle.loads(pickle.dumps(vs.select(task, method)))
    model = path.default
    assert "x0" in model.selected
    loaded = vs.load_model(io.StringIO(model.to_json()))
    pd.testing.assert_frame_equal(loaded.predict(frame), model.predict(frame))
    assert model.predict(frame).prediction.gt(0).all()
    result = vs.compare(task, [method], folds=3, repeats=1)
    assert result.test.error[method] < result.test.error["intercept"]
    table = vs.export.paper_table(model, 3, np.ones(len(task.terms)))
    assert model.outcome.description in vs.export.html_report(task, path, None, result, table=table)


def test_the_tree_is_scikit_learns_with_poisson_splits():
    frame = simulated("poisson", 0, n=400)
    X = frame.iloc[:, :4]
    tree = DecisionTreeRegressor(criterion="poisson", min_samples_leaf=5, max_leaf_nodes=8)
    expected = tree.fit(X, frame.y / frame.e, frame.e).predict(X) * frame.e
    model = vs.select(problem_of("poisson", frame), "tree", max_leaves=8).at(8)
    assert model.predict(frame).prediction.to_numpy() == approx(expected)
    assert model.effects.sum() == approx(model.stats["r2"])


def test_expected_counts_follow_the_exposure_and_a_bad_one_is_flagged():
    model, row = insurance().full, {"District": 1, "Group": "<1l", "Age": "<25"}
    result = model.predict(pd.DataFrame([row | {"holders": count} for count in (3, 300, 0, -1, np.nan)]))
    assert result.prediction[:3].tolist() == approx([0.48523, 48.523, 0], rel=1e-4)
    assert result.prediction[3:].isna().all() and result["flags"][3:].str.contains("exposure").all()
    with pytest.raises(vs.VarsiftError, match="lack “Holders”"):
        model.predict(pd.DataFrame([row]))
    with pytest.raises(vs.VarsiftError, match="Only a model of the time to an event"):
        model.predict(pd.DataFrame([row]), times=[1])


@pytest.mark.parametrize("time", [-1, 2660, np.nan, "soon"])
def test_survival_is_not_predicted_beyond_the_follow_up(time):
    with pytest.raises(vs.VarsiftError, match="from 0 to 2659"):
        gbsg().full.predict(gbsg_frame(), [time])


def test_with_no_variables_survival_is_near_kaplan_meiers():
    predicted = gbsg().fit([]).predict(gbsg_frame()[:1], [0, 1000]).iloc[0]
    assert predicted[:3].tolist() == approx([1, 1, 0.658], abs=1e-3)


@families
def test_a_second_file_is_the_same_test_set_as_marked_rows(family):
    frame = simulated(family, 0)
    marked = problem_of(family, frame.assign(test=frame.index >= 100), test="test")
    results = [
        vs.compare(task, [], repeats=1).test
        for task in (marked, problem_of(family, frame[:100], test=frame[100:]))
    ]
    pd.testing.assert_frame_equal(*results)


def test_the_commands(tmp_path, capsys):
    model, data = str(tmp_path / "model.json"), str(vs.SAMPLES["gbsg"].file)
    main(["select", data, "--target", "rfstime", "--status", "status", "--save", model])
    printed = capsys.readouterr().out
    assert "hazard ratio" in printed and "299 had the event" in printed
    main(["predict", model, data, "--times", "365"])
    expected = vs.select(gbsg()).default.predict(gbsg_frame(), [365]).survival_365
    assert pd.read_csv(io.StringIO(capsys.readouterr().out)).survival_365.to_numpy() == approx(expected)
    main(["select", str(vs.SAMPLES["insurance"].file), "--target=Claims", "--exposure=Holders", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["ratios"] == approx({name: np.exp(value) for name, value in result["coefficients"].items()})


def test_the_selector():
    frame = simulated("poisson", 0)
    X = frame.iloc[:, :4]
    selector = vs.Selector(family="poisson").fit(X, frame.y, exposure=frame.e)
    expected = vs.select(problem_of("poisson", frame)).default.predict(frame)
    assert selector.predict(X, frame.e) == approx(expected.prediction)
    assert selector.predict(X) == approx(expected.rate)
    d2 = d2_tweedie_score(frame.y / frame.e, expected.rate, sample_weight=frame.e, power=1)
    assert selector.score(X, frame.y, exposure=frame.e) == approx(d2)

    frame = gbsg_frame()
    X, model = frame.iloc[:, :8], vs.select(gbsg()).default
    structured = np.rec.fromarrays([frame.status == 1, frame.rfstime], names=["event", "time"])
    for y in (frame[["rfstime", "status"]], structured):
        selector = vs.Selector(family="cox").fit(X, y)
        assert list(selector.get_feature_names_out()) == model.selected
        assert selector.score(X, y) == approx(model.stats["concordance"])
    assert cross_val_score(vs.Selector(family="cox"), X, structured, cv=3).mean() > 0.55


@families
def test_the_simulator_gives_its_truth_away(family):
    simulation = vs.Simulation(rows=2_000, family=family)
    assert vs.select(simulation.problem(), "backward", criterion="bic").default.selected == simulation.truth
    visitor = Visitor().set("selectbox", "Or pick a sample", "Simulated data, with a known truth")
    assert not visitor.set("selectbox", "Outcome type", family).errors
    assert visitor.widget("selectbox", "Treat it as").value == family
    assert not visitor.set("selectbox", "Outcome type", "linear").errors and not visitor.analysis.options


@pytest.mark.parametrize(
    ("name", "button", "tally"),
    [
        ("insurance", "Treat it as counts", "add up to 3,151"),
        ("gbsg", "Treat it as time to event", "299 had the event"),
    ],
)
def test_one_button_sets_an_upload_up_and_the_script_repeats_it(name, button, tally, monkeypatch, capsys):
    sample = vs.SAMPLES[name]
    visitor = Visitor().upload(sample.file.read_bytes(), sample.file.name).click(button)
    assert tally in visitor.text and not visitor.app.warning
    assert (
        vs.Analysis.load(io.StringIO(visitor.analysis.to_json())).problem(sample.table()).tally
        == sample.problem().tally
    )
    script = visitor.open("pac").tab("Code").app.code[0].value
    monkeypatch.chdir(sample.file.parent)
    monkeypatch.setitem(sys.modules, "varsift", vs)
    exec(script, {})
    assert sample.problem().outcome_family.ratio_name in capsys.readouterr().out.lower()
    visitor.open("data").set("selectbox", "Treat it as", "linear")
    assert not visitor.errors and not visitor.analysis.options.keys() & vs.PARTNER_ROLES.keys()


def test_the_slider_shows_harrells_c_on_new_rows():
    visitor, path = Visitor("pac", sample="gbsg"), vs.select(gbsg(), folds=10)
    shown = json.dumps(visitor.evidence())
    assert "Harrell's C on new rows" in shown and f"{path.cv.concordance.iloc[0]:.2f}" in shown


@families
def test_every_tab_of_every_page_keeps_names_as_text(family):
    frame = simulated(family, 0, n=80).rename(columns={"x0": NASTY[1], "e": NASTY[2], "y": NASTY[4]})
    visitor = (
        Visitor().upload(frame).set("selectbox", "Outcome", NASTY[4]).set("selectbox", "Treat it as", family)
    )
    visitor.set("selectbox", vs.FAMILIES[family].partner_role.capitalize(), NASTY[2])
    visitor.space.do(replace(visitor.analysis, bootstraps=5, folds=3, resamples=10))
    for page in ("data", "pac", "pcr", "compare", "stability", "predict"):
        for shown in visitor.open(page).every_tab():
            labels = " ".join(
                e.label for kind in ("metric", "number_input") for e in getattr(shown.app, kind)
            )
            assert not shown.errors and "![a](b)" not in labels.replace("` ![a](b) `", "")
