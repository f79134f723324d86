"""GloVe's cells in training order: in memory if they fit the budget, and else in a temporary file."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s, sort_cursors
from wordvec_cli.kernels.train.cells import CELL, shuffle_cells
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove.plan import shuffle_key
from wordvec_cli.train.glove.records import Records
from wordvec_cli.train.protocol import GloveJob

_SMALLEST_BUFFER = 1 << 10


class Window(NamedTuple):
    """Consecutive blocks that are in memory together. `blocks[i]` has `cells[starts[i]:starts[i + 1]]`."""

    blocks: Int64s
    starts: Int64s
    cells: AnyArray


class CellStore:
    """Holds `blocks` in the order given. What a block holds depends on neither that order nor the budget."""

    def __init__(
        self, records: Records, blocks: Int64s, job: GloveJob, team: ThreadTeam, spill: Scratch
    ) -> None:
        everything = range(records.count)
        thread_sizes, checksum = records.survey(everything)
        self.digest, self.count, self.classes = f"{checksum:016x}", records.count, records.classes
        sizes = thread_sizes.sum(axis=0)
        self._blocks, self._spill = blocks, spill
        self._starts = np.concatenate([[0], sizes[blocks].cumsum()])
        block_starts = np.empty_like(sizes)
        block_starts[blocks] = self._starts[:-1]
        room = max(job.memory // CELL.itemsize, sizes.max(), _SMALLEST_BUFFER)
        self._buffer = np.empty(min(room, records.count), CELL)
        self._in_memory = len(self._buffer) == records.count

        if self._in_memory:
            records.place(everything, thread_sizes, block_starts, job.options, self._buffer)
        else:
            for first in everything[:: len(self._buffer)]:
                self._spill_stretch(records, everything[first : first + len(self._buffer)], block_starts, job)
        done = 0
        for window in self.windows():
            _shuffle(window, shuffle_key(job.options), team)
            if not self._in_memory:
                spill.write(window.cells.view(np.uint8), done)
                done += window.cells.nbytes

    def _spill_stretch(self, records: Records, stretch: range, cursors: Int64s, job: GloveJob) -> None:
        """Sort one bufferful by block, and append each block's part at its cursor in the file."""
        thread_sizes, _ = records.survey(stretch)
        sizes, (starts, _) = thread_sizes.sum(axis=0), sort_cursors(thread_sizes)
        records.place(stretch, thread_sizes, starts, job.options, self._buffer)
        for block in np.flatnonzero(sizes):
            part = self._buffer[starts[block] : starts[block] + sizes[block]]
            self._spill.write(part.view(np.uint8), int(cursors[block]) * CELL.itemsize)
        cursors += sizes

    def windows(self) -> Iterator[Window]:
        """Each window lasts until the next is asked for."""
        first = 0
        while first < len(self._blocks):
            offset = int(self._starts[first])
            stop = int(np.searchsorted(self._starts, offset + len(self._buffer), "right")) - 1
            cells = self._buffer[: self._starts[stop] - offset]
            if not self._in_memory:
                self._spill.read_into(cells.view(np.uint8), offset * CELL.itemsize)
            yield Window(self._blocks[first:stop], self._starts[first : stop + 1] - offset, cells)
            first = stop


def _shuffle(window: Window, key: int, team: ThreadTeam) -> None:
    halves = window.cells.view(np.int64).reshape(-1, 2)
    waiting = iter(list(zip(window.blocks.tolist(), itertools.pairwise(window.starts.tolist()), strict=True)))

    def serve(thread: int) -> None:
        for block, (start, stop) in waiting:
            if not team.stopping.is_set():
                shuffle_cells(halves[start:stop], key, block)

    team.each(serve)
