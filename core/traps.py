"""Ways in which a problem can mislead any model. A clean table gives none of these notices."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .data.rows import Rows
from .data.spec import Losses
from .errors import Notice, counted, listing, quote
from .families import Fitter
from .families.linear import LinearFitter
from .families.report import fit_notices

GIVEAWAY_R2 = 0.99
COLLINEAR_R2 = 0.99
ROWS_PER_SLOPE = 5


def row_notices(losses: Losses, rows: Rows) -> list[Notice]:
    """Which gaps cost how many rows."""
    names, target = tuple(sorted(losses.gaps, key=lambda name: -losses.gaps[name])), rows.outcome.name
    detail = ", ".join(f"{quote(name)} has {counted(losses.gaps[name], 'gap')}" for name in names[:3])
    detail += f", and {counted(len(names) - 3, 'more column')} likewise" if len(names) > 3 else ""
    notices = []
    if losses.no_outcome:
        message = f"The outcome {quote(target)} is missing in {counted(losses.no_outcome, 'row')}."
        notices.append(Notice("missing_outcome", f"{message} No model can use those.", (target,)))
    if names and rows.encoding.fills:
        message = f"Gaps are filled with the mean or the commonest level: {detail}."
        notices.append(Notice("filled", message, names))
    elif lost := losses.total - losses.no_outcome - losses.usable:
        message = (
            f"Gaps in the variables cost {lost:,} of {counted(losses.total, 'row')}: {detail}. To get them "
            f"back, leave {'it' if len(names) == 1 else 'such columns'} out or fill the gaps."
        )
        notices.append(Notice("missing", message, names, serious=lost > 0.2 * losses.total))
    return notices


def repeated_in_test(rows: Rows, test: Rows) -> list[Notice]:
    """Test rows that are training rows too, beyond what repeats within the training rows would explain."""
    train, held = (
        pd.util.hash_pandas_object(pd.DataFrame(np.c_[r.values, r.y]), index=False) for r in (rows, test)
    )
    repeated = held.isin(train)
    if repeated.mean() <= train.duplicated(keep=False).mean() + 0.05:
        return []
    message = (
        f"{repeated.sum():,} of the {test.n:,} test rows are also training rows, so the test errors will "
        "look too good. Take them out of one of the two files."
    )
    return [Notice("test_overlap", message, serious=True)]


def traps(fitter: Fitter, family_chosen: bool) -> list[Notice]:
    rows = fitter.rows
    linear = LinearFitter(rows, fitter.owner)
    giveaways = list(_giveaways(linear))
    notices = [*giveaways, *_rare(rows), *_few_rows(rows)]
    if rows.in_memory and not family_chosen and not rows.outcome.classes:
        notices += _few_whole_numbers(rows)
    if not rows.wide:
        # A column that gives the outcome away is the cause of any separation or perfect fit.
        notices += [
            n for n in fit_notices(fitter, np.ones_like(rows.forced)) if not (giveaways and n.serious)
        ]
        notices += _collinear(linear)
    return notices


def _giveaways(linear: LinearFitter) -> Iterator[Notice]:
    rows = linear.rows
    variables, chance = rows.encoding.variables, np.log(len(rows.encoding.variables) / 1e-3)
    if rows.outcome.classes:
        members = rows.indicators[rows.indicators.any(1)] > 0
        low, high = (np.array([end(rows.values[m], axis=0) for m in members]) for end in (np.min, np.max))
        found = np.asarray((np.sort(high, axis=0)[:-1] < np.sort(low, axis=0)[1:]).all(0))
        for j in rows.encoding.levels:
            codes = rows.values[:, j]
            found[j] = len(np.unique(codes * len(rows.indicators) + rows.y)) == len(np.unique(codes))
        found &= rows.null_deviance / 2 > chance  # among many columns and few rows, one may do so by luck
        how = "separates the classes of {} without error"
    else:
        deviance, rank = linear.trials(np.zeros_like(rows.forced), np.arange(len(variables)))
        log_p = linear.test(rows.null_deviance - deviance, rank, deviance, rank)[1]
        found = (linear.adj_r2(deviance, rank) > GIVEAWAY_R2) & (-log_p > chance)
        how = f"explains over {GIVEAWAY_R2:.0%} of the variance of {{}}"
    for j in np.flatnonzero(found)[:3]:
        message = (
            f"{quote(variables[j])} alone {how.format(quote(rows.outcome.name))}. If it is computed from the "
            "outcome, or known only afterwards, leave it out."
        )
        yield Notice("giveaway", message, (variables[j],), serious=True)


def _rare(rows: Rows) -> Iterator[Notice]:
    for j, levels in rows.encoding.levels.items():
        dummies = np.rint(rows.n * rows.moments.mean[:-1][rows.encoding.owner == j]).astype(int)
        counts = np.r_[rows.n - dummies.sum(), dummies][: len(levels)]
        rare = [level for level, count in zip(levels, counts) if count < (5 if rows.n >= 100 else 3)]
        if rare:
            name = rows.encoding.variables[j]
            message = (
                f"{quote(name)} has {counted(len(rare), 'rare level')}, {listing(rare)}, with as few as "
                f"{counted(counts.min(), 'row')}: too few to estimate well. Consider merging levels."
            )
            yield Notice("rare_level", message, (name,))
    for label, count in zip(rows.outcome.classes, rows.class_sizes):
        if count < min(10, rows.n / (2 * len(rows.outcome.classes))):
            message = (
                f"The class {quote(label)} of {quote(rows.outcome.name)} is rare, with "
                f"{counted(count, 'row')}, so its fit and any measure of accuracy are shaky. Add rows, or "
                "merge classes."
            )
            yield Notice("rare_class", message, (rows.outcome.name,), serious=bool(count < 5))


def _few_rows(rows: Rows) -> Iterator[Notice]:
    slopes = len(rows.encoding.owner)
    effective = rows.class_sizes.min() if rows.outcome.classes else rows.n
    if rows.wide:
        message = (
            f"There are too many terms for a full model: {slopes:,} slopes for {rows.n:,} rows. Forward "
            "selection, the lasso, LARS and PCR work; methods that start from the full model do not."
        )
        yield Notice("wide", message, serious=True)
    elif effective < ROWS_PER_SLOPE * slopes:
        where = " in the smallest class" if rows.outcome.classes else ""
        message = (
            f"There are only {effective / slopes:.1f} rows{where} for each of {counted(slopes, 'slope')}, so "
            "which variables are selected owes much to chance. Check its stability."
        )
        yield Notice("few_rows", message)


def _few_whole_numbers(rows: Rows) -> Iterator[Notice]:
    distinct = np.unique(rows.y)
    if len(distinct) <= min(10, rows.n / 3) and not (distinct % 1).any():
        message = (
            f"The outcome {quote(rows.outcome.name)} takes only {len(distinct)} whole values and is fitted "
            "as a quantity. If they are labels, choose the multinomial family."
        )
        yield Notice("few_values", message, (rows.outcome.name,))


def _collinear(linear: LinearFitter, most: int = 3) -> Iterator[Notice]:
    """Groups of variables in which the others all but determine one, found from its variance inflation."""
    rows, encoding = linear.rows, linear.rows.encoding
    kept = np.arange(len(encoding.terms)) < len(encoding.variables)
    fit = linear.fit(kept)
    root = (
        linear.covariance_root(kept)[1:, 0]
        * rows.moments.lengths[:-1, None]
        / np.sqrt(linear.dispersion(fit))
    )
    # Adjusted, because with few rows any column is nearly a combination of the others.
    inflation = (
        np.vecdot(root, root) * (rows.n - fit.rank) / (rows.n - 1) * (encoding.widths[encoding.owner] == 1)
    )
    for _ in range(most):
        j = int(inflation.argmax())
        if inflation[j] < 1 / (1 - COLLINEAR_R2):
            return
        weights = np.abs(root @ root[j]) / (root[j] @ root[j])
        group = [i for i in np.argsort(-weights) if weights[i] > 0.1 and i != j]
        name, *others = dict.fromkeys(encoding.terms[encoding.owner[i]] for i in (j, *group))
        message = (
            f"{quote(name)} is nearly a combination of {listing(others) or 'the other variables'} (variance "
            f"inflation {root[j] @ root[j]:,.0f}). Methods may keep any of them in place of another."
        )
        yield Notice("collinear", message, (name, *others))
        inflation[[j, *group]] = 0
