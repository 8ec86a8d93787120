import streamlit as st

from core import charts
from pages.ui import show
from pages.ui.explorer import explore
from pages.ui.point import Point


def components(point: Point) -> None:
    left, right = st.columns(2)
    with left:
        show.chart(charts.variance_explained(point.path), "explained")
    has_importance = hasattr(point.path, "importance_in_projection") and point.shown_at > 0
    if has_importance:
        with right:
            show.chart(charts.importance_in_projection(point.path, point.shown_at), "vip")
    with st.container() if has_importance else right:
        show.chart(charts.loadings_chart(point.path), "loadings")


explore("pcr", "pls", panel=("Components", components))
