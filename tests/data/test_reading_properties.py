"""Random tables in random dialects come back, and no bytes at all can crash the reader."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.support.errors import VarsiftError

from .test_reading_text import read

LABELS = ["York", "New Leeds", "None", "café", "a, b", 'the "best"', "x;y", "O'Neil"]
PIECES = [
    *'\n\n,,;\t| "\r\0.-#é',
    "1",
    "2,5",
    "1e999",
    "NA",
    "a",
    "Total",
    "2024-01-31",
    "9:30",
    "5 kg",
    "```",
]


def random_table(rng: np.random.Generator) -> pd.DataFrame:
    rows = rng.choice([3, 12, 150])
    makers = [
        lambda: rng.integers(-50, 5000, rows),
        lambda: rng.integers(-9000, 9000, rows) + rng.choice([0.25, 0.5], rows),
        lambda: np.where(np.arange(rows) % 5 == 2, np.nan, rng.integers(0, 90, rows) + 0.5),
        lambda: rng.choice(LABELS, rows),
    ]
    chosen = rng.permutation([1, *rng.integers(0, 4, rng.integers(1, 6))])
    return pd.DataFrame(
        {f"{rng.choice(['x', 'größe', 'net pay'])}{j}": makers[k]() for j, k in enumerate(chosen)}
    )


def write(frame: pd.DataFrame, rng: np.random.Generator) -> bytes:
    separator, end = str(rng.choice(list(",;\t| "))), str(rng.choice(["\n", "\r\n", "\r"]))
    marks = str.maketrans(",.", ".,") if separator != "," and rng.random() < 0.5 else {}
    form, gap = rng.choice(["{}", "{:,}"]), rng.choice(["NA", "?", "."] + [""] * (separator != " "))

    def text(cell: object) -> str:
        if isinstance(cell, str):
            return cell
        return gap if pd.isna(cell) else form.format(cell).translate(marks)

    file = io.StringIO()
    file.write(rng.choice(["", "", f"Survey{end}{end}"]))
    quoting = csv.QUOTE_ALL if rng.random() < 0.3 else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([frame.columns, *(map(text, row) for row in frame.itertuples(index=False))])
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(120))
def test_random_tables_come_back(seed):
    rng = np.random.default_rng(seed)
    frame = random_table(rng)
    pd.testing.assert_frame_equal(read(write(frame, rng)).frame, frame)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([b"", b"", b"", b"a,b\n", b"\xff\xfe", b"PK\x03\x04", b"PAR1\0", b"\xd0\xcf\x11\xe0"]),
    st.binary(max_size=200)
    | st.lists(st.sampled_from(PIECES), max_size=40).map(lambda p: "".join(p).encode()),
    st.sampled_from([None, None, 0, 2]),
)
def test_any_bytes_give_a_table_or_a_refusal(start, rest, header):
    try:
        frame = read(start + rest, header=header).frame
    except VarsiftError:
        return
    assert frame.size and frame.columns.is_unique
    assert set(map(str, frame.dtypes)) <= {"int64", "float64", "str", "datetime64[us]"}
