"""Reading a Dask DataFrame as a table in memory is read, so that every partition gets the same types."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..support.errors import VarsiftError, quote
from .table import as_table

Counts = dict[str, Counter[Any]]  # by column, how often each text occurs
FAN_IN = 16  # results merged at a time, so that memory does not grow with the number of partitions
EVIDENCE = 10_000  # the commonest texts of a column, from which its type is settled


def total[T](work: Callable[..., T], tasks: Sequence[tuple[Any, ...]], combine: Callable[[T, T], T]) -> T:
    """The work's results for each task's arguments, combined in their order, by Dask."""
    from dask import bag, delayed

    results = bag.from_delayed([delayed(partial(_listed, work), name="partition")(*task) for task in tasks])
    try:
        # As a delayed value it runs on threads unless there is a cluster; a bag would start processes.
        return results.fold(combine, split_every=FAN_IN).to_delayed().compute()
    except VarsiftError:
        raise
    except (ValueError, KeyError, OSError) as error:
        raise VarsiftError(
            f"A partition could not be read like the first: {quote(error)}. Give them all the same columns "
            "and types."
        ) from error


def repetitions(frame: Any, names: list[str]) -> dict[str, tuple[int, int]]:
    """By column, in a sample of its values: how many there are, and how many rows repeat one.

    The sample is of those with the least hashes, so every partition counts the same ones.
    """
    if not names:
        return {}
    counts = total(_count_least_hashes, [(part,) for part in frame[names].to_delayed()], _add_least_hashes)
    return {name: (len(sample), int(sample.sum()) - len(sample)) for name, sample in counts.items()}


def _count_least_hashes(frame: pd.DataFrame) -> dict[str, pd.Series]:
    hashes = {name: pd.util.hash_pandas_object(frame[name].dropna(), index=False) for name in frame}
    return {name: values.value_counts().sort_index().iloc[:EVIDENCE] for name, values in hashes.items()}


def _add_least_hashes(some: dict[str, pd.Series], others: dict[str, pd.Series]) -> dict[str, pd.Series]:
    return {
        name: counts.add(others[name], fill_value=0).sort_index().iloc[:EVIDENCE]
        for name, counts in some.items()
    }


@dataclass(frozen=True, eq=False)
class TextColumns:
    """Whether text is numbers, dates or labels, and how those are spelt, depends on the whole column."""

    counts: Mapping[str, Counter[Any]]
    meanings: Mapping[str, pd.Series]  # by each text that was counted
    labelled: Collection[str]  # these stay as they are written

    @classmethod
    def of(cls, frame: Any, labelled: Collection[str]) -> TextColumns:
        """It takes a pass over the text columns, if there are any."""
        names = [name for name, dtype in frame.dtypes.items() if _is_text(dtype)]
        tasks = [(part,) for part in frame[names].to_delayed()]
        counts = total(_count, tasks, _add_counts) if names else {}
        meanings = {name: _meanings(name, texts, labelled) for name, texts in counts.items()}
        return cls(counts, meanings, labelled)

    def typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        texts = [name for name in frame if name in self.counts]
        typed = as_table(frame.drop(columns=texts) if texts else frame).frame
        if not texts:
            return typed
        return pd.concat([typed, *(self._typed(frame[name]) for name in texts)], axis=1)[list(frame)]

    def _typed(self, cells: pd.Series) -> pd.Series:
        name, texts = str(cells.name), cells.astype(object)
        meanings = self.meanings[name]
        if len(meanings) == EVIDENCE:  # there may be more: read them beside the evidence
            meanings = _meanings(name, self.counts[name] | Counter(set(texts.dropna())), self.labelled)
        return meanings.reindex(texts).set_axis(cells.index)


def _listed[T](work: Callable[..., T], *arguments: Any) -> list[T]:
    return [work(*arguments)]


def _is_text(dtype: Any) -> bool:
    return isinstance(dtype, pd.StringDtype) or dtype == np.dtype(object)


def _count(frame: pd.DataFrame) -> Counts:
    return {name: Counter(frame[name].value_counts().head(EVIDENCE).to_dict()) for name in frame}


def _add_counts(some: Counts, others: Counts) -> Counts:
    return {
        name: Counter(dict((counts + others[name]).most_common(EVIDENCE))) for name, counts in some.items()
    }


def _meanings(name: str, counts: Counter[Any], labelled: Collection[str]) -> pd.Series:
    """By each text, what the reader makes of it: a label, a number, a date or a gap."""
    # The reader weighs cells by how often they occur, so repeat each in proportion.
    share = min(EVIDENCE / max(counts.total(), 1), 1)
    repeats = np.ceil(share * np.array(list(counts.values()))).astype(int)
    cells = pd.Series(list(counts), dtype=object).repeat(repeats)
    typed = as_table(cells.to_frame(name)).with_labels(labelled)[name]
    return typed[~typed.index.duplicated()].set_axis(pd.Index(list(counts), dtype=object))
