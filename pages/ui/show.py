"""Drawing that keeps a user's text inert. Streamlit renders Markdown, images included, in most labels."""

import mimetypes
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core import Notice, VarsiftError, charts, export, formatting

from .visitors import workspace
from .work import Stopped

MAX_OPEN_NOTICES = 4
KEPT: dict[str, Any] = {"persist_state": "session"}  # for a widget whose value outlasts a change of page


def literal(text: object) -> str:
    """A user's text as a code span, the only Markdown in which nothing is rendered or linked."""
    fence = "`" * (max(map(len, re.findall("`+", str(text))), default=0) + 1)
    return f"{fence} {' '.join(str(text).split()) or '␣'} {fence}"


def safe(message: object) -> str:
    """A message from the engine, in which a user's text stands between curly quotes."""
    parts = re.split("“([^”]*)”", str(message))
    return "".join(
        literal(p) if i % 2 else re.sub(r"([\\`*_\[\]<>$~|#])", r"\\\1", p) for i, p in enumerate(parts)
    )


def heading(title: str, summary: str) -> None:
    with st.container(horizontal=True, key="heading"):
        st.title(title, anchor=False, width="content")
        st.caption(summary, width="content")


def notices(items: Iterable[Notice]) -> None:
    """Serious ones stand out; the others share one calm box."""
    items = list(items)
    for notice in items:
        if notice.serious:
            st.warning(safe(notice), icon=":material/warning:")
    if calm := [safe(notice) for notice in items if not notice.serious]:
        st.info("  \n".join(calm[:MAX_OPEN_NOTICES]), icon=":material/info:")
    if rest := calm[MAX_OPEN_NOTICES:]:
        st.expander(formatting.counted(len(rest), "more note")).markdown("  \n".join(rest))


@contextmanager
def refusals(place: str = "page") -> Iterator[None]:
    """Show the engine's refusal, or that the work was stopped, in place of the rest of the block.

    `place` tells apart those on one page.
    """
    try:
        yield
    except VarsiftError as error:
        st.error(safe(error), icon=":material/error:")
    except Stopped:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("Stopped. Change a setting, or run it again.", icon=":material/pause_circle:")
            st.button(
                "Run again", key=f"again-{place}", on_click=setattr, args=(workspace(), "stopped", False)
            )
    except MemoryError:
        st.error("There is not enough memory for this. Use fewer rows or columns.", icon=":material/error:")


def chart(figure: go.Figure, key: str) -> None:
    _plotted(figure, key)


def picked_in(figure: go.Figure, key: str) -> list[int]:
    """Draws the chart, and returns the custom data of the dots that have been clicked."""
    event = _plotted(figure, key, on_select="rerun", selection_mode="points")
    return [dot["customdata"] for dot in event.selection.points if "customdata" in dot]


def _plotted(figure: go.Figure, key: str, **settings: Any) -> Any:
    with st.container(gap=None, key=f"chart-{key}"):
        how = charts.caption(figure)
        event = st.plotly_chart(figure, key=key, config=export.TAKE_AWAY.chart_config, alt=how, **settings)
        st.html(export.TAKE_AWAY.save_buttons)
        st.caption(safe(how))
    return event


def text(words: str, key: str, language: str | None = None) -> None:
    """Code or a paragraph, with a button that copies it."""
    with st.container(gap=None, key=f"text-{key}"):
        st.code(words, language, wrap_lines=language is None)
        st.html(export.TAKE_AWAY.copy_button)


def figures(named: Mapping[str, str | tuple[str, str]]) -> None:
    """A row of figures by their names. One may have a remark beneath it."""
    with st.container(horizontal=True, gap="large"):
        for name, figure in named.items():
            value, remark = (figure, None) if isinstance(figure, str) else figure
            label = name[0].upper() + name[1:]
            st.metric(label, value, remark, delta_color="off", delta_arrow="off", width="content")


def paper_table(table: export.PaperTable) -> None:
    st.html(f"<div class='varsift-scroll' tabindex='0'>{export.as_html(table)}</div>")


def paper_downloads(table: export.PaperTable) -> None:
    files: dict[str, tuple[str, Callable[[export.PaperTable], str | bytes]]] = {
        "Word": ("docx", export.as_word),
        "Excel": ("xlsx", export.as_excel),
        "LaTeX": ("tex", export.as_latex),
        "Markdown": ("md", export.as_markdown),
        "CSV": ("csv", lambda own: export.safe_csv(own.values)),
    }
    with st.container(horizontal=True, gap="medium"):
        for label, (ending, write) in files.items():
            download(label, partial(write, table), f"varsift-table.{ending}", type="tertiary")


def bars(heights: Sequence[float], summary: str) -> None:
    """A small distribution. Its summary holds none of a user's text."""
    drawn = "".join(f"<i style='height: {100 * height:.0f}%'></i>" for height in heights)
    st.html(f"<div class='varsift-bars'><div>{drawn}</div><small>{escape(summary)}</small></div>", width=190)


def frame(rows: pd.DataFrame, **settings: Any) -> None:
    st.dataframe(rows, hide_index=True, placeholder="", row_height=30, **settings)


def table(result: export.ResultTable, name: str, bars: Sequence[str] = (), **settings: Any) -> None:
    """With its download, which `name` names."""
    cells(result, bars, **settings)
    csv_button(result.csv, name)


def cells(result: export.ResultTable, bars: Sequence[str] = (), **settings: Any) -> None:
    """`bars` are columns of shares, which are drawn as such."""
    numbers = result.values.select_dtypes("number")
    columns: dict[str, Any] = {column: st.column_config.Column(alignment="right") for column in numbers}
    columns |= dict.fromkeys(
        bars, st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    )
    shown = result.text.assign(**{column: result.values[column] for column in bars})
    frame(shown, column_config=columns | settings.pop("column_config", {}), **settings)


def csv_button(make: Callable[[], bytes], name: str, label: str = "Download as CSV") -> None:
    download(label, make, f"{name}.csv", type="tertiary")


def download(label: str, make: Callable[[], str | bytes], file: str, **settings: Any) -> None:
    """A button whose file is made on the click, at an address of its own.

    Streamlit derives the address from the file's name, its type and samples of its bytes, and serves the
    first file that got there to everyone. A secret in the type makes each address new and unguessable.
    """
    kind = f"{mimetypes.guess_type(file)[0] or 'application/octet-stream'}; token={secrets.token_hex(16)}"
    st.download_button(
        label, make, file, kind, f"download-{file}", on_click="ignore", icon=":material/download:", **settings
    )
