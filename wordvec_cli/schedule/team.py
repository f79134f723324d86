"""The block schedule that skip-gram and GloVe share, and the pool of threads that works through it.

Words fall in P classes. Block p * P + q is the work from input class p to output class q, and phase k
holds the P blocks with p XOR q = k, which share no row. Any order that shows each class its blocks by
rising phase gives the same bytes.
"""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.parallel import Item, Result, thread_count
from wordvec_cli.kernels.train.board import ABSENT, BLOCKED, Board, ClassRange, new_board, split_classes

_SHORTEST_NAP, _LONGEST_NAP = 1e-4, 2e-3


def power_of_two_within(limit: float) -> int:
    """The largest power of two up to `limit`, and at least 1."""
    return 1 << max(int(limit).bit_length() - 1, 0)


def block_order(classes: int, width: int = 1) -> Int64s:
    """All blocks by rising phase, in squares of `width` x `width`, so that a batch needs fewer rows."""
    group_phase, group = np.divmod(np.arange((classes // width) ** 2)[:, None], classes // width)
    phase, member = np.divmod(np.arange(width * width), width)
    inputs, outputs = group * width + member, (group ^ group_phase) * width + (member ^ phase)
    blocks: Int64s = (inputs * classes + outputs).ravel()
    return blocks


class ThreadTeam(AbstractContextManager["ThreadTeam"]):
    def __init__(self, size: int) -> None:
        self.size = size = min(size, thread_count())  # more threads would only wait for one another
        self.stopping = threading.Event()
        self._pool = ThreadPoolExecutor(size)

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
