"""How a table's columns become design columns. Each kind of term has a file, and an entry in TERMS."""

from collections.abc import Mapping
from typing import Any

from ..reading import Habits
from ..support.stored import with_tuples
from .category import Category
from .encoding import Encoding
from .merged import Merged
from .number import Number
from .product import Product
from .spline import Spline
from .term import GAP, Term, Values, Variable, names_in
from .transformed import Transformed

__all__ = [
    "GAP",
    "TERMS",
    "Category",
    "Encoding",
    "Merged",
    "Number",
    "Product",
    "Spline",
    "Term",
    "Transformed",
    "Values",
    "Variable",
    "names_in",
]

TERMS: dict[str, type[Term]] = {
    kind.kind: kind for kind in (Number, Transformed, Category, Merged, Product, Spline)
}


def term_options() -> dict[str, Any]:
    """The options of Problem that ask for derived terms, with their defaults."""
    return {name: default for kind in TERMS.values() for name, default in kind.options.items()}


def derived_terms(encoding: Encoding, values: Values, options: Mapping[str, Any]) -> list[Term]:
    """The terms that those options ask for."""
    terms: list[Term] = []
    for kind in TERMS.values():
        if kind.options.keys() & options.keys():
            settings = {name: options.get(name, default) for name, default in kind.options.items()}
            terms += kind.derive(encoding.variables, values, **settings)
    return terms


def restored_encoding(stored: Mapping[str, Any]) -> Encoding:
    """The inverse of `Encoding.stored`."""
    variables: dict[str, Variable] = {}
    derived: list[Term] = []
    for entry in stored["terms"]:
        fields = {key: value for key, value in entry.items() if key != "kind"}
        term = TERMS[entry["kind"]].restored(fields, variables)
        if isinstance(term, Variable):
            variables[term.name] = term
        else:
            derived.append(term)
    fills = None if stored["fills"] is None else tuple(stored["fills"])
    habits = Habits(**with_tuples(stored["reading"]))
    return Encoding(tuple(variables.values()), tuple(derived), fills, habits)
