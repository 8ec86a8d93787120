"""Survey exports, codes, code pages, archives and other programs' files."""

import csv
import gzip
import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import core as vs
from core.cli import main
from core.reading import limits, many_files
from core.reading.text import split

from ..pages.driver import Visitor
from ..support import HERE, random_frame
from .test_reading_text import CLEAN, EXPECTED, ROOT, cells, kinds, read

FAULTS = HERE / "faults"


def column(values, **options):
    return read("x,y\n" + "".join(f"{value},{i % 3}\n" for i, value in enumerate(values)), **options)


def test_a_far_repeated_value_is_a_gap_with_a_way_back():
    table = vs.read_table(FAULTS / "code_minus_200.csv")
    model = vs.select(vs.Problem(table, "gas")).default
    assert model.selected == ["sensor"] and model.stats["r2"] == approx(0.9636425)
    back = vs.read_table(FAULTS / "code_minus_200.csv", **table.notices[0].remedy.reading)
    assert (back.frame.gas == -200).sum() == 6 and not back.notices


@pytest.mark.parametrize(
    ("values", "gaps"),
    [
        ([1, 2, 3, 4, 5, 55, 55], [55]),
        ([1, 2, 3, 4, 5, 97, 98, 99], [97, 98, 99]),
        ([10, 20, 30, 40, -999, -999, 9999, 9999], [-999, 9999]),
        ([10, 20, 30, 40, -999, -999, 999, 999], [-999, 999]),
        ([0.5, 120, 3000, -9, -9], [-9]),
        ([100, 101, 102, 103, 0, 0], []),
        ([0, 1, 10, 100, 1000] * 3, []),
        ([1, 1, 1, 50, 50], []),
        ([1, 1, 1, 99, 99], []),
        ([0, 1, 0, 1, 5, 5], []),
        ([1, 2, 3, 4, 5, 500], []),
        ([95, 96, 97, 98, 99, 99], []),
    ],
)
def test_which_values_are_codes(values, gaps):
    assert cells(column(values))["x"] == [None if value in gaps else value for value in values]


def test_ordinary_skewed_columns_lose_nothing():
    rng = np.random.default_rng(0)
    draws = [rng.lognormal(3, 1.5, (60, 300)), rng.poisson(0.3, (60, 300)), 5 * rng.standard_t(2, (60, 300))]
    assert read(pd.DataFrame(np.hstack(draws).round()).add_prefix("x").to_csv()).frame.notna().all(axis=None)


def test_a_code_that_is_plain_in_one_column_is_found_in_the_next():
    table = read("a,b,c\n1,5,-200\n2,900,-300\n3,400,5\n-200,-200,90\n-200,-200,700\n")
    assert table.frame.isna().sum().tolist() == [2, 2, 0]


def test_codes_are_set_and_unset_by_column():
    content = "a,b,c\n-1,-1,NA\n2,2,x\n3,NA,y\n"
    codes = {"a": {"-1": "missing"}, "c": {"NA": "real"}}
    assert cells(read(content, codes=codes)) == {"a": [None, 2, 3], "b": [-1, 2, None], "c": ["NA", "x", "y"]}
    assert cells(read(content, missing=["-1"], codes={"b": {"-1": "real"}}))["b"] == [-1, 2, None]
    with pytest.raises(vs.VarsiftError, match="Give the codes by column"):
        read(content, codes={"a": ["-1"]})


def test_new_rows_follow_the_training_files_codes(tmp_path):
    frame = random_frame(0, p=2).drop(columns="group").round(2)
    frame.loc[:3, ["x0", "x1"]] = -200
    frame["region"] = np.resize(["EU", "NA", "APAC"], len(frame))
    table = read(frame.to_csv(index=False), codes={"x1": {"-200": "real"}})
    vs.Problem(table, "y", missing="drop").full.save(tmp_path / "model.json")
    new = "x0,x1,region\n-200,1,EU\n1,-200,NA\n1,-200,NA\n" + "".join(f"1,{i},NA\n" for i in range(4))
    predicted = vs.load_model(tmp_path / "model.json").predict(read(new)).prediction
    assert predicted.isna().tolist() == [True] + [False] * 6


def test_na_among_regions_is_a_level_unless_the_file_writes_its_gaps_so():
    table = vs.read_table(FAULTS / "region_na.csv")
    assert (table.frame.region == "NA").sum() == 51 and kinds(table) == ["na_label"]
    assert (
        vs.read_table(FAULTS / "region_na.csv", **table.notices[0].remedy.reading).frame.region.count() == 184
    )
    assert cells(read("a,b\nEU,1\nNA,NA\nAPAC,3\n"))["a"] == ["EU", None, "APAC"]
    assert cells(read("a,b\nYES,1\nNA,\nNO,3\n"))["a"] == ["YES", None, "NO"]
    assert kinds(column(["NY", "NA", "TX"])) == ["na_gap"]


def test_postcodes_are_labels():
    table = vs.read_table(FAULTS / "zero_led_codes.csv")
    assert vs.Problem(table, "y").full.stats["r2"] == approx(0.9752662) and "06511" in set(table.frame.zip)
    assert vs.read_table(FAULTS / "zero_led_codes.csv", numbers=["zip"]).frame.zip.min() < 10_000
    assert cells(column([20001 + i % 7 for i in range(3000)] + ["00501"]))["x"][-1] == "00501"
    assert cells(column(["01", "02", "12"]))["x"] == [1, 2, 12]
    assert cells(column(["-05", "010", "020"]))["x"] == [-5, 10, 20]


@pytest.mark.parametrize(
    ("name", "first", "is_left_out"),
    [
        *((name, None, True) for name in ("Customer No", "customerid", "PATIENTID", "Student #")),
        *((name, None, False) for name in ("paid", "lipid", "number of students")),
        ("ref", 50_001, True),
        ("wave", 1950, False),
        ("week", 14, False),
    ],
)
def test_identifiers_are_left_out(name, first, is_left_out):
    values = np.random.default_rng(0).permutation(900)[:60] if first is None else first + np.arange(60)
    task = vs.Problem(random_frame(0, n=60, p=2).assign(**{name: values}), "y")
    assert (name in task.left_out) == is_left_out


def test_the_only_predictor_may_rise_by_one():
    assert vs.Problem(pd.DataFrame({"height": range(58, 73), "y": np.arange(15.0) ** 2}), "y").terms == [
        "height"
    ]


def test_labels_with_no_header_lose_no_row():
    table = vs.read_table(FAULTS / "labels_no_header.csv")
    assert len(table.frame) == 40 and kinds(table) == ["no_header"]
    assert list(read("smoker,sex\nsmoker,m\nnever,f\n").frame) == ["smoker", "sex"]


def test_a_row_of_responses_is_not_data():
    task = vs.Problem(vs.read_table(FAULTS / "survey_response_row.csv"), "Would you move?")
    assert (task.n_rows, task.full.family.name) == (40, "logistic")
    assert len(read("arm,result\nA,Response\nB,Stable\nA,Response\n").frame) == 3


def test_grid_questions_are_named_by_both_rows_and_an_empty_tick_box_is_an_answer():
    table = vs.read_table(FAULTS / "survey_two_headers.csv")
    assert list(table.frame)[1:6:2] == ["Do you cycle?", "What do you drink?: Coffee", "Rate each: Price"]
    assert vs.Problem(table, "Would you move?").n_rows == 40
    assert set(table.frame["What do you drink?: Tea"]) == {"Tea", "not chosen"}
    assert vs.read_table(FAULTS / "survey_two_headers.csv", header=1).frame.equals(table.frame)
    merged = read("id,Before,,After,\n,sbp,dbp,sbp,dbp\n7,120,80,118,79\n9,130,85,125,81\n")
    assert list(merged.frame) == ["id", "Before: sbp", "Before: dbp", "After: sbp", "After: dbp"]


def test_a_qualtrics_export_keeps_its_questions_as_descriptions():
    ids = ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(3))
    table = read(f'Q1,Q2,Q3\nHow old are you?,"Do you cycle, ever?",Q3\n{ids}\n31,Yes,a\n45,No,b\n')
    assert cells(table) == {"Q1": [31, 45], "Q2": ["Yes", "No"], "Q3": ["a", "b"]}
    assert table.descriptions == {"Q1": "How old are you?", "Q2": "Do you cycle, ever?"}


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1250", "věk,výška,příjem"),
        ("cp1253", "ηλικία,βάρος,ύψος"),
        ("cp932", "年齢,体重,身長"),
        ("gb18030", "年龄,体重,身高"),
        ("big5", "年齡,體重,身高"),
        ("cp949", "나이,체중,키"),
        *(
            ("cp1252", names)
            for names in ("Größe,Preis,Straße", "µg/m³,°C,y", "naïve,Genève,£", "año,niño,país")
        ),
    ],
)
def test_code_pages(encoding, header):
    table = read((header + "\n" + "1.5,2,3\n" * 40).encode(encoding))
    assert (list(table.frame), kinds(table)) == (header.split(","), ["code_page"])


def test_the_notice_shows_a_name_as_read_and_otherwise():
    table = vs.read_table(FAULTS / "cyrillic.csv")
    assert list(table.frame) == ["площадь", "цена", "район"]
    assert "“площадь”" in str(table.notices[0]) and "“ïëîùàäü” in Western" in str(table.notices[0])


def test_hours_past_a_day_are_durations():
    book = openpyxl.Workbook()
    book.active.append(["worked", "y"])
    for row, hours in enumerate([23, 24.5, 24, 49], 2):
        book.active.append([hours / 24, 1])
        book.active.cell(row, 1).number_format = "h:mm"
    book.save(file := io.BytesIO())
    assert (read(file.getvalue()).frame.worked / 3600).tolist() == [23, 24.5, 24, 49]
    assert (column(["23:00", "24:30"]).frame.x / 3600).tolist() == [23, 24.5]
    assert column(["1900-01-01", "1900-01-02"]).frame.x.dtype.kind == "M"


def test_xls():
    pd.testing.assert_frame_equal(vs.read_table(FAULTS / "cities.xls").frame, EXPECTED)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels_declared_gaps_and_variable_labels(kind, tmp_path):
    frame = pd.DataFrame(
        {"health": [3, 1, 2, 3], "trust": [1, 4, 7, 2], "age": [31, 45, 60, 52]}, dtype=float
    )
    labels = {"health": {1: "poor", 2: "fair", 3: "good"}, "trust": {1: "none", 7: "complete"}}
    if kind == "sav":
        gaps = {"missing_ranges": {"age": [60]}}
    else:
        frame["age"], gaps = [31.0, 45.0, "a", 52.0], {"missing_user_values": {"age": ["a"]}}
    write = getattr(pyreadstat, f"write_{kind}")
    write(frame, tmp_path / "f", column_labels={"age": "Âge in years"}, variable_value_labels=labels, **gaps)
    table = vs.read_table(tmp_path / "f", verbatim=True)
    assert cells(table) == {
        "health": ["good", "poor", "fair", "good"],
        "trust": [1, 4, 7, 2],
        "age": [31, 45, None, 52],
    }
    assert list(table.frame.health.cat.categories) == ["poor", "fair", "good"]
    assert table.descriptions == {"age": "Âge in years"} and len(table.cells) == 4
    with pytest.raises(vs.VarsiftError, match="could not be read"):
        read((tmp_path / "f").read_bytes()[:150])


def test_sas_transport_and_old_stata(tmp_path):
    pyreadstat.write_xport(EXPECTED.replace("São Paulo", "Rio"), tmp_path / "f")
    assert cells(vs.read_table(tmp_path / "f")) == cells(read(CLEAN.replace("São Paulo", "Rio")))
    EXPECTED.to_stata(tmp_path / "f", write_index=False, version=114)
    assert cells(vs.read_table(tmp_path / "f")) == cells(read(CLEAN))


def test_arff():
    assert vs.read_table(FAULTS / "weka.arff").frame.shape == (20, 5)
    head = "@RELATION r\n@attribute 'a b' real\n@attribute c {2,1}\n@attribute d date yyyy-MM-dd\n@data\n"
    table = read(head + "1.5,1,2024-01-31\n?,2,?\n")
    assert cells(table) == {"a b": [1.5, None], "c": ["1", "2"], "d": [pd.Timestamp("2024-01-31"), None]}
    with pytest.raises(vs.VarsiftError, match="line 6"):
        read(head + "1.5,7,2024-01-31\n")


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_archives(monkeypatch):
    with_extras = zipped({"d/t.csv": CLEAN, "__MACOSX/._t.csv": "x", "README.txt": "x"})
    xls = zipped({"t.xls": (FAULTS / "cities.xls").read_bytes()})
    for content in (gzip.compress(CLEAN.encode()), with_extras, xls):
        pd.testing.assert_frame_equal(read(content).frame, EXPECTED)
    with pytest.raises(vs.VarsiftError, match=r"holds “a\.csv” and “b\.csv”"):
        read(zipped({"a.csv": CLEAN, "b.csv": CLEAN}))
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    for content in (gzip.compress(CLEAN.encode() * 1000), zipped({"t.csv": CLEAN * 1000})):
        with pytest.raises(vs.VarsiftError, match="Unpacked, the file is larger"):
            read(content)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.text('ab,"\n', max_size=4), min_size=1, max_size=4), min_size=1, max_size=25))
def test_rows_of_any_length_are_split_as_the_csv_module_wrote_them(rows):
    csv.writer(stream := io.StringIO(), lineterminator="\n").writerows(rows)
    grid = split(stream.getvalue().encode(), ",", [])
    assert [[own[i].as_py() for own in grid.columns[:n]] for i, n in enumerate(grid.lengths)] == rows
    assert np.diff(grid.lines).tolist() == [1 + "".join(row).count("\n") for row in rows[:-1]]


def test_partitions_of_a_text_file_hold_each_row_once(tmp_path, monkeypatch):
    frame = random_frame(0, p=2).round(3)
    header, _, body = frame.to_csv(index=False).partition("\n")
    units = ",".join("" if name == "group" else "kg" for name in frame)
    (tmp_path / "a.csv").write_text(f"{header}\n{units}\n{body}")
    for size in (97, 1000):
        monkeypatch.setattr(many_files, "PARTITION_BYTES", size)
        parts = many_files.read_many(str(tmp_path)).frame.compute()
        assert parts.to_dict("list") == frame.to_dict("list")


def test_the_command_survives_a_windows_code_page_and_a_closed_pipe():
    command = [sys.executable, "-m", "core", "select", FAULTS / "cyrillic.csv", "--target", "цена"]
    reader, writer = os.pipe()
    os.close(reader)
    for stdout in (subprocess.PIPE, writer):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run(command, cwd=ROOT, env=environment, stdout=stdout, stderr=subprocess.PIPE)
        assert done.returncode == 0 and b"Error" not in done.stderr
    os.close(writer)


@pytest.mark.parametrize("flags", [["--server.port=8600"], ["--server.port", "8600"]])
def test_the_file_may_follow_streamlits_options(flags, monkeypatch):
    calls, file = [], str(FAULTS / "cyrillic.csv")
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: calls.append(arguments))
    monkeypatch.setenv("VARSIFT_FILE", "")
    main([*flags, file])
    assert os.environ["VARSIFT_FILE"] == file and calls[0][2:] == flags


def test_the_command_takes_codes_by_column(capsys):
    main(["select", str(FAULTS / "code_minus_200.csv"), "--target", "gas", "--real-in", "gas", "-200"])
    assert "read as a code" not in "".join(capsys.readouterr())


def test_in_the_app_a_code_is_taken_back_and_the_analysis_keeps_that():
    visitor = Visitor().upload(pd.read_csv(FAULTS / "code_minus_200.csv"))
    assert "read as a code for a gap" in visitor.text
    assert "read as a code for a gap" not in visitor.click("Take it as a number").text
    assert vs.Analysis.restored(visitor.analysis.stored()).reading == {"codes": {"gas": {"-200": "real"}}}
