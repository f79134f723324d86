"""A pool of threads that run kernels while the main thread stays free for Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.kernels.train.board import ABSENT, BLOCKED, Board, ClassRange, new_board, split_classes

Item = TypeVar("Item")
Result = TypeVar("Result")

_SHORTEST_NAP, _LONGEST_NAP = 1e-4, 2e-3


class ThreadTeam:
    def __init__(self, size: int) -> None:
        self.size = size = min(size, thread_count())  # more threads would only wait for one another
        self.stopping = threading.Event()
        self._pool = ThreadPoolExecutor(size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Ask long tasks to end early, and wait for them."""
        self.stopping.set()
        self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self._pool.map(function, items))

    def each(self, function: Callable[[int], Result]) -> list[Result]:
        """Call `function` once for each thread's number."""
        return self.map(function, range(self.size))

    def split(self, function: Callable[[slice], Result], count: int) -> list[Result]:
        """Call `function` on an even part of `range(count)` for each thread."""
        return self.each(lambda at: function(slice(count * at // self.size, count * (at + 1) // self.size)))

    def work_through(
        self, classes: int, blocks: Int64s, train: Callable[[int, Board, ClassRange], int]
    ) -> None:
        """Train all `blocks`. Each thread calls `train(thread, board, its classes)` until none is left."""
        board, ranges = new_board(classes, blocks), split_classes(classes, blocks, self.size)

        def serve(thread: int) -> None:
            nap = _SHORTEST_NAP
            try:
                while True:
                    started = time.perf_counter()
                    if train(thread, board, ranges[thread]) != BLOCKED:
                        return
                    # A thread that finds nothing, time after time, is waiting for one that has no core.
                    was_busy = time.perf_counter() - started > _SHORTEST_NAP * 10
                    time.sleep(nap := _SHORTEST_NAP if was_busy else min(2 * nap, _LONGEST_NAP))
            except BaseException:
                board.places.fill(ABSENT)  # nobody may wait for this thread
                raise

        try:
            self.map(serve, range(len(ranges)))
        finally:
            board.places.fill(ABSENT)  # Ctrl-C then waits for a part of one block at most
