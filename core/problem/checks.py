"""Data checks: ways in which a problem can mislead any model. A clean table gives none of these notices."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ..families import Family
from ..fitting import Fitter, LeastSquares
from ..models.fit_notices import fit_notices
from ..reading import Table
from ..rows import Rows
from ..support.errors import Notice, Remedy, VarsiftError, counted, listing, quote
from ..terms import Category, Merged
from .detection import outcome_numbers, row_hashes
from .preparation import DroppedRows
from .screening import COPY, MOSTLY_EMPTY
from .spec import Spec

MAX_NAMED = 3  # columns in a notice, or notices of a kind
OVERLAP = 0.05  # of the test rows, beyond what repeats within the training rows
LUCK = 1e-3  # the chance that any column of noise is taken for a leak
RARE_LEVEL, RARE_IN_SMALL_TABLE, SMALL_TABLE = 5, 3, 100  # rows
ROWS_PER_SLOPE = 5
COLLINEAR_R2 = 0.99
INVOLVED = 0.1  # a standardised weight in a near combination
VERY_FEW_ROWS_PER_SLOPE = 3
MARK_GAPS = Remedy("Mark the gaps", {"missing": "mark"}, done="Gaps are now marked.")
USE_LASSO = Remedy("Open the lasso", method="lasso")
MAX_ORIGINALS = 3  # of copied columns, to name one by one


def reading_notices(table: Table, spec: Spec) -> Iterator[Notice]:
    """How a column was read matters only if it is used, and its stray text only if it is used as numbers."""
    for notice in table.notices:
        moot = {*spec.exclude, *spec.labelled} if notice.kind in ("stray_text", "unit") else {*spec.exclude}
        if not notice.columns or not moot.issuperset(notice.columns):
            yield notice


def left_out_notices(left_out: Mapping[str, str], besides: Collection[object]) -> Iterator[Notice]:
    left_out = {name: why for name, why in left_out.items() if name not in besides}
    copies = {name: why for name, why in left_out.items() if why.startswith(COPY)}
    if len(set(copies.values())) > MAX_ORIGINALS:
        left_out |= dict.fromkeys(copies, f"{COPY} an earlier column")
    for reason in dict.fromkeys(left_out.values()):
        names = tuple(name for name, why in left_out.items() if why == reason)
        why = reason if len(names) == 1 else f"in each case, {reason}"
        message = f"Left out {listing(names)}: {why}."
        if reason == MOSTLY_EMPTY:
            message += " If empty means that there is none, mark the gaps."
            yield Notice("mostly_empty", message, names, remedy=MARK_GAPS)
        else:
            yield Notice("left_out", message, names)


def skipped_notices(names: Sequence[str]) -> Iterator[Notice]:
    if names:
        message = f"Left out by you: {named_rows(names)}."
        yield Notice(
            "skipped",
            message,
            remedy=Remedy("Bring them back", {"skip_rows": None}, done="The rows are back."),
        )


def outlying_notices(names: Sequence[str]) -> Iterator[Notice]:
    if names:
        message = (
            f"{counted(len(names), 'row')} may steer the selection, being far from what the others predict: "
            f"{named_rows(names, MAX_NAMED)}."
        )
        yield Notice(
            "influential",
            message,
            remedy=Remedy("See what it changes" if len(names) == 1 else "See what they change", method="pac"),
        )


def named_rows(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def gap_notices(dropped: DroppedRows, spec: Spec) -> Iterator[Notice]:
    """Which gaps cost how many rows."""
    if dropped.no_outcome:
        message = f"The outcome {quote(spec.target)} is missing in {counted(dropped.no_outcome, 'row')}."
        yield Notice("missing_outcome", f"{message} No model can use those.", (spec.target,))
    if dropped.no_partner:
        lack = (
            f"no exposure ({quote(spec.exposure)} is 0 or empty)"
            if spec.exposure
            else f"no {quote(spec.status)}"
        )
        message = f"Not used: {counted(dropped.no_partner, 'row')} with {lack}."
        yield Notice("no_exposure" if spec.exposure else "no_status", message, (str(spec.partner),))
    if dropped.no_weight:
        message = f"Not used: {counted(dropped.no_weight, 'row')} whose weight, {quote(spec.weights)}, is 0."
        yield Notice("no_weight", message, (str(spec.weights),))
    names = tuple(sorted(dropped.gaps, key=lambda name: -dropped.gaps[name]))
    detail = ", ".join(
        f"{quote(name)} has {counted(dropped.gaps[name], 'gap')}" for name in names[:MAX_NAMED]
    )
    if len(names) > MAX_NAMED:
        detail += f", and {counted(len(names) - MAX_NAMED, 'more column')} likewise"
    if names and dropped.way == "fill":
        yield Notice("filled", f"Gaps are filled with the mean or the commonest level: {detail}.", names)
    elif names and dropped.way == "mark":
        message = (
            f"Gaps are marked, so they cost no rows: {detail}. In a category a gap is a level, and in a "
            "number it has a coefficient of its own."
        )
        yield Notice("marked", message, names)
    elif dropped.lost:
        message = (
            f"Gaps in the variables cost {dropped.lost:,} of {counted(dropped.total, 'row')}: {detail}. To "
            f"get them back, mark the gaps or leave {'it' if len(names) == 1 else 'such columns'} out."
        )
        yield Notice("missing", message, names, serious=dropped.are_many, remedy=MARK_GAPS)


def unscored_notices(count: int) -> Iterator[Notice]:
    if count:
        message = (
            f"Not scored: {counted(count, 'test row')} with a gap, a level that training lacks, or a value "
            "that cannot be logged."
        )
        yield Notice("test_rows", message)


def overlap_notices(rows: Rows, test: Rows) -> Iterator[Notice]:
    """Test rows that are training rows too."""
    training, held_out = (row_hashes(each.values, outcome_numbers(each)) for each in (rows, test))
    repeated = held_out.isin(training)
    if repeated.mean() > training.duplicated(keep=False).mean() + OVERLAP:
        message = (
            f"{repeated.sum():,} of the {test.n:,} test rows are also training rows, so the test errors will "
            "look too good. Take them out of one of the two files."
        )
        yield Notice("test_overlap", message, serious=True)


def data_notices(family: Family, fitter: Fitter) -> list[Notice]:
    rows = fitter.rows
    leaks = list(_leaks(family, rows))
    notices = [*leaks, *_rare_levels(rows), *family.notices(rows), *_few_rows(family, rows)]
    if rows.wide:
        return notices
    try:
        of_full_model = fit_notices(family, fitter, np.ones_like(rows.forced))
    except VarsiftError as error:  # other methods can do without it
        return [*notices, Notice("no_full_model", f"The full model cannot be fitted. {error}", serious=True)]
    if leaks:  # they are the cause of any separation or perfect fit
        of_full_model = [notice for notice in of_full_model if not notice.serious]
    return [*notices, *of_full_model, *_collinear(rows)]


def _leaks(family: Family, rows: Rows) -> Iterator[Notice]:
    names = rows.encoding.variable_names
    found, what = family.leaks(rows, np.log(len(names) / LUCK))
    for j in np.flatnonzero(found)[:MAX_NAMED]:
        message = (
            f"{quote(names[j])} alone {what}. If it is computed from the outcome, or known only afterwards, "
            "leave it out."
        )
        yield Notice(
            "giveaway",
            message,
            (names[j],),
            serious=True,
            remedy=Remedy("Leave it out", {"exclude": [names[j]]}, done="Left out {}."),
        )


def _rare_levels(rows: Rows) -> Iterator[Notice]:
    enough = RARE_LEVEL if rows.n >= SMALL_TABLE else RARE_IN_SMALL_TABLE
    counts = {rows.encoding.names[j]: _level_counts(rows, j) for j in rows.encoding.levels}
    rare = {name: own[own < enough] for name, own in counts.items() if own.min() < enough}
    if not rare:
        return
    (name, levels), *others = rare.items()
    which = f"{quote(name)} has {counted(len(levels), 'rare level')}, {listing(levels.index)},"
    if others:
        which = f"{listing(rare, MAX_NAMED)} have rare levels,"
    fewest = counted(int(min(own.min() for own in rare.values())), "row")
    message = f"{which} with as few as {fewest}: too few to estimate well."
    least = 2 * RARE_LEVEL if rows.n >= SMALL_TABLE else RARE_IN_SMALL_TABLE
    remedy = (
        Remedy("Merge rare levels", {"merge_rare": least}, done="Rare levels are now merged.")
        if rows.in_memory
        else None
    )
    yield Notice(
        "rare_level",
        message + f" Merge those with under {least} rows." * bool(remedy),
        tuple(rare),
        remedy=remedy,
    )


def _level_counts(rows: Rows, j: int) -> pd.Series:
    """After any merging. Without the rows at hand they are from the moments, and so by their weights."""
    category = rows.encoding.variables[j]
    assert isinstance(category, Category)
    if rows.in_memory:
        counts = np.bincount(category.groups[rows.values[:, j].astype(int)], minlength=len(category.labels))
    else:
        dummies = np.rint(rows.n * rows.moments.mean[:-1][rows.encoding.term_of == j]).astype(int)
        counts = np.r_[rows.n - dummies.sum(), dummies][: len(category.labels)]
    is_spared = isinstance(category, Merged) and category.has_baseline  # no merging will change that level
    return pd.Series(counts, category.labels).iloc[int(is_spared) :]


def _few_rows(family: Family, rows: Rows) -> Iterator[Notice]:
    slopes, (effective, of_what) = rows.encoding.n_columns, family.effective_rows(rows)
    if rows.wide:
        message = (
            f"There are too many terms for a full model: {slopes:,} slopes for {rows.n:,} rows. Forward "
            "selection, the lasso, stability selection, LARS, PCR and PLS work; methods that start from the "
            "full model do not."
        )
        yield Notice("wide", message, serious=True, remedy=USE_LASSO)
    elif effective < ROWS_PER_SLOPE * slopes:
        message = (
            f"There are only {effective / slopes:.1f} {of_what} for each of "
            f"{counted(slopes, 'slope')}, so which variables are selected owes much to chance. The lasso "
            "suffers least from that."
        )
        yield Notice(
            "few_rows", message, serious=effective < VERY_FEW_ROWS_PER_SLOPE * slopes, remedy=USE_LASSO
        )


def _collinear(rows: Rows) -> Iterator[Notice]:
    """Groups of variables in which the others all but determine one, found from its variance inflation."""
    fitter, encoding = LeastSquares(rows), rows.encoding
    variables = np.arange(len(encoding.terms)) < len(encoding.variables)
    root = fitter.inflation_root(variables)
    inflation = np.vecdot(root, root)
    # Adjusted, because with few rows any column is nearly a combination of the others.
    adjusted = inflation * (rows.n - fitter.fit(variables).rank) / (rows.n - 1)
    adjusted[encoding.widths[encoding.term_of] > 1] = 0  # a category's dummies explain one another
    for _ in range(MAX_NAMED):
        j = int(adjusted.argmax())
        if adjusted[j] < 1 / (1 - COLLINEAR_R2):
            return
        weights = np.abs(root @ root[j]) / inflation[j]
        group = [i for i in np.argsort(-weights) if weights[i] > INVOLVED and i != j]
        name, *others = dict.fromkeys(encoding.names[encoding.term_of[i]] for i in (j, *group))
        message = (
            f"{quote(name)} is nearly a combination of {listing(others) or 'the other variables'} (variance "
            f"inflation {inflation[j]:,.0f}). Methods may keep any of them in place of another."
        )
        yield Notice("collinear", message, (name, *others))
        adjusted[[j, *group]] = 0
