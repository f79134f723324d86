"""GloVe on a cluster. Workers sort the records into a shared file per input class, to read each epoch."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from wordvec_cli.backends.dask.cluster import Cluster, even_ranges
from wordvec_cli.backends.dask.rows import RowShard, places_of
from wordvec_cli.backends.dask.shared import fill, new_file, reading, remove
from wordvec_cli.backends.dask.superblocks import SQUARE_SIDE, Superblock
from wordvec_cli.backends.dask.tasks import TaskContext
from wordvec_cli.core.arrays import Int32s, Int64s, sort_cursors
from wordvec_cli.core.cooccurrences import RECORD
from wordvec_cli.core.report import progress
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.kernels.train.cells import BLOCK_CELL, PLACE_BITS
from wordvec_cli.kernels.train.glove import Side, Window
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove.cell_store import order_block
from wordvec_cli.train.glove.plan import deal_words, glove_classes, step_rule, untrained_loss
from wordvec_cli.train.glove.records import Records
from wordvec_cli.train.glove.trainer import train_window
from wordvec_cli.train.protocol import GloveJob, Totals, TrainingData

_MOST_STRETCH_CELLS = 1 << 23
_FEWEST_STRETCH_CELLS = 1 << 14
_SQUARES_PER_THREAD = 8  # read at once; threads wait for each other between reads
_OFFSET_BYTES = 8


@dataclass(frozen=True)
class Cells:
    """Block (p, q) is the cells from `starts[p, q]` to `starts[p, q + 1]` in `paths[p]`."""

    paths: list[str]
    starts: Int64s


def sort_records(cluster: Cluster, folder: str, job: GloveJob, path: str) -> tuple[TrainingData, Cells]:
    """`path` is where the workers see the job's co-occurrences."""
    with open_cooccurrences(job.cooccurrences, job.vocabulary, job.vocabulary_name) as reader:
        is_plain, count = reader.has_ranges, reader.records or 0
    shared_job, workers = cluster.share(job), len(cluster.workers())
    if not is_plain:
        path, count = cluster.result(cluster.submit(None, unpack_records, shared_job, path, folder))
    room = max(min(job.memory // BLOCK_CELL.itemsize, _MOST_STRETCH_CELLS), _FEWEST_STRETCH_CELLS)
    stretches = even_ranges(count, workers * math.ceil(count / room / workers))
    runs, checksum, loss = [], 0, 0.0
    with progress("reading", count, "cells") as advance:
        sorting = cluster.spread(sort_stretch, [(shared_job, path, one, folder) for one in stretches])
        for stretch, (run, part_sum, part_loss) in zip(stretches, cluster.results(sorting), strict=True):
            runs.append(run)
            checksum, loss = checksum + part_sum, loss + part_loss
            advance(len(stretch))
    classes = glove_classes(len(job.vocabulary), count)
    shares = even_ranges(classes, 2 * workers)
    joining = cluster.spread(join_classes, [(runs, share, classes, folder) for share in shares])
    paths, starts = zip(*itertools.chain.from_iterable(cluster.results(joining)), strict=True)
    remove(runs if is_plain else [*runs, path])
    data = TrainingData(job.vocabulary, count, 1, lambda: f"{checksum % 2**64:016x}", loss / count)
    return data, Cells(list(paths), np.array(starts))


def unpack_records(task: TaskContext, job: GloveJob, path: str, folder: str) -> tuple[str, int]:
    with open_cooccurrences(path, job.vocabulary, job.vocabulary_name) as reader, new_file(folder) as file:
        for block in reader.blocks():
            task.stop_if_abandoned()
            file.write(block.view(np.uint8).data)
        return file.name, file.tell() // RECORD.itemsize


def sort_stretch(
    task: TaskContext, job: GloveJob, path: str, stretch: range, folder: str
) -> tuple[str, int, float]:
    """Write a run: where each block starts, then the cells by block. Add its checksum and untrained loss."""
    with (
        open_cooccurrences(path, job.vocabulary, job.vocabulary_name) as reader,
        ThreadTeam(task.threads) as team,
    ):
        records = Records(reader.read_range, reader.records or 0, len(job.vocabulary), team)
        sizes, checksum = records.survey(stretch)
        (starts, _), cells = sort_cursors(sizes), np.empty(len(stretch), BLOCK_CELL)
        records.place(stretch, sizes, starts, cells)
    with new_file(folder) as file:
        file.write(starts.data)
        file.write(cells.view(np.uint8).data)
    return file.name, checksum, untrained_loss(cells, job.options)


def join_classes(
    task: TaskContext, runs: list[str], chosen: range, classes: int, folder: str
) -> list[tuple[str, Int64s]]:
    """Write each chosen input class's blocks: the cells of all the runs, in training order."""
    header = (classes**2 + 1) * _OFFSET_BYTES

    def join(input_class: int) -> tuple[str, Int64s]:
        task.stop_if_abandoned()
        edges = np.empty((len(runs), classes + 1), np.int64)
        for run, own in zip(runs, edges, strict=True):
            with reading(run) as file:
                fill(own, file, input_class * classes * _OFFSET_BYTES)
        sizes = np.diff(edges)
        starts, cursors = sort_cursors(sizes)
        cells = np.empty(starts[-1], BLOCK_CELL)
        for at, run in enumerate(runs):
            with reading(run) as file:
                for block in np.flatnonzero(sizes[at]).tolist():
                    piece = cells[cursors[at, block] :][: sizes[at, block]].view(np.uint8)
                    fill(piece, file, header + int(edges[at, block]) * BLOCK_CELL.itemsize)
        for start, stop in itertools.pairwise(starts):
            order_block(cells[start:stop])
        with new_file(folder) as file:
            file.write(cells.view(np.uint8).data)
        return file.name, starts

    with ThreadTeam(task.threads) as team:
        return team.map(join, chosen)


class Glove:
    def __init__(self, job: GloveJob, cells: Cells) -> None:
        self.classes = len(cells.paths)
        seats, self._members = deal_words(len(job.vocabulary), self.classes)
        self.input_class: Int32s = seats >> PLACE_BITS
        self._cells, self._options = cells, job.options

    def round_plan(self, epoch: int, number: int) -> None:
        """Every epoch is the same."""

    def output_class(self, round_plan: None) -> Int32s:
        return self.input_class

    def draw(self, task: TaskContext, round_plan: None, superblock: Superblock) -> tuple[Int32s, None]:
        return self.input_class, None

    def train(
        self, task: TaskContext, drawn: None, superblock: Superblock, inputs: RowShard, outputs: RowShard
    ) -> Totals:
        order, losses = superblock.blocks(), np.zeros(self.classes**2)
        sizes = np.diff(self._cells.starts).ravel()[order]
        sides, rule = (self._side(inputs), self._side(outputs)), step_rule(self._options)
        count = int(sizes.sum())
        step = SQUARE_SIDE**2 * (_SQUARES_PER_THREAD * task.threads if task.threads > 1 else 1)
        spans = [slice(first, first + step) for first in range(0, len(order), step)]
        buffer = np.empty(max(sizes[span].sum() for span in spans), BLOCK_CELL)
        with ThreadTeam(min(task.threads, superblock.width)) as team:
            for span in spans:
                task.stop_if_abandoned()
                window = Window(order[span], np.concatenate([[0], sizes[span].cumsum()]), buffer)
                self._read(team, window)
                train_window(team, sides, rule, window, losses)
        return Totals(count, float(losses.sum()), count)

    def _side(self, shard: RowShard) -> Side:
        return Side(shard.values, places_of(shard.words, len(self.input_class))[self._members])

    def _read(self, team: ThreadTeam, window: Window) -> None:
        blocks, starts, buffer = window

        def read(thread: int) -> None:
            for ticket in range(thread, len(blocks), team.size):
                input_class, output_class = divmod(int(blocks[ticket]), self.classes)
                cells = buffer[starts[ticket] : starts[ticket + 1]]
                offset = int(self._cells.starts[input_class, output_class]) * BLOCK_CELL.itemsize
                with reading(self._cells.paths[input_class]) as file:
                    fill(cells.view(np.uint8), file, offset)

        team.each(read)
