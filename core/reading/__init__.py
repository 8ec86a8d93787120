"""Files as people really save them, read into one clean table.

`text` and `workbook` split a file into a `Grid` of cells, `layout` finds the table in the grid, and
`columns` gives each column its type, with the rules in `numbers`, `dates` and `labels`. `gap_codes` then
finds the codes that nobody declared. What is already typed, from `parquet`, `packages` or a DataFrame, enters
through `frames`.

A row is a position in the grid, from 0, and a line is its number in the file or sheet, from 1. A heading is
a cell of the header, a name is what the column is finally called, and a label is a level of a category.
"""

from .decoding import CODE_PAGES
from .habits import Habits
from .table import Reading, Source, Table, as_table, read_table, table_from

__all__ = [
    "CODE_PAGES",
    "Habits",
    "Reading",
    "Source",
    "Table",
    "as_table",
    "read_table",
    "table_from",
]
