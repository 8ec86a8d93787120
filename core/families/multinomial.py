"""Several classes, each against the first."""

from collections.abc import Sequence
from dataclasses import replace

from ..fitting import Fitter
from ..reading.codes import Level
from ..support.arrays import Floats
from ..support.errors import VarsiftError
from .calibration import Calibration
from .classes import Classes
from .family import Family
from .logistic import Logistic
from .outcome import Outcome
from .scored import Scored


class Multinomial(Classes):
    name = "multinomial"
    title = "Several classes (multinomial)"
    r_call = "nnet::multinom({}, d, maxit = 10000, reltol = 1e-14, MaxNWts = 1e7)"
    compared_classifiers = Classes.classifiers
    quick_subsets = 8
    mean_title = "probability"

    @classmethod
    def of(cls, outcome: Outcome, numeric: bool) -> Family:
        outcome.require_levels(numeric)
        if len(outcome.levels) == 2:
            return Logistic.of(outcome, numeric)
        if outcome.event is not None:
            raise VarsiftError("An event sets one class against the rest: use the logistic family for it.")
        return cls(outcome)

    @property
    def classes(self) -> tuple[Level, ...]:
        return self.outcome.levels

    def calibrations(self, parts: Sequence[Scored]) -> list[Calibration]:
        """Of each class against the rest."""
        pooled, calibrations = Scored.pooled(parts), []
        for position, label in enumerate(self.classes):
            own = pooled._replace(actual=1.0 * (pooled.actual == position), means=pooled.means[[position]])
            (calibration,) = Logistic(replace(self.outcome, event=label)).calibrations([own])
            calibrations.append(calibration._replace(title=str(label)))
        return calibrations

    def textbook_summary(self, fitter: Fitter, X: Floats, start: Floats, names: list[str]) -> str:
        from statsmodels.api import MNLogit

        fit = MNLogit(fitter.rows.y.astype(int), X).fit(start.ravel("F"), disp=False)
        equations = [str(name) for name in self.equation_names]
        return str(fit.summary(yname=self.outcome.name, xname=names, yname_list=equations))
