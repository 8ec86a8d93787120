from core import charts
from pages.ui import show
from pages.ui.explorer import explore

explore(
    "best_subsets", panels={"Winners": lambda point: show.chart(charts.winners_map(point.view), "winners")}
)
