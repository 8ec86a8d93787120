"""The caches, and the turns that long jobs take. Clocks are set by hand, so nothing here is timed."""

from threading import Event, Thread

import pytest

import core as vs
from core import VarsiftError
from pages.ui import sharing
from pages.ui.cache import Cache
from pages.ui.sharing import Job


def test_the_cache_forgets_what_was_used_longest_ago():
    cache, worked = Cache(2), []
    for key in "abacab":
        assert cache.get(key, lambda key=key: worked.append(key) or key.upper(), "") == key.upper()
    assert worked == ["a", "b", "c", "b"]


def test_a_refusal_is_remembered_and_an_interruption_is_not():
    def failing(error):
        def work():
            raise error

        return work

    cache = Cache(2)
    for work in (failing(VarsiftError("No.")), lambda: "never run"):
        with pytest.raises(VarsiftError, match="No"):
            cache.get("refused", work, "")
    with pytest.raises(InterruptedError):
        cache.get("interrupted", failing(InterruptedError()), "")
    assert cache.get("interrupted", lambda: 1, "") == 1


def test_visitors_who_ask_at_once_share_one_answer():
    cache, begun, release, answers = Cache(2), Event(), Event(), []

    def slow():
        begun.set()
        release.wait()
        return "first"

    threads = [Thread(target=lambda w=w: answers.append(cache.get("key", w, ""))) for w in (slow, str)]
    threads[0].start()
    begun.wait()
    threads[1].start()
    release.set()
    for thread in threads:
        thread.join()
    assert answers == ["first", "first"]


def test_one_visitors_cross_validation_does_not_hold_up_anothers():
    held, other = (vs.select(vs.Simulation(seed=seed).problem()) for seed in (0, 1))
    curves = []

    def meanwhile(share):
        if not curves:
            thread = Thread(target=lambda: curves.append(other.cv_curve), daemon=True)
            thread.start()
            thread.join(60)
            assert curves

    with vs.progress.reporting(meanwhile):
        assert not held.cv_curve.equals(curves[0])


class Clock:
    now = served = 0.0


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(sharing, "monotonic", lambda: clock.now)
    monkeypatch.setattr(sharing, "thread_time", lambda: clock.served)
    monkeypatch.setattr(sharing, "PATIENCE", 0)
    monkeypatch.setattr(Job, "_turn", (None, 0.0))
    monkeypatch.setattr(Job, "_waiting", {})
    return clock


def must_wait(job, clock, served):
    def give_up():
        raise InterruptedError

    clock.served = served
    try:
        job.take_turn(give_up)
    except InterruptedError:
        return True
    return False


def test_one_long_job_runs_at_a_time_and_short_ones_never_wait(clock):
    first, second, short = Job(), Job(), Job()
    assert not must_wait(first, clock, 1) and must_wait(second, clock, 1)
    assert not must_wait(short, clock, sharing.SHORT / 2)
    first.finish()
    assert not must_wait(second, clock, 1) and must_wait(first, clock, 1)


def test_a_turn_runs_out_even_if_its_job_is_stuck(clock):
    stuck, other = Job(), Job()
    assert not must_wait(stuck, clock, 1) and must_wait(other, clock, 1)
    clock.now += sharing.SLICE
    assert not must_wait(other, clock, 1)


def test_the_least_served_job_goes_first(clock):
    holder, light, heavy, waits = Job(), Job(), Job(), []

    def while_light_waits():
        holder.finish()
        waits.append(must_wait(heavy, clock, 60))

    assert not must_wait(holder, clock, 1)
    light.take_turn(while_light_waits)
    assert waits == [True]
