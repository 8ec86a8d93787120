"""One fitted model: what it kept, how it fits, and its predictions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, compress
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy import special

from . import model_file
from .arrays import Floats, Mask
from .data.encoding import Encoding
from .data.new_rows import read_new_rows
from .data.outcome import Outcome
from .data.reading import Source, Table, read_table, table_from
from .data.rows import Rows
from .errors import Notice, VarsiftError, quote
from .families import Fitter
from .families.aliasing import Relations
from .families.report import Uncertainty, error_statistics, fit_notices, fit_statistics
from .families.tails import log_p_chi2, log_p_f, p_value
from .predictors import Equations, Predictor

STEP_COLUMNS = ["knob", "action", "term", "size", "score"]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Self-contained: its encoding covers only the terms that it needs, and it predicts without `rows`."""

    outcome: Outcome
    encoding: Encoding
    predictor: Predictor
    ranges: Floats  # each variable's least and greatest training value
    term_effects: Floats
    stats: Mapping[str, float]
    uncertainty: Uncertainty | None = None  # only maximum-likelihood fits have one
    notices: tuple[Notice, ...] = ()
    description: str = "Chosen variables"
    trace: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=STEP_COLUMNS))
    rows: Rows | None = None  # the training rows, in the problem's encoding; never saved
    find_margin: Callable[[], float] | None = None  # if the terms were selected: see `margin`
    relations: Relations | None = None  # that new rows must keep, if its columns depend on one another

    @classmethod
    def of(cls, rows: Rows, predictor: Predictor, stats: Mapping[str, float]) -> "Model":
        """The first rule of a predictor that was fitted to the rows."""
        terms = rows.encoding.with_parents(predictor.kept[0])
        return cls(
            rows.outcome,
            rows.encoding.only(terms),
            predictor.only(rows.encoding, terms),
            rows.ranges[terms[: len(rows.encoding.variables)]],
            predictor.effects(rows)[0, terms],
            stats,
            rows=rows,
        )

    @classmethod
    def scored(cls, rows: Rows, predictor: Predictor) -> "Model":
        """A model that is not a maximum-likelihood fit, with the statistics that still apply."""
        deviance = float(predictor.errors(rows)[0]) * rows.n
        model = cls.of(rows, predictor, error_statistics(rows, deviance, rows.null_deviance))
        terms = rows.encoding.with_parents(predictor.kept[0])
        return replace(model, relations=Relations.of_empty_cells(rows, terms))

    @classmethod
    def fitted(cls, fitter: Fitter, kept: Mask) -> "Model":
        """The maximum-likelihood fit of some terms."""
        fit = fitter.fit(kept)
        predictor = Equations.of_fits(fitter, [kept])
        model = cls.of(fitter.rows, predictor, fit_statistics(fitter, fit))
        return replace(
            model,
            uncertainty=Uncertainty.of(fitter, kept),
            relations=Relations.of_fit(fitter.rows, kept, fit.estimable),
            notices=tuple(fit_notices(fitter, kept)),
        )

    def __repr__(self) -> str:
        return f"<Model of {self.outcome.name!r}: {self.description}; {self.selected}>"

    @property
    def selected(self) -> list[str]:
        return list(compress(self.encoding.terms, self.predictor.kept[0]))

    @property
    def link(self) -> str | None:
        """What turns its equations into predictions. A tree has none."""
        return getattr(self.predictor, "link", None)

    @property
    def effects(self) -> pd.Series:
        """By selected term: the standardised coefficient, or an unsigned size where there are several."""
        return pd.Series(self.term_effects[self.predictor.kept[0]], self.selected, dtype=float, name="effect")

    @property
    def importance(self) -> pd.Series:
        return self.effects.abs().rename("importance")

    @property
    def coefficients(self) -> pd.Series | pd.DataFrame | None:
        """In the data's units. NaN for an aliased column, and infinite for one that separates the classes."""
        if not isinstance(self.predictor, Equations):
            return None
        frame = pd.DataFrame(self._estimates, list(self.encoding.columns), self.equation_names)
        needed = np.r_[True, self.predictor.kept[0][self.encoding.owner]] | self._estimates.any(1)
        return frame[needed] if frame.shape[1] > 1 else frame[needed].iloc[:, 0].rename("coefficient")

    @property
    def typical_values(self) -> Floats:
        """A plausible value of each numeric variable: its training mean, or for a tree its mid-range."""
        if not isinstance(self.predictor, Equations):
            return self.ranges.mean(1)
        return self.predictor.centre[self.encoding.starts[: len(self.ranges)]]

    @cached_property
    def margin(self) -> float | None:
        """Half the width of a selected model's 95% prediction intervals, from its out-of-fold errors.

        None if nothing was selected, so that the textbook's hold; NaN if it cannot be cross-validated.
        """
        return self.find_margin() if self.find_margin else None

    def table(self) -> pd.DataFrame:
        """A row per coefficient. A maximum-likelihood fit adds Wald tests and 95% intervals.

        They hold only as if these variables had been chosen in advance.
        """
        if not isinstance(self.predictor, Equations):
            raise VarsiftError("A tree has no coefficients. See its `importance` instead.")
        index = pd.MultiIndex.from_product(
            [self.encoding.columns, self.equation_names], names=["column", "class"]
        )
        estimate = self._estimates.ravel()
        table = pd.DataFrame(
            {"estimate": estimate}, index if len(self.equation_names) > 1 else index.droplevel(1)
        )
        if self.uncertainty is None:
            return table[(estimate != 0) | (np.arange(len(table)) < len(self.equation_names))]
        root = self.encoding.in_data_units(self.predictor.centre, self.uncertainty.root)
        se = np.where(np.isfinite(estimate), np.linalg.norm(root, axis=2).ravel(), np.nan)
        statistic, one = estimate / se, np.ones(1, dtype=int)
        df = one * int(self.stats["df_residual"])
        log_p = log_p_chi2(statistic**2, one) if self.outcome.classes else log_p_f(statistic**2, one, df)
        margin = self._quantile * se
        return table.assign(
            se=se, statistic=statistic, p=p_value(log_p), lower=estimate - margin, upper=estimate + margin
        )

    def predict(self, data: Table | pd.DataFrame) -> pd.DataFrame:
        """A row for each of the data's, in order. Where there can be no prediction, `flags` says why."""
        table = self.encoding.habits.applied(table_from(data))
        rows, usable, flags = read_new_rows(table, self.encoding, self.outcome, self.ranges)
        for breaking, reason in self.relations.broken(rows) if self.relations else ():
            flags[usable & breaking] += f"{reason}; "
            usable &= ~breaking
        scores = self.predictor.predict(rows)[0]
        if classes := self.outcome.classes:
            winners = self.predictor.classify(scores)
            flags[usable & (winners < 0)] += "no class wins outright; "
            labels = (
                pd.array(classes) if len(set(map(type, classes))) == 1 else pd.array(classes, dtype=object)
            )
            result = pd.DataFrame({"prediction": labels.take(winners, allow_fill=True)})
            prefix = {"pairwise": "votes", "membership": "membership"}.get(self.link or "", "p")
            for label, score in zip(classes, scores.round() if self.link == "pairwise" else scores):
                result[f"{prefix}_{label}"] = score
        else:
            result = pd.DataFrame({"prediction": scores[0]})
            if (margins := self._margins(rows)) is not None:
                result = result.assign(lower=scores[0] - margins, upper=scores[0] + margins)
                flags[usable & np.isnan(margins)] += "no interval: too few rows to cross-validate the model; "
        result = result.where(pd.Series(usable), axis=0).set_axis(flags.index)
        return result.assign(flags=flags.str.removesuffix("; ").astype(str).to_numpy())

    def read_rows(self, source: Source, **options: Any) -> Table:
        """A file of rows to predict, with every row kept, and read as the training file was.

        The options are those of `read_table`.
        """
        return self.encoding.habits.applied(read_table(source, verbatim=True, **options))

    def as_classifier(self, kind: str, abstain: bool = False) -> "Model":
        """Least squares on the selected terms as a classifier: by "membership", or by "pairwise" votes."""
        rows, kept = self.training()
        predictor = Equations.classifier(rows, kept, kind, abstain)
        winners = predictor.classify(predictor.predict(rows)[0])
        stats = {
            "n": rows.n,
            "accuracy": float(np.mean(winners == rows.y)),
            "abstained": float(np.mean(winners < 0)),
        }
        description = f"{self.description}, as a {kind} classifier"
        voter = Model.of(rows, predictor, stats)
        return replace(voter, description=description, trace=self.trace, relations=self.relations)

    def training(self) -> tuple[Rows, Mask]:
        """The training rows in the problem's encoding, and which of its terms are selected."""
        if self.rows is None:
            raise VarsiftError(
                "That needs the training rows, which a saved model does not hold. Fit it again."
            )
        selected = set(self.selected)
        return self.rows, np.array([term in selected for term in self.rows.encoding.terms])

    def own_rows(self) -> Rows:
        """The training rows in this model's own encoding."""
        rows, kept = self.training()
        used = rows.encoding.with_parents(kept)[: len(rows.encoding.variables)]
        return Rows.of(self.encoding, self.outcome, kept[:0], rows.values[:, used], rows.y)

    def fitted_values(self) -> Floats:
        """By class and training row: the scores, or in the place of classes the fitted mean."""
        return self.predictor.predict(self.own_rows())[0]

    def to_json(self) -> str:
        return model_file.write(self)

    def save(self, path: str | PathLike[str]) -> None:
        """As versioned JSON that holds no training rows."""
        try:
            Path(path).write_text(self.to_json(), encoding="utf-8")
        except OSError as error:
            raise VarsiftError(f"Cannot write {quote(path)}: {error.strerror}.") from error

    def _margins(self, rows: Rows) -> Floats | None:
        """Half of each row's prediction interval: never less than the textbook's, where there is one."""
        margins = [] if self.margin is None else [np.full(rows.n, self.margin)]
        if self.uncertainty and isinstance(self.predictor, Equations):
            root = self.uncertainty.root[:, 0]
            spread = root[0] + (rows.X - self.predictor.centre) @ root[1:]
            margins.append(self._quantile * np.sqrt(self.stats["sigma"] ** 2 + np.vecdot(spread, spread)))
        return np.max(margins, axis=0) if margins else None

    @property
    def _quantile(self) -> float:
        return (
            special.ndtri(0.975)
            if self.outcome.classes
            else special.stdtrit(self.stats["df_residual"], 0.975)
        )

    @property
    def equation_names(self) -> list[Any]:
        classes, link = self.outcome.classes, self.link
        if link == "pairwise":
            return [f"{a} vs {b}" for a, b in combinations(classes, 2)]
        return list(classes if link == "membership" else classes[1:]) or [self.outcome.name]

    @cached_property
    def _estimates(self) -> Floats:
        assert isinstance(self.predictor, Equations)
        centre = self.predictor.centre
        estimates = self.encoding.in_data_units(centre, self.predictor.coefficients[0])
        if self.uncertainty:
            escape = self.encoding.in_data_units(centre, self.uncertainty.escape)
            escape[0, np.abs(escape[0]) < 1e-3] = 0  # the slopes' escape may cancel the intercept's
            estimates = np.where(escape == 0, estimates, np.copysign(np.inf, escape))
            estimates[self.uncertainty.aliased] = np.nan
        return estimates


def load_model(source: str | PathLike[str] | IO[bytes] | IO[str]) -> Model:
    """A model that `Model.save` wrote, from a path or a file object."""
    try:
        content = Path(source).read_bytes() if isinstance(source, str | PathLike) else source.read()
    except OSError as error:
        raise VarsiftError(f"Cannot read {quote(source)}: {error.strerror}.") from error
    with model_file.damage_reported():
        model = Model(**model_file.read(content))
        # Use every part now, so that a file whose parts do not fit fails here and not later.
        model.predict(pd.DataFrame(np.nan, [0], list(model.encoding.variables)))
        _ = model.effects, model.coefficients is None or model.table()
    return model
