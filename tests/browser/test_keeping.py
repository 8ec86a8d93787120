"""Work is never lost and no page is stale. Each page is read straight after a single change."""

import re

import numpy as np
import psutil
from playwright.sync_api import expect

import core as vs
from benchmarks.browser import STREAMLIT, go_to, serving, settle, slide

from ..support import random_frame
from .test_browser import as_file, downloaded, kept, open_page, open_tab, upload, visit

FEW_METHODS = '{"folds":3,"removed":["tree","best_subsets","lasso","pcr"]}'
GAPS, POWERS = "Gaps, logs and levels", "Powers and interactions"


def with_gaps():
    frame = random_frame(0, n=240, p=3)
    return frame.assign(x0=frame.x0.mask(frame.index < 17), ID=np.arange(240) * 7 + 100)


def main(page):
    return page.get_by_test_id("stMain")


def sidebar(page):
    return page.get_by_test_id("stSidebarUserContent")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    settle(page)


def type_point(page, value):
    page.locator("#typed").fill(value)
    page.keyboard.press("Enter")
    settle(page)


def chips(page):
    return [chip.strip() for chip in page.locator(".st-key-compared [data-tag]").all_inner_texts()]


def test_a_refresh_keeps_the_upload_its_pins_and_its_history_from_other_tabs(page):
    visit(page, "/")
    upload(page, with_gaps())
    choose(page, "Outcome", "x1")
    open_page(page, "PAC deletion")
    type_point(page, "0.07")
    press(page, "Pin")
    open_tab(page, "Model")
    for _ in range(2):
        page.reload()
        settle(page)
    expect(sidebar(page)).to_contain_text(re.compile("mine.csv.*Outcome x1", re.DOTALL))
    expect(page.locator("#typed")).to_have_value("0.07")
    expect(page.get_by_role("tab", name="Model")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("button", name="Pin", exact=True)).to_be_visible()
    assert not re.search("mine|x1|[0-9a-f]{16}", page.url)

    with page.context.new_page() as other:
        visit(other, page.url)
        expect(main(other)).to_contain_text("Your uploaded file is gone")

    visit(page, "/pac?sample=prostate")  # another link in the same tab: it is shown, and the file stays
    expect(sidebar(page)).to_contain_text("Prostate")
    press(page, "Undo")
    expect(sidebar(page)).to_contain_text("mine.csv")

    press(page, "Analysis")
    press(page, "Remove my data")
    visit(page, "/")
    page.get_by_role("combobox", name="Or pick a sample").click()
    expect(page.get_by_role("option").first).not_to_contain_text("mine.csv")


def test_after_a_sleep_the_first_click_works(page):
    page.add_init_script(
        "window.sockets = []; WebSocket = class extends WebSocket {"
        "constructor(...a) { super(...a); sockets.push(this); } }"
    )
    with serving([*STREAMLIT, "--server.disconnectedSessionTTL=0"]) as server:
        visit(page, server.url)
        upload(page, with_gaps())
        for outcome in ("x1", "x2"):
            token = page.evaluate("sessionStorage.getItem('varsift-token')")
            page.evaluate("sockets.at(-1).close()")
            page.wait_for_function("old => sessionStorage.getItem('varsift-token') !== old", arg=token)
            settle(page)
            choose(page, "Outcome", outcome)
            expect(sidebar(page)).to_contain_text(re.compile(f"mine.csv.*Outcome {outcome}", re.DOTALL))
        page.goto("about:blank")  # before its server goes


def test_a_large_upload_never_touches_the_disk(page, server, servers_temporary_folder):
    visit(page, "/")
    process = psutil.Process(server.pid)
    changed, written = servers_temporary_folder.stat().st_mtime_ns, process.io_counters().write_bytes
    upload(page, random_frame(0, n=100_000, p=3))
    assert servers_temporary_folder.stat().st_mtime_ns == changed
    assert process.io_counters().write_bytes - written < 2**20


def test_the_data_page_is_never_a_change_behind_and_a_bad_file_replaces_nothing(page):
    visit(page, "/")
    upload(page, with_gaps())
    open_tab(page, GAPS)
    expect(main(page)).to_contain_text("223 of 240 rows")
    page.get_by_role("combobox", name="Gaps").click()
    page.get_by_role("option", name="Only fill them").click()
    expect(main(page)).to_contain_text("240 of 240 rows are used")
    expect(main(page)).not_to_contain_text("mark the gaps")
    open_tab(page, POWERS)
    page.get_by_role("spinbutton", name="Degree").fill("2")
    open_tab(page, "Preview")
    expect(main(page)).to_contain_text("7 candidate variables")
    open_tab(page, POWERS)
    page.get_by_role("combobox", name="Powers of").click()
    expect(page.get_by_role("option", name="x0")).to_be_visible()
    expect(page.get_by_role("option", name="ID")).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_text("Interactions", exact=True).click()
    expect(main(page)).to_contain_text("13 candidate variables")

    for content, name in ((b"", "empty.csv"), (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture.png")):
        main(page).locator("input[type=file]").set_input_files(as_file(content, name))
        expect(main(page)).to_contain_text(f"{name} was not loaded")
        expect(main(page)).to_contain_text("13 candidate variables")
    press(page, "Dismiss")
    choose(page, "Or pick a sample", "Wine cultivars")
    choose(page, "Or pick a sample", "Your file: mine.csv")
    expect(main(page)).to_contain_text("13 candidate variables")
    upload(page, with_gaps()[:200], "corrected.csv")
    expect(main(page)).to_contain_text("200 of 200 rows are used, the same for every model, with 13")
    page.get_by_text("Read with separator").click()
    settle(page)
    choose(page, "Decimal mark", "point")
    expect(main(page)).to_contain_text("with 13 candidate variables")


def test_another_outcome_and_back_loses_nothing(page):
    visit(
        page, '/pac?sample=prostate&target=lpsa&setup={"exclude":["train"],"keep":["age"],"degree":{"lcp":2}}'
    )
    press(page, "Pin")
    link = page.url
    open_page(page, "Data")
    choose(page, "Outcome", "age")
    choose(page, "Outcome", "lpsa")
    open_page(page, "PAC deletion")
    terms = page.locator("[data-term]").evaluate_all("nodes => nodes.map(node => node.dataset.term)")
    assert "train" not in terms and "lcp^2" in terms and "age" in kept(page)
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    assert page.url.startswith(link.partition("&analysis")[0])


def test_a_point_outlasts_changes_to_the_comparison(page):
    visit(page, '/best_subsets?sample=prostate&analysis={"folds":3,"resamples":10}')
    type_point(page, "2")
    open_page(page, "Compare")
    page.get_by_role("button", name="Remove Decision tree").click()
    settle(page)
    press(page, "Test set")
    page.get_by_text("A random share").click()
    expect(sidebar(page)).to_contain_text("24 test rows")
    page.keyboard.press("Escape")
    choose(page, "Folds", "5")
    assert chips(page) == ["PAC deletion", "Backward elimination", "Best subsets", "Lasso", "LARS", "PCR"]
    open_page(page, "Best subsets")
    expect(page.locator("#typed")).to_have_value("2")


def test_pin_during_play_pins_what_is_shown(page):
    visit(page, f"/pac?sample=pima&analysis={FEW_METHODS}")
    page.get_by_role("button", name="Play through the path").click()
    expect(page.locator('[data-kept="true"]')).to_have_count(3)
    press(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    at = float(page.locator("#typed").input_value())
    assert at > 0.01
    open_page(page, "Compare")
    assert f"PAC deletion at k = {at:g}" in chips(page)


def test_back_goes_a_page_or_a_lesson_at_a_press_and_undoes_nothing(page):
    visit(page, "/")
    open_page(page, "PAC deletion")
    for share in (0.3, 0.5, 0.7):
        slide(page, share)
        page.mouse.down()
        page.mouse.up()
        settle(page)
    at = page.locator("#typed").input_value()
    open_page(page, "Lessons")
    titles = [page.locator("h1").inner_text()]
    for _ in range(2):
        press(page, "Next")
        titles.append(page.locator("h1").inner_text())
    for title in (titles[1], titles[0], "PAC deletion", "Data"):
        page.go_back()
        expect(page.locator("h1")).to_have_text(title)
        settle(page)
    page.go_forward()
    expect(page.locator("#typed")).to_have_value(at)


def test_a_test_file_without_the_outcome_blocks_nothing(page):
    visit(page, "/compare?sample=prostate&analysis=" + '{"folds":5,"removed":["tree"]}')
    press(page, "Test set")
    page.get_by_text("A second file").click()
    settle(page)
    upload(page, vs.SAMPLES["prostate"].table().frame.drop(columns="lpsa"), "held.csv")
    page.keyboard.press("Escape")
    open_page(page, "PAC deletion")
    expect(main(page)).to_contain_text(re.compile("held.csv is not used.*lack lpsa"))
    assert kept(page)
    press(page, "Remove the test file")
    expect(main(page)).not_to_contain_text("held.csv")


def test_a_broken_link_stays_broken(page):
    visit(page, "/pac?sample=nope")
    page.reload()
    expect(main(page)).to_contain_text("names data that varsift does not have")
    assert "sample=nope" in page.url


def test_an_analysis_is_saved_and_loaded_in_another_tab(page):
    visit(page, "/")
    upload(page, with_gaps())
    choose(page, "Outcome", "x1")
    press(page, "Analysis")
    saved = downloaded(page, "Save the analysis").path().read_bytes()
    visit(page := page.context.new_page(), "/")
    upload(page, with_gaps().drop(columns="x2"))
    press(page, "Analysis")
    upload(page, saved, "analysis.json")
    expect(main(page)).to_contain_text("no longer has x2")
    expect(sidebar(page)).to_contain_text("Outcome x1")


def assert_at_rest(page, server):
    settle(page)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    process = psutil.Process(server.pid)
    assert min(process.cpu_percent(0.3) for _ in range(5)) < 30


def test_one_stop_ends_a_whole_comparison_whose_address_names_the_work_meanwhile(page, server):
    visit(page, "/?sample=page_blocks")
    go_to(page, "Compare")
    expect(page).to_have_url(re.compile(r"/compare\?sample=page_blocks"))
    press(page, "Stop")
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    assert_at_rest(page, server)
    open_page(page, "PAC deletion")
    type_point(page, "0.07")
    page.go_back()
    expect(page).to_have_url(re.compile(r"/compare\?.*0\.07"))


def test_slow_figures_fill_in_and_can_be_stopped_without_moving_anything(page, server):
    """The half-samples take many times as long as the path, so they cannot end before the click."""
    page.goto('/lasso?simulation={"rows":9000,"true":10,"noise":190,"family":"multinomial"}')
    expect(page.locator("[data-stability]").first).to_be_visible(timeout=120_000)
    slider = page.locator(".explorer")
    box = slider.bounding_box()
    slider.locator(".stop").click()
    expect(slider).to_contain_text(re.compile(r"Stopped at \d+%"))
    assert_at_rest(page, server)
    assert slider.bounding_box() == box
    so_far = page.locator(".legend").inner_text()
    slider.get_by_role("button", name="Go on").click()
    expect(page.locator(".legend")).not_to_have_text(so_far)


def test_an_action_that_coincides_with_a_poll_for_figures_redraws_the_page(page):
    """The page polls only while its figures are unfinished, so they must outlast a slow browser's loading."""
    page.add_init_script(
        "window.polls = []; const every = setInterval;"
        "window.setInterval = (f, ms) => (`${f}`.includes('\"poll\"') && polls.push(f), every(f, ms));"
    )
    visit(page, '/pac?simulation={"rows":20000,"true":5,"noise":55,"family":"logistic"}')
    page.wait_for_function("polls.length > 0")
    pin = page.get_by_role("button", name="Pin", exact=True)
    pin.evaluate("pin => { polls.at(-1)(); pin.click(); }")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
