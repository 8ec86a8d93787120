"""The kinds of outcome. Each has a file, and an entry in FAMILIES."""

from ..support.errors import VarsiftError, listing, quote
from .cox import Cox
from .family import Family
from .likelihood_family import LikelihoodFamily
from .linear import Linear
from .log_linear import LogLinear
from .logistic import Logistic
from .multinomial import Multinomial
from .outcome import Outcome
from .poisson import Poisson
from .scored import Scored
from .survival import Baseline

__all__ = [
    "FAMILIES",
    "Baseline",
    "Family",
    "LikelihoodFamily",
    "Linear",
    "Logistic",
    "Multinomial",
    "Outcome",
    "Scored",
    "family_for",
    "family_named",
    "family_with",
    "has_event",
    "with_log",
]

FAMILIES: dict[str, type[Family]] = {
    family.name: family for family in (Linear, Logistic, Multinomial, Poisson, Cox)
}


def family_named(name: str) -> type[Family]:
    if not isinstance(name, str) or name not in FAMILIES:
        raise VarsiftError(f"There is no family {quote(name)}. Choose from {listing(FAMILIES)}.")
    return FAMILIES[name]


def family_with(role: str) -> type[Family]:
    """The one whose outcome has such a second column."""
    return next(family for family in FAMILIES.values() if family.partner_role == role)


def has_event(name: str | None, levels: int) -> bool:
    """Whether the user may choose a level to set against the rest. Without a name, in the default family."""
    return levels == 2 if name is None else family_named(name).takes_event


def family_for(outcome: Outcome, numeric: bool, name: str | None = None) -> Family:
    """The named family. By default two values are logistic, more labels multinomial, and numbers linear."""
    if name is not None:
        return family_named(name).of(outcome, numeric)
    if outcome.event is not None or has_event(None, len(outcome.levels)):
        return Logistic.of(outcome, numeric)
    return (Linear if numeric else Multinomial).of(outcome, numeric)


def with_log(family: Family) -> Family:
    """The same, for the outcome's logarithm."""
    if not (family.may_be_logged or family.outcome.logged):
        raise VarsiftError(
            f"Only an outcome that is fitted as a quantity can be logged, and {quote(family.outcome.name)} "
            f"is in the {family.name} family."
        )
    return LogLinear(Outcome(family.outcome.name, logged=True))
