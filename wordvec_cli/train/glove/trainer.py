"""GloVe on this machine. Its cells are held in training order: in memory, or else in a temporary file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from wordvec_cli.core.arrays import (
    RECORD,
    AnyArray,
    Cooccurrences,
    Doubles,
    Flags,
    Int64s,
    aligned_zeros,
    slices,
    sort_cursors,
)
from wordvec_cli.core.messages import Advance, log, progress
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.kernels.train.board import Board, ClassRange
from wordvec_cli.kernels.train.cells import BLOCK_CELL, CELL, expand_cells, place_cells, survey_records
from wordvec_cli.kernels.train.glove import SCRATCH_ROWS, Batch, Hyperparameters, Side, train_cell_blocks
from wordvec_cli.schedule.team import ThreadTeam, block_order
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove import plan
from wordvec_cli.train.protocol import GloveJob, Totals, Trainer, TrainingData

ReadRange = Callable[[int, int, Cooccurrences], Cooccurrences]

_RECORDS_AT_ONCE = 1 << 15
_SMALLEST_BUFFER = 1 << 10
_CELLS_AT_ONCE = 1 << 22  # in one read or write, which Ctrl-C must wait for

# AdaGrad divides a step by the root of its sum, so a row with this one stays where it is.
_HOLDING_SUM = np.float32(1e12)


class Records:
    """Sorts a range of co-occurrence records into blocks of cells, on all threads, keeping their order."""

    def __init__(self, read: ReadRange, count: int, words: int, team: ThreadTeam) -> None:
        self.count, self.classes = count, plan.glove_classes(words, count)
        self.dealt, self._read, self._team = plan.deal_words(words, self.classes), read, team

    def survey(self, span: range) -> tuple[Int64s, int]:
        """Count the records that each thread finds for each block. Return the counts and a checksum."""
        sizes = np.zeros((self._team.size, self.classes**2), np.int64)
        total = self._visit(span, lambda at, first, part: survey_records(part, first, self.dealt, sizes[at]))
        return sizes, total % 2**64

    def place(self, span: range, sizes: Int64s, block_starts: Int64s, cells: AnyArray) -> None:
        """Write the cells of a surveyed span, those of block b from `block_starts[b]` on."""
        _, cursors = sort_cursors(sizes, block_starts)
        self._visit(span, lambda at, _, part: place_cells(part, self.dealt, cursors[at], cells))

    def _visit(self, span: range, use: Callable[[int, int, Cooccurrences], np.uint64 | None]) -> int:
        team = self._team

        def serve(thread: int) -> int:
            own = span[len(span) * thread // team.size : len(span) * (thread + 1) // team.size]
            buffer, total = np.empty(_RECORDS_AT_ONCE, RECORD), 0
            for first in own[::_RECORDS_AT_ONCE]:
                if team.stopping.is_set():
                    break
                part = self._read(first, min(first + _RECORDS_AT_ONCE, own.stop), buffer)
                total += int(use(thread, first, part) or 0)
                advance(len(part))
            return total

        with progress("reading", len(span), "cells") as advance:
            return sum(team.each(serve))


def order_block(cells: AnyArray) -> AnyArray:
    """Sort a block's cells in place by word and context, since a step trains cells of one word."""
    cells.view("<u8").sort(kind="stable")  # next to free on what `cooccur` writes, which is sorted already
    return cells


class CellStore:
    """Holds the blocks phase by phase, so that any batch of them is spread over the whole vocabulary."""

    def __init__(self, records: Records, job: GloveJob, team: ThreadTeam, spill: Scratch) -> None:
        everything, blocks = range(records.count), block_order(records.classes)
        thread_sizes, checksum = records.survey(everything)
        self.digest, self.count, self.classes = f"{checksum:016x}", records.count, records.classes
        sizes = thread_sizes.sum(axis=0)
        self.members, self._hyper = records.dealt.members, plan.hyperparameters(job.options)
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
                self._spill_part(records, everything[first : first + len(self._buffer)], block_starts)
        done, self.untrained_loss = 0, 0.0  # of the mean cell
        for batch in self.batches():
            self._each_block(batch, lambda cells, _, span: order_block(cells[span]))
            self.untrained_loss += plan.untrained_loss(batch.cells, job.options) / self.count
            if not self._in_memory:
                _transfer(spill.write, batch.cells, done)
                done += len(batch.cells)

    def _spill_part(self, records: Records, span: range, cursors: Int64s) -> None:
        """Sort one bufferful by block, and append each block's part at its cursor in the file."""
        thread_sizes, _ = records.survey(span)
        sizes, (starts, _) = thread_sizes.sum(axis=0), sort_cursors(thread_sizes)
        records.place(span, thread_sizes, starts, self._buffer)
        for block in np.flatnonzero(sizes):
            part = self._buffer[starts[block] : starts[block] + sizes[block]]
            _transfer(self._spill.write, part, int(cursors[block]))
        cursors += sizes

    def batches(self) -> Iterator[Batch]:
        """Yield all the blocks, in batches that fit the budget. Each may overwrite the one before."""
        return self._batches(len(self._buffer))

    def expanded_batches(self) -> Iterator[Batch]:
        """Yield all the cells as CELLs, in smaller batches, for the GPU."""
        room = min(len(self._buffer), max(_CELLS_AT_ONCE, int(np.diff(self._starts).max())))
        plain = np.empty(room, CELL)

        def expand(cells: AnyArray, block: int, span: slice) -> None:
            words, contexts = (self.members[one] for one in divmod(block, self.classes))
            expand_cells(cells[span], words, contexts, self._hyper.log_x_max, self._hyper.alpha, plain[span])

        for batch in self._batches(room):
            self._each_block(batch, expand)
            yield batch._replace(cells=plain[: len(batch.cells)])

    def _batches(self, room: int) -> Iterator[Batch]:
        first = 0
        while first < len(self._blocks):
            offset = int(self._starts[first])
            stop = int(np.searchsorted(self._starts, offset + room, "right")) - 1
            starts = self._starts[first : stop + 1] - offset
            cells = self._buffer[offset if self._in_memory else 0 :][: starts[-1]]
            if not self._in_memory:
                _transfer(self._spill.read_into, cells, offset)
            yield Batch(self._blocks[first:stop], starts, cells)
            first = stop

    def _each_block(self, batch: Batch, use: Callable[[AnyArray, int, slice], object]) -> None:
        """On all threads, pass `use` the batch's cells, a block's number, and its span among them."""
        waiting = iter(np.flatnonzero(np.diff(batch.starts)).tolist())

        def serve(thread: int) -> None:
            for at in waiting:
                if self._team.stopping.is_set():
                    break
                use(batch.cells, int(batch.blocks[at]), slice(batch.starts[at], batch.starts[at + 1]))

        self._team.each(serve)


def _transfer(read_or_write: Callable[[AnyArray, int], int], cells: AnyArray, cells_before: int) -> None:
    for part in slices(len(cells), _CELLS_AT_ONCE):
        read_or_write(cells[part].view(np.uint8), (cells_before + part.start) * BLOCK_CELL.itemsize)


@contextmanager
def sorted_cells(job: GloveJob, team: ThreadTeam, temp_dir: str | None) -> Iterator[CellStore]:
    """Read the job's records into a CellStore. They are read twice, so a pipe is first copied to a file."""

    def read_copy(start: int, stop: int, buffer: Cooccurrences) -> Cooccurrences:
        copy.read_into(buffer[: stop - start].view(np.uint8), start * RECORD.itemsize)
        return buffer[: stop - start]

    with Scratch(temp_dir) as spill:
        with open_cooccurrences(job.cooccurrences, job.vocabulary) as reader, Scratch(temp_dir) as copy:
            if reader.has_ranges:
                records = Records(reader.read_range, reader.records or 0, len(job.vocabulary), team)
            else:
                for block in reader.blocks():
                    copy.write(block.view(np.uint8))
                records = Records(read_copy, copy.size // RECORD.itemsize, len(job.vocabulary), team)
            try:
                cells = CellStore(records, job, team, spill)
            except BaseException:
                team.stop()  # before the file closes under its readers
                raise
        yield cells


def train_batch(
    team: ThreadTeam, sides: tuple[Side, Side], hyper: Hyperparameters, batch: Batch, losses: Doubles
) -> None:
    """Train the batch's blocks, and add to the loss of each."""

    def train(thread: int, board: Board, own: ClassRange) -> int:
        scratch = aligned_zeros((SCRATCH_ROWS, hyper.masks.shape[1]))
        return train_cell_blocks(board, own, sides, hyper, batch, losses, scratch)

    team.work_through(len(sides[0].rows), batch.blocks, train)


class GloveTrainer(Trainer):
    def __init__(self, job: GloveJob, cells: CellStore, team: ThreadTeam) -> None:
        model = plan.GloveModel(len(job.vocabulary), job.options, team.size)
        data = TrainingData(job.vocabulary, cells.count, 1, lambda: cells.digest, cells.untrained_loss)
        super().__init__(data, model)
        self._cells, self._team, self._hyper = cells, team, plan.hyperparameters(job.options)
        self._sides = Side(model.words, cells.members), Side(model.contexts, cells.members)
        log.info(f"word classes: {cells.classes:,}")

    def hold(self, held: Flags) -> None:
        sums = self.weights()["input_sums"][:, 0]  # the bias stays free
        sums[~held & (sums >= _HOLDING_SUM)] = 1
        sums[held] = _HOLDING_SUM

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        losses = np.zeros(self._cells.classes**2)
        for batch in self._cells.batches():
            train_batch(self._team, self._sides, self._hyper, batch, losses)
            advance(len(batch.cells))
        return Totals(self.units, float(losses.sum()), self.units)
