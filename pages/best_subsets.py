from core import charts
from pages.ui import show
from pages.ui.explorer import explore
from pages.ui.panels import with_steps
from pages.ui.point import Point


def winners(point: Point) -> None:
    show.chart(charts.winners_map(point.view), "winners")


explore("best_subsets", panel=("Winners", with_steps(winners)))
