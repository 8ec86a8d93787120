"""Files as people really save them, read into one clean table.

`text` and `workbook` split a file into a `Grid` of cells, `layout` finds the table in the grid, and
`columns` gives each column its type. Parquet files and DataFrames enter at the last step, through `frames`.
"""

from .habits import Habits
from .numbers import GAPS
from .table import Reading, Source, Table, as_table, read_table, table_from
from .text import SEPARATORS

__all__ = [
    "GAPS",
    "SEPARATORS",
    "Habits",
    "Reading",
    "Source",
    "Table",
    "as_table",
    "read_table",
    "table_from",
]
