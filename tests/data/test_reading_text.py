"""Text files: dialects, layout, options and refusals."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.reading import Reading, Table, limits, read_table
from core.support.errors import VarsiftError

ROOT = Path(__file__).parents[2]
CLEAN = "city,x,y\nYork,1.5,10\nSão Paulo,-2.25,20\nNone,1234.5,35\nYork,4,41\n"
EXPECTED = pd.DataFrame(
    {"city": ["York", "São Paulo", "None", "York"], "x": [1.5, -2.25, 1234.5, 4], "y": [10, 20, 35, 41]}
)
HEADER, BODY = CLEAN.split("\n", 1)


def read(content: str | bytes, **options) -> Table:
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def kinds(table: Table) -> list[str]:
    return [notice.kind + "!" * notice.serious for notice in table.notices]


def cells(table: Table) -> dict[str, list]:
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


SAME = {
    "clean": (CLEAN, []),
    "semicolons": (CLEAN.replace(",", ";"), []),
    "tabs": (CLEAN.replace(",", "\t"), []),
    "pipes": (CLEAN.replace(",", "|"), []),
    "spaces": (CLEAN.replace("São Paulo", '"São Paulo"').replace(",", "   "), []),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"), []),
    "thousands": (CLEAN.replace("1234.5", '"1,234.5"'), []),
    "padding": (CLEAN.replace("São Paulo", '"São Paulo"').replace(",", ", "), []),
    "bom": (CLEAN.encode("utf-8-sig"), []),
    "utf-16": (CLEAN.encode("utf-16"), []),
    "utf-16 without bom": (CLEAN.encode("utf-16-le"), []),
    "cp1252": (CLEAN.encode("cp1252"), ["code_page"]),
    "crlf": (CLEAN.replace("\n", "\r\n"), []),
    "cr": (CLEAN.replace("\n", "\r"), []),
    "no last line end": (CLEAN.rstrip(), []),
    "blank lines": ("\n" + CLEAN.replace("\n", "\n \n"), []),
    "empty columns": ("".join(f",{line},,\n" for line in CLEAN.splitlines()), []),
    "bare separators below": (CLEAN + ",,\n,,\n", []),
    "bare separators inside": (CLEAN.replace("None", ",,\nNone"), ["empty_rows"]),
    "title": ("Sales report,,\n,,\n" + CLEAN, ["title_rows"]),
    "comments": ("# Exported: 1 May, 2024\n# Rows: 4\n" + CLEAN, ["title_rows"]),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), ["title_rows"]),
    "group names": ("Place,Values,\n" + CLEAN, ["title_rows"]),
    "fence": (f"```csv\n{CLEAN}```\n", ["title_rows", "footer"]),
    "units": (f"{HEADER}\n,kg,m2\n{BODY}", ["units_row"]),
    "dashes for units": (f"{HEADER}\n,-,-\n{BODY}", ["units_row"]),
    "total": (CLEAN + "Total,1237.75,106\n", ["totals_row"]),
    "total and mean": (CLEAN + "Total,,106\nMean,,26.5\n", ["totals_row", "totals_row"]),
    "total without a label": (CLEAN + ",1237.75,106\n", ["totals_row"]),
    "source": (CLEAN + "\nSource: the council\n", ["footer"]),
    "joined files": (CLEAN.replace("None", f"{HEADER}\nNone"), ["repeated_header"]),
}


@pytest.mark.parametrize("name", SAME)
def test_same_result_as_the_clean_file(name):
    content, notices = SAME[name]
    table = read(content)
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert kinds(table) == notices

    used = table.reading
    again = read(
        content, separator=used.separator, decimal=used.decimal, encoding=used.encoding, header=used.header
    )
    pd.testing.assert_frame_equal(again.frame, EXPECTED)


@pytest.mark.parametrize(
    ("content", "expected", "notices"),
    [
        ("a,b\n1,\n", {"a": [1], "b": [None]}, []),
        ("a,b\nx,y\n", {"a": ["x"], "b": ["y"]}, []),
        ("a,b\nNA,NA\n1,2\n", {"a": [None, 1], "b": [None, 2]}, []),
        ("id,a,b\nx,1,2\ny,,\n", {"id": ["x", "y"], "a": [1, None], "b": [2, None]}, []),
        ("a,b\nx,abc\ny,2\nz,4\n", {"a": ["x", "y", "z"], "b": [None, 2, 4]}, ["stray_text!"]),
        ("a,b,c\n1,2,3\n4,5\n", {"a": [1, 4], "b": [2, 5], "c": [3, None]}, ["short_rows"]),
        ("n,x\nA,1\nB,2\nTotal,9\n", {"n": ["A", "B", "Total"], "x": [1, 2, 9]}, ["totals_row!"]),
        ('a,b\n1,"x\n2,y"\n3,z\n', {"a": [1, 3], "b": ["x 2,y", "z"]}, ["joined_lines!"]),
        ("x\n\n1\n\n3\n \n\n", {"x": [None, 1, None, 3]}, []),
        ('x\n1\n""\n\n', {"x": [1, None]}, []),
        ("x\n1,5\n2,5\n", {"x": [1.5, 2.5]}, []),
        ("sale price\n1\n", {"sale price": [1]}, []),
        ("home town\nNew York\nLos Angeles\n", {"home town": ["New York", "Los Angeles"]}, []),
        ("Title\n\nx\n1\n2\n", {"x": [1, 2]}, ["title_rows"]),
    ],
)
def test_no_row_is_lost_from_small_files(content, expected, notices):
    table = read(content)
    assert (cells(table), kinds(table)) == (expected, notices)


@pytest.mark.parametrize(
    ("content", "names", "notices"),
    [
        ("1,2.5\n3,4.5\n", ["column 1", "column 2"], ["no_header"]),
        ("1,,2.5\n3,,4.5\n", ["column 1", "column 3"], ["no_header"]),
        ('"","a"\n"1",2\n"2",3\n', ["row name", "a"], []),
        ('"a" "b"\n"Fiat 128" 2 3\n"Volvo" 3 4\n', ["row name", "a", "b"], ["row_names"]),
        (",a\n1.5,2\n2.5,3\n", ["column 1", "a"], []),
        (" a ,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "column 3", "a (2)"], ["repeated_names"]),
        ("name,2019,2020\nA,1,2\nB,3,4\n", ["name", "2019", "2020"], ["numeric_header"]),
        ("0,1,2\n1.5,2.5,3.5\n", ["0", "1", "2"], ["numeric_header"]),
        ("# x y\n1 2\n3 4\n", ["x", "y"], []),
        ("#,y\n1,2\n2,4\n", ["#", "y"], []),
        ('1.0  8  307.\t"a b"\n2.0  6  350.\t"c"\n', [f"column {j}" for j in range(1, 5)], ["no_header"]),
    ],
)
def test_names(content, names, notices):
    table = read(content)
    assert (list(table.frame), kinds(table)) == (names, notices)


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        ('7,"x, y"', [7, "x, y"]),
        ('7, "x"', [7, "x"]),
        ('7,"x\ny"', [7, "x y"]),
        ("7", [7, None]),
        ("\n7,é", [7, "é"]),
    ],
)
def test_rows_far_down_follow_the_same_rules(late, expected):
    table = read("a,b\n" + "1,p\n2,q\n" * 100 + late + "\n3,r\n")
    assert len(table.frame) == 202
    assert [column[200] for column in cells(table).values()] == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("last", ["x", "café"])
def test_the_encoding_is_judged_on_the_whole_file(encoding, last):
    frame = read(("a,b\n" + "1,plain\n" * 5000 + f"2,{last}\n").encode(encoding)).frame
    assert (list(frame), frame["b"].iloc[-1]) == (["a", "b"], last)


def test_options_override_detection():
    content = "a;b\n1;2\nč;1.250\n".encode("cp1250")
    table = read(content, separator=";", decimal=",", encoding="cp1250", header=2, missing=["x"])
    assert cells(table) == {"1": ["č"], "2": [1250]}
    assert table.reading == Reading("text", ";", ",", "cp1250", 2, missing=("x",))
    assert cells(read("a,b\nx,y\n", header=0)) == {"column 1": ["a", "x"], "column 2": ["b", "y"]}


def test_paths_and_open_files(tmp_path):
    path = tmp_path / "really text.xlsx"
    path.write_text(CLEAN, encoding="utf-8")
    upload = io.BytesIO(CLEAN.encode())
    for source in (path, str(path), io.StringIO(CLEAN), upload, upload):
        pd.testing.assert_frame_equal(read_table(source).frame, EXPECTED)
    with pytest.raises(VarsiftError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(VarsiftError, match="could not be read"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (" \n", {}, "is empty"),
        (",,\n,,\n", {}, "but empty cells"),
        ("a,b\n", {}, "no data rows below its header, “a” and “b”"),
        ("a,b\n1,2\n\n3,4,5\n", {}, "Line 4 has 3 cells, but the header has 2"),
        ("a,b,\n1,2,\n3,4,5,\n", {}, "Line 3 has 4 cells"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5\n", {}, "Line 302 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', {}, "line 3 opens a quotation mark"),
        (b"\x1f\x8b\x08\x00", {}, "damaged"),
        (b"BZh91AY&SY", {}, "compressed"),
        ('[{"a": 1}]', {}, "JSON"),
        (bytes(range(256)), {}, "not text"),
        (b"a\n\xe9\n", {"encoding": "utf-8"}, "Line 2 is not valid “utf-8”"),
        (CLEAN, {"encoding": "klingon"}, "not a known encoding"),
        (CLEAN, {"separator": ":"}, "not a separator"),
        (CLEAN, {"decimal": ";"}, "not a decimal mark"),
        (CLEAN, {"header": 9}, "Row 9 cannot be the header"),
        (CLEAN, {"header": -1}, "Give its number"),
    ],
)
def test_refusals_name_the_cause(content, options, message):
    with pytest.raises(VarsiftError, match=message):
        read(content, **options)


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 1000), ("MAX_COLUMNS", 2), ("MAX_CELLS", 1000)])
def test_limits(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(VarsiftError, match="limit of"):
        read(CLEAN + BODY * 100)


@pytest.mark.parametrize("path", sorted(ROOT.glob("sample_data/*.csv")), ids=lambda path: path.stem)
def test_clean_files_agree_with_pandas_and_raise_no_notice(path):
    table, expected = read_table(path), pd.read_csv(path)
    assert kinds(table) == ["numeric_header"] * (path.stem == "gasoline")  # its names are wavelengths
    assert list(table.frame) == list(expected)
    pd.testing.assert_frame_equal(
        table.frame.select_dtypes("number"), expected.select_dtypes("number"), check_dtype=False
    )


@pytest.mark.parametrize(
    ("name", "shape", "target", "left_out", "rows", "adjusted"),
    [
        ("winequality-red.csv", (1599, 13), "quality", ["Id"], 1599, 0.3561195),
        ("prostate.data", (97, 11), "lpsa", ["row name", "train"], 97, 0.6327886),
        ("auto-mpg.data", (398, 9), "column 1", ["column 9"], 392, 0.8182238),
    ],
)
def test_public_files_give_the_fit_that_r_gives(name, shape, target, left_out, rows, adjusted):
    path = ROOT.parent / "shared" / "outside" / "awkward" / name
    if not path.exists():
        pytest.skip("the public files are kept outside the repository")
    frame = read_table(path).frame
    assert frame.shape == shape
    frame = frame.drop(columns=left_out).dropna()
    y, design = frame[target], frame.assign(**{target: 1.0})
    squares = np.linalg.lstsq(design, y)[1][0]
    assert len(frame) == rows
    assert 1 - squares / (rows - design.shape[1]) / y.var() == pytest.approx(adjusted, abs=1e-7)


@pytest.mark.parametrize("scale", [np.arange(900, 1700, 2), np.linspace(4000.6, 399.2, 300).round(1)])
@pytest.mark.parametrize("outcome", [None, 0, -1])
def test_wavelengths_are_a_header_wherever_the_outcome_stands(scale, outcome):
    frame = pd.DataFrame(np.random.default_rng(0).random((9, len(scale))).round(4), columns=scale.astype(str))
    if outcome is not None:
        frame.insert(outcome % (len(scale) + 1), "octane", np.linspace(84, 88, 9))
    pd.testing.assert_frame_equal(read_table(io.BytesIO(frame.to_csv(index=False).encode())).frame, frame)


def test_rows_that_all_go_in_equal_steps_are_data():
    rows = (",".join(str(start + 3 * j) for j in range(15)) for start in (5, 9, 2, 7))
    assert len(read_table(io.BytesIO("\n".join(rows).encode())).frame) == 4
