"""Learning the fills of marked gaps from moments alone, where the rows are not at hand.

A filled column is the column with zeros in its gaps, plus the fill times their indicator. So another fill
only adds a multiple of one design column to another.
"""

from dataclasses import replace

import numpy as np

from ..terms import Encoding
from .moments import Moments


def refilled(encoding: Encoding, moments: Moments) -> Encoding:
    """With the fills that these rows would learn. The moments are under the encoding's present ones."""
    if encoding.fills is None:
        return encoding
    fills = []
    for variable, fill, means in zip(
        encoding.variables, encoding.fills, np.split(moments.mean[:-1], encoding.starts[1:])
    ):
        if variable.expects_gaps and means[1] < 1:
            (mean, gaps), scaled_fill = means, variable.on_scale(np.array(fill))
            means = np.array([(mean - gaps * scaled_fill) / (1 - gaps)])
        fills.append(variable.typical(means))
    return replace(encoding, fills=tuple(fills))


def converted(moments: Moments, old: Encoding, new: Encoding) -> Moments:
    """From one encoding's fills to another's."""
    if old.fills is None or new.fills is None:
        return moments
    mean, root = moments.mean.copy(), moments.root.copy()
    for variable, column, *fills in zip(old.variables, old.starts, old.fills, new.fills):
        if variable.expects_gaps:
            (shift,) = np.diff(variable.on_scale(np.array(fills)))
            mean[column] += shift * mean[column + 1]
            root[:, column] += shift * root[:, column + 1]
    return replace(moments, mean=mean, root=root)
