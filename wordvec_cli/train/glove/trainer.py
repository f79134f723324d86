"""GloVe on the block schedule. An epoch is one round."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wordvec_cli.core.arrays import Doubles
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.report import Advance, log
from wordvec_cli.kernels.train.glove import GloveWeights, train_cell_blocks
from wordvec_cli.schedule.blocks import block_order
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove.cell_store import CellStore, Window
from wordvec_cli.train.glove.plan import GloveModel, lane_rates
from wordvec_cli.train.glove.records import open_records
from wordvec_cli.train.protocol import GloveJob, Totals, Trainer, TrainingData


@contextmanager
def sorted_cells(job: GloveJob, team: ThreadTeam, run: RunOptions) -> Iterator[CellStore]:
    """The job's cells, phase by phase, so that any stretch of them is spread over the whole vocabulary."""
    with Scratch(run.temp_dir) as spill:
        with open_records(job, team, run.temp_dir) as records:
            try:
                cells = CellStore(records, block_order(records.classes), job, team, spill)
            except BaseException:
                team.stop()  # before the file closes under its readers
                raise
        yield cells


class GloveTrainer(Trainer):
    def __init__(self, job: GloveJob, cells: CellStore, team: ThreadTeam) -> None:
        model = GloveModel(len(job.vocabulary), job.options, team.size)
        super().__init__(TrainingData(job.vocabulary, cells.count, 1, lambda: cells.digest), model)
        self._cells, self._classes, self._team = cells, cells.classes, team
        self._weights = GloveWeights(model.words, model.contexts, lane_rates(job.options))
        log.info(f"word classes: {cells.classes:,}")

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        losses = np.zeros(self._classes**2)
        for window in self._cells.windows():
            self._train_window(window, losses)
            advance(len(window.cells))
        return Totals(self.units, float(losses.sum()), self.units)

    def _train_window(self, window: Window, losses: Doubles) -> None:
        blocks, starts, cells = window
        self._team.work_through(
            self._classes, blocks, lambda one: train_cell_blocks(one, self._weights, starts, cells, losses)
        )
