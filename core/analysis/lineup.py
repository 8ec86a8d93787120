"""Which models an analysis compares."""

from dataclasses import replace

from ..methods import METHODS
from ..problem import Problem
from .analysis import SEARCHES, Analysis
from .recipe import Recipe

# By name: the label, and the options that turn a selection into that classifier.
CLASSIFIERS: dict[str, tuple[str, dict[str, object]]] = {
    "membership": ("Membership regressions", {"classifier": "membership"}),
    "pairwise": ("Pairwise vote", {"classifier": "pairwise"}),
    "membership-abstain": ("Membership, may abstain", {"classifier": "membership", "abstain": True}),
    "pairwise-abstain": ("Pairwise, may abstain", {"classifier": "pairwise", "abstain": True}),
}


class Lineup:
    """Every model on offer has a name: that of its method or classifier, or a pin's position."""

    def __init__(self, analysis: Analysis, problem: Problem) -> None:
        self._analysis, self._family = analysis, problem.outcome_family
        suitable = [name for name, method in METHODS.items() if method.suits(problem)]
        self.search = next(name for name in (analysis.search, *SEARCHES) if name in suitable)
        self._suitable = [name for name in suitable if name not in SEARCHES or name == self.search]

    @property
    def models(self) -> list[str | int]:
        """Those that can predict and be exported."""
        return [*METHODS, *range(len(self._analysis.pins))]

    @property
    def model(self) -> str | int:
        """The one in hand."""
        return self._suitable[0] if self._analysis.model is None else self._analysis.model

    @property
    def offered(self) -> list[str | int]:
        kinds = self._family.classifiers
        classifiers = [name for name, (_, options) in CLASSIFIERS.items() if options["classifier"] in kinds]
        return [*self.models, *classifiers]

    @property
    def compared(self) -> list[str | int]:
        """Those that suit the data, as the user has changed them; and all the pins."""
        analysis, offered = self._analysis, self.offered
        wanted = dict.fromkeys([*self._suitable, *self._family.compared_classifiers, *analysis.added])
        names = [name for name in wanted if name in offered and name not in analysis.removed]
        return [*names, *range(len(analysis.pins))]

    def recipe(self, name: str | int) -> Recipe:
        if isinstance(name, int):
            return self._analysis.pins[name].allowed_in(self._family)
        if name not in CLASSIFIERS:
            return self._analysis.recipe(name).allowed_in(self._family)
        selection = self.recipe(self._suitable[0])  # it takes the variables that the first method keeps
        return replace(selection, options={**selection.options, **CLASSIFIERS[name][1]})

    def label(self, name: str | int) -> str:
        """A method's, whatever its point; or a pin's, with a prime if an earlier one's reads the same."""
        if not isinstance(name, int):
            return CLASSIFIERS[name][0] if name in CLASSIFIERS else replace(self.recipe(name), at=None).label
        label = self.recipe(name).label
        return label + "′" * sum(self.recipe(earlier).label == label for earlier in range(name))

    def label_with_point(self, name: str | int) -> str:
        return self.recipe(name).label if name in METHODS else self.label(name)
