"""Groups, time and copies: found unasked, and kept together everywhere."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings

import core as vs
from core.splitting import Folds

from ..support import fault, kinds, outside, refit_in_r, seeds
from .tables import clustered, drifting, grouped_problem, with_roles


def test_the_respiratory_trial_has_rs_grouped_standard_errors_unasked():
    problem = vs.Problem(vs.read_table("sample_data/respiratory.csv"), "outcome")
    table = problem.full.table()
    assert problem.grouping.startswith("444 rows from 111 ")
    assert table.loc["treat=P", "estimate"] == pytest.approx(-1.267305, abs=1e-6)
    assert table.loc[["treat=P", "age"], "se"].tolist() == pytest.approx([0.372, 0.0142], rel=0.05)


def test_rows_declared_independent_have_the_usual_standard_errors():
    problem = vs.Problem(vs.read_table("sample_data/respiratory.csv"), "outcome", group=None, exclude=["id"])
    assert problem.groups is None
    assert problem.full.table().loc["treat=P", "se"] == pytest.approx(0.235, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "groups"), [("repeated_patients", 40), ("drifting_days", 10), ("copied_rows", 30)]
)
def test_noise_in_dependent_rows_is_no_finding(name, groups):
    problem = vs.Problem(fault(name), "y")
    comparison = vs.compare(problem)
    assert len(set(problem.groups)) == groups
    assert comparison.recommended == "intercept"
    assert "% better" in comparison.optimism


def test_states_are_asked_about_and_then_nothing_beats_the_intercept():
    table = vs.read_table(outside("fatalities_rate.csv"))
    assert "maybe_group" in kinds(vs.Problem(table, "frate"))
    assert vs.compare(vs.Problem(table, "frate", group="state")).recommended == "intercept"


def test_copied_spectra_do_not_let_the_full_model_win():
    comparison = vs.compare(vs.Problem(vs.read_table(outside("meats_fat.csv")), "fat"))
    assert comparison.table.error.idxmin() != "full" != comparison.recommended


@pytest.mark.parametrize(
    ("family", "tolerance"), [("linear", 1e-8), ("logistic", 0.05), ("multinomial", 0.08)]
)
def test_standard_errors_are_those_of_refitting_without_each_group(family, tolerance):
    frame = with_roles(1, family).drop(columns="w")
    refits = [vs.Problem(frame[frame.g != g], "y", exclude=["g"]).full.table().estimate for g in set(frame.g)]
    expected = np.sqrt((len(refits) - 1) * np.var(refits, axis=0))
    assert grouped_problem(1, family).full.table().se.to_numpy() == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_the_r_script_gives_the_same_standard_errors(family, tmp_path):
    frame = with_roles(2, family)
    model = vs.Problem(frame.assign(w=1000 * frame.w), "y", group="g", weights="w").full
    assert refit_in_r(model, tmp_path, "se") == pytest.approx(model.table().se.tolist(), rel=0.06)


def test_cross_validation_is_that_of_leaving_out_each_group():
    frame = with_roles(3).drop(columns=["w", "group"])
    X, errors = sm.add_constant(frame[["x0", "x1", "x2"]]), []
    for g in set(frame.g):
        fit = sm.OLS(frame.y[frame.g != g], X[frame.g != g]).fit()
        errors += list((frame.y - fit.predict(X))[frame.g == g] ** 2)
    comparison = vs.compare(vs.Problem(frame, "y", group="g"), ["pac"], folds=frame.g.nunique())
    assert comparison.table.error["full"] == pytest.approx(np.mean(errors))


@pytest.mark.parametrize("family", ["linear", "logistic", "multinomial"])
@given(seeds)
@settings(max_examples=8)
def test_no_split_parts_a_group(family, seed):
    problem = grouped_problem(seed, family, test=0.2, seed=seed)
    rows, splitter, rng = problem.rows, problem.splitter, np.random.default_rng(seed)
    assert not set(problem.groups) & set(problem.table.frame.g[~problem.used])
    folds = Folds(rows, splitter, 5)
    for train, test in map(folds.split, folds.ids):
        assert not set(train.groups) & set(test.groups)
        inner_train, inner_test = Folds(train, splitter, 3).split(0)
        assert not set(inner_train.groups) & set(inner_test.groups)
    for index in (next(splitter.half_samples(rows, rng, False)), splitter.bootstrap(rows, rng)):
        assert not (np.bincount(rows.groups[index], minlength=rows.n_groups) % rows.group_sizes).any()


def test_a_test_set_in_time_is_the_latest_rows():
    frame = drifting(0, "linear").sample(frac=1, random_state=0)
    problem = vs.Problem(frame, "y", test=0.2)
    assert frame.day[problem.used].max() < frame.day[~problem.used].min()


@pytest.mark.parametrize("method", vs.METHODS)
def test_every_method_runs_on_groups_with_weights(method):
    problem = vs.Problem(with_roles(4), "y", group="g", weights="w")
    model = vs.select(problem, method, folds=5).default
    assert model.predict(problem.table.frame).prediction.notna().all()


def test_a_term_with_too_many_levels_for_the_groups_has_no_p_value():
    frame = clustered(0, "linear").assign(ward=lambda frame: [f"w{i % 30}" for i in range(len(frame))])
    model = vs.Problem(frame, "y").full
    table = model.table()
    assert table.p[table.index.str.startswith("ward")].isna().all() and table.p["x0":"x4"].notna().all()
    assert "untestable" in kinds(model)


def test_a_saved_model_keeps_its_grouped_tests(tmp_path):
    model = grouped_problem(5).full
    model.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(vs.load_model(tmp_path / "model.json").table(), model.table())


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"g": lambda f: f.g.mask(f.index < 2)}, {"group": "g"}, "“g” has 2 gaps. Fill"),
        ({"g": 1}, {"group": "g"}, "only 1 of the 3 or more groups, by “g”"),
        ({"w": lambda f: f.w - 1}, {"weights": "w"}, "“w”, is negative in .* Correct"),
        ({"w": lambda f: f.w.mask(f.index < 1)}, {"weights": "w"}, "“w”, is missing in 1 row. Correct"),
        ({}, {"weights": "group"}, "“group”, are not numbers"),
        ({}, {"time": "group"}, "“group” holds labels, which have no order"),
        ({}, {"group": "y"}, "“y” cannot be the group"),
        ({}, {"group": "g", "time": "x0"}, "either by the group"),
    ],
)
def test_bad_roles_are_refused_by_name(change, options, message):
    with pytest.raises(vs.VarsiftError, match=message):
        vs.Problem(with_roles(0).assign(**change), "y", **options)


def test_more_folds_than_groups_are_refused():
    with pytest.raises(vs.VarsiftError, match=r"only 3 groups, by “group”.* not 5"):
        vs.select(vs.Problem(with_roles(0), "y", group="group"), "pac", folds=5)


def test_the_selector_takes_groups_and_weights():
    frame = with_roles(6)
    fitted = vs.Selector("backward").fit(frame[["x0", "x1", "x2"]], frame.y, frame.g, frame.w)
    expected = vs.select(
        vs.Problem(frame.drop(columns="group"), "y", group="g", weights="w"), "backward"
    ).default
    pd.testing.assert_frame_equal(fitted.model_.table(), expected.table())


def test_replicates_with_few_outcomes_are_not_copies():
    rng = np.random.default_rng(0)
    dose = rng.integers(1, 11, 400)
    frame = pd.DataFrame({f"power {p}": dose**p for p in (-1.0, 0.5, 1, 2, 3)})
    assert vs.Problem(frame.assign(y=rng.random(400) < dose / 11), "y").groups is None


def test_copies_with_few_outcomes_are_found():
    frame = with_roles(0, "logistic").drop(columns=["g", "w"])
    assert "only 150 differ" in vs.Problem(pd.concat([frame, frame[:50]]), "y").grouping


@pytest.mark.parametrize("make", [clustered, drifting])
def test_fold_labels_must_keep_groups_together(make):
    problem = vs.Problem(frame := make(0, "linear"), "y")
    with pytest.raises(vs.VarsiftError, match="These fold labels part"):
        vs.select(problem, "pac", folds=np.arange(len(frame)) % 5)
    whole = frame.day.dt.month if "day" in frame else frame.patient_id % 5
    assert vs.select(problem, "pac", folds=whole).cv.error.notna().all()


def test_a_test_file_with_the_same_patients_is_called_out():
    frame = clustered(0, "linear")
    assert "test_groups" in kinds(vs.Problem(frame[::2], "y", group="patient_id", test=frame[1::2]))
    is_new = frame.patient_id >= 30
    assert "test_groups" not in kinds(vs.Problem(frame[~is_new], "y", test=frame[is_new]))


def test_three_groups_can_be_resampled():
    problem = vs.Problem(with_roles(0), "y", group="group")
    assert not vs.stability(problem, "forward", resamples=10).failed
    assert vs.select(problem, "forward", folds=2).cv.error.notna().all()


def test_a_missing_date_does_not_hide_a_drift():
    frame = drifting(0, "linear")
    assert "10 stretches" in vs.Problem(frame.assign(day=frame.day.mask(frame.index == 5)), "y").grouping


def test_an_identifier_that_is_made_a_category_stays_a_candidate():
    assert "patient_id" in vs.Problem(clustered(0, "linear"), "y", categorical=["patient_id"]).terms
