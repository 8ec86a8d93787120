"""Which row names the columns, judged from the first rows of a grid."""

import re
from collections import Counter
from itertools import pairwise, zip_longest

from .dates import DATE
from .numbers import GAPS, UNIT, parse

_BRACKETS_OR_RULE = re.compile(r"[(\[].*[)\]]|[-=:]{3,}")
_COMMENT = re.compile(
    r"#(?!$|N/A|[A-Z/0]+[!?]$)"  # but not a column called #, or a spreadsheet's error
    r"|```|~~~|//"
    r"|sep="  # Excel's hint at the separator
    r"|.*:$",
    re.IGNORECASE,
)

_ROWS_PER_STRAY_VALUE = 20  # a value in one row of this many does not make a column numeric
_ROWS_BELOW_UNITS = 3  # the data must start within this many rows of a row of units

# Headings that are numbers.
_MAX_CHANCE_POSITIONS = 3  # a row of data may well be 0, 1, 2, but hardly 0, 1, 2, 3
_FIRST_YEAR, _LAST_YEAR = 1900, 2100
_YEAR_STEPS = ({1}, {-1}, {5}, {10})
_LEAST_SCALE_STEPS, _UNEVEN_STEP = 10, 0.25

# A candidate for the header scores 1 for each word. The rest is weighed against that.
_VALUE_SCORE = 0.5  # a heading may be a number, but less often
_EXCESS_CELL_PENALTY = 2  # a cell beyond the last column heads nothing
_COMMENT_PENALTY = 1.5
_BLANK_BELOW_PENALTY = 0.25  # only breaks ties: a title stands apart more often than a header


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, as opposed to a word or a missing value."""
    if cell.isascii() and cell.removeprefix("-").replace(".", "", 1).isdigit():  # the usual case, quickly
        return True
    number = parse(cell)
    return bool((number and number.unitless) or DATE.fullmatch(cell))


class TopRows:
    """The first rows that hold anything, and what they say about the columns."""

    def __init__(self, rows: list[list[str]], lines: list[int], missing: tuple[str, ...]) -> None:
        self.rows, self.lines = rows, lines
        self._blank_below = {i for i, (line, next_line) in enumerate(pairwise(lines)) if next_line > line + 1}

        # For each row, the columns where it has a number or a date, and those where it has other text.
        self.value_columns: list[set[int]] = []
        self.word_columns: list[set[int]] = []
        missing_codes = GAPS.union(missing)
        for row in rows:
            present = {j for j, cell in enumerate(row) if cell not in missing_codes}
            values = {j for j in present if is_value(row[j])}
            self.value_columns.append(values)
            self.word_columns.append(present - values)
        self.numeric_columns = self._find_numeric_columns()

        # The lower half is past any titles, so it shows the table's shape. A tie goes to the lowest row.
        lower_half = rows[len(rows) // 2 :]
        lengths = Counter(len(row) for row in reversed(lower_half))
        self._usual_length, _ = lengths.most_common(1)[0]
        self.width = sum(any(column) for column in zip_longest(*lower_half))  # the columns in use

    def _find_numeric_columns(self) -> set[int]:
        value_counts = Counter(j for columns in self.value_columns for j in columns)
        # The words of titles and headers do not count against a column.
        first_with_value = next((i for i, columns in enumerate(self.value_columns) if columns), 0)
        word_counts = Counter(j for columns in self.word_columns[first_with_value:] for j in columns)
        stray_values = len(self.rows) // _ROWS_PER_STRAY_VALUE
        return {j for j, count in value_counts.items() if count >= word_counts[j] and count > stray_values}

    def find_header(self) -> tuple[int, bool]:
        """The table's first row, and whether that row is a header."""
        indices = range(len(self.rows))
        first_data = next((i for i in indices if self._is_data(i)), None)
        if first_data is None:  # only words: the first row that spans the table
            spanning = (i for i in indices if self._spans_table(i) and not self._is_title(i))
            first = next(spanning, 0)
            return first, not self._recurs_as_values(first)

        candidates = [i for i in range(first_data) if self.word_columns[i] and not self._is_title(i)]
        best = max(candidates, key=self._header_score, default=None)  # of equals, the first wins
        fuller_than_best = best is None or self._filled(first_data) > self._filled(best)
        if fuller_than_best and self._has_numbers_as_headings(first_data):
            return first_data, True
        if best is not None:
            return best, True
        return next(i for i in indices if self.value_columns[i] and not self._is_comment(i)), False

    def is_units(self, i: int) -> bool:
        """Whether the row, just below a header, describes the columns."""
        if i + 1 >= len(self.rows) or self.value_columns[i] or not self.numeric_columns:
            return False
        data_follows = any(self.value_columns[i + 1 : i + 1 + _ROWS_BELOW_UNITS])
        if not data_follows or self._has_word_that_recurs(i):
            return False

        row = self.rows[i]
        words = {row[j] for j in self.word_columns[i] & self.numeric_columns}
        if not words:
            return set(row) <= {"", "-"} and self.width > 1
        if len(words) > 1 or all(UNIT.fullmatch(word) or _BRACKETS_OR_RULE.fullmatch(word) for word in words):
            return True
        # One unknown word may be a stray cell in a row of data, but that row would fill the text columns too.
        has_text_columns = self.width > len(self.numeric_columns)
        return has_text_columns and self.word_columns[i].issubset(self.numeric_columns)

    def _recurs_as_values(self, i: int) -> bool:
        """Whether most of its words come again in their columns, and not just as the whole row again."""
        row = self.rows[i]
        others = [other for other in self.rows[i + 1 :] if other != row]
        recurring = sum(any(other[j : j + 1] == [row[j]] for other in others) for j in self.word_columns[i])
        return recurring > len(self.word_columns[i]) / 2

    def _has_word_that_recurs(self, i: int) -> bool:
        """A word that comes again lower in its column is a label of the data."""
        row, below = self.rows[i], self.rows[i + 1 :]
        return any(j < len(other) and other[j] == row[j] for j in self.word_columns[i] for other in below)

    def _filled(self, i: int) -> int:
        return count_filled(self.rows[i])

    def _spans_table(self, i: int) -> bool:
        return self._filled(i) > self.width / 2

    def _is_comment(self, i: int) -> bool:
        first_filled = next((cell for cell in self.rows[i] if cell), "")
        return bool(_COMMENT.match(first_filled))

    def _is_data(self, i: int) -> bool:
        has_value = bool(self.value_columns[i] & self.numeric_columns)
        has_misplaced_word = bool(self.word_columns[i] & self.numeric_columns)
        return has_value and not has_misplaced_word and self._spans_table(i) and not self._is_comment(i)

    def _is_title(self, i: int) -> bool:
        if self._filled(i) == 1 and self.width > 2:  # over two columns, it may be a header with one blank
            return True
        # A header may be written as a comment, but then it has the table's shape.
        fits_table = self._filled(i) >= self.width and len(self.rows[i]) <= self._usual_length
        return self._is_comment(i) and not fits_table

    def _has_numbers_as_headings(self, i: int) -> bool:
        """Whether the row holds a scale, years, or the 0, 1, 2 that pandas gives columns without names."""
        cells = [self.rows[i][j] for j in sorted(self.value_columns[i])]
        is_last_row = i + 1 == len(self.rows)
        if not is_last_row and self._is_scale(i) and not self._is_scale(i + 1):
            return True
        if len(cells) < 2 or is_last_row or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
            return False
        numbers = [int(cell) for cell in cells]
        if numbers == list(range(len(numbers))):
            return self._are_column_positions(i, len(numbers))
        return self._are_year_headings(i, numbers)

    def _is_scale(self, i: int) -> bool:
        """Whether the row's numbers go in nearly equal steps, as the wavelengths above spectra do."""
        cells = (self.rows[i][j].replace(",", ".") for j in sorted(self.value_columns[i]))
        numbers = [float(cell) for cell in cells if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell)]
        steps = [later - earlier for earlier, later in pairwise(numbers)]
        if len(steps) < _LEAST_SCALE_STEPS or not steps[0]:
            return False
        return all(abs(step / steps[0] - 1) < _UNEVEN_STEP for step in steps)

    def _are_column_positions(self, i: int, count: int) -> bool:
        """Whether the row's 0, 1, 2 and so on, `count` of them, are unlikely to be an observation."""
        if self._filled(i) != count:
            return False
        has_index_column = not self.rows[i][0]
        data_has_decimals = all("." in cell for cell in self.rows[-1])
        return count > _MAX_CHANCE_POSITIONS or has_index_column or data_has_decimals

    def _are_year_headings(self, i: int, numbers: list[int]) -> bool:
        steps = {later - earlier for earlier, later in pairwise(numbers)}
        are_years = _FIRST_YEAR <= numbers[0] <= _LAST_YEAR and steps in _YEAR_STEPS
        years_below = any(re.fullmatch(r"(19|20)\d\d", cell) for cell in self.rows[i + 1])
        return are_years and not years_below

    def _header_score(self, i: int) -> float:
        """A header has a word for each column and no more."""
        row = self.rows[i]
        score = len(self.word_columns[i]) + _VALUE_SCORE * len(self.value_columns[i])
        score -= _EXCESS_CELL_PENALTY * count_filled(row[self._usual_length :])
        only_first_cell = self.width > 1 and self._filled(i) == 1 and bool(row[0])
        if self._is_comment(i) or only_first_cell:
            score -= _COMMENT_PENALTY
        if i in self._blank_below:
            score -= _BLANK_BELOW_PENALTY
        return score


def count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")
