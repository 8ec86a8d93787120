"""Workbooks, Parquet files and DataFrames."""

import io
import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.reading import as_table, limits
from core.support.errors import VarsiftError

from .test_reading_text import EXPECTED, cells, kinds, read

ROWS = [list(EXPECTED), *EXPECTED.to_numpy().tolist()]


def workbook(**sheets: list) -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_sheet_has_the_same_layout_rules_as_text():
    rows = [[], [], [None, "Report"], [], *([None, *row] for row in ROWS), [None, "Total", 1237.75, 106]]
    table = read(workbook(data=rows))
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert kinds(table) == ["title_rows", "totals_row"]
    assert (table.reading.format, table.reading.header) == ("workbook", 5)


def test_the_first_sheet_with_data_is_read_unless_another_is_chosen():
    content = workbook(notes=[["Read me"], ["Exported in May"]], empty=[], data=ROWS, other=[["z"], [1]])
    table = read(content)
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert (table.reading.sheet, table.reading.sheets) == ("data", ("notes", "empty", "data", "other"))
    assert kinds(table) == ["sheet"]
    assert cells(read(content, sheet="other")) == {"z": [1]}
    with pytest.raises(VarsiftError, match=r"no sheet “x”\. Choose from “notes”"):
        read(content, sheet="x")
    with pytest.raises(VarsiftError, match="empty cells"):
        read(content, sheet="empty")


def test_typed_cells_keep_their_values_beside_decimal_commas():
    rows = [list("abcde"), [1.234, "2,5", True, date(2024, 2, 1), "#DIV/0!"], [5.678, "3,5", False, None, 1]]
    assert cells(read(workbook(data=rows))) == {
        "a": [1.234, 5.678],
        "b": [2.5, 3.5],
        "c": ["TRUE", "FALSE"],
        "d": [pd.Timestamp("2024-02-01"), None],
        "e": [None, 1],
    }


def test_a_cell_far_from_the_data_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["Z1000000"] = 1
    book.save(file := io.BytesIO())
    with pytest.raises(VarsiftError, match="1,000,000 rows and 26 columns"):
        read(file.getvalue())


def ods(repeats: int) -> bytes:
    def row(*values: float, times: int = 1) -> str:
        cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
        content = "".join(map(cell.format, values))
        return f'<table:table-row table:number-rows-repeated="{times}">{content}</table:table-row>'

    sheet = f'<table:table table:name="data">{row(1.5, 7)}{row(3, 4, times=repeats)}</table:table>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    return file.getvalue()


def test_ods_repeats_are_expanded_up_to_the_limit():
    assert cells(read(ods(2))) == {"column 1": [1.5, 3, 3], "column 2": [7, 4, 4]}
    with pytest.raises(VarsiftError, match="limit of 20,000,000 cells"):
        read(ods(10_000_000))


def test_repeated_text_counts_in_full_towards_the_size_of_parquet(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARQUET_BYTES", 100_000)
    with pytest.raises(VarsiftError, match="Unpacked, the Parquet file"):
        read(pd.DataFrame({"a": ["x" * 200] * 1000}).to_parquet())


def test_the_unpacked_size_of_a_workbook_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(VarsiftError, match="Unpacked, the workbook"):
        read(workbook(data=ROWS))


def test_parquet():
    table = read(EXPECTED.astype({"city": "category", "x": "float32", "y": "Int8"}).to_parquet())
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert (table.reading.format, table.notices) == ("parquet", ())

    frame = pd.DataFrame({"a": [np.inf, -999], "b": [Decimal("1.234"), None]}, index=["p", "q"])
    table = read(frame.to_parquet(), missing=["-999"])
    assert list(cells(table).items()) == [("row name", ["p", "q"]), ("a", [None, None]), ("b", [1.234, None])]


@pytest.mark.parametrize("content", [workbook(data=ROWS), EXPECTED.to_parquet()], ids=["xlsx", "parquet"])
def test_a_file_cut_short_is_called_damaged(content):
    with pytest.raises(VarsiftError, match="damaged"):
        read(content[:-50])


def test_a_frame_is_typed_like_a_file_and_left_unchanged():
    frame = pd.DataFrame(
        {
            0: np.array([1.234, "2.5", None], dtype=object),
            " b ": [True, False, True],
            "b": pd.array([1, None, 3], dtype="Int32"),
            "": pd.Categorical([2, 1, 2]),
            "text": ["Yes", "yes ", "yes"],
            "when": pd.to_datetime(["2024-02-01T01:00+01:00", None, None]),
            "nothing": None,
        },
        index=[7, 7, 1],
    )
    before = frame.copy()
    table = as_table(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert cells(table) == {
        "0": [1.234, 2.5, None],
        "b": [True, False, True],
        "b (2)": [1, None, 3],
        "column 4": [2, 1, 2],
        "text": ["yes", "yes", "yes"],
        "when": [pd.Timestamp("2024-02-01"), None, None],
        "nothing": [None] * 3,
    }
    assert list(table.frame.index) == [7, 7, 1]
    assert table.frame["column 4"].dtype == "category"
    assert kinds(table) == ["repeated_names", "merged_labels"]
    assert as_table(frame.iloc[:0]).frame.shape == (0, 7)


@pytest.mark.parametrize("names", [None, ["a", "b"], ["a", "a "]])
def test_a_numeric_frame_is_not_copied(names):
    values = np.array([[1.0, np.inf], [3.0, 4.0]])
    table = as_table(pd.DataFrame(values, columns=names, copy=False))
    assert np.shares_memory(table.frame.to_numpy(), values)
    assert table.frame.columns.is_unique
