"""A way in for a newcomer: a question, which opens the method that suits it."""

from functools import partial

import streamlit as st

from core import QUESTIONS, SEARCHES, answer

from .study import Study

SHARED_PAGES = dict.fromkeys(SEARCHES, "p_values") | {"pls": "pcr"}


def offer(study: Study) -> None:
    space = study.space
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.caption("Or start from your question:", width="content")
        for question, label in QUESTIONS.items():
            recipe, why = study.remember(("answer", question), partial(answer, question, study.problem))
            if st.button(label, type="tertiary", help=why, icon=":material/arrow_right_alt:"):
                space.do(space.analysis.with_recipe(recipe))
                st.switch_page(f"{SHARED_PAGES.get(recipe.method, recipe.method)}.py")
