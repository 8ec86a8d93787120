import io

import pytest

import core as vs
from pages.ui.show import literal, safe

from ..support import ROOT, random_frame
from .driver import METHOD_PAGES, Visitor


def test_choices_survive_page_switches():
    visitor = Visitor().upload(random_frame(0, p=3)).set("selectbox", "Outcome", "x1")
    visitor.set("selectbox", "Treat it as", "cut")
    assert "` low `" in visitor.text
    visitor.open("pac").open("data")
    assert (
        visitor.widget("selectbox", "Outcome").value,
        visitor.widget("selectbox", "Treat it as").value,
    ) == ("x1", "cut")
    assert "mine.csv" in visitor.sidebar and "multinomial" in visitor.sidebar


@pytest.mark.parametrize("page", ["data", "pac", "compare"])
def test_a_lost_upload_is_never_replaced_by_a_sample(page):
    link = Visitor().upload(random_frame(0)).open(page).link
    assert "mine" not in str(link) and "sample" not in link
    refreshed = Visitor(page, **link)
    assert "uploaded file is gone" in refreshed.errors[0]
    assert (refreshed.sidebar, refreshed.app.get("plotly_chart")) == ("No data", [])
    assert not refreshed.open("data").set("selectbox", "Or pick a sample", "Wine cultivars").errors


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "CSV"),
        (b"Dear reader,\nthis is a letter and not a table.\n", "row"),
    ],
)
def test_a_bad_file_gets_a_message_and_replaces_nothing(content, words):
    visitor = Visitor().upload(random_frame(0)).set("selectbox", "Outcome", "x1")
    before = visitor.space.present
    assert words in visitor.upload(content, "bad.csv").errors[0]
    assert visitor.space.present == before and not visitor.open("pac").errors
    assert not visitor.open("data").click("Dismiss").errors


def test_a_table_that_cannot_be_modelled_gets_a_message_on_every_page():
    visitor = Visitor().upload(b"x,y\n" + b"".join(b"%d.5,3\n" % i for i in range(9)))
    for page in ["data", *METHOD_PAGES[:2], "compare", "stability", "predict"]:
        assert "constant" in visitor.open(page).errors[0]
    assert not visitor.open("data").upload(random_frame(0)).errors


@pytest.mark.parametrize(
    "link",
    [
        {"sample": "nope"},
        {"simulation": '{"rows":1e99}'},
        {"sample": "pima", "target": "Age", "setup": '{"keep":3}'},
    ],
)
def test_a_broken_link_says_so(link):
    assert "This link" in Visitor(**link).errors[0]


def test_a_link_holds_a_samples_changed_setup():
    visitor = Visitor(sample="hitters").set("selectbox", "Outcome", "League").tab("Gaps, logs and levels")
    visitor.set("selectbox", "Gaps", "fill").tab("Powers and interactions")
    assert Visitor(**visitor.link).analysis.options == {"exclude": ["Player"], "missing": "fill"}
    assert "322 of 322" in Visitor(**visitor.link).sidebar


def test_reading_options_can_be_changed():
    frame = random_frame(0, n=100, p=3)
    visitor = Visitor().upload(frame.assign(x0=frame.x0.abs().mask(frame.index < 4, -999)))
    assert "read as a code for a gap" in visitor.text and "96 of 100" in visitor.sidebar
    visitor.set("multiselect", "Codes for missing", ["-999"])
    assert "read as a code" not in visitor.text and "96 of 100" in visitor.sidebar
    assert visitor.set("selectbox", "Separator", "|").errors
    assert not visitor.set("selectbox", "Separator", None).errors


def test_visitors_with_files_of_one_name_see_only_their_own():
    first, second = (
        Visitor().upload(random_frame(0, p=2, category=False).add_prefix(who)) for who in ("a_", "b_")
    )
    for visitor, who in ((first, "a_"), (second, "b_"), (first, "a_")):
        assert all(term["name"].startswith(who) for term in visitor.open("pac").slider["terms"])


def test_no_page_is_stale_after_the_data_changes():
    visitor = Visitor("lasso", sample="diabetes", **{"lambda": "30"}).click("Pin")
    visitor.open("data").set("selectbox", "Outcome", "bmi")
    assert visitor.open("lasso").slider["value"] < 3
    assert "bmi" not in {term["name"] for term in visitor.slider["terms"]}
    assert not visitor.open("compare").app.dataframe[0].value.model.str.contains("30").any()


def test_the_command_line_can_open_a_file(monkeypatch):
    monkeypatch.setenv("VARSIFT_FILE", str(ROOT / "sample_data" / "diabetes.csv"))
    assert "diabetes.csv" in Visitor(**Visitor().link).sidebar


def test_a_users_text_becomes_a_code_span():
    assert literal("a`b ![x](y)") == "`` a`b ![x](y) ``"
    assert safe("Left out “*a*” [b]") == r"Left out ` *a* ` \[b\]"


def test_a_left_out_row_that_comes_back_changed_is_told_once():
    frame = random_frame(0, p=3)
    visitor = Visitor().upload(frame).set("selectbox", "Outcome", "y")
    visitor.space.do(
        visitor.analysis.without_rows(vs.read_table(io.StringIO(frame.to_csv(index=False))), [5])
    )
    frame.iloc[5, 0] += 1
    assert visitor.upload(frame).text.count("no longer has 1 row that you left out") == 1


def test_every_column_that_had_a_code_for_gaps_is_named():
    frame = random_frame(0, n=200, p=7, category=False)
    frame.iloc[:6, :7] = -9999
    text = Visitor().upload(frame).text
    assert all(f"` {name} `" in text for name in frame.columns[:7])


def test_a_header_row_is_asked_only_of_a_format_that_has_one():
    frame = vs.SAMPLES["mtcars"].table().frame
    for content, is_asked in ((frame, True), (frame.to_parquet(), False)):
        labels = [field.label for field in Visitor().upload(content).app.number_input]
        assert ("Header row" in labels) == is_asked
