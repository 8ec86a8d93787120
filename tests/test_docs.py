import re
import shlex
import sys

import pytest

import core as vs
from core.cli import main

from .pages.driver import Visitor
from .support import ROOT, problem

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
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("varsift select")]
    assert len(commands) >= 3
    for command in commands:
        main(command)
        assert "rows" in capsys.readouterr().out


def test_the_example_of_a_new_method_works_everywhere(monkeypatch):
    exec(blocks(ROOT / "docs" / "architecture.md", "python")[0], scope := {})
    monkeypatch.setitem(vs.METHODS, "screening", scope["Screening"])
    assert vs.select(problem("diabetes"), "screening").at(2).selected == ["bmi", "ltg"]
    assert vs.stability(problem("pima"), "screening", resamples=5).inclusion["Gluc"] == 1
    visitor = Visitor("compare", sample="prostate")
    assert "Screening" in set(visitor.app.dataframe[0].value.model)
    assert "“Screening”" in visitor.open("predict").set("selectbox", "Model", "Screening").tab("Export").text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
