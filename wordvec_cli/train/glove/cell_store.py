"""GloVe's cells in training order: in memory if they fit the budget, and else in a temporary file."""

from collections.abc import Callable, Iterator

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s, sort_cursors
from wordvec_cli.kernels.train.cells import BLOCK_CELL, CELL, expand_cells
from wordvec_cli.kernels.train.glove import Window
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove.plan import step_rule, untrained_loss
from wordvec_cli.train.glove.records import Records
from wordvec_cli.train.protocol import GloveJob

_SMALLEST_BUFFER = 1 << 10
_CELLS_AT_ONCE = 1 << 22  # in one read or write, which Ctrl-C must wait for


def order_block(cells: AnyArray) -> None:
    """Sort by word, since a step takes cells of one. The order of the records then has no effect."""
    cells.view("<u8").sort(kind="stable")  # next to free on what `cooccur` writes, which is sorted already


class CellStore:
    """Holds `blocks` in the order given. What a block holds depends on neither that order nor the budget."""

    def __init__(
        self, records: Records, blocks: Int64s, job: GloveJob, team: ThreadTeam, spill: Scratch
    ) -> None:
        everything = range(records.count)
        thread_sizes, checksum = records.survey(everything)
        self.digest, self.count, self.classes = f"{checksum:016x}", records.count, records.classes
        sizes = thread_sizes.sum(axis=0)
        self.members, self._rule = records.word_classes.members, step_rule(job.options)
        self._blocks, self._spill, self._team = blocks, spill, team
        self._starts = np.concatenate([[0], sizes[blocks].cumsum()])
        block_starts = np.empty_like(sizes)
        block_starts[blocks] = self._starts[:-1]
        room = max(job.memory // BLOCK_CELL.itemsize, sizes.max(), _SMALLEST_BUFFER)
        self._buffer = np.empty(min(room, records.count), BLOCK_CELL)
        self._in_memory = len(self._buffer) == records.count

        if self._in_memory:
            records.place(everything, thread_sizes, block_starts, self._buffer)
        else:
            for first in everything[:: len(self._buffer)]:
                self._spill_stretch(records, everything[first : first + len(self._buffer)], block_starts)
        done, self.untrained_loss = 0, 0.0  # of the mean cell
        for window in self.block_windows():
            self._each_block(window, lambda cells, _, span: order_block(cells[span]))
            self.untrained_loss += untrained_loss(window.cells, job.options) / self.count
            if not self._in_memory:
                _transfer(spill.write, window.cells, done)
                done += len(window.cells)

    def _spill_stretch(self, records: Records, stretch: range, cursors: Int64s) -> None:
        """Sort one bufferful by block, and append each block's part at its cursor in the file."""
        thread_sizes, _ = records.survey(stretch)
        sizes, (starts, _) = thread_sizes.sum(axis=0), sort_cursors(thread_sizes)
        records.place(stretch, thread_sizes, starts, self._buffer)
        for block in np.flatnonzero(sizes):
            part = self._buffer[starts[block] : starts[block] + sizes[block]]
            _transfer(self._spill.write, part, int(cursors[block]))
        cursors += sizes

    def block_windows(self) -> Iterator[Window]:
        """Each window lasts until the next is asked for."""
        return self._windows(len(self._buffer))

    def windows(self) -> Iterator[Window]:
        """The same in smaller windows, with each cell as a CELL."""
        room = min(len(self._buffer), max(_CELLS_AT_ONCE, int(np.diff(self._starts).max())))
        plain = np.empty(room, CELL)

        def expand(cells: AnyArray, block: int, span: slice) -> None:
            words, contexts = (self.members[one] for one in divmod(block, self.classes))
            expand_cells(cells[span], words, contexts, self._rule.log_x_max, self._rule.alpha, plain[span])

        for window in self._windows(room):
            self._each_block(window, expand)
            yield window._replace(cells=plain[: len(window.cells)])

    def _windows(self, room: int) -> Iterator[Window]:
        first = 0
        while first < len(self._blocks):
            offset = int(self._starts[first])
            stop = int(np.searchsorted(self._starts, offset + room, "right")) - 1
            starts = self._starts[first : stop + 1] - offset
            cells = self._buffer[offset if self._in_memory else 0 :][: starts[-1]]
            if not self._in_memory:
                _transfer(self._spill.read_into, cells, offset)
            yield Window(self._blocks[first:stop], starts, cells)
            first = stop

    def _each_block(self, window: Window, use: Callable[[AnyArray, int, slice], None]) -> None:
        """On all threads, pass `use` the window's cells, a block's number, and its span among them."""
        waiting = iter(np.flatnonzero(np.diff(window.starts)).tolist())

        def serve(thread: int) -> None:
            for at in waiting:
                if self._team.stopping.is_set():
                    break
                use(window.cells, int(window.blocks[at]), slice(window.starts[at], window.starts[at + 1]))

        self._team.each(serve)


def _transfer(read_or_write: Callable[[AnyArray, int], int], cells: AnyArray, cells_before: int) -> None:
    for first in range(0, len(cells), _CELLS_AT_ONCE):
        part = cells[first : first + _CELLS_AT_ONCE]
        read_or_write(part.view(np.uint8), (cells_before + first) * BLOCK_CELL.itemsize)
