from core import charts
from pages.ui.explorer import explore

explore("lars", chart=charts.residual_correlations)
