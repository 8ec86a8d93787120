"""The lessons at a projector."""

import re

from playwright.sync_api import expect

from benchmarks.browser import settle, slide

from ..support import ROOT
from .test_browser import visit


def test_guessing_can_be_turned_off_midway_and_the_keyboard_keeps_its_place(page):
    visit(page, "/learn?lesson=line&guess=1")
    page.get_by_role("button", name="Show the answer").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Hide")).to_be_focused()
    page.get_by_text("Guess first").click()
    settle(page)
    page.get_by_role("button", name="Draw again").click()
    settle(page)
    expect(page.locator(".st-key-takeaway")).to_contain_text("Least squares")


def test_a_slider_redraws_the_lesson_while_it_is_held_and_ends_where_it_is_let_go(page):
    visit(page, "/learn?lesson=line")
    track, takeaway = "input[aria-label=Slope]", page.locator(".st-key-takeaway")
    before = takeaway.inner_text()
    slide(page, 0.1, track)
    page.mouse.down()
    slide(page, 0.9, track)
    expect(takeaway).not_to_have_text(before, use_inner_text=True)
    slide(page, 0.7, track)
    page.mouse.up()
    slope = float(page.locator(track).get_attribute("aria-valuetext").replace("−", "-"))
    expect(page).to_have_url(re.compile(f"slope={slope:g}(\\.0)?(&|$)"))


def test_every_link_of_the_lecture_shows_its_point_at_a_projector(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    links = re.findall(r"localhost:8501(/[^)]*\?[^)]*)", (ROOT / "docs" / "teaching.md").read_text("utf-8"))
    points = {
        "/learn": ".st-key-takeaway",
        "/pac": ".explorer",
        "/compare": ".st-key-error-size",
        "/": ".stAlert",
    }
    bottoms = {}
    for link in links:
        page.goto(link.replace("&guess=1", ""))
        point = page.locator(points[link.partition("?")[0]]).first
        point.wait_for(timeout=120_000)
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
        box = point.bounding_box()
        bottoms[link] = box["y"] + box["height"]
    assert len(bottoms) > 12 and {link: y for link, y in bottoms.items() if y > 720} == {}
