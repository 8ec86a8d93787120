"""A Family: all that depends on the kind of outcome, so that nothing else need ask.

A subclass must give the five names at the top and the abstract methods. The defaults of the rest
are those of a quantity with one equation and a dispersion of 1.

`scores` are values of the linear predictor, by model, equation and row. `means` are what they predict: by
model, then a row for the mean or for each class's probability. An *error* is a deviance per row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from ..fitting import Batch, Fit, Fitter, LeastSquares
from ..fitting.losses import Loss
from ..fitting.separation import COMPLETE
from ..fitting.tails import UPPER_TAIL, log_p_chi2
from ..reading.codes import Level
from ..rows import LoadedRows, Rows, RowSets
from ..rows.row_sets import sets_at_once
from ..splitting import AtRandom, Splitter
from ..support.arrays import Floats, Ints, Mask
from ..support.errors import Notice, VarsiftError, listing, quote
from ..support.formatting import number
from ..terms import Encoding
from .calibration import Calibration, mean_by_tenths
from .outcome import Outcome
from .scored import Scored, averaged_within
from .survival import Baseline

LEAKING_R2 = 0.99
TINY_MEAN = 1e-300


@dataclass(frozen=True)
class Family(ABC):
    """A frozen value: the kind of regression, together with the outcome as it reads it."""

    outcome: Outcome

    name: ClassVar[str]
    title: ClassVar[str]  # for choosing it
    regression: ClassVar[str]  # its models, in a sentence
    link: ClassVar[str]
    r_call: ClassVar[str]  # fits the formula {} to the data frame d

    # Reading the outcome

    takes_event: ClassVar[bool] = False  # whether the user chooses a level to set against the rest
    partner_role: ClassVar[str | None] = None  # the option of Problem that names the outcome's second column
    splitter: ClassVar[Splitter] = AtRandom()

    @classmethod
    def of(cls, outcome: Outcome, numeric: bool) -> Family:
        """The family for this column, or a refusal. `numeric` is whether it holds uncut numbers."""
        if not numeric or outcome.event is not None:
            raise VarsiftError(
                f"The {cls.name} family needs {quote(outcome.name)} as numbers, not as labels."
            )
        return cls(Outcome(outcome.name))

    def read(self, cells: pd.Series, partner: pd.Series | None) -> tuple[Floats, Floats | None]:
        """The rows' `y` and `exposure`, with NaN for a gap; or a refusal of impossible values."""
        return self.outcome.read(cells), None

    @classmethod
    def likely_partner(cls, frame: pd.DataFrame, target: str) -> str | None:
        return None

    @classmethod
    def suggestion(cls, frame: pd.DataFrame, target: str) -> Notice | None:
        """If nobody chose a family, and the outcome looks like this one's."""
        return None

    def guesses(self) -> list[Notice]:
        """If nobody chose the event, and it is in doubt."""
        return []

    def tally(self, rows: Rows) -> str:
        """A sentence on what the rows' outcomes come to, by which to check that they are read rightly."""
        return ""

    @classmethod
    def label_columns(cls, target: str) -> list[str]:
        """The columns that it takes as they are written, whatever they look like."""
        return []

    @property
    def may_be_logged(self) -> bool:
        return False

    @property
    def classes(self) -> tuple[Level, ...]:
        """What it tells apart, the baseline first."""
        return ()

    def class_sizes(self, rows: Rows) -> dict[Level, int]:
        return {}

    # Fitting

    least_squares: ClassVar[bool] = False  # if so, the rows' moments are all that a fit needs
    least_squares_link: ClassVar[str | None] = None  # that reads a least-squares fit of it, if any does
    classifiers: ClassVar[tuple[str, ...]] = ()  # ways to classify it by least squares
    compared_classifiers: ClassVar[tuple[str, ...]] = ()  # those that differ enough to compare by default
    has_intercept: ClassVar[bool] = True  # if not, the fitters still have one, which stays at 0
    tree_criterion: ClassVar[str | None] = "squared_error"  # scikit-learn's name, if it has one
    quick_subsets: ClassVar[int] = 10  # terms, up to which best subsets takes little time

    @abstractmethod
    def fitter(self, rows: Rows, term_of: Ints | None = None) -> Fitter: ...

    def sets_at_once(self, rows: Rows) -> int:
        """How many sets of about these rows are worth stacking."""
        return sets_at_once(rows, self.equations)

    def stacked_models(self, sets: RowSets, rows: Rows, kept: Mask) -> Batch | None:
        """That model on those of the sets that can be fitted together. `rows` are all the rows."""
        return None

    @abstractmethod
    def penalised_loss(self, sets: Sequence[Rows]) -> Loss: ...

    @abstractmethod
    def null_deviance(self, rows: Rows) -> float: ...

    def responses(self, rows: Rows) -> Floats:
        """What `means` are the means of: a row for each of theirs."""
        return rows.y[None]

    def response_weights(self, rows: Rows) -> Floats | None:
        return rows.weights

    def linearised(self, rows: Rows) -> list[Rows]:
        """With outcomes on which least squares shows roughly what goes with this one."""
        return [rows]

    def unpenalised_fit(self, rows: Rows) -> Fitter | None:
        """A fitter, if terms that no penalty holds back could run to infinity."""
        return self.fitter(rows)

    def wald_log_p(self, z: Floats, df_residual: int) -> Floats:
        return log_p_chi2(z**2, np.ones(1, dtype=int))

    def critical_value(self, df_residual: int) -> float:
        """Standard errors to each side, in a 95% interval."""
        return float(special.ndtri(UPPER_TAIL))

    def effect_unit(self, rows: Rows) -> float:
        """What a term's effect is measured in, on the scale of the scores."""
        return 1.0

    # Predicting

    gives_intervals: ClassVar[bool] = False  # whether a new outcome lies within ± a margin of its mean
    estimator_type: ClassVar[str] = "regressor"  # to scikit-learn

    @abstractmethod
    def inverse_link(self, scores: Floats) -> Floats:
        """The means."""

    @abstractmethod
    def errors(self, means: Floats, rows: Rows) -> Floats:
        """Each model's deviance per row, on these rows together."""

    def new_errors(self, predict: Callable[[Rows], Floats], rows: Rows, training: Rows) -> Floats:
        """The same, on rows that the models did not see. `predict` gives their means on any rows."""
        return self.errors(predict(rows), rows)

    def concordances(self, means: Floats, rows: Rows) -> Floats:
        """Each model's, if the family has a `concordance_name`."""
        raise NotImplementedError

    def squared_misses(self, means: Floats, rows: Rows) -> Floats:
        """By row, for one model."""
        return ((self.responses(rows) - means) ** 2).sum(0)

    def decide(self, means: Floats, exposure: Floats | None) -> Floats | Ints:
        """One model's prediction for each row."""
        return means[0]

    def prediction_table(self, means: Floats, predicted: Floats | Ints, prefix: str = "p") -> pd.DataFrame:
        """One model's columns of predictions. Any beyond the first have the prefix."""
        return pd.DataFrame({"prediction": predicted})

    def textbook_margins(self, stats: Mapping[str, float], root: Floats, centred: Floats) -> Floats | None:
        """Half of each row's 95% prediction interval, if theory gives one. `root` is the covariance's."""
        return None

    def in_own_units(self, values: Floats) -> Floats:
        """From the scale on which the outcome is modelled."""
        return values

    def smearing(self, training: Scored) -> float:
        """If the outcome is logged, the factor from a prediction in its own units to its mean."""
        return 1.0

    def baseline(self, training: Scored) -> Baseline | None:
        """What turns its means into survival at chosen times, if the outcome has a second column."""
        return None

    # Refitting in R

    def r_outcome(self, rows: Rows) -> dict[str, Floats]:
        """The outcome's columns, by name."""
        return {self.outcome.name: self.in_own_units(rows.y)}

    def r_formula(self, outcome: Sequence[str], terms: str) -> str:
        """`outcome` has those columns' identifiers."""
        return f"{outcome[0]} ~ {terms}"

    def r_ending(self) -> list[str]:
        """Any lines of R after the fit."""
        return []

    def r_setup(self, identifier: str) -> list[str]:
        """Any lines of R that the outcome needs before the fit."""
        return []

    # Measuring, and the words for it

    r2_name: ClassVar[str] = "deviance R²"
    concordance_name: ClassVar[str | None] = None  # if that, and not R², is the figure that its field reads
    ratio_name: ClassVar[str | None] = None  # of a coefficient's exponential, if its field reads that
    loss_name: ClassVar[str] = "mean deviance"  # the measure that can be averaged and subtracted
    error_name: ClassVar[str] = "mean deviance"  # the measure that people read
    scatter_name: ClassVar[str] = "mean deviance"
    impurity_name: ClassVar[str] = "variance"
    criteria: ClassVar[Mapping[str, str]] = {"adj_r2": "adjusted deviance R²", "aic": "AIC", "bic": "BIC"}
    unitless_criteria: ClassVar[tuple[str, ...]] = ("adj_r2", "aic")  # a percentage of these has a meaning
    measure_names: ClassVar[Mapping[str, str]] = {"error": "mean deviance", "correlation": "correlation"}
    fit_charts: ClassVar[tuple[str, ...]] = ("residuals",)  # of the training rows; names in `charts.SCORED`
    prediction_chart: ClassVar[str] = "predicted_against_actual"  # of new rows
    residual_titles: ClassVar[tuple[str, str]] = "fitted value", "residual"
    residual_advice: ClassVar[str] = (
        "A shapeless band around zero is good. A curve asks for a spline, and a funnel for the outcome's log."
    )

    @property
    def headline_name(self) -> str:
        return self.concordance_name or self.r2_name

    @property
    def brief_error_name(self) -> str:
        """Beside its R², whose name has said the rest."""
        return self.error_name

    def loss(self, error: Any) -> Any:
        return error

    def shown_error(self, error: Any) -> Any:
        return self.loss(error)

    def r2(self, error: Any, null_error: float) -> Any:
        return 1 - error / null_error

    def yardstick(self, error: float, rows: Rows) -> float:
        """What a difference from a model of that error is small or large against."""
        return error

    def scatter(self, fitter: Fitter, fit: Fit) -> float:
        """What a fit leaves unexplained, in the outcome's own terms."""
        return float(self.shown_error(fit.deviance / fitter.n))

    def statistics(self, deviance: float, null_deviance: float, n: int) -> dict[str, float]:
        """Those that need no count of parameters, so that they suit any model."""
        return {"n": n, "deviance": deviance, "r2": float(self.r2(deviance / n, null_deviance / n))}

    def training_statistics(self, training: Scored) -> dict[str, float]:
        """Those that need the rows, if the outcome has a second column."""
        return {}

    def measures(self, parts: Sequence[Scored]) -> dict[str, float]:
        """Of accuracy on some folds, or on a test set. The first is the error."""
        return {"error": Scored.pooled(parts).error, "correlation": averaged_within(parts, _correlation)}

    def shown_measures(self, rows: Rows) -> Mapping[str, str]:
        """Those of `measure_names` that would not mislead on these rows."""
        return self.measure_names

    def calibrations(self, parts: Sequence[Scored]) -> list[Calibration]:
        """Of the folds' predictions together: one, or one for each of several classes."""
        pooled = Scored.pooled(parts)
        exposure = np.ones(len(pooled.actual)) if pooled.exposure is None else pooled.exposure
        groups = mean_by_tenths(pooled.means[-1], pooled.actual / exposure, exposure * pooled.row_weights)
        return [Calibration(self.calibration_title, groups, self.calibration_slope(pooled))]

    @property
    def calibration_title(self) -> str:
        return self.mean_title

    def calibration_slope(self, scored: Scored) -> float:
        """Of the outcome on the predictions' scores (Cox, 1958). Below 1, they are too extreme."""
        scores = self.scores_of(scored.means[-1])[:, None]
        rows = LoadedRows(
            Encoding.of_numbers(["score"]), scores, scored.actual, scored.weights, None, scored.exposure
        )
        fit = self.fitter(rows).fit(np.ones(1, dtype=bool))
        return float(fit.coefficients[1, 0]) if fit.rank and not fit.separation else np.nan

    def scores_of(self, means: Floats) -> Floats:
        """The link itself."""
        return np.log(np.maximum(means, TINY_MEAN)) if self.link == "log" else means

    @property
    def equation_names(self) -> list[Any]:
        return [self.outcome.name]

    @property
    def equations(self) -> int:
        return len(self.equation_names)

    @property
    def mean_title(self) -> str:
        """What an axis of its means is called."""
        return self.outcome.name

    @property
    def estimate_name(self) -> str:
        """What its field reports of a coefficient."""
        return self.ratio_name or "coefficient"

    def as_estimate(self, coefficients: Floats) -> Floats:
        return coefficients

    def events(self, rows: Rows) -> Floats | None:
        """By equation and row, if the outcome is of events."""
        return None

    def observed(self, rows: Rows) -> Floats | None:
        """Each row's outcome on that axis, if it can be shown there."""
        return self.in_own_units(rows.y)

    def residuals(self, scored: Scored) -> Floats:
        return scored.actual - scored.predicted

    @property
    def prediction_title(self) -> str:
        return f"Predicted {quote(self.outcome.name)}"

    def prediction_text(self, prediction: Any) -> str:
        return number(prediction, 4)

    def node_text(self, means: Sequence[float], impurity: float) -> tuple[str, str]:
        """What a node of a tree predicts, and how mixed its rows are."""
        return f"mean {number(means[0])}", f"SD {number(impurity**0.5)}"

    # Checking

    def effective_rows(self, rows: Rows) -> tuple[int, str]:
        """What limits how many slopes can be estimated: how many there are, and of what."""
        return rows.n, "rows"

    def separation_cause(self, fitter: Fitter, kept: Mask) -> str:
        """A sentence on why some of that fit's coefficients run to infinity."""
        names = list(compress(fitter.rows.encoding.names, fitter.separating(kept)))
        which = "every row" if fitter.fit(kept).deviance < COMPLETE else "some rows"
        verb = "separates" if len(names) == 1 else "together separate"
        outcome = quote(self.outcome.name)
        return f"{listing(names)} {verb} the outcome {outcome}: for {which}, it can be told without error."

    def leaks(self, rows: Rows, log_odds_against_luck: float) -> tuple[Mask, str]:
        """The variables that give the outcome away by themselves, and what each does."""
        fitter, variables = LeastSquares(rows), np.arange(len(rows.encoding.variables))
        deviance, rank = fitter.trials(np.zeros_like(rows.forced), variables)
        log_p = fitter.inference.test(fitter.null_deviance - deviance, rank, deviance, rank)[1]
        found = (fitter.inference.adj_r2(deviance, rank) > LEAKING_R2) & (-log_p > log_odds_against_luck)
        return found, f"explains over {LEAKING_R2:.0%} of the variance of {quote(self.outcome.name)}"

    def notices(self, rows: Rows) -> Iterator[Notice]:
        """What is amiss with the outcome."""
        return iter(())

    def doubts(self, distinct: pd.Series, n: int) -> Iterator[Notice]:
        """Why this may be the wrong family, if nobody chose it. `distinct` has the outcome's values."""
        return iter(())

    def residual_checks(self, scored: Scored) -> dict[str, float]:
        """p-values against what the family assumes."""
        return {}

    term_checks_meaning: ClassVar[str] = ""

    def term_checks(self, rows: Rows, kept: Mask) -> pd.DataFrame | None:
        """If it assumes something of each term: the statistic, df and p against that."""
        return None

    def textbook_summary(self, fitter: Fitter, X: Floats, start: Floats, names: list[str]) -> str:
        """From statsmodels. `X` has its ones, and `start` is our own fit."""
        raise VarsiftError(f"There is no textbook summary for the {self.name} family. Use the R script.")


def _correlation(part: Scored) -> float:
    """A constant prediction has none."""
    if len(part.actual) < 3 or not np.ptp(part.actual):
        return np.nan
    if not np.ptp(part.predicted):
        return 0.0
    a, b = part.actual, part.predicted
    return part.covariance(a, b) / (part.covariance(a, a) ** 0.5 * part.covariance(b, b) ** 0.5)
