"""The figures under the thumb, and the hands on the variables."""

import re

import pytest
from playwright.sync_api import expect

import core as vs
from benchmarks.browser import settle, slide

from .test_browser import kept, open_page, upload, visit

CV = '[data-figure="cv"] b'


def await_figures(page):
    expect(page.get_by_text("share of 100 half-samples")).to_be_visible()
    settle(page)


def stabilities(page):
    pairs = "nodes => nodes.map(node => [node.dataset.term, +node.dataset.stability])"
    return dict(page.locator("[data-stability]").evaluate_all(pairs))


def r2_on_new_rows(task, k):
    path = vs.select(task, "pac", folds=10)
    error = path.cv.error[path.edges.searchsorted(k, "right") - 1]
    return f"{1 - error * task.n_rows / task.outcome_family.null_deviance(task.rows):.2f}"


def test_both_figures_change_while_the_thumb_is_held(page):
    task = vs.SAMPLES["diabetes"].problem()
    visit(page, "/")
    upload(page, task.table.frame)
    open_page(page, "PAC deletion")
    await_figures(page)
    seen, link = [], page.url
    slide(page, 0.2)
    page.mouse.down()
    for share in (0.35, 0.8):
        slide(page, share)
        k = float(page.locator("#typed").input_value())
        seen.append((page.locator(CV).inner_text(), stabilities(page)))
        assert seen[-1][0] == r2_on_new_rows(task, k)
        assert seen[-1][1] == pytest.approx(vs.stability(task, at=k, resamples=100).inclusion.to_dict())
    assert seen[0][0] != seen[1][0] and seen[0][1] != seen[1][1]
    assert page.url == link  # the server has heard nothing yet


def test_a_variable_is_clicked_out_and_that_is_undone(page):
    visit(page, "/pac?sample=pima&k=0.03")
    await_figures(page)
    before, task = kept(page), vs.SAMPLES["pima"].problem()
    page.locator('[data-term="Gluc"]').click()
    page.get_by_role("menuitem", name="Leave it out").click()
    without = vs.Problem(task.table, "Diab", exclude=["Gluc"])
    change = f"falls from {r2_on_new_rows(task, 0.03)} to {r2_on_new_rows(without, 0.03)}"
    expect(page.get_by_role("status").filter(has_text="Without “Gluc”")).to_contain_text(change)
    assert kept(page) == set(vs.select(without).at(0.03).selected)
    expect(page.locator('[data-term="Gluc"]')).to_have_attribute("data-kept", "false")
    expect(page.locator("#typed")).to_have_value("0.03")
    page.get_by_role("button", name="Undo that").dblclick()
    expect(page.locator('[data-term="Gluc"]')).to_have_attribute("data-kept", "true")
    assert kept(page) == before and "Gluc" not in page.url


def test_the_keyboard_keeps_a_variable_and_lambda_stays(page):
    visit(page, "/lasso?sample=mtcars")
    await_figures(page)
    at = page.locator("#typed").input_value()
    page.locator(".term[tabindex='0']").focus()
    page.keyboard.press("End")
    name = page.locator(".term:focus").get_attribute("data-term")
    assert name not in kept(page)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(f'[data-term="{name}"]')).to_have_attribute("data-kept", "true")
    expect(page.locator(f'[data-term="{name}"]')).to_be_focused()
    expect(page.locator("#typed")).to_have_value(at)
    for key in ("Enter", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog").locator(".js-plotly-plot")).to_contain_text(name)
    page.keyboard.press("Escape")
    expect(page.locator(f'[data-term="{name}"]')).to_be_focused()


def test_a_typed_lambda_beyond_the_path_shows_true_coefficients(page):
    visit(page, "/lasso?sample=mtcars&lambda=0")
    expect(page.locator('[data-term="wt"] .value')).to_have_text("−0.60")


def test_a_click_on_a_residual_names_its_row_and_leaves_it_out(page):
    visit(page, "/pac?sample=mtcars&tab=Checks")
    dot = page.locator("[class*=st-key-residuals] .point >> nth=16")
    dot.scroll_into_view_if_needed()
    settle(page)
    box = dot.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    expect(page.get_by_text("That is row 17")).to_contain_text("Chrysler Imperial")
    page.locator("[class*=st-key-skip-residual]").get_by_role("button", name="Leave it out").click()
    expect(page.get_by_test_id("stSidebarUserContent")).to_contain_text("31 of 32 rows used")


def test_the_promise_follows_the_thumb(page):
    page.goto("/p_values?sample=pima&method=significance&adjust=fdr")
    promise, size = page.locator("[data-figure=promise]"), page.locator("[data-figure=size] b")
    expect(promise).to_have_text("Of these 5, at most about 0.25 are expected to be false.", timeout=30_000)
    settle(page)
    slide(page, 0.6)
    page.mouse.down()
    slide(page, 0.8)
    kept, alpha = int(size.inner_text().split()[0]), float(page.locator("#typed").input_value())
    assert kept > 5
    assert f"Of these {kept}, at most about {kept * alpha:.2g} are" in promise.inner_text()
    page.mouse.up()


def test_a_field_whose_code_loads_late_shows_its_value(page):
    waiting = []
    page.route("**/NumberInput.*", lambda route: waiting.append(route))
    page.goto("/lasso?sample=diabetes")
    settle(page)
    page.locator("#slider").press("ArrowLeft")  # another run, before the field is there
    settle(page)
    (route,) = waiting
    route.continue_()
    expect(page.get_by_role("spinbutton", name="Lasso share")).to_have_value("1")


def test_the_simulators_fields_keep_the_focus_and_what_is_typed(page):
    visit(page, '/?simulation={"rows":200}')
    for name, typed in (("Rows", "300"), ("True variables", "3"), ("Noise variables", "11")):
        (field := page.get_by_role("spinbutton", name=name)).select_text()
        field.press_sequentially(typed, delay=200)
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("stMain")).to_contain_text(re.compile("300 of 300 rows.*14 candidate"))
    expect(field).to_be_focused()
