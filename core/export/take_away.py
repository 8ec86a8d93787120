"""The browser's side of saving a chart and copying a text, which the app and the report share."""

from pathlib import Path
from typing import Any, NamedTuple


class TakeAway(NamedTuple):
    script: str
    style: str
    save_buttons: str  # for the chart that they stand after
    copy_button: str  # likewise, for a block of code or text
    chart_config: dict[str, Any]  # plotly's own button for saving is hidden, and ours use it


TAKE_AWAY = TakeAway(
    Path(__file__).with_suffix(".js").read_text("utf-8"),
    Path(__file__).with_suffix(".css").read_text("utf-8"),
    "<div class='varsift-take'><button data-save='svg' title='Save this chart as SVG'>SVG</button>"
    "<button data-save='png' title='Save this chart as PNG, for print'>PNG</button></div>",
    "<div class='varsift-take always'><button data-copy>Copy</button></div>",
    {"modeBarButtons": [["toImage"]], "displaylogo": False},
)
