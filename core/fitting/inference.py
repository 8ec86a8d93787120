"""Criteria and tests, as functions of a fit's deviance and rank."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..support.arrays import Floats, Ints
from .tails import log_p_chi2, log_p_f

CONVERGENCE = 1e-7  # separated fits whose deviances differ by less differ only in how far they have got
MANY_SLOPES = 10  # a model with no more keeps the textbook's tests
LEAST_SPENT, MOST_SPENT = 0.08, 2 / 3  # under the first, a test at 5% passes at most 6%


class Tests(NamedTuple):
    """By term. The statistic and log p are NaN where the groups are too few for a test."""

    statistic: Floats
    df: Ints
    log_p: Floats

    @classmethod
    def of(cls, stacked: Floats) -> Tests:
        """For ranking, so a term that has no test gets a p of 1."""
        return cls(stacked[0], stacked[1].astype(int), np.nan_to_num(stacked[2]))


def nested(
    deviance: Any, rank: Any, deviances: Floats, ranks: Ints
) -> tuple[Floats, Ints, tuple[Floats, Ints]]:
    """Between a model and each neighbour: the gain, its df, and the larger one's deviance and rank."""
    gain = (np.sign(ranks - rank) * (deviance - deviances)).clip(0)
    return gain, np.abs(ranks - rank), (np.minimum(deviances, deviance), np.maximum(ranks, rank))


@dataclass(frozen=True)
class Inference(ABC):
    """Each field is a number, or has one for each of several row sets."""

    n: Any
    null_deviance: Any
    adj_r2_key: ClassVar[str] = "adj_r2"  # among a model's statistics
    is_exact: ClassVar[bool] = False  # whether its tests hold however few the rows are

    def take(self, sets: Any) -> Self:
        return replace(self, **{name: value[sets] for name, value in vars(self).items() if np.ndim(value)})

    @property
    def estimated_df(self) -> int | None:
        """Of the dispersion, if one estimate of it serves all the models."""
        return None

    @abstractmethod
    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats: ...

    @abstractmethod
    def information(self, deviance: Floats, rank: Ints, penalty: Any) -> Floats:
        """-2 log likelihood plus the penalty per parameter, on R's scale: AIC for 2, BIC for log n."""

    @abstractmethod
    def scale(self, deviance: Any, rank: Any, gain: Any = 0.0) -> Any:
        """What makes a gain chi-squared when divided by it, given the larger model's deviance and rank."""

    @abstractmethod
    def refer(self, chi_squared: Floats, df: Ints, rank: Any) -> tuple[Floats, Floats]:
        """The statistic to show, which is F if the scale is an estimate, and its log p."""

    def test(self, gain: Floats, df: Ints, deviance: Floats, rank: Ints) -> tuple[Floats, Floats]:
        """The statistic and log p of a fall in deviance, given the larger model's deviance and rank."""
        return self.refer(gain / self.scale(deviance, rank, gain), df, rank)

    def crowding(self, deviance: Any, rank: Any) -> Any:
        """By how much a model's many slopes inflate the textbook's statistics."""
        return 1.0


@dataclass(frozen=True)
class NormalTheory(Inference):
    log_weights: float = 0.0  # their sum, which is a constant of the likelihood
    is_exact = True

    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats:
        return 1 - deviance * ((self.n - 1) / self.null_deviance) / np.maximum(self.n - 1 - rank, 1)

    def information(self, deviance: Floats, rank: Ints, penalty: Any) -> Floats:
        return self.n * (np.log(2 * np.pi * deviance / self.n) + 1) - self.log_weights + penalty * (rank + 2)

    def scale(self, deviance: Any, rank: Any, gain: Any = 0.0) -> Any:
        return deviance / np.maximum(self.n - 1 - rank, 1)

    def refer(self, chi_squared: Floats, df: Ints, rank: Any) -> tuple[Floats, Floats]:
        statistic = chi_squared / np.maximum(df, 1)
        return statistic, log_p_f(statistic, df, self.n - 1 - rank)


@dataclass(frozen=True)
class LikelihoodTheory(Inference):
    """With a dispersion above 1 it is quasi-likelihood (McCullagh and Nelder, 1989): tests are F tests."""

    saturated: Any  # the log likelihood of a perfect fit
    equations: int
    intercepts: int
    dispersion: Any = 1.0
    dispersion_df: Any = 0

    def with_dispersion(self, estimate: Any, df: Any) -> Self:
        return replace(self, dispersion=np.maximum(estimate, 1.0), dispersion_df=df)

    @property
    def estimated_df(self) -> int | None:
        return int(self.dispersion_df) if self.dispersion > 1 else None

    def adj_r2(self, deviance: Floats, rank: Ints) -> Floats:
        return 1 - (deviance + self.dispersion * rank) / self.null_deviance

    def information(self, deviance: Floats, rank: Ints, penalty: Any) -> Floats:
        return (deviance - 2 * self.saturated) / self.dispersion + penalty * (rank + self.intercepts)

    def scale(self, deviance: Any, rank: Any, gain: Any = 0.0) -> Any:
        """By the smaller model's deviance, so that a greater gain is always more significant."""
        return self.dispersion * self.crowding(deviance + gain, rank)

    def refer(self, chi_squared: Floats, df: Ints, rank: Any) -> tuple[Floats, Floats]:
        chi_squared = np.where(chi_squared > CONVERGENCE, chi_squared, 0.0)
        log_p, is_dispersed = log_p_chi2(chi_squared, df), self.dispersion > 1
        if not np.any(is_dispersed):
            return chi_squared, log_p
        f = chi_squared / np.maximum(df, 1)
        log_p = np.where(is_dispersed, log_p_f(f, df, self.dispersion_df), log_p)
        return np.where(is_dispersed, f, chi_squared), log_p


def inflation(rank: Any, information: Any) -> Any:
    """The `crowding` of a model with so many slopes, if each spends one unit of that information.

    It is to a likelihood ratio what n / (n − p) is to a residual variance. Sur, Chen and Candès (2019) show
    that the inflation is a plain factor. What counts as information is from simulation: see the manual.
    """
    spent = rank / np.maximum(information, CONVERGENCE)
    is_crowded = (rank > MANY_SLOPES) & (spent > LEAST_SPENT)
    return np.where(is_crowded, 1 / (1 - np.minimum(spent, MOST_SPENT)), 1.0)
