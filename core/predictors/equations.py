"""Linear equations in the design columns, and the links from their values to predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..data.encoding import Encoding
from ..data.rows import Rows
from ..errors import VarsiftError, listing, quote
from ..families import Fitter
from ..families.classifiers import CLASSIFIERS
from ..families.newton import pulled_back, softmax
from .base import Predictor


def _logit(values: Floats, classes: int) -> Floats:
    others, log_total = softmax(values.swapaxes(0, 1))
    return np.concatenate([np.exp(-log_total)[None], others]).swapaxes(0, 1)


def _indicator(values: Floats, classes: int) -> Floats:
    share = values.clip(0, 1)
    return np.concatenate([1 - share, share], axis=1)


def _pairwise(values: Floats, classes: int) -> Floats:
    """Votes, plus less than a third of a vote for the summed margins, which breaks ties."""
    first, second = np.eye(classes)[np.array(list(combinations(range(classes), 2))).T].swapaxes(1, 2)
    margins = (first - second) @ values
    return first @ (values >= 0) + second @ (values < 0) + margins / (3 * (np.abs(margins) + 1))


LINKS: dict[str, Callable[[Floats, int], Floats]] = {
    "identity": lambda values, classes: values,
    "logit": _logit,
    "indicator": _indicator,  # least squares on a 0/1 outcome, read as a probability
    "membership": lambda values, classes: values,
    "pairwise": _pairwise,
}


@dataclass(frozen=True, eq=False)
class Equations(Predictor):
    link: str
    centre: Floats  # the design columns' training means or, beside a far value, their medians
    coefficients: Floats  # by rule; the intercept at the centre, then each column; by equation
    kept: Mask
    abstain: bool = False
    escapes: Sequence[
        Floats | None
    ] = ()  # by rule: if it separates the classes, the direction in which it does
    measure = "standardised coefficient"

    @classmethod
    def of(
        cls, rows: Rows, coefficients: Floats, link: str | None = None, escapes: Sequence[Floats | None] = ()
    ) -> Self:
        """A term counts as kept if any of its coefficients is not zero."""
        kept = by_term(np.asarray(coefficients[:, 1:].any(2)), rows.encoding) | rows.forced
        return cls(link or _family_link(rows), rows.moments.mean[:-1], coefficients, kept, escapes=escapes)

    @classmethod
    def of_fits(cls, fitter: Fitter, subsets: Sequence[Mask]) -> Self:
        """The maximum-likelihood fit of each set of terms."""
        fits = [fitter.fit(kept) for kept in subsets]
        coefficients, escapes = np.array([fit.coefficients for fit in fits]), [fit.escape for fit in fits]
        return cls(_family_link(fitter.rows), fitter.centre, coefficients, np.array(subsets), escapes=escapes)

    @classmethod
    def classifier(cls, rows: Rows, kept: Mask, kind: str, abstain: bool) -> Self:
        """Least squares on some terms, used as a classifier."""
        if kind not in CLASSIFIERS:
            raise VarsiftError(f"There is no classifier {quote(kind)}. Choose from {listing(CLASSIFIERS)}.")
        if not rows.outcome.classes:
            raise VarsiftError(
                f"A classifier needs classes. Cut {quote(rows.outcome.name)} into classes first."
            )
        return cls(
            kind, rows.moments.mean[:-1], CLASSIFIERS[kind](rows, kept)[None], kept[None], bool(abstain)
        )

    @property
    def probabilistic(self) -> bool:
        return self.link not in CLASSIFIERS

    @property
    def separates(self) -> bool:
        return any(escape is not None for escape in self.escapes)

    def values(self, rows: Rows) -> Floats:
        """By rule, equation and row."""
        used = self._used()
        slopes = self.coefficients[:, 1 + used].swapaxes(1, 2)
        sums = slopes.reshape(slopes.shape[0] * slopes.shape[1], -1) @ (rows.X[:, used] - self.centre[used]).T
        return self.coefficients[:, 0, :, None] + sums.reshape(*slopes.shape[:2], rows.n)

    def predict(self, rows: Rows) -> Floats:
        return LINKS[self.link](self.values(rows), len(rows.outcome.classes))

    def classify(self, scores: Floats) -> Ints:
        """To win outright is to beat every other class, or to have a membership above one half."""
        outright = len(scores) - 1.5 if self.link == "pairwise" else 0.5
        return np.where(self.abstain & (scores.max(0) <= outright), -1, scores.argmax(0))

    def errors(self, rows: Rows) -> Floats:
        if rows.outcome.classes:
            return super().errors(rows)
        moments, used = rows.moments, self._used()
        slopes = self.coefficients[:, 1 + used, 0]
        scatter = slopes @ moments.root[:, used].T - moments.root[:, -1]
        bias = (
            self.coefficients[:, 0, 0] + slopes @ (moments.mean[used] - self.centre[used]) - moments.mean[-1]
        )
        return np.vecdot(scatter, scatter) / rows.n + bias**2

    def effects(self, rows: Rows) -> Floats:
        """The standard deviation of each term's contribution: in outcome SDs, or in the equation's units.

        For a single column that is its standardised coefficient.
        """
        moments, encoding, slopes = rows.moments, rows.encoding, self._finite_slopes(rows)
        if several := slopes.shape[2] > 1:
            if self.link == "logit":  # measure from the classes' average, so the baseline does not matter
                slopes = np.pad(slopes, ((0, 0), (0, 0), (1, 0)))
                slopes = slopes - slopes.mean(2, keepdims=True)
            slopes = slopes / np.sqrt(slopes.shape[2])
        first = encoding.starts
        scaled = slopes[:, first] * moments.lengths[first, None]
        effects = np.linalg.norm(scaled, axis=2) if several else scaled[:, :, 0]
        for term in np.flatnonzero(encoding.widths > 1):
            columns = np.flatnonzero(encoding.owner == term)
            root = np.linalg.qr(moments.root[:, columns], mode="r")
            effects[:, term] = np.linalg.norm(root @ slopes[:, columns], axis=(1, 2))
        return effects / (np.sqrt(rows.n) if rows.outcome.classes else moments.lengths[-1])

    def first(self) -> Self:
        return replace(self, coefficients=self.coefficients[:1], kept=self.kept[:1], escapes=self.escapes[:1])

    def only(self, encoding: Encoding, terms: Mask) -> Self:
        columns = terms[encoding.owner]
        return replace(
            self,
            centre=self.centre[columns],
            coefficients=self.coefficients[:1, np.r_[True, columns]],
            kept=self.kept[:1, terms],
            escapes=(),
        )

    def _finite_slopes(self, rows: Rows) -> Floats:
        """A separating slope is as large as the iterations left it. Take the least that fits about as well.

        Otherwise a level of three rows would outweigh any real effect. It is taken back no further than to
        where the separating terms contribute least, so its sign holds.
        """
        if not self.separates:
            return self.coefficients[:, 1:]
        slopes, centred = self.coefficients[:, 1:].copy(), rows.X - self.centre
        for rule, escape in enumerate(self.escapes):
            if escape is not None and escape[1:].any():
                scores = self.coefficients[rule, 0] + centred @ slopes[rule]
                own, step = centred @ (slopes[rule] * (escape[1:] != 0)), centred @ escape[1:]
                swing = step - step.mean(0)
                limit = max(np.vdot(own, swing) / np.vdot(swing, swing), 0.0)
                steps = pulled_back(rows.indicators[1:], scores.T, (escape[0] + step).T, limit)
                slopes[rule] -= steps * escape[1:]
        return slopes

    def _used(self) -> Ints:
        return np.flatnonzero(self.coefficients[:, 1:].any(axis=(0, 2)))


def by_term(by_column: Mask, encoding: Encoding) -> Mask:
    """For each term, whether any of its columns (along the last axis) is set."""
    if len(encoding.owner) == len(encoding.widths):
        return by_column
    return np.logical_or.reduceat(by_column, encoding.starts, axis=-1)


def _family_link(rows: Rows) -> str:
    return "logit" if rows.outcome.classes else "identity"
