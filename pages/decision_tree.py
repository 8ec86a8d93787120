import streamlit as st

from core import charts
from pages.ui.explorer import explore
from pages.ui.panels import with_steps
from pages.ui.point import Point


def tree(point: Point) -> None:
    st.html(charts.tree_outline(point.model, point.view.colours))
    st.caption(charts.tree_caption(point.model))


explore("tree", panel=("Tree", with_steps(tree)))
