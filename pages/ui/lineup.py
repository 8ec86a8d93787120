"""Which models the results pages work with."""

from dataclasses import replace

import streamlit as st

from core import METHODS

from . import show
from .study import Study
from .workspace import Recipe

# Their labels, and those when they may abstain.
CLASSIFIERS = {"membership": "Membership regressions", "pairwise": "Pairwise vote"}
ABSTAINING = {"membership": "Membership, may abstain", "pairwise": "Pairwise, may abstain"}
SEARCHES = ("backward", "forward", "stepwise", "significance")  # they share a page, so one stands for all


def suitable(study: Study) -> list[str]:
    """The methods that suit the data, with one of the searches: the visitor's, if it does."""
    names = [name for name, method in METHODS.items() if method.suits(study.problem)]
    search = next(name for name in (st.session_state.get("search"), *SEARCHES) if name in names)
    return [name for name in names if name not in SEARCHES or name == search]


def offered(study: Study) -> dict[str, Recipe]:
    recipes = study.recipes()
    base = study.recipe(suitable(study)[0])  # a classifier takes the variables that the first method keeps
    for labels, more in ((CLASSIFIERS, {}), (ABSTAINING, {"abstain": True})):
        for kind in study.problem.outcome_family.classifiers:
            recipes[labels[kind]] = replace(base, options={**base.options, "classifier": kind, **more})
    return recipes


def labels(study: Study) -> list[str]:
    """The visitor's choice or, until there is one, the suitable methods; and all the pinned models."""
    default = [METHODS[name].title for name in suitable(study)]
    default += [CLASSIFIERS[kind] for kind in study.problem.outcome_family.compared_classifiers]
    recipes = offered(study)
    chosen = [label for label in study.space.picks.get("compared", default) if label in recipes]
    return list(dict.fromkeys([*chosen, *study.space.pins]))


def current(study: Study) -> tuple[dict[str, Recipe], int]:
    """The models to compare, labelled with any point that was set by hand, and the number of folds."""
    space, recipes, named = study.space, offered(study), {}
    for label in labels(study):
        recipe = recipes[label]
        knob, default = space.settings[recipe.method].anchor or (None, None)
        if label in space.pins or not knob:
            named[label] = recipe
        elif recipe.at is not None:
            named[recipe.label(knob.name) if label == METHODS[recipe.method].title else label] = recipe
        elif METHODS[recipe.method].tuning or replace(recipe, at=default) not in space.pins.values():
            named[label] = recipe  # unless a pin repeats it
    return named, min(st.session_state.get("folds", 10), study.problem.n_rows)


def choose(study: Study) -> tuple[dict[str, Recipe], int]:
    space, chosen = study.space, labels(study)
    key = space.key(f"compared-{hash(tuple(offered(study)))}")

    def change() -> None:
        space.picks["compared"] = st.session_state[key]
        space.pins = {label: pin for label, pin in space.pins.items() if label in st.session_state[key]}

    about = (
        "Each has the settings that you left on its page. Pin a model there to compare it with others of "
        "its method."
    )
    st.multiselect("Methods", list(offered(study)), chosen, key=key, on_change=change, help=about, wrap=True)
    st.selectbox("Folds", [5, 10, 20], 1, key="folds", width=80, **show.KEPT)
    return current(study)


def choose_model(study: Study) -> Recipe:
    """One model: by default, that of the method page that was open last."""
    space, recipes = study.space, study.recipes()
    latest = space.last_method or suitable(study)[0]
    if space.picks.get("model follows") != latest:
        space.picks["model follows"], st.session_state["model"] = latest, METHODS[latest].title
    about = "A method as you left it on its page, or a model that you pinned there."
    return recipes[st.selectbox("Model", list(recipes), key="model", help=about, width=300, **show.KEPT)]


def resampling() -> tuple[str, int, int]:
    """The kind of resample, their number and the seed, as left on the Stability page."""
    state = st.session_state
    return state.get("resampling", "halves"), state.get("resamples", 200), state.get("seed", 0)
