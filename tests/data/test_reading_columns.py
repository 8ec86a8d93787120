"""What type a column gets, and what the user is told about it."""

import numpy as np
import pandas as pd
import pytest

from core.reading import Table

from .test_reading_text import cells, kinds, read


def column(values: list[str], separator: str = "\t", **options) -> Table:
    rows = "".join(f"r{i}{separator}{value}\n" for i, value in enumerate(values))
    return read(f"id{separator}x\n{rows}", separator=separator, **options)


@pytest.mark.parametrize(
    ("values", "expected", "notices"),
    [
        (["−5", "(6)", "7-", "3504.", "+1e2", "１２"], [-5, -6, -7, 3504, 100, 12], []),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3, -4, 5], []),
        (["1.200,50 €", "3 €"], [1200.5, 3], []),
        (["12%", "7.5 %"], [12, 7.5], []),
        (["1\xa0234,5", "1'000", "2"], [1234.5, 1000, 2], []),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567], []),
        (["1", "", "NA", "n/a", "?", ".", "-", "#DIV/0!", "NULL"], [1, *[None] * 8], []),
        (["123456789012345678", "123456789012345679"], [123456789012345678, 123456789012345679], []),
        (["1", "inf", "-Infinity"], [1, None, None], ["infinite"]),
        (["1.5", "2,5"], [1.5, 2.5], ["mixed_decimals"]),
        (["1,234", "5,678"], [1234, 5678], ["ambiguous_number!"]),
        (["5 kg", "6.5kg", "7"], [5, 6.5, 7], ["unit"]),
        (["5 kg", "6 kg", "7 lb"], [5, 6, None], ["unit", "stray_text!"]),
        (["1", "about 2", "3"], [1, None, 3], ["stray_text!"]),
        ([*map(str, range(10)), *["<LOD"] * 15], [*range(10), *[None] * 15], ["stray_text!"]),
        (["31", "45", "-999", "52"], [31, 45, -999, 52], ["missing_code!"]),
        (["1", "2", "3", "99"], [1, 2, 3, 99], ["missing_code!"]),
        (["61", "75", "99", "88"], [61, 75, 99, 88], []),
        (["None", " low ", "NA", "Na"], ["None", "low", None, "Na"], []),
        (["+", "-", "+"], ["+", "-", "+"], []),
        (["TRUE", "FALSE"], ["TRUE", "FALSE"], []),
        (["1st", "3rd", "3rd"], ["1st", "3rd", "3rd"], []),
        (["1 low", "2 high", "2 high"], ["1 low", "2 high", "2 high"], []),
        (["caf\u00e9", "cafe\u0301"], ["café", "café"], []),
        (["YES", "yes", "yes", "no"], ["yes", "yes", "yes", "no"], ["merged_labels"]),
        (["York", "York", "York", "York."], ["York", "York", "York", "York."], ["similar_labels!"]),
        (["1 2 3.5", "4 5 6"], ["1 2 3.5", "4 5 6"], ["several_numbers!"]),
    ],
)
def test_cells(values, expected, notices):
    table = column(values)
    assert (cells(table)["x"], kinds(table)) == (expected, notices)
    assert all(notice.columns == ("x",) and "“x”" in notice.message for notice in table.notices)


def test_dtypes():
    frame = read("a,b,c,d,e\n1.0,1.5,1,x,\n2.0,2,,,\n").frame
    assert list(map(str, frame.dtypes)) == ["int64", "float64", "float64", "str", "float64"]


def test_an_ambiguous_number_follows_the_other_columns():
    table = read("a;b\n1.234;2,5\n5.678;3\n")
    assert (cells(table)["a"], kinds(table)) == ([1234, 5678], ["ambiguous_number"])
    assert "“1.234” was read as 1234" in table.notices[0].message
    assert cells(read("a;b\n1,234;2,5\n5,678;3\n"))["a"] == [1.234, 5.678]


def test_choosing_the_decimal_mark_settles_an_ambiguous_number():
    assert kinds(column(["1.234", "5.678"], ";")) == ["ambiguous_number!"]
    for decimal, expected in ((".", [1.234, 5.678]), (",", [1234, 5678])):
        table = column(["1.234", "5.678"], ";", decimal=decimal)
        assert (cells(table)["x"], table.notices) == (expected, ())


def test_a_stray_cell_is_found_and_named_in_a_long_column():
    values = [str(i % 50) for i in range(25_000)]
    values[24_001] = "see note"
    table = column(values)
    assert list(np.flatnonzero(table.frame["x"].isna())) == [24_001]
    assert "“see note”" in table.notices[0].message


def test_declared_codes_are_gaps_however_the_number_is_written():
    table = column(["1", "-999", "-999.0", "refused", "2"], missing=["-999", "refused"])
    assert (cells(table)["x"], table.notices) == ([1, None, None, None, 2], ())


@pytest.mark.parametrize(
    ("values", "first", "notices"),
    [
        (["2024-02-01", "", "2024-02-13"], "2024-02-01", []),
        (["01/02/2024", "13/02/2024"], "2024-02-01", []),
        (["2/1/24", "2/13/24"], "2024-02-01", []),
        (["01.02.2024", "03.02.2024"], "2024-02-01", ["ambiguous_date"]),
        (["1 Feb 2024", "Mar 3, 2024", "soon"], "2024-02-01", ["stray_text"]),
        (["2024-02-01T05:30:00+05:30", "2024-02-01T01:00:00Z"], "2024-02-01", []),
        (["2024/02/01", "13/02/2024"], "2024-02-01", []),
        (["1:05 PM", "09:00"], "1970-01-01 13:05", []),
    ],
)
def test_dates(values, first, notices):
    table = column(values)
    assert table.frame["x"].dtype.kind == "M"
    assert (table.frame["x"][0], kinds(table)) == (pd.Timestamp(first), notices)


def test_dates_saved_as_serial_numbers_are_pointed_out():
    assert kinds(read("start date,price\n45294,45000\n45299,46000\n")) == ["serial_dates"]


def test_a_notice_for_many_columns_is_given_a_few_times():
    names = [f"x{j}" for j in range(30)]
    table = read("\n".join([",".join(names), *(",".join([v] * 30) for v in ("1", "2", "-999", "3"))]))
    assert len(table.notices) == 4
    assert [name for notice in table.notices for name in notice.columns] == names
