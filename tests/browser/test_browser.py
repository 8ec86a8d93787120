import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import core as vs
from benchmarks.browser import go_to, settle, slide

from ..support import HERE, NASTY, nasty_frame

expect.set_options(timeout=30_000)


def visit(page, link):
    page.goto(link)
    settle(page)


def open_page(page, title):
    go_to(page, title)
    settle(page)


def open_tab(page, label):
    page.get_by_role("tab", name=label, exact=True).click()
    settle(page)


def as_file(content, name):
    content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    return {"name": name, "mimeType": "text/csv", "buffer": content}


def upload(page, content, name="mine.csv"):
    page.locator("input[type=file]").last.set_input_files(as_file(content, name))
    expect(page.get_by_text(name).first).to_be_attached()
    settle(page)


def kept(page):
    expect(page.locator("[data-term]").first).to_be_visible()
    return set(
        page.locator('[data-kept="true"]').evaluate_all("nodes => nodes.map(node => node.dataset.term)")
    )


def test_an_upload_drops_variables_while_the_thumb_is_held(page):
    frame = vs.SAMPLES["diabetes"].table().frame
    visit(page, "/")
    upload(page, frame)
    page.get_by_role("button", name="Watch variables drop").click()
    settle(page)
    path = vs.select(vs.Problem(frame, "y"))
    assert kept(page) == set(path.default.selected)
    cursor = page.locator(".st-key-trace .varsift-cursor")
    expect(cursor).to_be_visible()
    start, link = cursor.bounding_box()["x"], page.url

    slide(page, 0.3)
    page.mouse.down()
    slide(page, 0.8)
    k = float(page.locator("#typed").input_value())
    assert kept(page) == set(path.at(k).selected) < set(path.default.selected)
    assert cursor.bounding_box()["x"] > start + 50
    assert page.url == link  # the server has heard nothing yet
    slide(page, 0.0)
    assert kept(page) == set(path.at(path.edges[0]).selected)
    slide(page, 0.8)
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"k={k}$"))


def test_the_cursor_stands_where_plotly_draws_that_k(page):
    edge = vs.select(vs.SAMPLES["pima"].problem()).steps.set_index("term").knob["BP"]
    visit(page, f"/pac?sample=pima&k={edge}")
    cursor, dot = (page.locator(f".st-key-trace {part}") for part in (".varsift-cursor", ".point >> nth=2"))
    expect(cursor).to_be_visible()
    settle(page)
    centres = [box["x"] + box["width"] / 2 for box in (cursor.bounding_box(), dot.bounding_box())]
    assert centres[0] == pytest.approx(centres[1], abs=1)
    assert "BP" not in kept(page)
    for part in ("input[type=range]", ".st-key-trace", ".st-key-coefficient-path"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_keys_typing_and_playing(page):
    visit(page, "/pac?sample=pima")
    page.locator("input[type=range]").focus()
    for key, size in (("ArrowRight", 4), ("ArrowRight", 3), ("ArrowLeft", 4), ("End", 0), ("Home", 7)):
        page.keyboard.press(key)
        assert len(kept(page)) == size
    page.locator("#typed").fill("0,05")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("k=0.05$"))
    assert kept(page) == {"NPreg", "Gluc", "BMI", "Genet"}
    open_page(page, "Data")
    open_page(page, "PAC deletion")
    expect(page.locator("#typed")).to_have_value("0.05")
    page.get_by_role("button", name="Play through the path").click()
    expect(page.locator('[data-kept="true"]')).to_have_count(7)
    expect(page.locator('[data-kept="true"]')).to_have_count(5)
    page.get_by_role("button", name="Play through the path").click()
    page.get_by_role("button", name="default", exact=True).click()
    expect(page).to_have_url(re.compile("k=0.01$"))


def test_each_kind_of_knob_is_live_and_agrees_with_the_engine(page):
    problem = vs.SAMPLES["hitters"].problem()
    visit(page, "/p_values?sample=hitters")
    for title, method in (("p-values", "backward"), ("Lasso path", "lasso"), ("Tree", "tree")):
        open_page(page, title)
        link = page.url
        slide(page, 0.5)
        page.mouse.down()
        slide(page, 0.0)
        at_one_end = kept(page)
        slide(page, 1.0)
        assert kept(page) != at_one_end
        slide(page, 0.62)
        page.mouse.up()
        expect(page).not_to_have_url(link)
        settle(page)
        at = float(page.url.rpartition("=")[2])
        assert kept(page) == set(vs.select(problem, method, folds=None).at(at).selected)


def test_a_role_can_be_edited_by_keyboard(page):
    visit(page, "/?sample=pima")
    page.get_by_test_id("stDataFrame").click(position={"x": 40, "y": 140})  # the row of Thick
    for key in (*["ArrowRight"] * 5, "Enter"):
        page.keyboard.press(key, delay=150)
    page.get_by_role("option", name="always keep").click()
    expect(page).to_have_url(re.compile("keep.*Thick"))
    open_page(page, "PAC deletion")
    assert "Thick" in kept(page)


def test_from_upload_to_report_with_names_that_stay_text(page, tmp_path):
    def check():
        assert page.locator("[data-testid=stMain] :is(b:text-is('x'), img, a[href='b'], .katex)").count() == 0
        assert page.locator("[data-testid=stSidebarUserContent] :is(img, a)").count() == 0
        assert page.locator(".js-plotly-plot tspan[style*=bold]:text-is('x')").count() == 0

    visit(page, '/?analysis={"folds":3,"resamples":10,"bootstraps":10}')
    upload(page, nasty_frame(), "<b>x</b> ![a](b).csv")
    for title in ("Data", "PAC deletion", "Tree", "Compare", "Stability", "Predict and export"):
        open_page(page, title)
        if title == "PAC deletion":
            assert kept(page) == set(NASTY[:4])
            expect(page.locator(".st-key-coefficient-path")).to_contain_text("<b>x</b>")
        for label in page.get_by_role("tab").all_inner_texts()[: 1 if title == "Tree" else None]:
            open_tab(page, label)
            check()
    with page.expect_download() as model:
        page.get_by_role("button", name="Model file", exact=True).click()
    assert vs.load_model(model.value.path()).selected
    with page.expect_download() as report:
        page.get_by_role("button", name="Report", exact=True).click()
    report.value.save_as(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", name="Other methods")).to_be_visible()
    expect(page.locator(".js-plotly-plot", has_text="<b>x</b>").first).to_be_visible()
    assert page.locator("img, a, b").count() == 0


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value


def scored(page, content, name):
    open_tab(page, "Upload rows")
    upload(page, content, name)
    download = downloaded(page, "Download all the predictions")
    assert download.suggested_filename == "predictions.csv"
    return download.url, download.path().read_bytes()


def test_a_saved_model_scores_alike_and_no_download_is_stale(page):
    rows = [f"{10**18 + i};{2 + i % 7}.{(500 + i) % 1000:03};{30 + i % 40}" for i in range(45_000)]
    original = "\n".join(["id;Einkommen;Alter", *rows]).encode()
    # A cell that is passed through, a quarter of the way down: Streamlit samples the ends and the middle.
    old_id, new_id = str(10**18 + 11_000).encode(), str(2 * 10**18 + 11_000).encode()
    assert len(original) > 2**20

    visit(page, "/")
    upload(page, (HERE / "faults" / "thousands_train.csv").read_bytes())
    open_page(page, "Predict and export")
    address, before = scored(page, original, "rows.csv")
    assert pd.read_csv(io.BytesIO(before)).prediction[0] == pytest.approx(40.1, abs=0.05)  # 2.500 is 2,500
    corrected = scored(page, original.replace(old_id, new_id), "corrected.csv")[1]
    assert corrected == before.replace(old_id, new_id) != before
    open_tab(page, "Export")
    model = downloaded(page, "Model file").path().read_bytes()

    visit(page := page.context.new_page(), "/predict")  # another tab has a session of its own
    page.get_by_text("From a model file").click()
    settle(page)
    page.locator("input[type=file]").set_input_files(as_file(model, "model.json"))
    other_address, after = scored(page, original, "rows.csv")
    assert after == before and other_address != address
