"""Which row names the columns, judged from the first rows of a grid."""

import re
from collections import Counter
from itertools import pairwise, zip_longest

from .columns import DATE
from .numbers import GAPS, UNIT, parse

_BRACKETS_OR_RULE = re.compile(r"[(\[].*[)\]]|[-=:]{3,}")
_REMARK = re.compile(r"#(?!$|N/A|[A-Z/0]+[!?]$)|```|~~~|//|sep=|.*:$", re.IGNORECASE)


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as opposed to a word or a gap."""
    if cell.isascii() and cell.removeprefix("-").replace(".", "", 1).isdigit():
        return True
    number = parse(cell)
    return bool((number and number.bare) or DATE.fullmatch(cell))


class Sample:
    """The first rows that hold anything, and what they say about the columns."""

    def __init__(self, rows: list[list[str]], lines: list[int], missing: tuple[str, ...]) -> None:
        self.rows = rows
        self.apart = {i for i, (line, below) in enumerate(pairwise(lines)) if below > line + 1}
        gaps = GAPS.union(missing)
        self.values = [
            {j for j, cell in enumerate(row) if cell not in gaps and is_value(cell)} for row in rows
        ]
        self.words = [
            {j for j, cell in enumerate(row) if cell not in gaps} - values
            for row, values in zip(rows, self.values)
        ]
        values = Counter(j for row in self.values for j in row)
        # The words of titles and headers do not count against a column.
        first = next((i for i, row in enumerate(self.values) if row), 0)
        words = Counter(j for row in self.words[first:] for j in row)
        self.numeric = {j for j, count in values.items() if count >= words[j] and count > len(rows) // 20}
        self.length = Counter(map(len, reversed(rows[len(rows) // 2 :]))).most_common(1)[0][0]
        self.width = sum(map(any, zip_longest(*rows[len(rows) // 2 :])))  # the columns in use

    def filled(self, i: int) -> int:
        return sum(map(bool, self.rows[i]))

    def is_remark(self, i: int) -> bool:
        return bool(_REMARK.match(next(filter(None, self.rows[i]), "")))

    def is_data(self, i: int) -> bool:
        return (
            bool(self.values[i] & self.numeric)
            and not self.words[i] & self.numeric
            and 2 * self.filled(i) > self.width
            and not self.is_remark(i)
        )

    def is_title(self, i: int) -> bool:
        alone = self.filled(i) == 1 and self.width > 2
        return alone or (
            self.is_remark(i) and (self.filled(i) < self.width or len(self.rows[i]) > self.length)
        )

    def is_series(self, i: int) -> bool:
        """Whether the row's numbers are names: years, or the 0, 1, 2 of a frame without any."""
        cells = [self.rows[i][j] for j in sorted(self.values[i])]
        if len(cells) < 2 or i + 1 == len(self.rows) or not all(re.fullmatch("[0-9]{1,4}", c) for c in cells):
            return False
        series = list(map(int, cells))
        if series == list(range(len(series))):
            return self.filled(i) == len(series) and (
                len(series) > 3 or not self.rows[i][0] or self._fractions()
            )
        steps = {b - a for a, b in pairwise(series)}
        years = 1900 <= series[0] <= 2100 and steps in ({1}, {-1}, {5}, {10})
        return years and not any(re.fullmatch(r"(19|20)\d\d", cell) for cell in self.rows[i + 1])

    def _fractions(self) -> bool:
        return all("." in cell for cell in self.rows[-1])

    def is_units(self, i: int) -> bool:
        """Whether the row, just below a header, describes the columns."""
        if (
            i + 1 >= len(self.rows)
            or self.values[i]
            or not self.numeric
            or not any(self.values[i + 1 : i + 4])
        ):
            return False
        row, below = self.rows[i], self.rows[i + 1 :]
        if any(other[j : j + 1] == [row[j]] for j in self.words[i] for other in below):
            return False  # a label of the data
        words = {row[j] for j in self.words[i] & self.numeric}
        if not words:
            return set(row) <= {"", "-"} and self.width > 1
        if len(words) > 1 or all(UNIT.fullmatch(word) or _BRACKETS_OR_RULE.fullmatch(word) for word in words):
            return True
        return self.words[i] <= self.numeric and self.width > len(
            self.numeric
        )  # not one stray word in a row of data

    def find_header(self) -> tuple[int, bool]:
        """The table's first row, and whether that row is a header."""
        indices = range(len(self.rows))
        first = next((i for i in indices if self.is_data(i)), None)
        if first is None:  # only words: the first row that spans the table
            spanning = (i for i in indices if 2 * self.filled(i) > self.width and not self.is_title(i))
            return next(spanning, 0), True
        above = [i for i in range(first) if self.words[i] and not self.is_title(i)]
        best = max(above, key=self._fitness, default=None)
        if self.is_series(first) and (best is None or self.filled(best) < self.filled(first)):
            return first, True
        if best is not None:
            return best, True
        return next(i for i in indices if self.values[i] and not self.is_remark(i)), False

    def _fitness(self, i: int) -> float:
        """A header has a word for each column and no more. Of equals, the first wins."""
        excess = sum(map(bool, self.rows[i][self.length :]))
        remark = self.is_remark(i) or (self.filled(i) == 1 < self.width and bool(self.rows[i][0]))
        return (
            len(self.words[i]) + len(self.values[i]) / 2 - 2 * excess - 1.5 * remark - (i in self.apart) / 4
        )
