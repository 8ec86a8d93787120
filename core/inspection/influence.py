"""The rows that steer a selection, and what is selected without them."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..fitting.sweep import ALIASED
from ..path import Path
from ..problem import Problem
from ..rows import Rows, RowSets
from ..support.arrays import Floats, Mask
from ..support.errors import counted, listing
from ..support.progress import each, stage
from ..support.threads import one_thread

MOST_NAMED = 4  # of the terms that move
TRIED, MOST_NAMED, MOST_TOGETHER = 12, 4, 3  # rows
MOST_GROUPS = 2


class Omission(NamedTuple):
    """The selection without some rows, at the same point of the path."""

    positions: list[int]  # in the table
    selected: list[str]
    change: str  # in words


@one_thread()
def influential_rows(problem: Problem, path: Path, at: float) -> list[Omission]:
    """The few whose absence changes the selection most; but first a few together, if they change it more.

    The rows that are tried are ranked as by Cook (1977): the squared error when the row is not seen, times
    its leverage. The error is the whole method's, so it also finds a row that a term was selected to fit.
    """
    rows, knob = problem.rows, np.array([at])
    kept = path.predictor(knob).kept[0]
    selected = list(compress(problem.terms, kept))
    with stage(0, 0.4):
        influence = _unseen_errors(problem, path, knob) * _leverages(rows, kept)
    ranked = np.argsort(-influence, kind="stable")[: min(TRIED, rows.n // 4)].tolist()

    def without(omitted: list[int]) -> Omission:
        (predictor,) = path.predictors(RowSets([rows.take(np.delete(np.arange(rows.n), omitted))]), knob)
        after = list(compress(problem.terms, predictor.kept[0]))
        return Omission(problem.positions[omitted].tolist(), after, _in_words(selected, after))

    def moves(omission: Omission) -> int:
        return len(set(omission.selected) ^ set(selected))

    with stage(0.4, 0.85):
        singly = dict(zip(ranked, each(without, [[row] for row in ranked])))
    steering = sorted(ranked, key=lambda row: -moves(singly[row]))
    # Rows can mask one another, so that none changes much by itself.
    groups = [sorted(order[:size]) for order in (ranked, steering) for size in range(2, MOST_TOGETHER + 1)]
    with stage(0.85, 1):
        together = each(without, [list(group) for group in dict.fromkeys(map(tuple, groups))])
    stronger = [omission for omission in together if moves(omission) > moves(singly[steering[0]])]
    stronger.sort(key=lambda omission: (len(omission.positions), -moves(omission)))
    return stronger[:MOST_GROUPS] + [singly[row] for row in steering[:MOST_NAMED]]


def _unseen_errors(problem: Problem, path: Path, knob: Floats) -> Floats:
    folds, family = problem.folds(), problem.outcome_family
    labels, errors = problem.rows.fold_labels(folds.assignment), np.zeros(problem.n_rows)

    def score(fold: int) -> None:
        train, test = folds.split(fold)
        (predictor,) = path.predictors(RowSets([train]), knob)
        errors[labels == fold] = family.squared_misses(predictor.predict(test)[0], test)

    each(score, folds.ids)
    return errors if problem.rows.weights is None else errors * problem.rows.weights


def _leverages(rows: Rows, kept: Mask) -> Floats:
    """In least squares on those terms."""
    columns, moments = np.flatnonzero(kept[rows.encoding.term_of]), rows.moments
    inverse_root = np.linalg.pinv(moments.unit[columns].T, rcond=ALIASED)
    standardised = (rows.X[:, columns] - moments.mean[columns]) / moments.sd[columns]
    coordinates = standardised @ inverse_root / np.sqrt(rows.n)
    leverages = 1 / rows.n + np.vecdot(coordinates, coordinates)
    return leverages if rows.weights is None else leverages * rows.weights


def _in_words(before: list[str], after: list[str]) -> str:
    if before == after:
        return "the selection is the same"
    size = f"{counted(len(after), 'variable')} in place of {len(before):,}: " * (len(after) != len(before))
    return size + moves_between(before, after)


def moves_between(before: list[str], after: list[str]) -> str:
    came = [term for term in after if term not in before]
    went = [term for term in before if term not in after]
    clauses = []
    for terms, singular, plural in ((came, "comes in", "come in"), (went, "drops out", "drop out")):
        if terms:
            clauses.append(f"{listing(terms, MOST_NAMED)} {singular if len(terms) == 1 else plural}")
    return ", and ".join(clauses)
