"""One fitted model: what it kept, how it fits, and its predictions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from ..families import Baseline, Family, Outcome, Scored
from ..fitting.aliasing import Relations
from ..reading import Source, Table, read_table, table_from
from ..rows import Rows
from ..support.arrays import Floats, Mask
from ..support.errors import Notice, VarsiftError
from ..support.files import write_text
from ..terms import Encoding
from . import model_file
from .new_rows import NewRows
from .paper import Repeats
from .predictor import Predictor

STEP_COLUMNS = ["knob", "action", "term", "size", "score"]
STORED_OF_NOTICE = "kind", "message", "columns", "serious"


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """Self-contained: its encoding covers only the terms that it needs, and it predicts without `rows`."""

    kind: ClassVar[str]  # in the model file

    encoding: Encoding
    predictor: Predictor
    ranges: Floats  # each variable's least and greatest training value
    term_effects: Floats
    stats: Mapping[str, float]
    notices: tuple[Notice, ...] = ()
    description: str = "Chosen variables"
    trace: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=STEP_COLUMNS))
    rows: Rows | None = None  # the training rows, in the problem's encoding; never saved
    find_margin: Callable[[], float] | None = None  # if the terms were selected: see `margin`
    relations: Relations | None = None  # that new rows must keep, if its columns depend on one another
    typical: Floats | None = None  # `typical_values`, once the rows are gone
    baseline: Baseline | None = None  # if it predicts survival
    repeats: Repeats | None = None  # if the terms were selected; never saved

    @classmethod
    def of(cls, rows: Rows, predictor: Predictor, stats: Mapping[str, float], **fields: Any) -> Self:
        """The first rule of a predictor that was fitted to the rows."""
        terms = rows.encoding.with_parents(predictor.kept[0])
        family = predictor.family
        if family.outcome.logged:
            stats = {**stats, "smearing": predictor.smearing(rows)}
        if family.outcome.partner:
            training = predictor.scored(rows)
            stats = {**stats, **family.training_statistics(training)}
            fields["baseline"] = family.baseline(training)
        return cls(
            rows.encoding.only(terms),
            predictor.only(rows.encoding, terms),
            rows.ranges[terms[: len(rows.encoding.variables)]],
            predictor.effects(rows)[0, terms],
            _on_scale_of_weights(stats, rows.moments.mean_weight) if rows.weighted else stats,
            rows=rows,
            **fields,
        )

    @classmethod
    def of_rule(cls, rows: Rows, predictor: Predictor, **fields: Any) -> Self:
        """A model that is not a maximum-likelihood fit, with the statistics that still apply."""
        family, deviance = predictor.family, float(predictor.errors(rows)[0]) * rows.n
        stats = family.statistics(deviance, family.null_deviance(rows), rows.n)
        relations = Relations.of_empty_cells(rows, rows.encoding.with_parents(predictor.kept[0]))
        return cls.of(rows, predictor, stats, relations=relations, **fields)

    def __repr__(self) -> str:
        return f"<Model of {self.outcome.name!r}: {self.description}; {self.selected}>"

    @property
    @abstractmethod
    def coefficients(self) -> pd.Series | pd.DataFrame | None:
        """In the data's units. NaN for an aliased column, and infinite for one that separates the classes."""

    @abstractmethod
    def table(self) -> pd.DataFrame:
        """A row per coefficient. A maximum-likelihood fit adds Wald tests and 95% intervals.

        They hold only as if these variables had been chosen in advance.
        """

    @abstractmethod
    def paper_table(self, resamples: int | None = None, stability: Floats | None = None) -> pd.DataFrame:
        """A row for each variable and level, in the field's own unit. docs/python.md describes the columns.

        A selected model's intervals are from so many bootstrap samples, or with 0 from none. `stability`, by
        term, spares the half-samples if it is known.
        """

    @abstractmethod
    def as_classifier(self, kind: str, abstain: bool = False) -> Model:
        """Least squares on the selected terms as a classifier: by "membership", or by "pairwise" votes."""

    @property
    @abstractmethod
    def _central_values(self) -> Floats:
        """A plausible value of each variable, from the model alone."""

    @classmethod
    @abstractmethod
    def restored(cls, family: Family, body: Mapping[str, Any], **fields: Any) -> Self:
        """From a model file's body, and the fields that every model has."""

    @property
    def link(self) -> str | None:
        """What turns its equations into predictions, if it has equations."""
        return None

    @property
    def regression(self) -> str | None:
        """What kind of regression it is, in a sentence, if it is one."""
        return None

    @property
    def is_ordinary_fit(self) -> bool:
        """Whether it is the maximum-likelihood fit of its terms."""
        return False

    @property
    def family(self) -> Family:
        return self.predictor.family

    @property
    def outcome(self) -> Outcome:
        return self.family.outcome

    @property
    def selected(self) -> list[str]:
        return list(compress(self.encoding.names, self.predictor.kept[0]))

    @property
    def effects(self) -> pd.Series:
        """By selected term: the standardised coefficient, or an unsigned size where there are several."""
        return pd.Series(self.term_effects[self.predictor.kept[0]], self.selected, dtype=float, name="effect")

    @property
    def importance(self) -> pd.Series:
        return self.effects.abs().rename("importance")

    @property
    def typical_values(self) -> Floats:
        """Each variable's median or commonest level, so a value that occurs."""
        if self.rows is None or not self.rows.in_memory:
            return self._central_values if self.typical is None else self.typical
        values = self.own_rows().raw.values
        typical = self.encoding.typical_values(values)
        for j in np.flatnonzero([not variable.levels for variable in self.encoding.variables]):
            typical[j] = np.nanquantile(values[:, j], 0.5, method="lower")
        return typical

    @cached_property
    def margin(self) -> float | None:
        """Half the width of a selected model's 95% prediction intervals, from its out-of-fold errors.

        None if nothing was selected, so that the textbook's hold; NaN if it cannot be cross-validated.
        """
        return self.find_margin() if self.find_margin and self.family.gives_intervals else None

    def predict(self, data: Table | pd.DataFrame, times: Sequence[float] | None = None) -> pd.DataFrame:
        """A row for each of the data's, in order. Where there can be no prediction, `flags` says why.

        A model of the time to an event also gives the survival at each of the `times`.
        """
        if times is not None and self.baseline is None:
            raise VarsiftError(
                "Only a model of the time to an event predicts for chosen times. Leave them out."
            )
        read = self.encoding.habits.applied(table_from(data))
        new = NewRows(read, self.encoding, self.ranges, self.outcome.exposure)
        if self.relations:
            for breaking, reason in self.relations.broken(new.rows):
                new.refuse(breaking, reason)
        means = self.predictor.predict(new.rows)[0]
        new.flag(self.predictor.abstains(means), "no class wins outright")
        table = self.predictor.prediction_table(self.means_in_own_units(means), new.rows.exposure)
        if self.baseline:
            table = table.join(self.baseline.survival(means[0], times))
        margins = self._margins(new.rows)
        if margins is not None:
            lower, upper = self.family.in_own_units(np.array([means[0] - margins, means[0] + margins]))
            table = table.assign(lower=lower, upper=upper)
            new.flag(np.isnan(margins), "no interval: too few rows to cross-validate the model")
        return new.with_flags(table)

    def confidence_band(self, rows: Rows) -> Floats | None:
        """The ends of each row's 95% interval for its mean, as if the terms had been chosen in advance."""
        return None

    def means_in_own_units(self, means: Floats) -> Floats:
        return self.family.in_own_units(means) * self.stats.get("smearing", 1.0)

    def read_rows(self, source: Source, **options: Any) -> Table:
        """A file of rows to predict, with every row kept, and read as the training file was.

        The options are those of `read_table`.
        """
        return self.encoding.habits.applied(read_table(source, verbatim=True, **options))

    def training(self) -> tuple[Rows, Mask]:
        """The training rows in the problem's encoding, and which of its terms are selected."""
        if self.rows is None:
            raise VarsiftError(
                "That needs the training rows, which a saved model does not hold. Fit it again."
            )
        selected = set(self.selected)
        return self.rows, np.array([term in selected for term in self.rows.encoding.names])

    def own_rows(self) -> Rows:
        """The training rows in this model's own encoding."""
        rows, kept = self.training()
        used = rows.encoding.with_parents(kept)[: len(rows.encoding.variables)]
        return rows.with_values(self.encoding, rows.raw.values[:, used])

    def in_sample(self) -> Scored:
        return self.predictor.scored(self.own_rows())

    def without_rows(self) -> Self:
        """With nothing that holds the training rows, and so without intervals from cross-validation."""
        return replace(self, rows=None, find_margin=None, repeats=None, typical=self.typical_values)

    def to_json(self) -> str:
        return model_file.write(self._stored())

    def save(self, path: str | PathLike[str]) -> None:
        """As versioned JSON that holds no training rows."""
        write_text(path, self.to_json())

    def _margins(self, rows: Rows) -> Floats | None:
        """Half of each row's prediction interval."""
        return None if self.margin is None else np.full(rows.n, self.margin)

    def _stored(self) -> dict[str, Any]:
        """The body of the model file. `loading` reads it back."""
        margin = None
        if self.margin is not None:
            margin = {"value": None if np.isnan(self.margin) else self.margin}
        return {
            "kind": self.kind,
            "description": self.description,
            "family": self.family.name,
            "outcome": asdict(self.outcome),
            **self.encoding.stored(),
            "ranges": self.ranges,
            "typical": self.typical_values,
            "kept": self.predictor.kept[0],
            "effects": self.term_effects,
            "predictor": self.predictor.stored(),
            "margin": margin,
            "baseline": vars(self.baseline) if self.baseline else None,
            "relations": vars(self.relations) if self.relations else None,
            "stats": dict(self.stats),
            "notices": [
                {part: getattr(notice, part) for part in STORED_OF_NOTICE} for notice in self.notices
            ],
            "trace": self.trace.replace([np.inf, -np.inf, np.nan], None).to_dict("list"),
        }


def _on_scale_of_weights(stats: Mapping[str, float], mean_weight: float) -> dict[str, float]:
    """Sums of errors as R gives them, with the weights as they came."""
    powers = {"deviance": 1, "null_deviance": 1, "rss": 1, "sigma": 0.5}
    scaled = {name: stats[name] * mean_weight**power for name, power in powers.items() if name in stats}
    return {**stats, **scaled, "mean_weight": mean_weight}
