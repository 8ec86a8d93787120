from core import charts
from pages.ui.explorer import explore

explore("stability_selection", chart=charts.selection_shares)
