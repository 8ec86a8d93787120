"""Marked gaps, logs, splines, merged levels, baselines and skipped rows: their numbers, and their replay."""

import io
import json
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import core as vs
from core.cli import main

from ..support import kinds, refit_in_r, seeds
from .tables import ALL, houses


def by_hand(frame):
    """The same reworking, in pandas."""
    log_area = np.log(frame.area)
    return frame.assign(
        log_area=log_area.fillna(log_area.mean()),
        no_area=frame.area.isna() * 1.0,
        age=frame.age.fillna(frame.age.mean()),
        no_age=frame.age.isna() * 1.0,
        garage=frame.garage.fillna("zz"),
        zone=frame.zone.replace(["dock", "farm", "isle"], "zz"),
    )


def test_it_all_equals_statsmodels():
    frame = houses()
    low, *inner, high = frame.age.quantile([0.05, 0.35, 0.65, 0.95])
    terms = f"cr(age, knots={inner}, lower_bound={low}, upper_bound={high}, constraints='center')"
    formula = (
        f"np.log(y) ~ log_area + no_area + {terms} + no_age + noise + C(zone, Treatment('south')) + garage"
    )
    expected, model = smf.ols(formula, by_hand(frame)).fit(), vs.Problem(frame, "y", **ALL).full
    names = {
        "log(area)": "log_area",
        "area=(missing)": "no_area",
        "garage=(missing)": "garage[T.zz]",
        "zone=north": "C(zone, Treatment('south'))[T.north]",
        "zone=(other)": "C(zone, Treatment('south'))[T.zz]",
    }
    table = model.table().loc[list(names)]
    assert table.estimate.tolist() == approx(expected.params[list(names.values())].tolist())
    assert table.se.tolist() == approx(expected.bse[list(names.values())].tolist())
    predicted, on_log_scale = model.predict(frame), expected.get_prediction().summary_frame()
    assert predicted.prediction.tolist() == approx(
        (np.exp(expected.fittedvalues) * np.exp(expected.resid).mean()).tolist()
    )
    assert predicted[["lower", "upper"]].to_numpy() == approx(
        np.exp(on_log_scale[["obs_ci_lower", "obs_ci_upper"]].to_numpy())
    )
    band = model.confidence_band(model.own_rows()).T
    assert band == approx(on_log_scale[["mean_ci_lower", "mean_ci_upper"]].to_numpy())


@pytest.mark.parametrize(
    "more", [{}, {"interactions": ["area", "garage"], "degree": {"area": 2}, "splines": ["noise"]}]
)
def test_the_r_script_gives_the_same_coefficients_and_smearing(more, tmp_path):
    model = vs.Problem(houses(), "y", **ALL | more).full
    *coefficients, smearing = refit_in_r(model, tmp_path, "c(coef(fit), smearing)")
    assert sorted(coefficients) == approx(sorted(model.coefficients), rel=1e-6)
    assert smearing == approx(model.stats["smearing"])


def test_a_spline_is_rs_natural_one(tmp_path):
    model = vs.Problem(houses().dropna(subset="age")[["age", "y"]], "y", splines=["age"]).full
    knots = "quantile(d$age, c(.35, .65)), Boundary.knots = quantile(d$age, c(.05, .95))"
    (rss,) = refit_in_r(model, tmp_path, f"deviance(lm(y ~ splines::ns(age, knots = {knots}), d))")
    assert model.stats["rss"] == approx(rss)


def test_a_variable_straightens_and_then_drops():
    dropped = vs.select(vs.Problem(houses(), "y", **ALL)).steps.term.tolist()
    assert dropped.index("bend(age)") < dropped.index("age")


@given(seeds, st.integers(0, 9))
def test_a_training_set_learns_nothing_from_its_held_out_fold(seed, fold):
    frame, labels = houses(seed % 50), np.random.default_rng(seed).permutation(300) % 10
    other = frame.copy()
    held = labels == fold
    other.loc[held, ["area", "age", "y"]] *= [7, 3, 5]
    other.loc[held, "zone"] = "dock"  # no longer rare in the whole table
    learned = []
    for table in (frame, other):
        problem = vs.Problem(table, "y", **ALL)
        train = problem.folds(labels).split(fold)[0]
        learned.append(
            (train.encoding.columns, train.encoding.fills, train.encoding.derived[0].knots, train.X.tolist())
        )
    assert learned[0] == learned[1]


@pytest.mark.parametrize("method", ["pac", "lasso", "pcr"])
def test_cross_validation_is_a_new_problem_for_each_fold(method):
    frame, labels, errors = houses(), np.arange(300) % 5, []
    path = vs.select(vs.Problem(frame, "y", **ALL), method, folds=labels)
    at = path.knobs[len(path.knobs) // 2]
    for fold in range(5):
        model = vs.select(vs.Problem(frame[labels != fold], "y", **ALL), method, folds=None).at(at)
        errors += (model.predict(frame[labels == fold]).prediction - frame.y[labels == fold]).abs().tolist()
    compared = vs.compare(vs.Problem(frame, "y", **ALL), {"it": (method, {"at": at})}, folds=labels)
    assert compared.table.mae["it"] == approx(np.mean(errors))


def test_logged_predictions_are_means_and_their_intervals_cover():
    ratios, covered = [], []
    for seed in range(12):
        frame = houses(seed, n=2_300)
        predicted = vs.select(vs.Problem(frame[:300], "y", **ALL)).default.predict(new := frame[300:])
        ratios.append(predicted.prediction.mean() / new.y.mean())
        covered.append(new.y.between(predicted.lower, predicted.upper).mean())
    assert np.mean(ratios) == approx(1, abs=0.02)  # without the smearing, 0.94
    assert np.mean(covered) == approx(0.95, abs=0.012)


@pytest.mark.parametrize("method", vs.METHODS)
def test_every_method_takes_it_all_and_its_model_file_replays_it(method):
    frame = houses()
    problem = vs.Problem(frame, "y", skip_rows=[3, 200], **ALL)
    model = vs.select(problem, method).default
    loaded = vs.load_model(io.StringIO(model.to_json()))
    pd.testing.assert_frame_equal(loaded.predict(frame), model.predict(frame))
    assert model.predict(frame).prediction.between(frame.y.min() / 2, 2 * frame.y.max()).all()
    assert loaded.typical_values == approx(model.typical_values)
    assert vs.stability(problem, method, resamples=6).inclusion["area"] == 1


def test_new_rows_that_training_lacked():
    model = vs.Problem(houses(), "y", **ALL).full
    row = {"area": 150.0, "age": 30.0, "noise": 0.0, "zone": "farm", "garage": None}
    changes = [{}, {"zone": "moon"}, {"area": 0.0}, {"noise": np.nan}, {"area": np.nan}]
    predicted = model.predict(pd.DataFrame([row | change for change in changes]))
    assert predicted.prediction[0] == predicted.prediction[1] and predicted.prediction.isna().tolist() == [
        0,
        0,
        1,
        0,
        0,
    ]
    assert predicted["flags"].tolist() == [
        "",
        "“zone” has the unseen level “moon”, and was taken as a rare one",
        "“area” is logged, so it must be above 0",
        "“noise” is missing and was filled",
        "",
    ]


@pytest.mark.parametrize(("gaps", "rows", "way"), [(20, 80, "missing"), (21, 100, "marked")])
def test_gaps_cost_at_most_a_fifth_of_the_rows(gaps, rows, way):
    frame = vs.Simulation(rows=100).frame()
    problem = vs.Problem(frame.assign(x1=frame.x1.mask(frame.index < gaps)), "y")
    assert (problem.n_rows, kinds(problem)[-1]) == (rows, way)


def test_a_mostly_empty_column_is_usable_once_its_gaps_are_marked():
    frame = vs.Simulation().frame()
    frame = frame.assign(
        pool=np.where(frame.index < 30, "yes", None), tick=np.where(frame.index % 7, np.nan, 1)
    )
    frame.y += 3 * frame.pool.notna() + 3 * frame.tick.notna()
    (notice,) = vs.Problem(frame, "y").notices
    assert {"pool", "tick"} <= set(
        vs.select(vs.Problem(frame, "y", **notice.remedy.options)).default.selected
    )


def test_a_pool_that_is_rare_too_joins_the_commonest_level():
    frame = vs.Simulation().frame().assign(a=["odd", *"pqq" * 66, "p"], b=["odd", *"p" * 199])
    problem = vs.Problem(frame, "y", merge_rare=10)
    assert problem.full.coefficients.index[-1] == "a=q or (other)" and "one level" in problem.left_out["b"]
    assert problem.rows.encoding.variables[-1].levels[int(problem.full.typical_values[-1])] == "q"


def test_a_baseline_changes_no_prediction_and_is_never_merged():
    frame = houses()
    usual, chosen = (vs.Problem(frame, "y", baseline=baseline).full for baseline in (None, {"zone": "north"}))
    assert chosen.predict(frame).prediction.tolist() == approx(usual.predict(frame).prediction.tolist())
    assert chosen.coefficients["zone=dock"] == approx(-usual.coefficients["zone=north"])
    assert "zone=east" in vs.Problem(frame, "y", merge_rare=10, baseline={"zone": "dock"}).full.coefficients


def test_skipped_rows_go_by_their_labels_and_are_stated():
    frame = houses().set_axis(range(1000, 1300))
    problem = vs.Problem(frame, "y", skip_rows=[1017, 1204], **ALL)
    assert problem.full.coefficients.tolist() == approx(
        vs.Problem(frame.drop([1017, 1204]), "y", **ALL).full.coefficients.tolist()
    )
    paragraph = vs.export.methods_paragraph(problem, vs.select(problem))
    for words in (
        "left out 2 rows: row 18 (“index 1017”), row 205",
        "smearing",
        "Gaps were marked",
        "of “area”",
        "splines",
        "under 10 rows",
        "is “south”",
    ):
        assert words in paragraph


def test_a_later_table_loses_no_other_row_in_place_of_one_that_was_skipped():
    table = vs.read_table(io.StringIO(houses().to_csv(index=False)))
    analysis = vs.Analysis.load(io.StringIO(vs.Analysis("y").without_rows(table, [5, 9]).to_json()))
    assert (analysis.problem(table).n_rows, analysis.mismatches(table)) == (298, [])
    assert analysis.problem(houses(1)).n_rows == 300 and "no longer has 2 rows" in str(
        analysis.mismatches(houses(1))[0]
    )


def test_a_logged_outcomes_effects_read_as_percentages():
    problem = vs.Problem(houses(), "y", **ALL)
    table, slopes = vs.export.paper_table(problem.full), problem.full.coefficients
    percent = table.values.set_index(["term", "level"]).estimate
    assert percent["area", "per doubling"] == approx(100 * (2 ** slopes["log(area)"] - 1))
    assert percent["zone", "north"] == approx(100 * np.expm1(slopes["zone=north"]))
    assert {row[0] for row in table.rows if "§" in row[3]} >= {"age", "bend(age)"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"log": ["noise"]}, "“noise” cannot be logged: a logarithm needs values above 0, and it has −"),
        ({"log": ["zone"]}, "Only numbers can be logged"),
        ({"log": ["y"], "cut": 2}, "Only an outcome that is fitted as a quantity"),
        ({"splines": ["zone"]}, "numeric candidate"),
        ({"splines": ["flag"]}, "too few different values"),
        ({"baseline": {"zone": "moon"}}, "never “moon”"),
        ({"baseline": {"age": 1}}, "Only a category has a baseline"),
        ({"merge_rare": 0.1}, "fewest rows"),
        ({"skip_rows": [300]}, "no row “300”"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(vs.VarsiftError, match=words):
        vs.Problem(houses().assign(flag=np.arange(300) % 2), "y", **options)


def test_an_outcome_of_zero_cannot_be_logged():
    with pytest.raises(vs.VarsiftError, match=r"“y” cannot be logged.* it has 0\."):
        vs.Problem(houses().assign(y=np.arange(300.0) % 50), "y", log="y")


@pytest.mark.parametrize("method", ["pac", "lasso"])
def test_dask_logs_marks_and_takes_baselines_as_memory_does(method):
    frame, options = houses(n=900), {name: ALL[name] for name in ("log", "baseline")}
    ours, expected = (
        vs.select(vs.Problem(table, "y", **options), method, folds=10)
        for table in (dd.from_pandas(frame, 3), frame)
    )
    assert ours.rows.n == 900 and ours.cv.to_numpy() == approx(expected.cv.to_numpy())
    new = frame[:20].assign(noise=np.nan)
    pd.testing.assert_frame_equal(ours.default.predict(new), expected.default.predict(new))


@pytest.mark.parametrize(
    "options", [{"splines": ["age"]}, {"merge_rare": 5}, {"skip_rows": [1]}, {"missing": "fill"}]
)
def test_dask_refuses_the_rest(options):
    with pytest.raises(vs.VarsiftError, match="needs the rows themselves"):
        vs.Problem(dd.from_pandas(houses(), 3), "y", **options)


def test_the_command_and_the_python_script_take_it_all(tmp_path, capsys, monkeypatch):
    houses().to_csv(file := tmp_path / "houses.csv", index=False)
    flags = (
        "--log y area --splines age --merge-rare 10 --baseline zone=south --skip-rows 3 --missing mark --json"
    )
    main(["select", str(file), "--target", "y", *flags.split()])
    problem = vs.Problem(vs.read_table(file), "y", skip_rows=[3], **ALL)
    monkeypatch.setitem(sys.modules, "varsift", vs)
    printed = json.loads(capsys.readouterr().out)["coefficients"]
    exec(
        vs.export.python_script(problem, vs.export.reading_code(str(file), {}), "pac", {}, None), scope := {}
    )
    assert (
        printed
        == approx(vs.select(problem).default.coefficients.to_dict())
        == scope["model"].coefficients.to_dict()
    )


def test_skipping_a_row_moves_no_other_and_does_not_change_the_way_with_gaps():
    frame = vs.Simulation(rows=100).frame()
    frame = frame.assign(x1=frame.x1.mask(frame.index < 20))
    usual = vs.Problem(frame, "y", test=0.25)
    for row in (usual.positions[7], 3):
        assert (
            vs.Problem(frame, "y", test=0.25, skip_rows=[row]).used == usual.used & (frame.index != row)
        ).all()


def test_a_skipped_row_stays_out_of_a_table_with_a_new_column():
    first, later = (
        vs.read_table(io.StringIO(frame.to_csv()))
        for frame in (houses(), houses().assign(new=np.sin(np.arange(300))))
    )
    analysis = vs.Analysis("y").for_table(first)[0].without_rows(first, [5])
    assert analysis.problem(later).n_rows == analysis.for_table(later)[0].problem(later).n_rows == 299


def test_a_typical_row_has_values_that_occur():
    model = vs.SAMPLES["mtcars"].problem().fit(["am", "cyl"])
    assert model.typical_values.tolist() == [6, 0]
