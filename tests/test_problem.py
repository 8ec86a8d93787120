import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs
from core.inspection import guess_target
from core.reading import as_table

from .support import kinds, random_frame, said


@pytest.fixture
def frame():
    return random_frame(1, n=200, p=3)


def test_a_clean_table_has_no_notices(frame):
    assert vs.Problem(frame, "y").notices == []
    assert vs.SAMPLES["diabetes"].problem().notices == []


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(200), "counts the rows"),
        ("n", np.arange(1, 201), "counts the rows"),
        ("Customer ID", np.arange(200) * 7 % 211, "identifier"),
        ("patientId", np.arange(200) // 2 + 5, "identifier"),
        ("Kunden-Nr", np.arange(200) + 10_001, "identifier"),
        ("ref", [f"K-{i}" for i in range(200)], "identifier"),
        ("comment", [f"note {'x' * (i % 150)}" for i in range(200)], "free text"),
        ("when", pd.date_range("2020-01-01", periods=200), "dates"),
        ("sparse", [1.5, 2.5, None, None, None] * 40, "empty"),
        ("flat", [3.0, None, 3.0, 3.0] * 50, "constant"),
        ("one", ["a"] * 200, "constant"),
    ],
)
def test_columns_left_out_by_default_cost_no_rows_and_can_be_included(frame, name, values, reason):
    problem = vs.Problem(frame.assign(**{name: values}), "y")
    assert (problem.n_rows, list(problem.left_out)) == (200, [name])
    assert f"“{name}”" in said(problem) and reason in said(problem)
    assert name in vs.Problem(frame.assign(**{name: values}), "y", include=[name]).terms


@pytest.mark.parametrize(
    ("name", "values"),
    [("year", np.arange(1900, 2100)), ("acid", np.arange(200) % 7), ("id", np.arange(200) / 3)],
)
def test_numbers_that_only_resemble_identifiers_stay(frame, name, values):
    assert name in vs.Problem(frame.assign(**{name: values}), "y").terms


@pytest.mark.parametrize(
    ("values", "options", "family", "classes"),
    [
        ([0, 1], {}, "logistic", (0, 1)),
        ([1.0, 2.0], {}, "logistic", (1, 2)),
        (["yes", "no"], {}, "logistic", ("no", "yes")),
        (["yes", "no"], {"event": "NO"}, "logistic", ("yes", "no")),
        ([True, False], {"event": True}, "logistic", (False, True)),
        (["yes", "no"], {"family": "linear"}, "linear", ()),
        (list("abcd"), {}, "multinomial", tuple("abcd")),
        ([1, 2, 3, 4], {}, "linear", ()),
        ([1, 2, 3, 4], {"event": "2"}, "logistic", ("not 2", 2)),
        (["0", "1", "2", "3+"], {"family": "multinomial"}, "multinomial", ("0", "1", "2", "3+")),
    ],
)
def test_the_family_follows_the_outcome(frame, values, options, family, classes):
    problem = vs.Problem(frame.assign(y=values * (200 // len(values))), "y", **options)
    assert (problem.family, problem.outcome_family.classes, problem.n_rows) == (family, classes, 200)
    assert ("few_values" in kinds(problem)) == (family == "linear" and not options)
    assert "stray_text" not in kinds(problem)


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"cut": 3}, {"low": 67, "medium": 66, "high": 67}),
        ({"cut": 2, "cut_by": "widths"}, {"low": 141, "high": 59}),
        ({"cut": [0, 100, 400]}, {"up to 0": 1, "0 to 100": 10, "100 to 400": 10, "over 400": 179}),
    ],
)
def test_an_outcome_can_be_cut_into_classes(frame, options, sizes):
    assert vs.Problem(frame.assign(y=np.arange(200.0) ** 2), "y", **options).class_sizes == sizes


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda f: f.assign(y=3), {}, "“y” is constant"),
        (lambda f: f.assign(y=np.nan), {}, "Only 0 of 200 rows.*another outcome"),
        (lambda f: f[:3], {}, "Only 3 of 3 rows"),
        (lambda f: f[:0], {}, "Only 0 of 0 rows"),
        (lambda f: f[["y"]], {}, "No column is left"),
        (lambda f: f.drop(columns="y"), {}, "no column “y”. The columns are “x0”"),
        (lambda f: f.assign(y=[f"name {'x' * i}" for i in range(200)]), {}, "too many for classes"),
        (lambda f: f.assign(x0=f.x0 * 1e200), {}, "“x0” has values beyond"),
        (lambda f: f.assign(y=f.y * 1e200), {}, "“y” has values beyond"),
        (lambda f: f.assign(y=f.group), {"family": "linear"}, "holds labels"),
        (lambda f: f.assign(y=f.group), {"event": "z"}, "never “z”"),
        (lambda f: f, {"keep": ["x0"], "exclude": ["x0"]}, "Cannot always keep “x0”"),
        (lambda f: f, {"keep": ["x9"]}, "no term “x9”"),
        (lambda f: f, {"cut": [1e9]}, "leaves a class with no rows"),
        (lambda f: f, {"degree": {"group": 2}}, "is a category"),
        (lambda f: f, {"test": 1.5}, "between 0 and 1"),
        (lambda f: f, {"test": "group"}, "not clear which value"),
        (lambda f: f, {"test": np.arange(200) > 150}, "mark them in a column"),
        (lambda f: f, {"test": 0.2, "seed": -1}, "A seed is"),
        (lambda f: f, {"cut": 1.5}, "list of cut points"),
        (lambda f: f.to_numpy(), {}, "Give a DataFrame"),
        (lambda f: f, {"drop": ["x0"]}, "no option “drop”"),
        (
            lambda f: random_frame(0, p=70, category=False),
            {"interactions": True},
            "2,415 powers and interactions",
        ),
        (
            lambda f: random_frame(0, n=20_000, p=2),
            {"categorical": ["x0"]},
            "“x0” alone makes 19,999 columns",
        ),
    ],
)
def test_refusals_name_the_cause(frame, change, options, words):
    with pytest.raises(vs.VarsiftError, match=words):
        vs.Problem(change(frame), "y", **options)


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        (lambda f: f.assign(leak=f.y * 3 + 1), "giveaway", "“leak” alone explains"),
        (lambda f: f.assign(y=f.x0 > f.x0.median()), "giveaway", "“x0” alone separates"),
        (lambda f: f.assign(y=f.group == "a"), "giveaway", "“group” alone separates"),
        (
            lambda f: f.assign(
                y=f.x0 / f.x0.std() + (n := np.sin(np.arange(200))) > (f.x0 / f.x0.std()).mean(), n=n
            ),
            "separation",
            "together separate",
        ),
        (
            lambda f: f.assign(y=f.x0 / f.x0.std() + (n := np.sin(np.arange(200))), n=n),
            "perfect_fit",
            "exact function",
        ),
        (
            lambda f: f.assign(near=f.x1 / f.x1.std() + 0.01 * np.sin(np.arange(200))),
            "collinear",
            "nearly a combination of",
        ),
        (lambda f: f.assign(y=np.arange(200) % 50 == 0), "rare_class", "“True” of “y” is rare, with 4 rows"),
        (lambda f: f.assign(group=["_rare", *f.group[1:]]), "rare_level", "“_rare”"),
        (lambda f: f[:15], "few_rows", "3.0 rows for each of 5 slopes"),
        (
            lambda f: f.assign(x0=f.x0.mask(f.index < 30, np.inf)),
            "missing",
            "cost 30 of 200 rows: “x0” has 30 gaps",
        ),
    ],
)
def test_traps_are_named(frame, change, kind, words):
    problem = vs.Problem(change(frame), "y")
    assert kind in kinds(problem)
    assert words in said(problem)


def test_gaps_can_be_filled(frame):
    holed = frame.assign(x0=frame.x0.mask(frame.index < 20), group=frame.group.mask(frame.index % 50 == 0))
    filled = holed.fillna({"x0": holed.x0.mean(), "group": holed.group.mode()[0]})
    model = vs.Problem(holed, "y", missing="fill").full
    pd.testing.assert_series_equal(model.coefficients, vs.Problem(filled, "y").full.coefficients)
    predictions = model.predict(holed)
    assert predictions.prediction.tolist() == approx(model.predict(filled).prediction.tolist())
    assert "was filled" in predictions["flags"][1]


def test_a_column_marked_as_a_category_keeps_its_cells_as_written():
    lines = "".join(f"{['0', '1', '2', '3+'][i % 4]},{np.sin(i) + i % 4}\n" for i in range(40))
    table = vs.read_table(io.BytesIO(f"Kids,y\n{lines}".encode()))
    assert (vs.Problem(table, "y", missing="drop").n_rows, "stray_text" in kinds(vs.Problem(table, "y"))) == (
        30,
        True,
    )
    problem = vs.Problem(table, "Y", categorical=["kids"])
    assert (problem.n_rows, problem.notices) == (40, [])
    new = vs.read_table(io.BytesIO(b"kids\n3+\n1\n0\n"))
    assert problem.full.predict(new).prediction.tolist() == approx([3, 1, 0], abs=0.2)


def test_changing_the_frame_afterwards_changes_nothing(frame):
    frame = frame.drop(columns="group")
    expected, problem = vs.Problem(frame.copy(), "y").full.coefficients, vs.Problem(frame, "y")
    frame.iloc[:50] = 0.0
    pd.testing.assert_series_equal(problem.full.coefficients, expected)


def test_powers_and_interactions_are_shown_in_the_datas_units(frame):
    import statsmodels.formula.api as smf

    model = vs.Problem(frame, "y", exclude=["x2"], degree={"x0": 3}, interactions=True).full
    theirs = smf.ols("y ~ (x0 + group + x1) ** 2 + I(x0 ** 2) + I(x0 ** 3)", frame).fit(method="qr")
    names = {"Intercept": "(Intercept)", "I(x0 ** 2)": "x0^2", "I(x0 ** 3)": "x0^3"}
    rename = [names.get(name, name.replace("[T.", "=").replace("]", "")) for name in theirs.params.index]
    assert model.coefficients.to_dict() == approx(dict(zip(rename, theirs.params)), rel=1e-6)
    assert model.table().se.to_dict() == approx(dict(zip(rename, theirs.bse)), rel=1e-5)


def test_backward_by_bic_recovers_a_curve_and_an_interaction():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((2000, 5)), columns=["x1", "x2", "x3", "x4", "x5"])
    frame["y"] = 1 + frame.x1 + frame.x1**2 + frame.x2 * frame.x3 + rng.standard_normal(2000)
    problem = vs.Problem(frame, "y", degree=2, interactions=True)
    assert vs.select(problem, "backward", criterion="bic").default.selected == [
        "x1",
        "x2",
        "x3",
        "x1^2",
        "x2:x3",
    ]
    for method in ("pac", "significance", "forward", "stepwise"):
        path = vs.select(problem, method)
        for kept in path.predictor(path.knobs).kept:
            assert (problem.rows.encoding.with_parents(kept) == kept).all()


def test_a_high_degree_on_years_predicts_as_orthogonal_polynomials_do():
    year = np.arange(1990.0, 2021)
    y, new = 50 + np.sin(year / 3) + (year - 2000) / 10, np.linspace(1988, 2022, 30)
    model = vs.Problem(pd.DataFrame({"year": year, "y": y}), "y", degree=6).full
    expected = np.polynomial.Legendre.fit(year, y, 6)(new)
    assert model.predict(pd.DataFrame({"year": new})).prediction.tolist() == approx(expected, rel=1e-10)


def test_truth_values_stay_truth_values(frame):
    frame = frame.assign(y=frame.y > frame.y.median(), flag=frame.index % 3 == 0)
    model = vs.Problem(frame, "y").full
    assert (model.predict(frame).prediction == frame.y).mean() > 0.5
    for written in (frame.flag.astype(int), frame.flag.astype(str).str.upper()):
        pd.testing.assert_frame_equal(model.predict(frame.assign(flag=written)), model.predict(frame))


def test_columns_may_be_named_by_numbers(frame):
    problem = vs.Problem(frame.set_axis(range(5), axis=1), 4, keep=0, degree={0: 2}, interactions=[0, 2])
    assert problem.fit([3]).selected == ["0", "3"]
    assert problem.terms[-2:] == ["0^2", "0:2"]


def test_a_test_table_is_checked(frame):
    assert "test_overlap" in kinds(vs.Problem(frame, "y", test=frame[-30:]))
    assert kinds(vs.Problem(frame[:-30], "y", test=frame[-30:])) == []
    misspelt = vs.Problem(frame[:150], "group", event="a", test=frame[150:].replace("a", "aa"))
    assert "test_rows" in kinds(misspelt)


def test_the_outcome_is_guessed_past_a_column_of_remarks(frame):
    assert (
        guess_target(
            as_table(frame.rename(columns={"y": "sales"}).assign(remark=["see file", *[None] * 199]))
        )
        == "sales"
    )


def test_many_copied_columns_make_one_short_notice():
    columns = pd.DataFrame(np.random.default_rng(0).random((50, 21))).add_prefix("x")
    problem = vs.Problem(columns.join(columns.iloc[:, 1:].add_suffix("b")), "x0")
    [notice] = [notice for notice in problem.notices if notice.kind == "left_out"]
    assert str(notice).count("copy of") == 1 and len(notice.columns) == 20
    assert problem.left_out["x7b"] == "it is a copy of “x7”"
