"""A standing set of threads that run kernels while the main thread stays free for Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.kernels.train.board import (
    ABSENT,
    BLOCKED,
    Claimant,
    new_board,
    split_classes,
)

Item = TypeVar("Item")
Result = TypeVar("Result")

_NAP_SECONDS = 1e-4


class ThreadTeam:
    def __init__(self, size: int) -> None:
        self.size = size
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

    def work_through(self, classes: int, blocks: Int64s, train: Callable[[Claimant], int]) -> None:
        """Have each thread call `train`, a kernel that claims `blocks` from a board, until none is left."""
        board, ranges = new_board(classes, blocks), split_classes(classes, blocks, self.size)

        def serve(thread: int) -> None:
            try:
                while train(Claimant(board, ranges[thread], thread)) == BLOCKED:
                    time.sleep(_NAP_SECONDS)
            except BaseException:
                board.places.fill(ABSENT)  # nobody may wait for this thread
                raise

        try:
            self.map(serve, range(len(ranges)))
        finally:
            board.places.fill(ABSENT)  # Ctrl-C then waits for one block at most
