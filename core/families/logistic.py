"""Two classes: an event, against the rest."""

from ..fitting import Fitter
from ..reading.codes import Level
from ..support.arrays import Floats
from .classes import Classes
from .family import Family
from .outcome import Outcome


class Logistic(Classes):
    name = "logistic"
    title = "Two classes (logistic)"
    r_call = "glm({}, binomial, d)"
    takes_event = True
    least_squares_link = "indicator"

    @classmethod
    def of(cls, outcome: Outcome, numeric: bool) -> Family:
        outcome.require_levels(numeric)
        return cls(outcome.with_event())

    @property
    def classes(self) -> tuple[Level, ...]:
        event, others = self.outcome.event, self.outcome.others
        assert event is not None
        return others[0] if len(others) == 1 else f"not {event}", event

    @property
    def mean_title(self) -> str:
        return f"probability of {self.outcome.event}"

    def textbook_summary(self, fitter: Fitter, X: Floats, start: Floats, names: list[str]) -> str:
        from statsmodels.api import Logit

        fit = Logit(fitter.rows.y.astype(int), X).fit(start[:, 0], disp=False)
        return str(fit.summary(yname=self.outcome.name, xname=names))
