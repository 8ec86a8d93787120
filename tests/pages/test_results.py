import sys
from dataclasses import replace

import pytest

import core as vs

from ..support import HERE
from .driver import Visitor


def test_compare_takes_each_pages_settings_and_the_pins():
    visitor = Visitor("pac", sample="diabetes", k="0.05").click("Pin")
    visitor.space.do(visitor.analysis.with_point("pac", 0.2))
    table = visitor.open("compare").app.dataframe[0].value.set_index("model")
    path = vs.select(vs.SAMPLES["diabetes"].problem())
    assert table.variables["PAC deletion at k = 0.05"] == len(path.at(0.05).selected)
    assert table.variables["PAC deletion at k = 0.2"] == len(path.at(0.2).selected)
    assert {"full", "intercept", "Lasso", "Decision tree"} <= set(table.index)


def test_a_test_set_is_kept_out_of_every_page():
    visitor = (
        Visitor("compare", sample="prostate")
        .set("radio", "Test set", "A column marks it")
        .set("selectbox", "Column", "train")
    )
    assert (
        visitor.tab("Test set").app.dataframe[0].value.set_index("model").RMSE["full"] == f"{0.5213**0.5:.3f}"
    )
    assert "67 of 97" in visitor.open("pac").sidebar
    assert Visitor("pac", **visitor.link).slider["edges"] == visitor.slider["edges"]


def test_typed_values_and_uploaded_rows_are_predicted():
    visitor = Visitor("predict", sample="hitters").set("number_input", "` Hits `", 150.0)
    model = vs.select(vs.SAMPLES["hitters"].problem()).default
    rows = vs.SAMPLES["hitters"].table().frame[:5]
    typed = {
        widget.label.strip("` "): widget.value
        for widget in (*visitor.app.number_input, *visitor.app.selectbox)
    }
    assert float(visitor.app.metric[0].value) == pytest.approx(
        model.predict(rows[:1].assign(**typed)).prediction[0], abs=0.05
    )
    visitor.tab("Upload rows").upload(rows.assign(Division=["E", "W", "North", "E", None]))
    assert "3 of 5 rows predicted, 2 flagged" in visitor.tab("Upload rows").text
    assert visitor.app.dataframe[0].value.Player.tolist() == rows.Player.tolist()


def test_a_saved_model_predicts_with_no_data_loaded():
    visitor = Visitor("predict", data="upload").upload((HERE / "models" / "v1-multinomial.json").read_bytes())
    assert (visitor.sidebar, len(visitor.app.metric), visitor.errors) == ("No data", 4, [])
    assert "damaged" in visitor.upload(b"{}").errors[0]


def test_k_survives_a_test_set_and_a_pin_is_not_counted_twice():
    visitor = (
        Visitor("pac", sample="hitters", k="0.09")
        .click("Pin")
        .open("compare")
        .set("radio", "Test set", "A random share")
    )
    assert [label for label in visitor.app.dataframe[0].value.model if "PAC" in label] == [
        "PAC deletion at k = 0.09"
    ]
    assert visitor.open("pac").slider["value"] == 0.09


def test_another_visitors_cross_validation_changes_nothing_that_i_see():
    def mine():
        visitor = Visitor("best_subsets", sample="diabetes", size=size)
        return visitor.slider["default"], visitor.open("predict").tab("Export").app.code[0].value

    size = vs.select(vs.SAMPLES["diabetes"].problem(), "best_subsets").cv_choice("1se")
    before = mine()
    Visitor("best_subsets", sample="diabetes").tab("New rows").unfold("cv-box")
    assert mine() == before and "chosen by" not in before[1]


@pytest.mark.parametrize("link", [{"sample": "pima"}, {"simulation": '{"rows":60}'}])
def test_the_script_prints_the_screens_tables(link, monkeypatch, capsys):
    visitor = Visitor(**link)
    visitor.space.do(replace(visitor.analysis, bootstraps=10, removed=tuple(vs.METHODS)[1:]))
    visitor.open("compare")
    screen, paper = visitor.app.dataframe[0].value, visitor.open("pac").tab("Model").paper_rows
    assert ("false picks" in screen) == ("simulation" in link)
    scripts = []
    monkeypatch.setattr("pages.ui.show.download", lambda label, make, *_, **__: scripts.append((label, make)))
    visitor.open("predict").tab("Export")
    monkeypatch.setitem(sys.modules, "varsift", vs)
    exec(dict(scripts)["Python script"](), {})
    printed = capsys.readouterr().out
    assert screen.to_string(index=False) in printed
    assert all(" ".join(" ".join(row).split()) in " ".join(printed.split()) for row in paper)


def test_new_rows_offer_their_own_reading_options():
    visitor = Visitor().upload((HERE / "faults" / "thousands_train.csv").read_bytes()).open("predict")
    visitor.tab("Upload rows").upload((HERE / "faults" / "thousands_new.csv").read_bytes())
    assert visitor.tab("Upload rows").app.dataframe[0].value.prediction[0] == pytest.approx(40.1, abs=0.05)
    visitor.set("selectbox", "Decimal mark", ".")
    assert visitor.tab("Upload rows").app.dataframe[0].value.prediction[0] == pytest.approx(15.1, abs=0.05)


def test_the_rows_shown_meanwhile_are_those_of_the_finished_comparison():
    results, shown = vs.Results(vs.Analysis("y", folds=3), vs.SAMPLES["diabetes"].table()), []

    def show(finished):
        shown.append(vs.export.accuracy_so_far(results.problem, finished).text)

    table = vs.export.accuracy_table(results.comparison(show)).text
    assert [len(rows) for rows in shown] == list(range(1, len(results.compared)))
    assert shown[-1].equals(table.loc[shown[-1].index, shown[-1].columns]) and "as good?" not in shown[-1]
    results.comparison(show)
    assert len(shown) == len(results.compared) - 1  # nothing flickers once it is known


def test_results_follow_the_method_pages_and_their_links_reproduce_them():
    quick = '{"folds":3,"resamples":10,"removed":["tree"]}'
    visitor = Visitor("lasso", sample="prostate", analysis=quick, l1_ratio=0)
    assert "Ridge at lambda" in visitor.open("predict").text
    visitor.open("p_values").set("selectbox", "Method", "forward")
    assert "Forward selection at alpha" in visitor.open("predict").text
    compared = " ".join(visitor.open("compare").app.dataframe[0].value.model)
    assert "Forward selection" in compared and "Ridge" in compared and "Backward" not in compared
    for page, tab in (("compare", "What each kept"), ("stability", "Frequent models")):
        visitor.open(page).tab(tab)
        other = Visitor(page, **visitor.link)
        assert (other.link, other.text) == (visitor.link, visitor.text) and other.link["tab"] == tab
