"""After any actions on the real widgets, every view of the analysis agrees with it."""

import io
import os
import random
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

import core as vs

from ..support import ROOT
from .driver import METHOD_PAGES, Visitor

PAGES = ["data", "data", "data", *METHOD_PAGES[:-1], "compare", "stability"]
KINDS = ("selectbox", "multiselect", "radio", "toggle", "segmented_control", "number_input")
ALLOWED = dict.fromkeys(("Logs of", "Splines of"), ("age", "lweight"))  # others would be refused
STEPS = 12


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The built package, unpacked."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


def act(visitor, rng):
    if visitor.page in METHOD_PAGES and not visitor.errors and rng.random() < 0.6:
        if rng.random() < 0.4:
            return visitor.run(visitor.app.button(key="pin").click())
        return visitor.slide(rng.choice(visitor.slider["frames"])["knob"])
    widgets = [widget for kind in KINDS for widget in getattr(visitor.app.main, kind)]
    slow = ("Or pick a sample", "Resamples", "Folds", "Time limit (s)", "Treat it as", "Outcome")
    widgets = [widget for widget in widgets if not widget.disabled and widget.label not in slow]
    if visitor.page == "data" and rng.random() < 0.3:
        return visitor.set("selectbox", "Outcome", rng.choice(["lpsa", "lcavol", "lweight"]))
    if not widgets:
        return visitor
    widget = rng.choice(widgets)
    if widget.type == "toggle":
        return visitor.run(widget.set_value(not widget.value))
    if widget.type == "number_input":
        return visitor.run(widget.set_value(2 if widget.label in ("Degree", "Most terms") else 0.5))
    if widget.type == "multiselect":
        allowed = [name for name in widget.options if name in ALLOWED.get(widget.label, widget.options)]
        return visitor.run(widget.set_value(rng.sample(allowed, min(len(allowed), 2))))
    return visitor.choose(widget, rng.randrange(len(widget.options)))


@pytest.mark.parametrize("seed", range(2))
def test_link_file_undo_and_script_agree_after_any_actions(seed, wheel, monkeypatch):
    rng, visitor = (
        random.Random(seed),
        Visitor(sample="prostate").tab(("Gaps, logs and levels", "Powers and interactions")[seed % 2]),
    )
    visitor.space.do(replace(visitor.analysis, folds=3, resamples=5, removed=("tree", "best_subsets")))
    changes = 0
    for _ in range(STEPS):
        before = visitor.open(rng.choice(PAGES)).analysis
        after = act(visitor, rng).analysis
        assert vs.Analysis.load(io.StringIO(after.to_json())) == after
        linked = Visitor(visitor.page, **visitor.link)
        assert (linked.analysis, linked.link) == (after, visitor.link)
        if after != before:
            changes += 1
            assert visitor.click("Undo").analysis == before
            assert visitor.click("Redo").analysis == after
    assert changes >= STEPS / 3

    screen = visitor.open("compare").tab("Errors").app.dataframe[0].value
    visitor.space.do(replace(visitor.analysis, bootstraps=20))
    paper = visitor.open("pac").tab("Model").paper_rows
    downloads = {}
    monkeypatch.setattr(
        "pages.ui.show.download", lambda label, make, *_, **__: downloads.update({label: make})
    )
    visitor.open("predict").tab("Export")
    script = downloads["Python script"]()
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "NUMBA_DISABLE_JIT": "1"}  # quicker on few rows
    command = [sys.executable, "-c", script]
    printed = subprocess.run(
        command, cwd=wheel, env=environment, capture_output=True, check=True
    ).stdout.decode()
    assert screen.to_string(index=False) in printed
    assert all(" ".join(" ".join(row).split()) in " ".join(printed.split()) for row in paper)
