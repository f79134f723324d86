"""How many threads to use, and an ordered map over them."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(asked: int | None = None) -> int:
    """The number asked for, or else the processors that affinity and a container's quota allow."""
    if asked:
        return asked
    import proclimits  # here, so that commands without threads start sooner

    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, math.ceil(proclimits.get_cpu_limit() or allowed))


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    stopping: threading.Event | None = None,
) -> Iterator[Result]:
    """Like `map`, on threads. It reads only a little ahead, so memory stays bounded.

    `stopping` is set once the results are no longer wanted, for long tasks to end early.
    """
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        if stopping:
            stopping.set()
        pool.shutdown(cancel_futures=True)
