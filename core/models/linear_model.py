"""A model with coefficients."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..families import Family
from ..fitting import Fitter, with_intercept
from ..fitting.aliasing import Relations
from ..fitting.robust import Jackknifed
from ..fitting.tails import critical_t, log_p_t, p_value
from ..fitting.term_tests import term_tests
from ..rows import Rows
from ..support.arrays import Floats, Mask
from ..support.errors import VarsiftError
from ..support.progress import stage
from ..support.stored import with_arrays
from .classifiers import CLASSIFIERS, LINKS, least_squares_classifier
from .fit_notices import fit_notices, untestable_notices
from .linear_predictor import LinearPredictor
from .model import Model
from .paper import PaperRows

HALVES_SHARE = 0.15  # of the work for a paper's table


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Of a fit's coefficients, in the predictor's form. Arrays run over the intercept, then the columns."""

    root: Floats  # times its transpose, the covariance
    aliased: Mask
    separation: Floats  # the direction in which coefficients run to infinity, or zeros
    df: int | None = None  # of the t distribution, for a jackknife's covariance or an estimated dispersion
    untestable: Mask | None = None  # the columns of terms that have too many for the groups
    own_df: Floats | None = None  # of each coefficient in the data's units: fewer if few groups carry it

    @classmethod
    def of(cls, fitter: Fitter, kept: Mask) -> Uncertainty | None:
        """None if it would need rows that are not at hand."""
        fit, used = fitter.fit(kept), with_intercept(kept[fitter.term_of])
        direction = fit.separation.direction if fit.separation else np.zeros_like(fit.coefficients)
        aliased = ~with_intercept(fit.estimable)
        if fitter.rows.are_exchangeable:
            root = fitter.covariance_root(kept)
            return cls(root[used], aliased[used], direction[used], fitter.inference.estimated_df)
        if not fitter.rows.in_memory:
            return None
        robust = Jackknifed(fitter, kept)
        untestable = np.r_[False, robust.untestable[fitter.term_of]]
        return cls(
            robust.root[used],
            aliased[used],
            direction[used],
            robust.df,
            untestable[used],
            robust.coefficient_df[used],
        )

    def df_of_rows(self, X: Floats) -> int | Floats | None:
        """Of each row's score: the fewest of any coefficient that it takes, such as its own level's."""
        if self.own_df is None:
            return self.df
        return np.where(np.c_[np.ones(len(X)), X] != 0, self.own_df[:, 0], np.inf).min(1)

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Model):
    kind = "linear"

    predictor: LinearPredictor
    uncertainty: Uncertainty | None = None  # only maximum-likelihood fits have one

    @classmethod
    def of_fit(cls, family: Family, fitter: Fitter, kept: Mask, **fields: Any) -> Self:
        """The maximum-likelihood fit of some terms."""
        fit = fitter.fit(kept)
        return cls.of(
            fitter.rows,
            LinearPredictor.of_fits(family, fitter, [kept]),
            family.statistics(float(fit.deviance), fitter.null_deviance, fitter.n) | fitter.statistics(fit),
            uncertainty=Uncertainty.of(fitter, kept),
            relations=Relations.of_fit(fitter.rows, kept, fit.estimable),
            notices=(*fit_notices(family, fitter, kept), *untestable_notices(fitter, kept)),
            **fields,
        )

    @classmethod
    def classifier_of(cls, model: Model, kind: str, abstain: bool) -> Self:
        rows, kept = model.training()
        predictor = least_squares_classifier(model.family, rows, kept, kind, abstain)
        measures = model.family.measures([predictor.scored(rows)])
        return cls.of(
            rows,
            predictor,
            {"n": rows.n} | {name: float(measures[name]) for name in ("accuracy", "abstained")},
            description=f"{model.description}, as a {kind} classifier",
            trace=model.trace,
            relations=model.relations,
        )

    @classmethod
    def restored(cls, family: Family, body: Mapping[str, Any], **fields: Any) -> Self:
        stored, kept = body["predictor"], np.array([body["kept"]], dtype=bool)
        centre = np.array(stored["centre"], dtype=float)
        if len(centre) != fields["encoding"].n_columns:  # a few bytes can describe a design too large to hold
            raise ValueError("the coefficients are not those of the terms")
        kind = ({family.link: LinearPredictor} | LINKS)[stored["link"]]
        options = {"abstain": stored["abstain"]} if stored["link"] in CLASSIFIERS else {}
        predictor = kind(family, centre, np.array([stored["coefficients"]], dtype=float), kept, **options)
        uncertainty = Uncertainty(**with_arrays(body["uncertainty"])) if body["uncertainty"] else None
        return cls(predictor=predictor, uncertainty=uncertainty, **fields)

    @property
    def link(self) -> str:
        return self.predictor.link

    @property
    def regression(self) -> str:
        return self.predictor.regression

    @property
    def is_ordinary_fit(self) -> bool:
        return self.uncertainty is not None

    @property
    def coefficients(self) -> pd.Series | pd.DataFrame:
        frame = pd.DataFrame(self._estimates, list(self.encoding.columns), self.predictor.equation_names)
        needed = with_intercept(self.predictor.kept[0][self.encoding.term_of]) | self._estimates.any(1)
        needed[0] = self.family.has_intercept
        return frame[needed] if frame.shape[1] > 1 else frame[needed].iloc[:, 0].rename("coefficient")

    def table(self) -> pd.DataFrame:
        table = self._table().iloc[0 if self.family.has_intercept else 1 :]
        if self.family.ratio_name:
            table = table.assign(ratio=self.family.as_estimate(table.estimate.to_numpy()))
        return table

    def _table(self) -> pd.DataFrame:
        equations, estimate = self.predictor.equation_names, self._estimates.ravel()
        index = pd.MultiIndex.from_product([self.encoding.columns, equations], names=["column", "class"])
        table = pd.DataFrame({"estimate": estimate}, index if len(equations) > 1 else index.droplevel(1))
        if self.uncertainty is None:
            is_intercept = np.arange(len(table)) < len(equations)
            return table[is_intercept | (estimate != 0)]
        root = self.encoding.in_data_units(self.predictor.centre, self.uncertainty.root)
        se = np.where(np.isfinite(estimate), np.linalg.norm(root, axis=2).ravel(), np.nan)
        if self.uncertainty.untestable is not None:
            se[np.repeat(self.uncertainty.untestable, len(equations))] = np.nan
        statistic = estimate / np.where(se > 0, se, np.nan)
        own_df = self.uncertainty.own_df
        log_p, critical = self._reference(
            statistic, self.uncertainty.df if own_df is None else own_df.ravel()
        )
        p, margin = p_value(log_p), critical * se
        return table.assign(se=se, statistic=statistic, p=p, lower=estimate - margin, upper=estimate + margin)

    def paper_table(self, resamples: int | None = None, stability: Floats | None = None) -> pd.DataFrame:
        rows, kept = self.training()
        kept = rows.encoding.with_parents(kept)
        table = PaperRows(rows, self.predictor, np.ones_like(kept) if self.repeats else kept)
        if not self.repeats:
            return table.of_fixed_model(self._slopes(kept), self._term_p())
        full = None
        if self.link == self.family.link and not rows.wide:
            full = LinearModel.of_fit(self.family, self.family.fitter(rows), np.ones_like(kept))
        count = self.repeats.usual_bootstraps if resamples is None else resamples
        is_resampled = count > 0 and rows.in_memory
        if is_resampled and stability is None:
            with stage(0, HALVES_SHARE), suppress(VarsiftError):
                stability = self.repeats.stability()
        table.add_selected(self._slopes(kept)[..., 0], kept, stability)
        if is_resampled and (unshrunk := self._unshrunk()):
            with stage(HALVES_SHARE, 1):
                prefix = "" if unshrunk is self else "refit_"
                table.add_bootstrapped(prefix, unshrunk._slopes(kept)[..., 0], self.repeats, count)
        return table.beside(full._slopes(np.ones_like(kept)), full._term_p()) if full else table.alone()

    def _unshrunk(self) -> LinearModel | None:
        """The ordinary fit of its terms, unless that is the full model, of another kind, or saturated."""
        if self.is_ordinary_fit:
            return self
        rows, kept = self.training()
        kept = rows.encoding.with_parents(kept)  # a lasso may keep a product without them
        is_saturated = self.encoding.n_columns >= rows.n - 1
        if kept.all() or self.link != self.family.link or is_saturated:
            return None
        return LinearModel.of_fit(self.family, self.family.fitter(rows), kept)

    def _slopes(self, kept: Mask) -> Floats:
        """By design column of the problem, and equation: the estimate and the ends of its interval."""
        own = np.dstack([self._estimates, *np.full((2, *self._estimates.shape), np.nan)])
        if self.uncertainty:
            own = self._table()[["estimate", "lower", "upper"]].to_numpy().reshape(own.shape)
        columns = kept[self.training()[0].encoding.term_of]
        slopes = np.zeros((len(columns), *own.shape[1:]))
        slopes[columns] = own[1:]
        return slopes

    def _term_p(self) -> Floats:
        """By term of the problem."""
        rows, kept = self.training()
        if self.uncertainty is None:
            return np.full(len(kept), np.nan)
        statistic, df, log_p = (part[0] for part in term_tests(self.family.fitter(rows), kept))
        return np.where(np.isnan(statistic) | (df == 0), np.nan, p_value(log_p))

    def as_classifier(self, kind: str, abstain: bool = False) -> Model:
        return LinearModel.classifier_of(self, kind, abstain)

    @property
    def _central_values(self) -> Floats:
        by_term = np.split(self.predictor.centre, self.encoding.starts[1:])
        return np.array(
            [variable.typical(means) for variable, means in zip(self.encoding.variables, by_term)]
        )

    def confidence_band(self, rows: Rows) -> Floats | None:
        uncertainty, predictor = self.uncertainty, self.predictor
        if uncertainty is None or uncertainty.separation.any() or not predictor.has_signs:
            return None
        design = np.c_[np.full(rows.n, self.family.has_intercept), rows.X - predictor.centre]
        se = np.linalg.norm(design @ uncertainty.root[:, 0], axis=1)
        margins = self._reference(np.zeros(1), uncertainty.df_of_rows(rows.X))[1] * se
        ends = predictor.scores(rows) + np.array([-margins, margins])[:, None]
        return self.family.inverse_link(ends)[:, -1]

    def _reference(self, statistic: Floats, own_df: int | Floats | None) -> tuple[Floats, float | Floats]:
        """The statistics' log p, and the critical value."""
        if own_df is not None:
            return log_p_t(statistic, own_df), critical_t(own_df)
        df = int(self.stats["df_residual"])
        return self.family.wald_log_p(statistic, df), self.family.critical_value(df)

    def _margins(self, rows: Rows) -> Floats | None:
        """Never less than the textbook's, where there is one."""
        validated = super()._margins(rows)
        if self.uncertainty is None:
            return validated
        centred = rows.X - self.predictor.centre
        textbook = self.family.textbook_margins(self.stats, self.uncertainty.root, centred)
        if validated is None or textbook is None:
            return textbook if validated is None else validated
        return np.maximum(validated, textbook)

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"uncertainty": self.uncertainty.stored() if self.uncertainty else None}

    @cached_property
    def _estimates(self) -> Floats:
        if self.uncertainty is None:
            return self.predictor.in_data_units(self.encoding)
        estimates = self.predictor.in_data_units(self.encoding, self.uncertainty.separation)
        estimates[self.uncertainty.aliased] = np.nan
        return estimates
