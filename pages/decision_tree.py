from core import charts
from pages.ui import show
from pages.ui.explorer import explore

explore(
    "tree",
    panels={"Tree": lambda point: show.chart(charts.tree_diagram(point.model, point.view.colours), "tree")},
)
