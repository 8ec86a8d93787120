"""A way in for a newcomer: a question, which opens the method that suits it."""

from functools import partial

import streamlit as st

from core import QUESTIONS, SEARCHES, answer

from . import show
from .study import Study

SHARED_PAGES = dict.fromkeys(SEARCHES, "p_values") | {"pls": "pcr"}
WIDTH = 360


def offer(study: Study) -> None:
    space = study.space
    with st.popover("Help me choose", type="tertiary"):
        for question, label in QUESTIONS.items():
            recipe, why = study.remember(("answer", question), partial(answer, question, study.problem))
            if st.button(label, icon=":material/arrow_forward:", icon_position="right"):
                space.do(space.analysis.with_recipe(recipe))
                st.switch_page(f"{SHARED_PAGES.get(recipe.method, recipe.method)}.py")
            st.caption(show.safe(why), width=WIDTH)
