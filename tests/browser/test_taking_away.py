"""What a visitor takes from a page into a paper."""

import struct

import numpy as np
from playwright.sync_api import expect

import core as vs

from .test_browser import visit


def saved(page, chart, kind):
    chart.hover()
    with page.expect_download() as download:
        chart.get_by_role("button", name=kind).click()
    return download.value.path().read_bytes()


def test_a_chart_is_saved_for_print_and_the_code_is_copied(page):
    page.emulate_media(color_scheme="dark")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, "/pac?sample=mtcars&tab=Code")
    chart = page.locator(".st-key-chart-coefficient-path")
    assert struct.unpack(">I", saved(page, chart, "PNG")[16:20]) == (2009,)  # 170 mm at 300 dots an inch
    drawing = saved(page, chart, "SVG").decode()
    assert "qsec" in drawing and "rgb(29, 36, 51)" in drawing  # in dark ink, though the page is dark
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("import varsift as vs\n")

    visit(page, "/pac?sample=prostate&tab=Model")  # another link in the same browser tab
    expect(page.get_by_role("columnheader", name="Coefficient (95% bootstrap)")).to_be_visible(timeout=30_000)
    assert page.get_by_role("tab").count() == 5


def test_the_verdict_and_its_chart_fit_a_small_laptop(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, "/compare?sample=mtcars")
    box = page.locator(".st-key-chart-error-size").bounding_box()
    assert box["y"] + box["height"] <= 720


def test_nothing_in_a_printed_report_is_clipped(page, tmp_path):
    frame = vs.Simulation(400, 30, 10, signal=3, family="logistic").frame()
    frame.iloc[:, :-1] *= 1_000
    problem = vs.Problem(
        frame.rename(columns=lambda name: name if name == "y" else f"a_very_long_unbroken_name_{name}"), "y"
    )
    path = vs.select(problem)
    table = vs.export.paper_table(path.default, 3, np.ones(len(problem.terms)))
    report = vs.export.html_report(problem, path, table=table)
    (tmp_path / "report.html").write_text(report, "utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    assert saved(page, page.locator("figure").first, "SVG").startswith(b"<svg")
    page.emulate_media(media="print")
    widths = page.locator("table, figure").evaluate_all("nodes => nodes.map(node => node.scrollWidth)")
    assert len(widths) >= 6 and max(widths) <= 680
