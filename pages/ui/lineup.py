"""Choosing the models that the results pages work with."""

from dataclasses import replace

import streamlit as st

from core import Notice, formatting

from . import widgets
from .study import Study


def choose(study: Study) -> None:
    """Those to compare. The choices are labels, because a browser knows a chip by its text."""
    lineup = study.lineup
    names = {lineup.label(name): name for name in lineup.offered}

    def change(labels: list[str]) -> None:
        space = study.space
        analysis = space.analysis
        chosen = [names[label] for label in labels if label in names]
        for name in lineup.offered:
            if isinstance(name, str) and (name in chosen) != (name in lineup.compared):
                analysis = analysis.with_compared(name, name in chosen)
        pins = tuple(pin for i, pin in enumerate(analysis.pins) if i in chosen)
        space.do(analysis.with_pins(pins))
        if gone := len(analysis.pins) - len(pins):
            space.news = [Notice("unpinned", f"That removed {formatting.counted(gone, 'pinned model')}.")]

    about = (
        "Each has the settings that you left on its page. Pin a model there to compare it with others of "
        "its method."
    )
    compared = [lineup.label(name) for name in lineup.compared]
    st.multiselect(
        "Methods", list(names), help=about, wrap=True, **widgets.showing("compared", compared, change)
    )
    folds = study.analysis.folds
    action = widgets.setting("folds", folds, lambda analysis, count: replace(analysis, folds=count))
    st.selectbox("Folds", widgets.including([5, 10, 20], folds), width=80, **action)


def choose_model(study: Study) -> None:
    """The one in hand: until it is changed here, that of the method page that was open last."""
    lineup = study.lineup
    names = {lineup.label(name): name for name in lineup.models}
    about = "A method as you left it on its page, or a model that you pinned there."
    action = widgets.setting(
        "model", lineup.label(lineup.model), lambda analysis, label: analysis.with_model(names[label])
    )
    st.selectbox("Model", list(names), help=about, width=300, **action)
