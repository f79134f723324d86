"""GloVe on the GPU. As on the CPU, an epoch is one round."""

from collections.abc import Iterator

import numpy as np

from wordvec_cli.backends.cuda.trainer import GpuTrainer, check_glove, input_fits, require_room
from wordvec_cli.core.messages import Advance
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.kernels.cuda.glove import ALIGNED_CELL, cell_trainer
from wordvec_cli.kernels.cuda.jit import DeviceArray
from wordvec_cli.kernels.cuda.runtime import LOSS, DoubleBuffer, Gpu
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove.plan import row_width
from wordvec_cli.train.glove.trainer import CellStore, GloveTrainer
from wordvec_cli.train.protocol import GloveJob, Totals

_WORDS_PER_WARP = 8
# Warps that may be expected on the row of a word which meets every other word.
_MOST_WARPS_ON_ROW = 8
_CELLS_PER_WARP = 2_048  # in one launch


def check_room(gpu: Gpu, words: int, options: GloveOptions) -> None:
    require_room(gpu, words, options.dim, 4 * 2 * row_width(options.dim))


class GpuGloveTrainer(GpuTrainer, GloveTrainer):
    def __init__(self, job: GloveJob, store: CellStore, team: ThreadTeam, gpu: Gpu) -> None:
        super().__init__(job, store, team)
        self._upload_model(gpu)
        words = len(job.vocabulary)
        self._rates = gpu.upload(np.array([min(job.options.lr, 1e38)], np.float32))
        self._train = cell_trainer(job.options.dim)
        check_glove(gpu, self._train, job.options.dim)
        useful_warps = min(words // _WORDS_PER_WARP, _MOST_WARPS_ON_ROW * self.units // words)
        self._warps = max(1, min(gpu.warps, useful_warps))
        self._chunk = min(self._warps * _CELLS_PER_WARP, self.units)

        self._streamed: tuple[CellStore, DoubleBuffer] | None = None
        if input_fits(gpu, self.units * ALIGNED_CELL.itemsize, "cells"):
            self._resident, done = gpu.empty((self.units,), ALIGNED_CELL), 0
            for cells in (batch.cells for batch in store.expanded_batches() if len(batch.cells)):
                gpu.write(self._resident[done : done + len(cells)], cells)
                done += len(cells)
        else:
            self._streamed = store, DoubleBuffer(gpu, (self._chunk,), ALIGNED_CELL)

    def _chunks(self) -> Iterator[DeviceArray]:
        if self._streamed is None:
            for first in range(0, self.units, self._chunk):
                yield self._resident[first : first + self._chunk]
                self._gpu.wait()  # a long queue would hold up Ctrl-C
            return
        store, buffers = self._streamed
        for batch in store.expanded_batches():
            for first in range(0, len(batch.cells), self._chunk):
                yield buffers.put(batch.cells[first : first + self._chunk])

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        gpu = self._gpu
        for cells in self._chunks():
            gpu.launch(self._train, self._warps, cells, *self._matrices_to_train(), self._rates, gpu.totals)
            advance(len(cells))
        return Totals(self.units, float(gpu.take_totals()[LOSS]), self.units)
