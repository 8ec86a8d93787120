import streamlit as st

from core import charts
from pages.ui import show
from pages.ui.explorer import explore
from pages.ui.point import Point


def components(point: Point) -> None:
    left, right = st.columns(2)
    with left:
        show.chart(charts.variance_explained(point.path.explained), "explained")
    with right:
        show.chart(charts.loadings_map(point.path.loadings), "loadings")


explore("pcr", panels={"Components": components})
