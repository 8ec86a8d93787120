"""What holds for every lesson."""

import re
import subprocess
import sys

import pytest

from core import charts, teaching
from tests.support import ROOT

LESSONS = teaching.lessons()


def defaults(lesson):
    return {control.name: control.default for control in lesson.controls} | (
        {"seed": 0} if lesson.random else {}
    )


def some(control):
    """All of a few options; of many, both ends and some between."""
    values = list(control.options)
    return {*values[:: len(values) // 9 + 1], values[-1]}


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_every_look_up_gives_headed_charts_and_two_sentences(lesson):
    slow, quick = lesson.split(defaults(lesson))
    result = lesson.simulate(**slow)
    changes = [{c.name: value} for c in lesson.controls if c.name in quick for value in some(c)]
    for change in [{}, *changes]:
        scene = result.scene(**quick | change)
        assert len(re.findall(r"\.(?: |$)", scene.takeaway)) == 2
        assert scene.charts and all(chart.data and charts.caption(chart) for chart in scene.charts)


@pytest.mark.parametrize("name", ["pcr", "line", "classes"])
def test_a_seed_fixes_the_draw(name):
    slow, quick = LESSONS[name].split(defaults(LESSONS[name]))
    first, again, other = (LESSONS[name].simulate(**slow | {"seed": s}).scene(**quick) for s in (5, 5, 6))
    pictures = [[chart.to_json() for chart in scene.charts] for scene in (first, again, other)]
    assert pictures[0] == pictures[1] != pictures[2]


def test_controls_offer_their_defaults_and_leave_the_shell_its_names():
    taken = {"sample", "target", "setup", "data", "simulation", "from", "lesson", "seed", "guess"}
    for control in (control for lesson in LESSONS.values() for control in lesson.controls):
        assert control.default in control.options and control.name not in taken


def test_importing_the_engine_does_not_load_the_lessons():
    code = "import sys, core; print({'plotly', 'core.teaching.board'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_the_lecture_plan_links_to_every_lesson_with_values_on_offer():
    links = re.findall(r"/learn\?lesson=(\w+)([^)\s`]*)", (ROOT / "docs" / "teaching.md").read_text("utf-8"))
    assert {name for name, _ in links} == set(LESSONS)
    for name, query in links:
        offered = {c.name: [str(value) for value in c.options] for c in LESSONS[name].controls}
        for key, value in re.findall(r"&(\w+)=([^&]+)", query):
            assert key in ("seed", "guess") or value in offered[key]
