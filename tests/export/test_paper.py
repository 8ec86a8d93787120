"""The table for a paper, and its files."""

import io
import re

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx

import core as vs
from core import charts, export
from core.splitting import seeded

from ..support import HERE, NASTY, nasty_frame, random_frame, reference

ENDS = ["estimate", "lower", "upper"]


def trial(**options):
    return vs.Problem(
        vs.read_table(HERE / "reference" / "indo_rct.csv"), "outcome", exclude=["bleed"], **options
    )


MODELS = {
    "linear": lambda: vs.SAMPLES["abalone"].problem().fit(["Sex", "Length", "Height"]),
    "logistic": lambda: trial().fit(["age", "type", "rx"]),
    "poisson": lambda: vs.SAMPLES["insurance"].problem().full,
    "cox": lambda: (
        vs.SAMPLES["gbsg"].problem(categorical=["grade"], log=["nodes"]).fit(["grade", "nodes", "hormon"])
    ),
}


@pytest.mark.parametrize("family", MODELS)
def test_a_model_with_no_selection_has_rs_figures(family):
    table, expected = MODELS[family]().paper_table(), reference("paper")[family]
    assert table[~table.reference][ENDS].to_numpy() == approx(np.array(expected["estimates"]), rel=1e-5)
    assert table.groupby("term", sort=False).p.first().tolist() == approx(expected["p"], rel=1e-4)
    assert (table[table.reference].estimate == (family != "linear")).all()
    assert table[table.reference].lower.isna().all() and "stability" not in table


def test_the_trials_odds_ratio_with_its_rows_and_events():
    table = trial().fit(["rx"]).paper_table()
    assert table[["level", "rows", "events"]].to_numpy().tolist() == [
        ["0_placebo", 307, 52],
        ["1_indomethacin", 295, 27],
    ]
    assert table[ENDS].iloc[1].tolist() == approx([0.4940, 0.3010, 0.8109], abs=1e-4)
    assert "0.49 (0.30 to 0.81)" in str(export.paper_table(trial().fit(["rx"])))


def test_a_separating_level_is_marked_and_the_rest_still_show():
    model = trial().fit(["site", "rx"])
    table = export.paper_table(model)
    finite = table.values.dropna(subset="lower")
    assert finite[ENDS].to_numpy() == approx(
        np.array(reference("paper")["without_site_4"]["estimates"]), rel=1e-5
    )
    assert [row[1] for row in table.rows if "†" in row[4]] == ["4_Case"] and table.notes[-1].startswith("†")
    assert "Without 3 rows" in vs.inspection.textbook_summary(model)
    assert [note.text for note in charts.forest(model, table.values).layout.annotations] == [
        "no finite estimate"
    ]


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_the_selected_models_intervals_are_of_the_whole_selection_by_brute_force(family):
    frame = random_frame(4, family, n=120, p=3)
    task = vs.Problem(frame, "y")
    table, rng = vs.select(task, "backward").at(0.2).paper_table(79), seeded(0)
    slopes, draws = task.full.coefficients.index[1:], []
    for _ in range(79):
        again = vs.Problem(frame.iloc[task.splitter.bootstrap(task.rows, rng)], "y", group=None)
        draws.append(vs.select(again, "backward").at(0.2).coefficients.reindex(slopes, fill_value=0))
    unit = np.exp if family == "logistic" else np.array
    assert (
        approx(unit(np.sort(draws, 0)[[1, -2]])) == table[~table.reference][["lower", "upper"]].to_numpy().T
    )
    assert table.groupby("term", sort=False).stability.first().tolist() == approx(
        vs.stability(task, "backward", at=0.2, resamples=100).inclusion.tolist()
    )
    full = task.full.paper_table()
    assert table[[f"full_{end}" for end in ENDS]].to_numpy() == approx(full[ENDS].to_numpy(), nan_ok=True)
    assert not table.selected.all() and (table.estimate[~table.selected] == unit(0)).all()


@pytest.mark.parametrize(
    ("method", "options", "own"), [("backward", {"criterion": "aic"}, ""), ("lasso", {}, "refit_")]
)
def test_the_bootstrap_intervals_cover_strong_and_null_effects(method, options, own):
    truth, covered = np.array([0.6, 0.15, 0, 0]), []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((100, 4))
        task = vs.Problem(pd.DataFrame(X).assign(y=X @ truth + rng.standard_normal(100)), "y")
        table = vs.select(task, method, **options).default.paper_table(79, stability=truth)
        assert table.lower.isna().all() == (method == "lasso")  # a shrunken estimate has no interval
        if f"{own}lower" in table:
            covered.append((table[f"{own}lower"] <= truth) & (truth <= table[f"{own}upper"]))
    strong, weak, *null = np.mean(covered, axis=0)
    assert strong >= 0.89 and min(null) >= 0.96
    assert weak >= 0.85 or method == "lasso"  # which seldom selects it, as the table's note says


def test_a_level_that_a_resample_lacks_is_not_counted_as_no_effect():
    frame = random_frame(0, n=150, p=2)
    frame.loc[:1, "group"], frame.loc[:1, "y"] = "rare", [50, 51]
    table = vs.select(vs.Problem(frame, "y")).default.paper_table(200).set_index("level")
    assert 45 < table.lower["rare"] < table.estimate["rare"] < table.upper["rare"]


@pytest.mark.parametrize(
    ("sample", "method", "options"),
    [
        ("pima", "lars", {}),
        ("wine", "pcr", {}),
        ("gasoline", "lasso", {}),
        ("respiratory", "stability_selection", {}),
        ("diabetes", "tree", {}),
        (
            "prostate",
            "pac",
            {
                "interactions": ["lcavol", "svi"],
                "splines": ["age"],
                "merge_rare": 8,
                "categorical": ["gleason"],
            },
        ),
    ],
)
def test_every_kind_of_model_has_a_table_in_every_format(sample, method, options):
    model = vs.select(vs.SAMPLES[sample].problem(**options), method).default
    table = export.paper_table(model, 6, np.ones(len(model.rows.forced)))
    assert set(model.selected) <= set(table.values.term)
    assert ("Full model" in dict(table.groups)) == (method not in ("lars", "tree") and sample != "gasoline")
    assert ("changes in probability" in table.title.lower()) == (method == "lars")
    word = docx.Document(io.BytesIO(export.as_word(table))).tables[0]
    assert [[cell.text for cell in row.cells] for row in word.rows[-len(table.rows) :]] == table.rows
    sheet = openpyxl.load_workbook(io.BytesIO(export.as_excel(table)))["Values"]
    assert [cell.value for cell in sheet["A"][1:]] == table.values.term.tolist()
    for text in (export.as_latex(table), export.as_markdown(table), export.as_html(table)):
        assert all(term.split(":")[0] in text for term in model.selected)


def test_a_model_with_no_variables_has_one_too():
    frame = vs.Simulation(30, 0, 60).frame()
    for model in (vs.Problem(frame, "y").fit([]), vs.select(vs.Problem(frame, "y"), "lasso").at(99)):
        table = export.paper_table(model, 4)
        assert (
            table.values.empty
            and export.as_word(table)
            and export.as_excel(table)
            and "30 rows" in str(table)
        )


def test_users_text_stays_text_in_each_format():
    odd = ["\\input{/etc/passwd} & 100% $x_1^2$ #~", "[1cm] www.example.com a@b.co | \x07"]
    frame = nasty_frame().assign(**dict(zip(odd, np.random.default_rng(1).standard_normal((2, 120)))))
    table = export.paper_table(vs.Problem(frame, NASTY[-1]).full)

    cells = [
        cell
        for sheet in openpyxl.load_workbook(io.BytesIO(export.as_excel(table)))
        for row in sheet
        for cell in row
    ]
    assert {cell.data_type for cell in cells} <= {"s", "n", "b"} and sum(
        c.value == "=1+1" for c in cells
    ) == 4
    word = docx.Document(io.BytesIO(export.as_word(table)))
    assert {*NASTY[:4], odd[0]} <= {cell.text for cell in word.tables[0].columns[0].cells}
    assert not set(re.findall(r"<(\w+)", export.as_html(table))) & {"b", "img", "script"}

    body = export.as_latex(table).partition("\\endhead")[2].partition("\\bottomrule")[0].strip().splitlines()
    for line in body:
        plain = re.sub(r"\\[&%$#_{}]|\\text\w+\{\}|\$-\$|\{[*\[]\}", "", line.removesuffix("\\\\"))
        assert plain.count("&") == len(table.headings) - 1 and not set(plain) & set("\\%$#_{}~^[")
    for line in export.as_markdown(table).splitlines():
        plain = re.sub(r"\\.", "", line)
        assert not set(plain) & set("<>[]`$*@!") and "www." not in plain
        assert plain.count("|") in (0, len(table.headings) + 1)


def test_performance_is_that_of_refitting_on_each_fold():
    task = vs.SAMPLES["pima"].problem()
    frame, labels = task.table.frame, np.arange(768) % 10
    predicted = pd.concat(
        vs.select(vs.Problem(frame[labels != k], "Diab")).at(0.02).predict(frame[labels == k]).p_1
        for k in range(10)
    ).sort_index()
    performance = vs.inspection.Performance(vs.select(task, folds=labels), 0.02)
    assert performance.measures["brier"][1] == approx(((predicted - frame.Diab) ** 2).mean())
    slope = (
        sm.Logit(frame.Diab, sm.add_constant(np.log(predicted / (1 - predicted)))).fit(disp=0).params.iloc[1]
    )
    assert performance.calibrations[0].slope == approx(slope)
    counts = pd.crosstab(frame.Diab, predicted >= 0.3).to_numpy()
    expected = [*(counts.diagonal() / counts.sum(1))[::-1], *(counts.diagonal() / counts.sum(0))[::-1]]
    assert [share for share, _, _ in performance.at_threshold(1, 0.3).values()] == approx(expected)


@pytest.mark.parametrize("family", vs.FAMILIES)
def test_a_true_model_is_calibrated_and_an_overfitted_one_is_too_extreme(family):
    def calibrations(rows, noise):
        path = vs.select(vs.Simulation(rows, 3, noise, family=family).problem(), "backward")
        return vs.inspection.Performance(path, 1.0).calibrations

    for calibration in calibrations(5_000, 0):
        groups = calibration.groups
        assert calibration.slope == approx(1, abs=0.1) and len(groups) == 10
        assert ((groups.observed - groups.predicted).abs() < 3.5 * groups.se).all()
    assert all(calibration.slope < 0.9 for calibration in calibrations(100, 30))


def test_accuracy_is_not_the_headline_for_a_rare_class():
    frame = trial().table.frame[["outcome", "rx", "risk", "site"]]
    task = vs.Problem(frame, "outcome")
    shown = export.accuracy_table(vs.compare(task, [], repeats=1)).values
    assert "accuracy" not in shown and shown["balanced accuracy"].max() < 0.55
    assert "accuracy" in export.accuracy_table(vs.compare(vs.SAMPLES["pima"].problem(), [], repeats=1)).values
    performance = vs.inspection.Performance(vs.select(task), 0.01)
    assert (
        "accuracy" not in export.performance_figures(performance) and performance.usual_threshold(1) == 0.13
    )
    assert re.match(
        r"It finds \d of the 79 “1_yes”", vs.inspection.hits_sentence(performance.scored, task.outcome_family)
    )


def test_a_lasso_that_keeps_a_product_without_its_parents_is_refitted_with_them():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((200, 4)), columns=list("abcy"))
    frame["y"] += 3 * frame.a * frame.b
    model = vs.select(vs.Problem(frame, "y", interactions=[("a", "b")]), "lasso").at(1.0)
    assert model.selected == ["a:b"]
    refitted = sm.OLS(frame.y, np.c_[np.ones(200), frame.a, frame.b, frame.a * frame.b]).fit()
    assert model.paper_table(resamples=4).refit_estimate.iloc[-1] == approx(refitted.params.iloc[-1])


def test_a_p_value_beside_an_interaction_is_of_the_overall_effect():
    frame = random_frame(4, p=2)
    expected = smf.ols("y ~ x0 + group + x1", frame).fit().pvalues["x0"]
    for baseline in "ab":
        full = vs.Problem(frame, "y", interactions=[("x0", "group")], baseline={"group": baseline}).full
        table = vs.export.paper_table(full)
        assert table.values.set_index("term").p["x0"] == approx(expected)
        assert "overall effect" in str(table)
