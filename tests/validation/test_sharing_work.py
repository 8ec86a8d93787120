"""A second core, and twin folds, save time and change nothing."""

from threading import Event, get_ident
from time import sleep

import pyarrow
import pytest
from pandas.testing import assert_frame_equal

import core as vs
from core.support.cores import each_in_pairs

from ..support import random_frame


class Abandoned(Exception):
    pass


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(pyarrow, "cpu_count", lambda: 2)


def test_heavy_items_go_to_two_threads_and_come_back_in_order():
    items, threads = zip(*each_in_pairs(lambda item: (item, get_ident()), range(5), is_heavy=True))
    assert items == (0, 1, 2, 3, 4) and threads[0] != threads[1]


def test_the_helper_stops_when_the_work_is_abandoned():
    has_begun, finished = Event(), []

    def work(item):
        if item == 0:
            has_begun.wait()
            raise Abandoned
        has_begun.set()
        for _ in range(5_000):
            vs.progress.checkpoint()
            sleep(0.001)
        finished.append(item)

    with pytest.raises(Abandoned):
        list(each_in_pairs(work, [0, 1], is_heavy=True))
    assert finished == []


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_a_comparison_is_the_same_with_a_second_core_and_without_twins(family, monkeypatch):
    def table():
        problem = vs.Problem(random_frame(0, family, n=120, p=4), "y")
        return vs.compare(problem, ["pac", "lasso", "tree"], folds=4, repeats=1).table

    usual = table()
    monkeypatch.setattr("core.path.path.HEAVY_CELLS", 0)
    monkeypatch.setattr("core.methods.tree.HEAVY_CELLS", 0)
    assert_frame_equal(table(), usual)
    monkeypatch.setattr("core.path.twins.MAX_AWAITING_CELLS", 0)
    assert_frame_equal(table(), usual)
