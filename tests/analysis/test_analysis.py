import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core as vs
from core.cli import main

from ..support import HERE, random_frame, text_table

HITTERS = vs.SAMPLES["hitters"]


def analysis_of(table, target, **options):
    return vs.Analysis(target, options).for_table(table)[0]


@pytest.fixture
def elaborate():
    analysis = analysis_of(HITTERS.table(), "Salary", exclude=["Player"], keep=["Runs"], degree={"Years": 2})
    analysis = analysis.with_point("pac", 0.05).with_pins((vs.Recipe("lasso", {"l1_ratio": 0.5}, 40.0),))
    return replace(analysis.with_compared("tree", False), folds=3, resamples=10)


def test_a_file_holds_no_rows_and_opens_unchanged(elaborate, tmp_path):
    elaborate.save(tmp_path / "a.json")
    assert vs.Analysis.load(tmp_path / "a.json") == elaborate
    assert len(elaborate.to_json()) < 1_500 and "Alan" not in elaborate.to_json()


def test_a_file_of_version_1_opens_and_gives_its_model():
    analysis = vs.Analysis.load(HERE / "analysis" / "v1.json")
    results = vs.Results(analysis, HITTERS.table())
    expected = HITTERS.problem(keep=["Runs"], degree={"Years": 2}, missing="fill", test=0.2)
    assert results.problem.terms == expected.terms and results.problem.n_rows == expected.n_rows
    assert results.in_hand == vs.Recipe("lasso", {"l1_ratio": 0.5}, 40.0)
    assert analysis.with_target("League").options["event"] == "A"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:50], "not a varsift analysis"),
        (lambda text: "[]", "not a varsift analysis"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer format"),
        (lambda text: text.replace("varsift-analysis", "varsift-model"), "a model file"),
        (lambda text: text.replace('"folds": 3', '"folds": 1'), "impossible “folds”"),
        (lambda text: text.replace('"folds"', '"holds"'), "unknown"),
        (lambda text: text.replace("0.05", "NaN"), "points pac"),
        (lambda text: text.replace('"pac": 0.05', '"lasso": -1'), "lambda is a number"),
        (lambda text: text.replace('"folds": 3', '"model": 1'), "model"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(elaborate, damage, words):
    with pytest.raises(vs.VarsiftError, match=words):
        vs.Analysis.load(io.StringIO(damage(elaborate.to_json())))


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.floats()
    | st.sampled_from(["pac", "Runs", "tree", ""]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["pac", "keep", "at"]), inner)
    ),
)


@given(st.sampled_from(sorted(vars(vs.Analysis()))), JSON)
def test_any_value_in_any_field_works_or_is_refused(field, value):
    try:
        results = vs.Results(vs.Analysis.restored({"target": "Salary", field: value}), HITTERS.table())
        assert set(results.compared) and results.path(results.in_hand).knobs.size
    except vs.VarsiftError as error:
        assert str(error)


def test_another_outcome_and_back_loses_nothing(elaborate):
    other = elaborate.with_target("Runs")
    assert other.pins == () and other.points == {}
    assert "Runs" not in other.problem(HITTERS.table()).terms
    assert replace(other.with_target("Salary"), other_outcomes={}) == elaborate


def test_next_months_table_is_told_apart_and_still_works(elaborate):
    frame = HITTERS.table().frame.drop(columns=["Years", "Runs"]).assign(Age=lambda f: f.Hits % 7)
    frame["Errors"] = np.where(frame.Errors > 5, "many", "few")
    said = {notice.kind: notice.columns for notice in elaborate.mismatches(frame)}
    assert said == {
        "columns_gone": ("Runs", "Years"),
        "columns_new": ("Age",),
        "columns_retyped": ("Errors",),
    }
    assert elaborate.problem(frame).terms == vs.Problem(frame, "Salary", exclude=["Player"]).terms
    with pytest.raises(vs.VarsiftError, match="no column “Salary”"):
        elaborate.problem(frame.drop(columns="Salary"))


def test_powers_of_a_column_that_is_left_out_are_passed_over():
    frame = random_frame(0, p=2).assign(id=lambda frame: 7 * np.arange(len(frame)))
    analysis = vs.Analysis("y", {"degree": {"id": 2, "x0": 2, "group": 2}, "interactions": ["id", "x1"]})
    assert analysis.problem(frame).terms == ["x0", "group", "x1", "x0^2"]


def test_a_later_file_takes_the_reading_options_only_as_far_as_they_suit_it():
    rows = "".join(f"{i}.500;{-9 if i == 3 else i * i}\n" for i in range(1, 9))
    reading = {"header": 3, "decimal": ",", "missing": ["-9"]}
    first = text_table("a;b\nunit;unit\nx;y\n" + rows, **reading)
    analysis = analysis_of(first, "y").with_reading(reading)
    alike = analysis.read(io.StringIO("c;d\nunit;unit\nx;y\n" + rows)).frame
    plain = analysis.read(io.StringIO("x,y\n" + rows.replace(";", ","))).frame
    assert (alike.x[0], plain.x[0]) == (1500, 1.5)
    assert (len(plain), plain.y.isna().sum(), alike.y.isna().sum()) == (8, 1, 1)


def test_run_replays_it_and_predict_scores_rows(elaborate, tmp_path, capsys):
    files = {name: str(tmp_path / name) for name in ("a.json", "next.csv", "model.json", "out.html")}
    elaborate.save(files["a.json"])
    frame = HITTERS.table().frame.drop(columns="Walks")
    frame.to_csv(files["next.csv"], index=False)
    main(
        [
            "run",
            files["a.json"],
            files["next.csv"],
            "--report",
            files["out.html"],
            "--save",
            files["model.json"],
        ]
    )
    printed, report = capsys.readouterr().out, (tmp_path / "out.html").read_text()
    problem = vs.Problem(frame, "Salary", exclude=["Player"], keep=["Runs"], degree={"Years": 2})
    model = vs.select(problem).at(0.05)
    assert ", ".join(model.selected) in printed
    for text in (printed, report):
        assert "no longer has “Walks”" in text and "Elastic net at lambda = 40" in text
        assert "Decision tree" not in text
    main(["predict", files["model.json"], files["next.csv"]])
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert scored.prediction.tolist() == pytest.approx(model.predict(frame).prediction.tolist())
    assert scored.Player.str.lstrip("'").tolist() == frame.Player.tolist()


def test_run_asks_for_the_test_file_that_the_analysis_had(elaborate, tmp_path, capsys):
    elaborate.with_test_file({}).save(file := str(tmp_path / "a.json"))
    with pytest.raises(SystemExit):
        main(["run", file, str(HITTERS.file)])
    assert "--test" in capsys.readouterr().err
    main(["run", file, str(HITTERS.file), "--test", str(HITTERS.file)])
    assert "are also training rows" in capsys.readouterr().out
