"""The slider's figures for new rows, and what it says of each variable."""

import re
from dataclasses import replace
from html import unescape
from threading import Event

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs
from core import Snapshot, charts, describe_change
from core.charts.style import short_names
from core.validation import Resampling
from pages.ui import explorer
from pages.ui.background import Background

from .driver import METHOD_PAGES, Visitor


def shares(visitor, at):
    """As the browser looks them up."""
    stability, slider = visitor.evidence()["stability"], visitor.slider
    strictness = slider["knob"]["sparser"] * at
    return {
        term["name"]: [0, *own][np.searchsorted(starts, strictness, "right")]
        for term, starts, own in zip(slider["terms"], stability["starts"], stability["shares"])
    }


def slider_of(task, method):
    view = charts.PathView(vs.select(task, method, folds=None), charts.term_colours(task))
    return charts.Slider(view).path_data


@pytest.mark.parametrize("page", METHOD_PAGES)
def test_the_figures_are_the_apis(page):
    visitor, task = Visitor(page, sample="prostate"), vs.SAMPLES["prostate"].problem()
    method, frames = visitor.analysis.model, visitor.slider["frames"]
    shown = dict(zip((frame["knob"] for frame in frames), visitor.evidence()["cv"]))
    variance = task.rows.y.var()
    for knob, error, se in vs.select(task, method, folds=10).cv.to_numpy():
        assert float(shown[knob][0].replace("−", "-")) == approx(1 - error / variance, abs=0.0051)
        assert float(shown[knob][2].removeprefix("± ")) == approx(se / variance, abs=0.0051)
    for at in (visitor.slider["value"], frames[1]["knob"]):
        if method == "stability_selection":  # its own half-samples already say how stable each is
            expected = vs.select(task, method).shares
        else:
            expected = vs.stability(task, method, at=at, resamples=100).inclusion
        assert shares(visitor, at) == approx(expected.to_dict())


@pytest.mark.parametrize("lam", [3.0, 100.0])
def test_a_typed_lambda_has_figures_of_its_own(lam):
    exact, task = (
        Visitor("lasso", sample="mtcars", **{"lambda": lam}).evidence()["exact"],
        vs.SAMPLES["mtcars"].problem(),
    )
    found = sorted(own[0] for own in exact["stability"]["shares"] if own)
    inclusion = vs.stability(task, "lasso", at=lam, resamples=100).inclusion
    assert found == approx(sorted(inclusion[inclusion > 0]))
    error = vs.select(task, "lasso", lambdas=[lam]).cv.error[0]
    assert exact["cv"][0][0] == vs.formatting.fixed(1 - error / task.rows.y.var())


def test_undoing_a_change_loses_none_of_the_work():
    visitor = Visitor().upload(vs.Simulation().frame()).open("pac")
    jobs = visitor.space.watching
    visitor.space.do(visitor.analysis.with_options(exclude=["x1"]))
    assert visitor.run().space.watching != jobs == visitor.click("Undo").space.watching


def test_stopped_cross_validation_goes_on_from_its_last_fold():
    path, fitted = vs.select(vs.Simulation().problem(), "tree", folds=None), []

    def stop(share):
        if share > 0.65:
            raise InterruptedError

    with pytest.raises(InterruptedError), vs.progress.reporting(stop):
        _ = path.cv_curve
    refit = path.predictors
    path.predictors = lambda sets, knobs: fitted.append(len(sets)) or refit(sets, knobs)
    assert path.cv_curve.equals(vs.select(vs.Simulation().problem(), "tree").cv) and sum(fitted) == 3


def test_on_noise_the_first_figure_is_honest_and_the_second_is_not():
    on_new_rows, on_these = [], []
    for seed in range(8):
        task = vs.Simulation(rows=60, true=0, noise=30, seed=seed).problem()
        path = vs.select(task, "backward")
        view = charts.PathView(path, {})
        slider = charts.Slider(view)
        on_new_rows.append(slider.headline_on_new_rows(path.grid_cv, 0.05))
        on_these.append(float(slider.frames(np.array([0.05]))[0]["figures"][0][0]))
    assert np.mean(on_new_rows) < 0 < 0.1 < np.mean(on_these)


def test_the_figure_is_near_what_new_rows_really_give():
    gaps = []
    for seed in range(30):
        frame = vs.Simulation(rows=5_150, true=4, noise=20, seed=seed).frame()
        path, new = vs.select(vs.Problem(frame[:150], "y"), "forward"), frame[150:]
        real = 1 - np.mean((new.y - path.default.predict(new).prediction) ** 2) / frame.y[:150].var(ddof=0)
        gaps.append(charts.Slider(charts.PathView(path, {})).headline_on_new_rows(path.grid_cv, 0.05) - real)
    assert np.mean(gaps) == approx(0, abs=0.035)


def test_the_stability_page_reuses_the_sliders_half_samples(monkeypatch):
    visitor = Visitor().upload(vs.Simulation().frame()).open("pac").slide(0.03)
    expected = shares(visitor, 0.03)
    monkeypatch.setattr(Resampling, "_select", None)
    visitor.open("stability")
    steady = [name for name, share in expected.items() if share >= 0.8]
    assert steady and all(f"` {name} `" in visitor.text for name in steady)
    assert "100 half-samples" in visitor.text


def test_the_slider_does_not_wait_for_slow_cross_validation(monkeypatch):
    release, validate = Event(), vs.validation.Evidence.validate
    monkeypatch.setattr(explorer, "PATIENCE", 0)
    monkeypatch.setattr(vs.validation.Evidence, "validate", lambda self: release.wait() and validate(self))
    frame = vs.Simulation().frame()
    visitor = Visitor().upload(frame).open("lasso")
    assert visitor.slider["isChoosing"] and visitor.slider["frames"]
    release.set()
    visitor.evidence()
    assert visitor.slider["value"] == pytest.approx(vs.select(vs.Problem(frame, "y"), "lasso").default_knob)


def test_background_work_ends_when_nobody_wants_it_and_goes_on_when_somebody_does():
    begun, abandoned, is_wanted, steps = Event(), Event(), [True], []

    def work():
        steps.append("began")
        begun.set()
        try:
            while len(steps) == 1:
                vs.progress.checkpoint()
        finally:
            abandoned.set()

    background = Background(work)
    background.want("me", lambda: is_wanted[0])
    begun.wait()
    is_wanted[0] = False
    assert abandoned.wait(60) and not background.has_ended
    background.wait(lambda: False, "")
    assert steps == ["began", "began"] and background.has_ended


def test_too_few_rows_for_half_samples_leave_the_slider_working():
    visitor = Visitor().upload(vs.Simulation(rows=12, true=2, noise=8).frame()).open("pac")
    evidence = visitor.evidence()
    assert "to spare" in evidence["stabilityRefusal"] and "needs more rows" in evidence["cvRefusal"]
    assert visitor.slider["frames"] and not visitor.errors


@pytest.mark.parametrize(
    ("role", "after", "words"),
    [
        (
            "exclude",
            Snapshot(("B", "C"), 90, 0.31),
            "Without “A”: “B” comes in; R² on new rows falls from 0.48 to 0.31.",
        ),
        (
            "exclude",
            Snapshot(("C",), 99, None),
            "Without “A”: nothing else moves; it now rests on 99 rows, not 90.",
        ),
        (
            "keep",
            Snapshot(("A",), 90, 0.481),
            "With “A” always kept: “C” drops out; R² on new rows stays at 0.48.",
        ),
    ],
)
def test_a_change_is_told_in_one_line(role, after, words):
    assert describe_change("A", role, Snapshot(("A", "C"), 90, 0.48), after, "R²") == words


def test_a_variable_enters_at_its_knot():
    task = vs.SAMPLES["diabetes"].problem()
    for method, knot in (("lasso", 6.19), ("lars", 4)):
        (sex,) = (term for term in slider_of(task, method)["terms"] if term["name"] == "sex")
        assert list(sex["knots"].values()) == [approx(knot, abs=0.005)]


@pytest.mark.parametrize(("page", "knob", "most"), [("best_subsets", "size", 19), ("pcr", "components", 19)])
def test_a_count_goes_no_further_than_the_path(page, knob, most):
    slider = Visitor(page, sample="hitters", **{knob: 50}).slider
    assert slider["value"] == slider["knob"]["high"] == most


def test_an_exit_level_is_offered_only_where_it_is_used():
    visitor = Visitor("p_values", method="stepwise", alpha_exit=0.3)
    assert visitor.widget("number_input", "Exit level").value == 0.3
    visitor.set("segmented_control", "Judge by", "aic")
    assert "Exit level" not in [field.label for field in visitor.app.number_input]
    assert "alpha_exit" not in visitor.tab("Code").app.code[0].value


def test_pac_does_not_call_a_strong_variable_weak():
    fates = vs.select(vs.SAMPLES["pima"].problem()).candidates(0.5)
    assert fates.p["BMI"] < 1e-6 and fates.fate["BMI"] == "out: deleted, within what k allows"


def test_the_only_real_variable_of_a_multinomial_has_a_colour():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((600, 40))).add_prefix("x").assign(y=np.tile(list("abc"), 200))
    frame["x20"] += 2 * (frame.y == "b")  # unrelated to the classes' codes, 0, 1 and 2
    assert next(iter(charts.term_colours(vs.Problem(frame, "y")))) == "x20"


def spectra(smoothness):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((80, 120))).T.rolling(smoothness).mean().T.iloc[:, -100:]
    X.columns = [f"nm{900 + 2 * j}" for j in range(100)]
    return vs.Problem(X.assign(y=X.nm950 - X.nm1050 + 0.05 * rng.standard_normal(80)), "y")


def test_a_spectrum_is_drawn_along_its_wavelengths_and_its_largest_coefficients_have_colours():
    slider = slider_of(spectra(15), "lasso")
    places = {term["name"]: term["place"] for term in slider["terms"]}
    assert (slider["series"]["name"], places["nm900"], places["nm1098"]) == ("nm", 0, 1)
    sizes = np.abs([effect or 0 for effect in slider["frames"][50]["effects"]])
    assert all(slider["terms"][t]["colour"] != charts.style.GREY for t in sizes.argsort()[-2:])
    assert slider_of(spectra(1), "lasso")["series"] is None


def test_short_names_show_as_much_as_fits_and_stay_apart():
    names = ["BsmtFin.Type.1", "BsmtFin.Type.2", "Kitchen.AbvGr", "Bedroom.AbvGr", "Total.Bsmt.SF"]
    assert short_names(names, 12) == [
        "BsmtFin.Ty…1",
        "BsmtFin.Ty…2",
        "Kitchen.…vGr",
        "Bedroom.…vGr",
        "Total.Bs….SF",
    ]


def test_a_trees_rules_are_whole_and_name_only_the_levels_that_reach_them():
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=400)
    name = "customer_satisfaction_question_about_delivery"
    frame = pd.DataFrame({name: np.array(list("abcd"))[level], "y": 3.0 * level + rng.standard_normal(400)})
    outline = charts.tree_outline(vs.select(vs.Problem(frame, "y"), "tree").at(4), {})
    rules = [unescape(rule) for rule in re.findall(f"{name} is ([^<]*)", outline)]
    assert sorted(rules) == ["a", "a, b", "b", "c", "c, d", "d"]


def test_a_search_sets_many_roles_at_once():
    visitor = Visitor(sample="hitters").set("text_input", "Search the columns", "hmrun, *rbi")
    before = visitor.analysis
    visitor.click("leave out")
    assert set(visitor.analysis.options["exclude"]) == {"Player", "HmRun", "CHmRun", "RBI", "CRBI"}
    assert visitor.open("pac").slider["leftOut"] == ["HmRun", "RBI", "CHmRun", "CRBI"]
    assert replace(visitor.click("Undo").analysis, model=None) == before
