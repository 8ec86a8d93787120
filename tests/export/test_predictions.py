"""New rows are read as the training file was, and come back as they came."""

import csv
import io

import pandas as pd
import pytest
from pytest import approx

import core as vs
from core import export

from ..support import HERE, fault, kinds, said, text_table

FAULTS = HERE / "faults"


def saved(table, target):
    return vs.load_model(io.StringIO(vs.select(vs.Problem(table, target)).default.to_json()))


def returned(model, content):
    table = model.read_rows(io.BytesIO(content if isinstance(content, bytes) else content.encode()))
    written = export.safe_csv(export.with_predictions(model, table)).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(written)))


@pytest.fixture(scope="module")
def spending():
    return saved(fault("coded_gaps_train", missing=["-9"]), "spend")


@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_the_training_files_decimal_mark_settles_what_a_new_file_leaves_open(separator):
    model = saved(fault("thousands_train"), "Ausgaben")
    text = (FAULTS / "thousands_new.csv").read_text().replace(";", separator)
    as_text = pd.read_csv(io.StringIO(text), sep=separator, dtype=str)
    for rows in (text_table(text), model.read_rows(io.StringIO(text)), as_text):
        assert model.predict(rows).prediction.tolist() == approx([40.1, 70.0, 111.2], abs=0.05)
    table = model.read_rows(io.StringIO(text))
    assert "read as 2500, as in the training file" in said(table) and not table.notices[0].serious


def test_a_files_own_cells_layout_and_options_come_first():
    model = saved(fault("thousands_train"), "Ausgaben")
    proven, chosen = "Einkommen;Alter\n2.500;30.0\n", "Einkommen;Alter\n2.500;30\n"
    for table in (text_table(proven), text_table(chosen, decimal="."), text_table(chosen.replace(";", ","))):
        assert model.predict(table).prediction[0] == approx(15.1, abs=0.05)


def test_an_ordinary_csv_is_not_forced_into_decimal_commas():
    train, new = fault("decimal_comma_train"), fault("decimal_point_new")
    expected = saved(train, "price").predict(train.frame[:6]).prediction.tolist()
    assert saved(train, "price").predict(new).prediction.tolist() == approx(expected)
    test = text_table(train.frame[:6].to_csv(index=False))
    assert vs.compare(vs.Problem(train, "price", test=test), ["pac"]).test.rmse["pac"] < 5


def test_a_test_table_inherits_the_reading_too():
    train = fault("coded_gaps_train", missing=["-9"])
    task = vs.Problem(train, "spend", test=fault("coded_gaps_train"))
    assert task.test_rows.n == task.n_rows < 400 and "test_rows" in kinds(task)


def test_a_saved_model_knows_the_codes_for_gaps(spending):
    file = FAULTS / "coded_gaps_new.csv"
    for rows in (vs.read_table(file), pd.read_csv(file), spending.read_rows(file)):
        result = spending.predict(rows)
        assert result.prediction.isna().tolist() == [True, False, False, False]
        assert result["flags"][0] == "“income” is missing"


def test_a_code_that_is_a_word_is_a_gap_among_labels_and_numbers():
    lines = "".join(f"{'ab'[i % 2]};{i},5;{i + 5 * (i % 2) + i % 3}\n" for i in range(30))
    task = vs.Problem(text_table(f"kind;size;y\n{lines}", missing=["unknown"]), "y")
    rows = text_table("kind;size\nunknown;unknown\na;unknown\nb;3,5\n")
    flags = ["“kind” is missing; “size” is missing", "“size” is missing", ""]
    assert task.full.predict(rows)["flags"].tolist() == flags


@pytest.mark.parametrize("length", [6, 300])  # the rows of a long file take another way through the reader
def test_every_row_comes_back_with_its_cells_as_they_came(spending, length):
    header = ["id", "income", "age", "long", "country", "code", "note"]
    rows = [
        [
            str(10_000_001 + i),
            f"{10 + i}.50",
            "40",
            str(1234567890123456789 + i),
            "NA",
            ["ab", "AB"][i % 2],
            " x",
        ]
        for i in range(length)
    ]
    rows[1][0], rows[2][4:], rows[-2] = "", ["-", "-5", "007"], [""] * 7
    rows.append(
        ["", str(sum(10.5 + i for i in range(length) if i != length - 2)), str(40 * length - 40), *[""] * 4]
    )
    result = returned(spending, "".join(",".join(row) + "\n" for row in [header, *rows]) + "\n\n")
    assert [[row[name] for name in header] for row in result] == rows
    assert [row["prediction"] != "" for row in result] == [any(row) for row in rows]


def test_notes_and_repeated_headers_keep_their_place(spending):
    result = returned(
        spending, "income,age\n(EUR),(years)\n12,36\nincome,age\n80,26\n45,28\nSource: a survey,\n"
    )
    assert [row["income"] for row in result] == ["(EUR)", "12", "income", "80", "45", "Source: a survey"]
    assert [bool(row["prediction"]) for row in result] == [False, True, False, True, True, False]


@pytest.mark.parametrize("kind", ["parquet", "excel"])
def test_typed_files_come_back_whole_too(spending, kind):
    frame = pd.DataFrame(
        {"id": pd.array([10_000_001, None, 3]), "income": [12, None, 80], "age": [36, None, 26]}
    )
    frame["code"] = ["ab", None, "=1+1"] if kind == "parquet" else ["ab", None, "AB"]
    getattr(frame, f"to_{kind}")(buffer := io.BytesIO(), index=False)
    result = returned(spending, buffer.getvalue())
    assert [row["id"] for row in result] == ["10000001", "", "3"]
    assert [row["code"] for row in result] == ["ab", "", "'=1+1" if kind == "parquet" else "AB"]
