"""A decision tree, drawn as an outline from its root down."""

from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from ..models import Model, Node, Trees
from ..support.formatting import number, significant_digits
from .style import GREY, Colours, Trace, dots, figure, hover, line, note, text

TEXT_ROOM = 22  # to the right of the deepest node, in indents


class _Entry(NamedTuple):
    """A node's row in the outline."""

    node: Node
    depth: int
    parent_row: int
    rule: str  # that leads here
    colour: str  # of the rule's variable


def tree_diagram(model: Model, colours: Colours) -> go.Figure:
    """One row per node, so that no rule can overlap another however deep the tree."""
    outline = _outline(model, colours)
    rows = list(range(len(outline)))
    depths = [entry.depth for entry in outline]
    labels = [_label(model, entry) for entry in outline]
    points = dots(depths, rows, [entry.colour for entry in outline], 11, **hover(labels))
    points["marker"]["symbol"] = ["square" if entry.node.is_leaf else "circle" for entry in outline]
    notes = [
        note(depth, row, label, xanchor="left", xshift=9, font={"size": 13})
        for depth, row, label in zip(depths, rows, labels)
    ]
    how = (
        "Follow the rules from the top to a square leaf, which gives the prediction. Each split parts its "
        f"rows in two, where that most reduces the {model.family.impurity_name}."
    )
    across = {"visible": False, "range": [-0.4, max(depths) + TEXT_ROOM], "fixedrange": True}
    down = {"visible": False, "range": [len(outline) - 0.4, -0.6], "fixedrange": True}
    height = 40 + 27 * len(outline)
    return figure([_branches(outline), points], how, across, down, height, annotations=notes)


def _outline(model: Model, colours: Colours) -> list[_Entry]:
    """Depth first, and left before right."""
    assert isinstance(model.predictor, Trees)
    nodes = model.predictor.nodes
    outline: list[_Entry] = []
    stack = [_Entry(nodes[0], depth=0, parent_row=0, rule="all rows", colour=GREY)]
    while stack:
        entry = stack.pop()
        row = len(outline)
        outline.append(entry)
        node = entry.node
        if not node.is_leaf:
            left_rule, right_rule = _rules(model, node)
            colour = colours.get(model.encoding.names[node.variable], GREY)
            stack.append(_Entry(nodes[node.right], entry.depth + 1, row, right_rule, colour))
            stack.append(_Entry(nodes[node.left], entry.depth + 1, row, left_rule, colour))
    return outline


def _branches(outline: Sequence[_Entry]) -> Trace:
    """An elbow to each node: down from its parent, then across. None lifts the pen."""
    x: list[float | None] = []
    y: list[float | None] = []
    for row, entry in enumerate(outline):
        parent_depth = outline[entry.parent_row].depth
        x += [parent_depth, parent_depth, entry.depth, None]
        y += [entry.parent_row, row, row, None]
    return line(x, y, GREY, 1.2)


def _rules(model: Model, node: Node) -> tuple[str, str]:
    """For going left, and right."""
    name = text(model.encoding.names[node.variable], 24)
    if not node.levels:
        low, high = model.ranges[node.variable]
        threshold = number(node.threshold, significant_digits(node.threshold, high - low, 4))
        return f"{name} ≤ {threshold}", f"{name} &gt; {threshold}"
    levels = model.encoding.levels[node.variable]
    left = ", ".join(str(level) for i, level in enumerate(levels) if i in node.levels)
    right = ", ".join(str(level) for i, level in enumerate(levels) if i not in node.levels)
    return f"{name} is {text(left, 36)}", f"{name} is {text(right, 36)}"


def _label(model: Model, entry: _Entry) -> str:
    node = entry.node
    prediction, mixture = model.family.node_text(node.value, node.impurity)
    prediction = text(prediction)
    if node.is_leaf:
        prediction = f"→ <b>{prediction}</b>"
    return f"<b>{entry.rule}</b>   {prediction}  ·  {node.size:,} rows, {mixture}"
