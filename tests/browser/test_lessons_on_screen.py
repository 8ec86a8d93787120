"""The lessons at a projector."""

from playwright.sync_api import expect

from benchmarks.browser import settle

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
