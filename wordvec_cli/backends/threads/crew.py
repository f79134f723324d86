"""A standing set of threads that run kernels while the main thread stays free for Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.kernels.board import BLOCKED, HEADER, NEXT_TICKET, TILE_WIDTH

Item = TypeVar("Item")
Result = TypeVar("Result")

_NAP_SECONDS = 1e-4


def new_board(classes: int, first_phase: int = 0, tile_width: int = 1) -> Int64s:
    board = np.full(HEADER + 2 * classes, first_phase, np.int64)
    board[NEXT_TICKET], board[TILE_WIDTH] = 0, tile_width
    return board


class Crew:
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
        """Call `function` once for each member's number."""
        return self.map(function, range(self.size))

    def work_through(self, board: Int64s, blocks: Int64s, train: Callable[[int], int]) -> None:
        """Have every member call `train`, a kernel that claims `blocks` from the board, to the last."""

        def serve(member: int) -> None:
            try:
                while train(member) == BLOCKED:
                    time.sleep(_NAP_SECONDS)
            finally:
                board[NEXT_TICKET] = len(blocks)  # after a failure, nobody may wait for this member

        board[NEXT_TICKET] = 0
        try:
            self.map(serve, range(min(self.size, (len(board) - HEADER) // 2)))
        finally:
            board[NEXT_TICKET] = len(blocks)  # Ctrl-C then waits for one block at most
