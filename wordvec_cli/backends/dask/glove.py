"""GloVe on a cluster. Workers sort the records into a shared file per input class, to read each epoch."""

import itertools
import math

import numpy as np

from wordvec_cli.backends.dask.cluster import Cluster, even_ranges, task_threads, watch
from wordvec_cli.backends.dask.files import fill, remove, write_arrays
from wordvec_cli.backends.dask.superblocks import SQUARE_SIDE, Method, RowShard, Superblock, places_of
from wordvec_cli.core.arrays import RECORD, AnyArray, Int64s, slices, sort_cursors
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.kernels.train.cells import BLOCK_CELL, PLACE_BITS
from wordvec_cli.kernels.train.glove import Batch, Side
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove.plan import deal_words, glove_classes, hyperparameters, untrained_loss
from wordvec_cli.train.glove.trainer import Records, order_block, train_batch
from wordvec_cli.train.protocol import GloveJob, Totals, TrainingData

_MOST_RUN_CELLS = 1 << 23
_FEWEST_RUN_CELLS = 1 << 14
_SQUARES_PER_THREAD = 8  # read at once; threads wait for each other between reads
_OFFSET_BYTES = 8


def sort_records(cluster: Cluster, folder: str, job: GloveJob, path: str) -> tuple[TrainingData, "Glove"]:
    """Have the workers sort the records, which they see at `path`, into blocks of cells."""
    with open_cooccurrences(job.cooccurrences, job.vocabulary) as reader:
        is_plain, count = reader.has_ranges, reader.records or 0
    shared_job, workers = cluster.share(job), len(cluster.workers())
    if not is_plain:
        path, count = cluster.call(unpack_records, shared_job, path, folder)
    room = max(min(job.memory // BLOCK_CELL.itemsize, _MOST_RUN_CELLS), _FEWEST_RUN_CELLS)
    parts = even_ranges(count, workers * math.ceil(count / room / workers))
    sorting = [(shared_job, path, part, folder) for part in parts]
    runs, checksums, losses = zip(*cluster.map("reading", sort_part, sorting), strict=True)
    classes = glove_classes(len(job.vocabulary), count)
    shares = even_ranges(classes, 2 * workers)
    joined = cluster.map("sorting", join_classes, [(runs, share, classes, folder) for share in shares])
    paths, starts = zip(*itertools.chain.from_iterable(joined), strict=True)
    remove(runs if is_plain else [*runs, path])
    digest = f"{sum(checksums) % 2**64:016x}"
    data = TrainingData(job.vocabulary, count, 1, lambda: digest, sum(losses) / count)
    return data, Glove(job, paths, np.array(starts))


def unpack_records(job: GloveJob, path: str, folder: str) -> tuple[str, int]:
    """Copy compressed or text records to a plain file. Return its path and their number."""
    with open_cooccurrences(path, job.vocabulary) as reader:
        plain, starts = write_arrays(folder, watch(reader.blocks()))
    return plain, int(starts[-1]) // RECORD.itemsize


def sort_part(job: GloveJob, path: str, part: range, folder: str) -> tuple[str, int, float]:
    """Write a sorted run: block offsets, then cells. Return its path, checksum and untrained loss."""
    with open_cooccurrences(path, job.vocabulary) as reader, ThreadTeam(task_threads()) as team:
        records = Records(reader.read_range, reader.records or 0, len(job.vocabulary), team)
        sizes, checksum = records.survey(part)
        (starts, _), cells = sort_cursors(sizes), np.empty(len(part), BLOCK_CELL)
        records.place(part, sizes, starts, cells)
    return write_arrays(folder, [starts, cells])[0], checksum, untrained_loss(cells, job.options)


def join_classes(runs: tuple[str, ...], chosen: range, classes: int, folder: str) -> list[tuple[str, Int64s]]:
    """Write each chosen input class's blocks: the cells of all the runs, in training order."""
    header = (classes**2 + 1) * _OFFSET_BYTES

    def read_blocks(run: str, input_class: int) -> list[AnyArray]:
        edges = fill(np.empty(classes + 1, np.int64), run, input_class * classes * _OFFSET_BYTES)
        cells = fill(np.empty(edges[-1] - edges[0], "<u8"), run, header + edges[0] * BLOCK_CELL.itemsize)
        return np.split(cells, edges[1:-1] - edges[0])

    def join(input_class: int) -> tuple[str, Int64s]:
        blocks = zip(*(read_blocks(run, input_class) for run in watch(runs)), strict=True)
        return write_arrays(folder, (order_block(np.concatenate(block)) for block in blocks))

    with ThreadTeam(task_threads()) as team:
        return team.map(join, chosen)


class Glove(Method):
    """Block (p, q) has the cells in the bytes from `starts[p, q]` to `starts[p, q + 1]` of `paths[p]`."""

    def __init__(self, job: GloveJob, paths: tuple[str, ...], starts: Int64s) -> None:
        self.classes, self.epochs = len(paths), job.options.epochs
        locations, self._members = deal_words(len(job.vocabulary), self.classes)
        self.input_class = locations >> PLACE_BITS
        self._paths, self._starts, self._options = paths, starts, job.options

    def train(self, drawn: None, superblock: Superblock, inputs: RowShard, outputs: RowShard) -> Totals:
        order, losses = superblock.blocks(), np.zeros(self.classes**2)
        sizes = np.diff(self._starts).ravel()[order] // BLOCK_CELL.itemsize
        sides, hyper = (self._side(inputs), self._side(outputs)), hyperparameters(self._options)
        count = int(sizes.sum())
        step = SQUARE_SIDE**2 * (_SQUARES_PER_THREAD * task_threads() if task_threads() > 1 else 1)
        spans = slices(len(order), step)
        buffer = np.empty(max(sizes[span].sum() for span in spans), BLOCK_CELL)
        with ThreadTeam(min(task_threads(), superblock.width)) as team:
            for span in watch(spans):
                batch = Batch(order[span], np.concatenate([[0], sizes[span].cumsum()]), buffer)
                self._read(team, batch)
                train_batch(team, sides, hyper, batch, losses)
        return Totals(count, float(losses.sum()), count)

    def _side(self, shard: RowShard) -> Side:
        return Side(shard.values, places_of(shard.words, len(self.input_class))[self._members])

    def _read(self, team: ThreadTeam, batch: Batch) -> None:
        def read(part: slice) -> None:
            for at in range(part.start, part.stop):
                p, q = divmod(int(batch.blocks[at]), self.classes)
                cells = batch.cells[batch.starts[at] : batch.starts[at + 1]]
                fill(cells.view(np.uint8), self._paths[p], self._starts[p, q])

        team.split(read, len(batch.blocks))
