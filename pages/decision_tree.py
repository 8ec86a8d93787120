import streamlit as st

from core import charts
from pages.ui.explorer import explore
from pages.ui.point import Point


def tree(point: Point) -> None:
    st.html(charts.tree_outline(point.model, point.view.colours))
    st.caption(charts.tree_caption(point.model))


explore("tree", panels={"Tree": tree})
