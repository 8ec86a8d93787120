"""A decision tree, drawn as an outline from its root down."""

import plotly.graph_objects as go

from ..models import Model, Node, Trees
from ..support.formatting import number, significant_digits
from .style import GREY, Colours, dots, figure, hover, line, note, text


def tree_diagram(model: Model, colours: Colours) -> go.Figure:
    assert isinstance(model.predictor, Trees)
    nodes, variables = model.predictor.nodes, model.encoding.names
    # An indented outline: one line per node, so that no rule can overlap another however deep the tree.
    outline: list[tuple[int, int, int, str]] = []  # node, depth, the parent's line, the rule that leads here
    pending = [(0, 0, 0, "all rows")]
    while pending:
        outline.append(entry := pending.pop())
        if (node := nodes[entry[0]]).variable >= 0:
            rules = zip((node.right, node.left), _rules(model, node)[::-1])
            pending += [(child, entry[1] + 1, len(outline) - 1, rule) for child, rule in rules]
    x: list[float | None] = []
    y: list[float | None] = []
    notes, marks = [], []
    for row, (i, depth, parent, rule) in enumerate(outline):
        x += [max(depth - 1, 0), max(depth - 1, 0), depth, None]
        y += [parent, row, row, None]
        leaf, facts = nodes[i].variable < 0, _facts(model, nodes[i])
        words = f"<b>{rule}</b>   " + (f"→ <b>{facts[0]}</b>" if leaf else facts[0]) + f"  ·  {facts[1]}"
        notes.append(note(depth, row, words, xanchor="left", xshift=9, font={"size": 13}))
        marks.append(colours.get(variables[nodes[outline[parent][0]].variable], GREY) if row else GREY)
    points = dots(
        [entry[1] for entry in outline],
        list(range(len(outline))),
        marks,
        11,
        **hover([n["text"] for n in notes]),
    )
    points["marker"]["symbol"] = ["square" if nodes[entry[0]].variable < 0 else "circle" for entry in outline]
    how = (
        "Follow the rules from the top to a square leaf, which gives the prediction. Each split parts its "
        f"rows in two, where that most reduces the {model.family.impurity_name}."
    )
    across = {"visible": False, "range": [-0.4, max(entry[1] for entry in outline) + 22], "fixedrange": True}
    down = {"visible": False, "range": [len(outline) - 0.4, -0.6], "fixedrange": True}
    return figure(
        [line(x, y, GREY, 1.2), points], how, across, down, 40 + 27 * len(outline), annotations=notes
    )


def _rules(model: Model, node: Node) -> tuple[str, str]:
    """For going left, and right."""
    name = text(model.encoding.names[node.variable], 24)
    if not node.levels:
        low, high = model.ranges[node.variable]
        threshold = number(node.threshold, significant_digits(node.threshold, high - low, 4))
        return f"{name} ≤ {threshold}", f"{name} &gt; {threshold}"
    levels = list(enumerate(model.encoding.levels[node.variable]))
    left, right = (
        ", ".join(str(level) for i, level in levels if (i in node.levels) == side) for side in (True, False)
    )
    return f"{name} is {text(left, 36)}", f"{name} is {text(right, 36)}"


def _facts(model: Model, node: Node) -> tuple[str, str]:
    prediction, mixture = model.family.node_text(node.value, node.impurity)
    return text(prediction), f"{node.size:,} rows, {mixture}"
