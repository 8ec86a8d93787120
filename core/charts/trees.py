"""A decision tree as an outline in HTML, whose rules wrap and so are never cut."""

from collections.abc import Mapping
from html import escape

from ..models import Model, Node, Trees
from ..support.formatting import number, significant_digits
from .style import GREY, Colours

STYLE = """
.varsift-tree, .varsift-tree ul { list-style: none; margin: 0; padding: 0; font-size: 14px }
.varsift-tree ul { margin-left: 5px; padding-left: min(16px, 1.6vw); border-left: 1px solid #8A909C80 }
.varsift-tree li { margin: 0; padding: 0; font-size: inherit }
.varsift-tree div { padding: 3px 0 3px 18px; text-indent: -18px; overflow-wrap: anywhere }
.varsift-tree i { display: inline-block; width: 11px; height: 11px; margin-right: 7px; border-radius: 50% }
.varsift-tree i.leaf { border-radius: 0 }
.varsift-tree strong:first-of-type { margin-right: 0.6em }
.varsift-tree small { font-size: inherit; opacity: 0.75 }
"""

Reaching = Mapping[int, tuple[int, ...]]  # by category that has been split on: the levels that get this far


def tree_outline(model: Model, colours: Colours) -> str:
    """Every name and label in it is escaped."""
    assert isinstance(model.predictor, Trees)
    nodes = model.predictor.nodes

    def item(node: Node, rule: str, colour: str, reaching: Reaching) -> str:
        line = _line(model, node, rule, colour)
        if node.is_leaf:
            return f"<li>{line}</li>"
        own_colour = colours.get(model.encoding.names[node.variable], GREY)
        branches = zip((node.left, node.right), _branches(model, node, reaching))
        children = (item(nodes[child], words, own_colour, onward) for child, (words, onward) in branches)
        return f"<li>{line}<ul>{''.join(children)}</ul></li>"

    return f"<style>{STYLE}</style><ul class='varsift-tree'>{item(nodes[0], 'all rows', GREY, {})}</ul>"


def tree_caption(model: Model) -> str:
    return (
        "Follow the rules from the top to a square leaf, which gives the prediction. Each split parts its "
        f"rows in two, where that most reduces the {model.family.impurity_name}."
    )


def _branches(model: Model, node: Node, reaching: Reaching) -> list[tuple[str, Reaching]]:
    """To the left and to the right: the rule, and the levels that go on."""
    name = model.encoding.names[node.variable]
    if not node.levels:
        low, high = model.ranges[node.variable]
        threshold = number(node.threshold, significant_digits(node.threshold, high - low, 4))
        return [(f"{name} {relation} {threshold}", reaching) for relation in "≤>"]
    levels = model.encoding.levels[node.variable]
    here = reaching.get(node.variable, range(len(levels)))
    sides = [tuple(i for i in here if (i in node.levels) == goes_left) for goes_left in (True, False)]
    return [
        (f"{name} is {', '.join(str(levels[i]) for i in side)}", {**reaching, node.variable: side})
        for side in sides
    ]


def _line(model: Model, node: Node, rule: str, colour: str) -> str:
    prediction, mixture = map(escape, model.family.node_text(node.value, node.impurity))
    if node.is_leaf:
        prediction = f"→ <strong>{prediction}</strong>"
    mark = f"<i class='{'leaf' if node.is_leaf else 'split'}' style='background: {colour}'></i>"
    details = f"<small>· {node.size:,} rows{f', {mixture}' * bool(mixture)}</small>"
    return f"<div>{mark}<strong>{escape(rule)}</strong> {prediction} {details}</div>"
