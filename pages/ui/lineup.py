"""Which models the results pages work with."""

from dataclasses import replace

import streamlit as st

from core import METHODS, formatting

from . import show
from .study import Study
from .workspace import Recipe

CLASSIFIERS = {
    "Membership regressions": {"classifier": "membership"},
    "Pairwise vote": {"classifier": "pairwise"},
    "Membership, may abstain": {"classifier": "membership", "abstain": True},
    "Pairwise, may abstain": {"classifier": "pairwise", "abstain": True},
}
QUICK_SUBSETS = {
    "linear": 30,
    "logistic": 10,
    "multinomial": 8,
}  # terms, up to which an exact search is quick


def offered(study: Study) -> dict[str, Recipe]:
    recipes = study.recipes()
    if study.problem.rows.outcome.classes:  # on the variables that PAC keeps, or the lasso if PAC cannot run
        base = study.recipe("lasso" if study.problem.rows.wide else "pac")
        recipes |= {
            label: replace(base, options=base.options | options) for label, options in CLASSIFIERS.items()
        }
    return recipes


def labels(study: Study) -> list[str]:
    """The visitor's choice or, until there is one, every method that suits the data; and all the pinned models."""
    problem, picks, recipes = study.problem, study.space.picks, offered(study)
    search = picks.get("search", "backward")
    search = "forward" if problem.rows.wide and METHODS[search].from_full else search
    unsuited = {
        "pac": problem.rows.wide,
        "best_subsets": len(problem.terms) > QUICK_SUBSETS[problem.family] or problem.rows.wide,
        "lars": problem.family == "multinomial",
    }
    names = [
        name
        for name in ("pac", search, "best_subsets", "lasso", "lars", "pcr", "tree")
        if not unsuited.get(name)
    ]
    default = [METHODS[name].title for name in names] + list(CLASSIFIERS)[:2] * (
        problem.family == "multinomial"
    )
    chosen = [label for label in picks.get("compared", default) if label in recipes]
    return list(dict.fromkeys([*chosen, *study.space.pins]))


def current(study: Study) -> tuple[dict[str, Recipe], int]:
    """The models to compare, labelled with any point that was set by hand, and the number of folds."""
    recipes, named = offered(study), {}
    for label in labels(study):
        recipe = recipes[label]
        by_hand = recipe.at is not None and label not in study.space.pins
        named[f"{label} at {formatting.number(recipe.at or 0)}" if by_hand else label] = recipe
    return named, min(study.space.picks.get("Folds", 10), study.problem.n_rows)


def choose(study: Study) -> tuple[dict[str, Recipe], int]:
    space, chosen = study.space, labels(study)
    key = space.key(f"compared-{hash(tuple(offered(study)))}")

    def change() -> None:
        space.picks["compared"] = st.session_state[key]
        space.pins = {label: pin for label, pin in space.pins.items() if label in st.session_state[key]}

    about = "Each has the settings that you left on its page. Pin a model there to compare it with others of its method."
    st.multiselect("Methods", list(offered(study)), chosen, key=key, on_change=change, help=about, wrap=True)
    show.pick("Folds", [5, 10, 20], 10, width=80)
    return current(study)


def choose_model(study: Study) -> Recipe:
    """One model: by default, that of the method page that was open last."""
    space, recipes = study.space, study.recipes()
    if space.picks.get("model follows") != space.last_method:
        space.picks["model follows"], space.picks["Model"] = (
            space.last_method,
            METHODS[space.last_method].title,
        )
        space.picks["Model"] = (
            METHODS["lasso"].title
            if study.problem.rows.wide and space.last_method == "pac"
            else space.picks["Model"]
        )
    about = "A method as you left it on its page, or a model that you pinned there."
    return recipes[show.pick("Model", list(recipes), help=about, width=300)]
