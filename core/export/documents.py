"""A paper table in each format. A user's text stays text in all of them."""

import io
import re
from html import escape
from typing import Any

import numpy as np

from .paper import PaperTable

HTML_STYLE = """
.varsift-paper { width: 100%; border-collapse: collapse; font-size: 13.5px; line-height: 1.3 }
.varsift-paper caption { caption-side: top; text-align: left; padding: 0 0 6px; color: inherit }
.varsift-paper :is(th, td) { padding: 3px 7px; text-align: right; border: 0 }
.varsift-paper td { vertical-align: top; font-variant-numeric: tabular-nums }
.varsift-paper .words { text-align: left; overflow-wrap: break-word; max-width: 11em }
.varsift-paper thead { border-block: 1.5px solid; vertical-align: bottom }
.varsift-paper tbody { border-bottom: 1.5px solid }
.varsift-paper tr { break-inside: avoid }
.varsift-paper tr.first { border-top: 1px solid #8A909C40 }
.varsift-paper th[colspan] { text-align: center }
.varsift-paper th[colspan] span { display: block; border-bottom: 1px solid }
.varsift-notes { margin: 6px 0 0; font-size: 12.5px; line-height: 1.4; opacity: 0.8 }
"""
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, these two would be read as a part of the line break
    "*": "{*}",
    "−": "$-$",
    "∞": r"$\infty$",
    "′": "$'$",
}
A4, WORD_MARGIN = (210, 297), 20  # millimetres
WORD_FONT, WORD_POINTS = "Arial", 9
SHORT_WORDS = 14  # letters: in LaTeX, a column of longer names wraps
WIDEST_WORDS, WIDEST_IN_SHEET = 18, 60  # letters that a column of names is sized for


def as_html(table: PaperTable) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "".join(
            f"<{tag} class='words'>{escape(cell)}</{tag}>"
            if is_words
            else f"<{tag}>{escape(_unbroken(cell))}</{tag}>"
            for is_words, cell in zip(table.are_words, cells)
        )

    spans = [
        f"<th colspan={span}>{f'<span>{group}</span>' * bool(group)}</th>" for group, span in table.groups
    ]
    head = f"<tr>{''.join(spans)}</tr>" * bool(spans) + f"<tr>{row('th', table.headings)}</tr>"
    variable = table.headings.index("Variable")
    body = "".join(
        f"<tr class='{'first' * bool(cells[variable])}'>{row('td', cells)}</tr>" for cells in table.rows
    )
    return (
        f"<style>{HTML_STYLE}</style><table class='varsift-paper'><caption>{escape(table.title)}</caption>"
        f"<thead>{head}</thead><tbody>{body}</tbody></table>"
        f"<p class='varsift-notes'>{escape(' '.join(table.notes))}</p>"
    )


def as_markdown(table: PaperTable) -> str:
    def inert(text: str) -> str:
        # A colon or a dot before a letter could make a link.
        return re.sub(r"[\\`*_\[\]<>|$~#&!@]|[:.](?=[^\W\d]|/)", r"\\\g<0>", " ".join(text.split()))

    def row(cells: list[str]) -> str:
        return f"| {' | '.join(map(inert, cells))} |"

    rule = f"| {' | '.join(':--' if is_words else '--:' for is_words in table.are_words)} |"
    lines = [inert(table.title), "", row(table.flat_headings), rule, *map(row, table.rows)]
    return "\n".join([*lines, "", inert(" ".join(table.notes)), ""])


def as_latex(table: PaperTable) -> str:
    def inert(text: str) -> str:
        return "".join(LATEX.get(letter, letter) for letter in " ".join(_printable(text).split()))

    def row(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    head, start = [], 1
    if table.groups:
        head = [row([rf"\multicolumn{{{span}}}{{c}}{{{group}}}" for group, span in table.groups])]
    for group, span in table.groups:
        head += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] * bool(group)
        start += span
    # A heading's interval goes on a second line, so that the table fits a page.
    headings = [rf"\shortstack[r]{{{inert(heading)}}}".replace(" (", r"\\(") for heading in table.headings]
    columns = "".join(
        ("l" if width <= SHORT_WORDS else r">{\raggedright\arraybackslash}p{8em}") if is_words else "r"
        for is_words, width in zip(table.are_words, _widths(table))
    )
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}. For non-Latin names, use XeLaTeX.",
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{inert(table.title)}}} \\",
        *[r"\toprule", *head, row(headings), r"\midrule", r"\endfirsthead"],
        *[r"\toprule", *head, row(headings), r"\midrule", r"\endhead"],
        *(row(list(map(inert, cells))) for cells in table.rows),
        r"\bottomrule",
        r"\end{longtable}",
        rf"\noindent {inert(' '.join(table.notes))}\par}}",
    ]
    return "\n".join(lines) + "\n"


def as_excel(table: PaperTable) -> bytes:
    """The table as printed, and on a second sheet its values with all their digits."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    printed, values = book.active, book.create_sheet("Values")
    printed.title = "Table"
    spans = [cell for group, span in table.groups for cell in [group, *[""] * (span - 1)]]
    head = [spans] * bool(spans) + [table.headings]
    _fill(printed, [[table.title], *head, *table.rows, [], *([note] for note in table.notes)])
    _fill(values, [list(table.values), *table.values.astype(object).to_numpy().tolist()])
    columns = printed.iter_cols(min_row=2, max_row=1 + len(head) + len(table.rows))
    for column, is_words in zip(columns, table.are_words):
        longest = max(len(cell.value or "") for cell in column)
        printed.column_dimensions[column[0].column_letter].width = min(longest, WIDEST_IN_SHEET) + 3
        for i, cell in enumerate(column):
            cell.alignment, cell.font = (
                Alignment("left" if is_words else "right"),
                Font("Calibri", 11, b=i < len(head)),
            )
    return _saved(book)


def _fill(sheet: Any, rows: list[list[Any]]) -> None:
    for i, row in enumerate(rows, 1):
        for j, value in enumerate(row, 1):
            if isinstance(value, float) and not np.isfinite(value):
                value = "" if np.isnan(value) else str(value)
            if not isinstance(value, str):
                sheet.cell(i, j, value)
            elif value:
                sheet.cell(i, j, _printable(value)).data_type = "s"  # never a formula


def as_word(table: PaperTable) -> bytes:
    from docx import Document
    from docx.enum.section import WD_ORIENTATION
    from docx.shared import Mm, Pt

    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    font = document.styles["Normal"].font
    font.name, font.size = WORD_FONT, Pt(WORD_POINTS)
    page, (width, height) = document.sections[0], A4
    if table.groups:  # two models side by side need the page turned
        page.orientation, width, height = WD_ORIENTATION.LANDSCAPE, height, width
    page.page_width, page.page_height = Mm(width), Mm(height)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(WORD_MARGIN)
    document.add_paragraph(_printable(table.title)).paragraph_format.keep_with_next = True
    _add_word_table(document, table, width - 2 * WORD_MARGIN)
    document.add_paragraph(_printable(" ".join(table.notes))).paragraph_format.space_before = Pt(WORD_POINTS)
    return _saved(document)


def _add_word_table(document: Any, table: PaperTable, millimetres: int) -> None:
    """With rules above and below its head, which repeats on each page, and one at its foot."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH as ALIGN
    from docx.shared import Mm, Pt

    def put(cell: Any, text: str, align: Any, is_head: bool) -> None:
        paragraph = cell.paragraphs[0]
        paragraph.alignment = align
        paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(1)
        paragraph.add_run(_printable(text)).bold = is_head

    grid, widths = document.add_table(0, len(table.headings)), np.array(_widths(table)) + 4
    grid.autofit = False
    for column, width in zip(grid.columns, millimetres * widths / widths.sum()):
        column.width = Mm(width)
    if table.groups:
        cells, start = grid.add_row().cells, 0
        for group, span in table.groups:
            merged = cells[start].merge(cells[start + span - 1])
            put(merged, group, ALIGN.CENTER, True)
            _rule(merged, "top", *["bottom"] * bool(group))
            start += span
    for i, texts in enumerate([table.headings, *table.rows]):
        for cell, text, is_words in zip(grid.add_row().cells, texts, table.are_words):
            put(cell, text, ALIGN.LEFT if is_words else ALIGN.RIGHT, i == 0)
            _rule(cell, *["top"] * (i == 0 and not table.groups), *["bottom"] * (i in (0, len(table.text))))
    for row in grid.rows[: 1 + bool(table.groups)]:
        row._tr.get_or_add_trPr().append(_word_element("<w:tblHeader {}/>"))


def _rule(cell: Any, *sides: str) -> None:
    if sides:
        lines = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
        cell._tc.get_or_add_tcPr().append(_word_element(f"<w:tcBorders {{}}>{lines}</w:tcBorders>"))


def _word_element(xml: str) -> Any:
    """For what python-docx has no method. The {} takes the namespace."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    return parse_xml(xml.format(nsdecls("w")))


def _widths(table: PaperTable) -> list[int]:
    """By column, in letters: its longest cell, or its heading's longest word."""
    widths = []
    for heading, is_words, (_, cells) in zip(table.headings, table.are_words, table.text.items()):
        longest = max(map(len, [*heading.split(), *cells]))
        widths.append(min(longest, WIDEST_WORDS) if is_words else longest)
    return widths


def _unbroken(figures: str) -> str:
    """A line may break only before an interval."""
    return re.sub(r" (?!\()", "\N{NO-BREAK SPACE}", figures)


def _printable(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


def _saved(document: Any) -> bytes:
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()
