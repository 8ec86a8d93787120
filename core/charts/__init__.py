"""Results as plotly figures. Each figure carries, in `layout.meta`, a sentence on how to read it."""

from .colours import term_colours
from .comparisons import agreement_grid, error_against_size
from .data import correlation_map
from .methods import (
    candidate_thresholds,
    importance_in_projection,
    loadings_chart,
    residual_correlations,
    selection_shares,
    variance_explained,
    winners_map,
)
from .models import confusion_map, curve, fit_charts, prediction_chart
from .paper import calibration, forest
from .paths import coefficient_path, cv_curve, score_trace
from .resamples import effect_spread, inclusion_along, inclusion_bars
from .scale import PathView
from .slider import Slider
from .style import caption
from .trees import tree_caption, tree_outline

__all__ = [
    "PathView",
    "Slider",
    "agreement_grid",
    "calibration",
    "candidate_thresholds",
    "caption",
    "coefficient_path",
    "confusion_map",
    "correlation_map",
    "curve",
    "cv_curve",
    "effect_spread",
    "error_against_size",
    "fit_charts",
    "forest",
    "importance_in_projection",
    "inclusion_along",
    "inclusion_bars",
    "loadings_chart",
    "prediction_chart",
    "residual_correlations",
    "score_trace",
    "selection_shares",
    "term_colours",
    "tree_caption",
    "tree_outline",
    "variance_explained",
    "winners_map",
]
