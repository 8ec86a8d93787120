import io
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import expon

import core as vs
from core.cli import main

from .pages.driver import Visitor
from .support import ROOT, problem, random_frame, refit_in_r

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "varsift", vs)


@pytest.mark.parametrize(("name", "result"), [("python.md", "comparison"), ("files.md", "table")])
def test_the_python_examples_run(name, result, elsewhere):
    exec("\n".join(blocks(ROOT / "docs" / name, "python")), scope := {})
    assert result in scope


def test_the_commands_run(elsewhere, capsys):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if re.match("varsift (select|predict)", line)
    ]
    assert len(commands) >= 3
    for command in commands:
        main(command)
        assert "rows" in capsys.readouterr().out or Path(command[-1]).read_text("utf-8-sig").startswith(
            "prediction"
        )


def test_the_example_of_a_new_method_works_everywhere(monkeypatch):
    monkeypatch.setitem(vs.METHODS, "screening", example("Screening"))
    assert vs.select(problem("diabetes"), "screening").at(2).selected == ["bmi", "ltg"]
    assert vs.stability(problem("pima"), "screening", resamples=5).inclusion["Gluc"] == 1
    visitor = Visitor("compare", sample="prostate")
    assert "Screening" in set(visitor.app.dataframe[0].value.model)
    assert (
        "the method “Screening”"
        in visitor.open("predict").set("selectbox", "Model", "Screening").tab("Export").text
    )


def example(name):
    [code] = [
        block for block in blocks(ROOT / "docs" / "architecture.md", "python") if f"class {name}(" in block
    ]
    exec(code, scope := {"__name__": __name__})
    return scope[name]


def assert_saves_and_reports(task, frame):
    path = vs.select(task, "backward")
    loaded = vs.load_model(io.StringIO(path.default.to_json()))
    pd.testing.assert_frame_equal(loaded.predict(frame), path.default.predict(frame))
    comparison = vs.compare(task, list(vs.METHODS), folds=3, repeats=1)
    assert comparison.verdict in vs.export.html_report(task, path, None, comparison).replace("&#x27;", "'")
    return comparison


def test_the_example_of_a_new_family_works_everywhere(monkeypatch, tmp_path):
    monkeypatch.setitem(vs.FAMILIES, "exponential", example("Exponential"))
    frame, rng = random_frame(1, n=400, p=3, category=False), np.random.default_rng(0)
    frame["y"] = rng.exponential(np.exp(0.7 * frame.x1 / frame.x1.std()))
    task = vs.Problem(frame, "y", family="exponential")
    gamma = sm.families.Gamma(sm.families.links.Log())
    expected = sm.GLM(frame.y, sm.add_constant(frame.drop(columns="y")), gamma).fit(tol=1e-12)
    assert task.full.coefficients.tolist() == approx(expected.params.tolist(), rel=1e-6)
    assert task.full.stats["deviance"] == approx(expected.deviance)
    assert task.full.stats["log_lik"] == approx(expon.logpdf(frame.y, scale=expected.mu).sum())
    assert [vs.select(task, method).default.selected for method in ("best_subsets", "lasso")] == [["x1"]] * 2
    assert vs.stability(task, resamples=5).inclusion["x1"] == 1
    comparison = assert_saves_and_reports(task, frame)
    assert comparison.models[comparison.recommended].selected == ["x1"]
    assert comparison.table.index[comparison.table.note != ""].tolist() == ["lars"]
    visitor = Visitor().upload(frame).set("selectbox", "Treat it as", "exponential")
    visitor.space.do(replace(visitor.analysis, bootstraps=5))
    assert not any(shown.errors for shown in visitor.open("pac").every_tab())
    assert refit_in_r(task.full, tmp_path, "deviance(fit)") == approx([expected.deviance])


def test_the_example_of_a_new_term_works_everywhere(monkeypatch, tmp_path):
    monkeypatch.setitem(vs.TERMS, "hinge", example("Hinge"))
    frame = random_frame(1, n=300, p=2)
    frame["y"] += 5 * (frame.x0 - frame.x0.median()).abs() / frame.x0.std()
    task = vs.Problem(frame, "y", hinges=["x0", "x1"])
    model = vs.select(task, "backward", criterion="bic").default
    assert {"x0", "hinge(x0)"} <= set(model.selected) and "hinge(x1)" not in model.selected
    train, _ = task.folds().split(0)
    assert train.encoding.derived[0].knot == np.median(train.values[:, 0]) != frame.x0.median()
    comparison = assert_saves_and_reports(task, frame)
    assert (
        comparison.table.error["backward"] < 0.3 * vs.compare(vs.Problem(frame, "y"), []).table.error["full"]
    )
    assert refit_in_r(model, tmp_path, "coef(fit)") == approx(model.coefficients.tolist())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
