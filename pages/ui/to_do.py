"""A problem's notices as a short list, each with the button that does what it advises."""

from collections.abc import Sequence

import streamlit as st

from core import Notice, Remedy, formatting

from . import grouping, show, steering
from .study import Study

MOST_OPEN = 3  # beyond the serious ones
ICONS = {True: ":material/warning:", False: ":material/lightbulb:"}


def offer(study: Study, notices: Sequence[Notice]) -> None:
    """What can be done comes before what is only to be known."""
    calm = sorted((notice for notice in notices if not notice.serious), key=lambda notice: not notice.remedy)
    shown = calm if len(calm) <= MOST_OPEN + 1 else calm[:MOST_OPEN]
    with st.container(key="to-do", gap="xxsmall"):
        for notice in (*(notice for notice in notices if notice.serious), *shown):
            _item(study, notice)
        if rest := calm[len(shown) :]:
            with st.expander(formatting.counted(len(rest), "more note")):
                for notice in rest:
                    _item(study, notice)


def _item(study: Study, notice: Notice) -> None:
    if notice.kind == grouping.QUESTION:
        grouping.ask(study.space, [notice])
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        icon = ICONS[notice.serious] if notice.serious or notice.remedy else ":material/info:"
        (st.warning if notice.serious else st.info)(show.safe(notice), icon=icon)
        if notice.remedy:
            _button(study, notice, notice.remedy)


def _button(study: Study, notice: Notice, remedy: Remedy) -> None:
    space, key = study.space, f"remedy-{notice.kind}"

    def apply() -> None:
        space.do(space.analysis.with_remedy(remedy, study.table))
        space.revision += 1  # the table of columns must forget its own edits
        space.news = [Notice("remedied", remedy.done.format(formatting.listing(notice.columns)))]

    if remedy.method is None:
        st.button(remedy.label, key=key, on_click=apply)
    elif st.button(remedy.label, key=key):
        if notice.kind == "influential":
            steering.come_to(space, remedy.method)
        st.switch_page(f"{remedy.method}.py")
