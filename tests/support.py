"""Reference problems, random tables, and plain implementations to check the engine against."""

import io
import json
import os
import shutil
import subprocess
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import strategies as st

import core as vs

HERE = Path(__file__).parent
ROOT = HERE.parent
OUTSIDE = ROOT.parent / "shared" / "outside"
FAMILIES = {"gaussian": "linear", "binomial": "logistic", "multinomial": "multinomial"}

seeds = st.integers(0, 2**32 - 1)


@cache
def reference(name):
    return json.loads((HERE / "reference" / f"{name}.json").read_text())


def outside(name):
    if not (OUTSIDE / name).exists():
        pytest.skip(f"{name} may not be shipped")
    return OUTSIDE / name


@cache
def problem(name, dummies=False):
    """One of R's problems. With `dummies`, each design column is a term of its own."""
    about = reference("problems")[name]
    folder, file = about["file"].replace("_5472", "").split("/")
    frame = vs.read_table(outside(file) if folder == "outside" else ROOT / "sample_data" / file).frame
    if "rows_where" in about:
        frame = frame[frame[about["rows_where"]] == "TRUE"]
    frame, categorical = frame[[*about["predictors"], about["target"]]], about["categorical"]
    if dummies or about["dummies_as_terms"]:
        parts = [
            pd.get_dummies(frame[c], prefix=c, prefix_sep="", drop_first=True, dtype=int)
            if c in categorical
            else frame[c]
            for c in frame
        ]
        frame, categorical = pd.concat(parts, axis=1).rename(columns=r_name), []
    result = vs.Problem(
        frame,
        about["target"],
        family=FAMILIES[about["family"]],
        event=about.get("positive"),
        categorical=categorical,
        group=None,  # as R takes them
    )
    assert result.n_rows == about["n"]
    return result


def r_name(name):
    return name.replace("=", "").replace("UX Designer", "UX.Designer")


def refit_in_r(model, folder, expression, before=""):
    """What R makes of an expression, after it has run the model's script."""
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Rscript is not on PATH.")
    zipfile.ZipFile(io.BytesIO(vs.export.r_bundle(model))).extractall(folder)
    command = ["Rscript", "-e", f"{before}source('refit.R'); cat('\\n', sprintf('%.12g', {expression}))"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return [float(word) for word in printed.splitlines()[-1].split()]


def case(name, target, **options):
    return vs.Problem(vs.read_table(HERE / "cases" / f"{name}.csv"), target, **options)


def fault(name, **reading):
    return vs.read_table(HERE / "faults" / f"{name}.csv", **reading)


def text_table(text, **reading):
    return vs.read_table(io.StringIO(text), **reading)


def kinds(result):
    return [notice.kind for notice in result.notices]


def said(result):
    return " ".join(map(str, result.notices))


def random_frame(seed, family="linear", n=None, p=None, category=True):
    """Correlated columns in assorted units, a category, and an outcome `y` that depends on some of them."""
    rng = np.random.default_rng(seed)
    n, p = n or int(rng.integers(80, 160)), p or int(rng.integers(2, 6))
    X = rng.standard_normal((n, p)) @ (np.eye(p) + 0.5 * rng.standard_normal((p, p)))
    X /= X.std(0)
    frame = pd.DataFrame(
        X * 10.0 ** rng.integers(-2, 3, p) + rng.integers(-5, 5, p), columns=[f"x{j}" for j in range(p)]
    )
    codes = rng.permutation(np.arange(n) % 3)
    signal = X @ (0.6 * rng.standard_normal((p, 3)) * (rng.random((p, 1)) < 0.6))
    if category:
        frame.insert(1, "group", np.array(["a", "b", "c"])[codes])
        signal += 0.4 * rng.standard_normal((3, 3))[codes]
    if family == "linear":
        return frame.assign(y=signal[:, 0] + rng.standard_normal(n))
    classes = 2 if family == "logistic" else 3
    drawn = (0.6 * signal[:, :classes] + rng.gumbel(size=(n, classes))).argmax(1)
    return frame.assign(y=np.array(["u", "v", "w"])[drawn])


def design(frame, terms):
    columns = pd.get_dummies(frame[list(terms)], drop_first=True, dtype=float) if len(terms) else frame[[]]
    return np.c_[np.ones(len(frame)), (columns - columns.mean()) / columns.std()]


def refit(frame, terms):
    """Deviance and number of slopes, from statsmodels."""
    X = design(frame, terms)
    if frame.y.dtype.kind == "f":
        return sm.OLS(frame.y.to_numpy(), X).fit().ssr, X.shape[1] - 1
    fit = sm.MNLogit(pd.factorize(frame.y, sort=True)[0], X).fit(disp=0, maxiter=100)
    return -2 * fit.llf, (X.shape[1] - 1) * (frame.y.nunique() - 1)


NASTY = ["=1+1", "<b>x</b>", "![a](b)", 'a"b', "</script><img src=x> ”![c](d) `$y$` %{x}"]


def nasty_frame():
    """Names that mean something to a spreadsheet, HTML, Markdown or plotly. The last is the outcome."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((120, 3)), columns=NASTY[:3])
    frame[NASTY[3]] = np.array(NASTY[:3])[np.arange(120) % 3]
    return frame.assign(
        **{NASTY[4]: frame[NASTY[:3]] @ [2, 1, 0.7] + np.arange(120) % 3 + rng.standard_normal(120)}
    )
