"""One thread for matrix products, while the engine works.

NumPy and SciPy each bring a pool of spinning threads. The searches alternate between the two on small
matrices, where the pools fight for the cores and cost up to ten times what they save.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock, _limit, _users = Lock(), ExitStack(), 0
_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so it holds until the last of overlapping users has left."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
