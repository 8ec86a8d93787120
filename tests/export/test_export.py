import csv
import io
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import core as vs
from core import export

from ..support import NASTY, nasty_frame, random_frame, refit_in_r


def test_csv_cells_and_names_cannot_run_as_formulas():
    table = pd.DataFrame(
        {"=1+1": ["=cmd", " @x", "-x", None], "n": [-1.5, 2, 3, 4], "kind": pd.Categorical(["+a"] * 4)}
    )
    rows = list(csv.reader(io.StringIO(export.safe_csv(table).decode("utf-8-sig"))))
    assert rows[0] == ["'=1+1", "n", "kind"]
    assert [row[0] for row in rows[1:]] == ["'=cmd", "' @x", "'-x", ""]
    assert rows[1][1:] == ["-1.5", "'+a"]


@pytest.mark.parametrize(
    ("method", "options", "at"), [("pac", {"criterion": "loo"}, 0.001), ("lasso", {"l1_ratio": 0.5}, None)]
)
def test_the_python_script_gives_the_same_model(method, options, at, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "varsift", vs)
    nasty_frame().to_csv(name := 'it\'s "data".csv', index=False, sep=";")
    problem = vs.Problem(vs.read_table(name), NASTY[-1], keep=[NASTY[0]], degree={NASTY[1]: 2}, test=0.2)
    source = export.reading_code(name, {"separator": ";"})
    exec(
        export.python_script(problem, source, method, options, at, {"methods": [method], "folds": 3}),
        scope := {},
    )
    path = vs.select(problem, method, **options)
    pd.testing.assert_series_equal(
        scope["model"].coefficients, (path.default if at is None else path.at(at)).coefficients
    )
    assert scope["comparison"].verdict in capsys.readouterr().out


def test_the_r_script_holds_names_only_as_strings():
    script, data = export.r_script(vs.Problem(nasty_frame(), NASTY[-1], degree={NASTY[1]: 2}).full)
    assert re.fullmatch(
        r"fit <- lm\([\w ~+()^]+, d\)", next(line for line in script.splitlines() if line.startswith("fit"))
    )
    assert all(name.isidentifier() for name in data)


@pytest.mark.parametrize("options", [{}, {"cut": 2}, {"cut": 3}, {"degree": 2, "interactions": True}])
def test_the_r_script_refits_the_model(options, tmp_path):
    model = vs.Problem(nasty_frame(), NASTY[-1], **options).full
    assert refit_in_r(model, tmp_path, "AIC(fit)") == approx([model.stats["aic"]])


def test_the_r_script_keeps_the_powers_of_a_year(tmp_path):
    frame = random_frame(0, p=2).assign(year=lambda frame: 2020 + np.arange(len(frame)) % 9)
    model = vs.Problem(frame, "y", degree={"year": 4}).full
    assert refit_in_r(model, tmp_path, "AIC(fit)") == approx([model.stats["aic"]])


def test_the_r_script_of_a_penalised_model_has_its_coefficients(tmp_path):
    model = vs.select(vs.Problem(nasty_frame(), NASTY[-1]), "lasso").default
    assert refit_in_r(model, tmp_path, "chosen") == approx(model.coefficients.tolist())


def test_the_r_script_keeps_names_in_any_script_readable(tmp_path):
    names = {"x0": "возраст (лет)", "x1": "体重", "x2": "आयु", "group": "ομάδα", "y": "résultat"}
    frame = random_frame(0, p=3).rename(columns=names)
    frame.loc[:5, "体重"] = np.nan
    model = vs.Problem(frame, "résultat", missing="mark", splines=["आयु"]).full
    assert "`résultat` ~ `возраст_лет` + `ομάδα` + `体重`" in export.r_script(model)[0]
    assert refit_in_r(model, tmp_path, "AIC(fit)") == approx([model.stats["aic"]])


def test_the_r_script_fits_many_classes(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((1_500, 50))).add_prefix("x").assign(y=np.arange(1_500) % 20)
    model = vs.Problem(frame, "y", family="multinomial", group=None, time=None).full
    no_summary = "summary <- deviance; "  # R takes minutes over so many standard errors
    deviance = refit_in_r(model, tmp_path, "deviance(fit)", no_summary)
    assert deviance == approx([model.stats["deviance"]], rel=1e-4)


@pytest.mark.parametrize("method", vs.METHODS)
def test_the_report_speaks_as_a_statistician_and_lists_what_it_cites(method):
    problem = vs.SAMPLES["prostate"].problem(categorical=["gleason"])
    path = vs.select(problem, method)
    report = export.html_report(problem, path, table=export.paper_table(path.default, 4))
    prose = re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", report, flags=re.DOTALL)
    assert not re.search(r"True|False|None|\bnan\b|: (yes|no)\b|\de-\d|\w_\w|the method “", prose)
    text, _, references = prose.partition(" References ")
    cited = set(re.findall(r"([A-Z]\w+)(?: and \w+| et al\.)?, (\d{4})", text))
    assert cited and all(re.search(rf"{name} [^(]*\({year}\)", references) for name, year in cited)


@pytest.mark.parametrize(("method", "options"), [("pac", {}), ("tree", {"cut": 3}), ("lasso", {"test": 0.2})])
def test_the_report_is_whole_and_inert(method, options):
    problem = vs.Problem(nasty_frame(), NASTY[-1], **options)
    path, comparison = vs.select(problem, method), vs.compare(problem, {NASTY[1]: method}, folds=3)
    report = export.html_report(
        problem, path, path.default_knob, comparison, vs.stability(problem, method, resamples=5), NASTY[1]
    )
    tags, words, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        words.append,
    )
    parser.feed(report)
    assert not [
        tag for tag, attributes in tags if tag in ("b", "img", "a") or {"src", "href"} & attributes.keys()
    ]
    assert {
        "Summary",
        "Data",
        "Method",
        "Stability",
        "Cautions",
        "References",
        NASTY[1],
        comparison.verdict,
    } <= set(words)
    assert sum(tag == "figure" for tag, _ in tags) >= 6


def test_the_methods_paragraph_claims_only_what_the_method_did():
    problem = vs.SAMPLES["hitters"].problem(keep=["Errors"])
    tree, pac = vs.select(problem, "tree"), vs.select(problem, "pac", folds=10)
    assert "always kept" not in export.methods_paragraph(problem, tree, 2)
    assert "linear regression, with “Errors” always kept" in export.methods_paragraph(problem, pac, 0.01)
    assert "chosen by" not in export.methods_paragraph(problem, pac, 0.01)
