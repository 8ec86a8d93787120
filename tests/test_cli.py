import json
import subprocess
import sys

import pytest
from pytest import approx

import core as vs
from core.cli import main

from .support import HERE, ROOT, outside

PIMA = str(ROOT / "sample_data" / "pima.csv")


def test_prints_the_published_trace():
    options = ["--option", "criterion=aic", "--option", "rule=smallest_coefficient"]
    command = [sys.executable, "-m", "core", "select", PIMA, "--target", "Diab", *options]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    for words in (
        "741.4454",
        "744.3059",
        "Kept 4 of 8: NPreg, Gluc, BMI, Genet",
        "Deleting “Gluc” was refused",
    ):
        assert words in printed


@pytest.mark.parametrize("method", vs.METHODS)
def test_json_agrees_with_the_api(method, capsys):
    main(
        [
            "select",
            str(vs.SAMPLES["hitters"].file),
            "--target",
            "Salary",
            "--method",
            method,
            "--keep",
            "Years",
            "--json",
        ]
    )
    result, model = (
        json.loads(capsys.readouterr().out),
        vs.select(vs.SAMPLES["hitters"].problem(keep=["Years"]), method).default,
    )
    assert (result["selected"], result["stats"]) == (model.selected, approx(model.stats))


def test_json_stays_valid_under_separation(capsys):
    main(["select", str(HERE / "cases" / "quasi_separation.csv"), "--target", "failed", "--json"])
    assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["coefficients"]["alarm"] is None


@pytest.mark.parametrize(
    ("file", "arguments", "rows", "adj_r2"),
    [
        ("winequality-red.csv", ["--target", "quality"], 1599, 0.3561195),
        ("prostate.data", ["--target", "lpsa", "--exclude", "train"], 97, 0.6327886),
        ("auto-mpg.data", ["--target", "column 1"], 392, 0.8182238),
    ],
)
def test_awkward_public_files(file, arguments, rows, adj_r2, capsys):
    main(
        ["select", str(outside(f"awkward/{file}")), *arguments, "--method", "forward", "--at", "1", "--json"]
    )
    result = json.loads(capsys.readouterr().out)
    assert (result["n_rows"], result["stats"]["adj_r2"]) == (rows, approx(adj_r2))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["select", "absent.csv", "--target", "y"], "no file “absent.csv”"),
        (["select", PIMA, "--target", "y"], "no column “y”"),
        (["select", PIMA, "--target", "Diab", "--at=nan"], "k is a number"),
        (["select", PIMA, "--target", "Diab", "--option", "seed=1"], "not an option"),
        (["select", PIMA, "--target", "Diab", "--method", "lasso", "--option", "lambdas=3"], "list of"),
        (["absent.csv"], "no file “absent.csv”"),
    ],
)
def test_refusals_are_one_line_and_exit_with_2(arguments, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert words in capsys.readouterr().err
