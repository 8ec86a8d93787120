"""Drawing that keeps a user's text inert. Streamlit renders Markdown, images included, in most labels."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core import Notice, VarsiftError, charts, export

from .workspace import workspace

T = TypeVar("T")
MAX_OPEN_NOTICES = 4
FIGURE = r"[−<]? ?\d|–$|best$|separates$|redundant$|$"  # text that stands for a number is aligned like one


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
        st.expander(f"{len(rest)} more notes").markdown("  \n".join(rest))


@contextmanager
def refusals() -> Iterator[None]:
    """Show the engine's refusal in place of the rest of the block."""
    try:
        yield
    except VarsiftError as error:
        st.error(safe(error), icon=":material/error:")
    except MemoryError:
        st.error("There is not enough memory for this. Use fewer rows or columns.", icon=":material/error:")


def chart(figure: go.Figure, key: str) -> None:
    with st.container(gap=None):
        how = charts.caption(figure)
        st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=how)
        st.caption(how)


def table(frame: pd.DataFrame, download: str | None = None, **settings: Any) -> None:
    """`download` is a file name, without its extension."""
    digits = {name: st.column_config.NumberColumn(format="%.6g") for name in frame.select_dtypes("float")}
    figures = [
        name
        for name in frame.select_dtypes(exclude="number")
        if frame[name][:20].astype(str).str.match(FIGURE).all()
    ]
    digits |= {name: st.column_config.Column(alignment="right") for name in figures}
    columns = digits | settings.pop("column_config", {})
    st.dataframe(frame, hide_index=True, placeholder="", row_height=30, column_config=columns, **settings)
    if download:
        csv_button(frame, download)


def csv_button(frame: pd.DataFrame, name: str, label: str = "Download as CSV") -> None:
    st.download_button(
        label,
        lambda: export.safe_csv(frame),
        f"{name}.csv",
        "text/csv",
        f"csv-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def pick(
    label: str, options: Sequence[T], default: T | None = None, name: str | None = None, **settings: Any
) -> T:
    """A select box that remembers its choice across pages, for as long as that is on offer."""
    space, name = workspace(), name or label
    current = space.picks.get(name, default)
    start = current if current in options else default if default in options else options[0]
    key = space.key(f"{name}-{hash(tuple(options))}")
    space.picks[name] = st.selectbox(label, options, list(options).index(start), key=key, **settings)  # type: ignore[arg-type]
    return space.picks[name]
