"""The Learn page, driven through the shell."""

import pytest

from core import teaching

from .driver import Visitor

LESSONS = teaching.lessons()


def takeaway(visitor):
    assert not visitor.errors and visitor.app.get("plotly_chart")
    return visitor.app.main.markdown[-1].value


def test_next_walks_to_the_last_lesson_without_any_data():
    last = list(LESSONS.items())[-3:]
    visitor = Visitor("learn", data="upload", lesson=last[0][0])
    for i, (name, lesson) in enumerate(last):
        app = (visitor.click("Next") if i else visitor).app
        assert (app.title[0].value, visitor.link["lesson"]) == (lesson.question, name)
        assert takeaway(visitor).endswith(".")
        assert ("Draw again" in [button.label for button in app.button]) == lesson.random
    assert visitor.widget("button", "Next").disabled
    assert visitor.click("Previous").link["lesson"] == list(LESSONS)[-2]


def test_the_url_reproduces_a_changed_view():
    visitor = Visitor("learn", lesson="line")
    first = takeaway(visitor)
    visitor.app.session_state["line-slope"] = 0.7
    second = takeaway(visitor.run())
    third = takeaway(visitor.click("Draw again"))
    assert len({first, second, third}) == 3
    assert (visitor.link["slope"], visitor.link["seed"]) == ("0.7", "1")
    assert takeaway(Visitor("learn", **visitor.link)) == third


def test_a_lesson_keeps_its_controls_while_another_lesson_or_page_is_open():
    visitor = Visitor("learn", lesson="units", factor=10, column="BMI")
    assert "BMI multiplied by 10 " in takeaway(visitor.click("Previous").click("Next"))
    assert "BMI multiplied by 10 " in takeaway(visitor.open("pac").open("learn"))


@pytest.mark.parametrize("bad", ["-1", "1e999", "NaN", "[1]", "true", "", "![x](y)"])
def test_bad_values_in_a_link_give_the_defaults(bad):
    visitor = Visitor("learn", lesson="twins", correlation=bad, seed=bad)
    assert "correlation of 0.95" in takeaway(visitor) and visitor.link["seed"] == "0"


def test_an_unknown_lesson_gives_the_first():
    assert Visitor("learn", lesson="astrology").link["lesson"] == next(iter(LESSONS))


def test_guessing_hides_the_answer_of_each_new_lesson():
    visitor = Visitor("learn", lesson="line", guess=1)
    assert not visitor.app.get("plotly_chart") and visitor.link["guess"] == "1"
    assert "Least squares" in takeaway(visitor.click("Show the answer"))
    assert not visitor.click("Next").app.get("plotly_chart")
    assert "masked" in takeaway(visitor.set("toggle", "Guess first", False))
