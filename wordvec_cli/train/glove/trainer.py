"""GloVe on the block schedule. An epoch is one round."""

import numpy as np

from wordvec_cli.core.arrays import Doubles
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.train.glove import train_cell_blocks
from wordvec_cli.schedule.blocks import block_order
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove.cell_store import CellStore, Window
from wordvec_cli.train.glove.plan import GloveModel, lane_rates
from wordvec_cli.train.glove.records import Records
from wordvec_cli.train.protocol import GloveJob, Totals, Weights
from wordvec_cli.train.weights import all_finite, copy_weights


class GloveTrainer:
    rounds = 1

    def __init__(self, job: GloveJob, records: Records, team: ThreadTeam, spill: Scratch) -> None:
        self.vocabulary = job.vocabulary
        self._classes, self._team = records.classes, team
        self._cells = CellStore(records, block_order(self._classes), job, team, spill)
        self.units, self.data_digest = self._cells.count, self._cells.digest
        self._model = GloveModel(len(job.vocabulary), job.options, team.size)
        self._rates = lane_rates(job.options)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        losses = np.zeros(self._classes**2)
        for window in self._cells.windows():
            self._train_window(window, losses)
            advance(len(window.cells))
        return Totals(self.units, float(losses.sum()), self.units)

    def _train_window(self, window: Window, losses: Doubles) -> None:
        work = (window.starts, window.cells, self._model.words, self._model.contexts, self._rates, losses)
        self._team.work_through(
            self._classes, window.blocks, lambda board, own, thread: train_cell_blocks(board, own, *work)
        )

    def is_finite(self) -> bool:
        return all_finite([self._model.words, self._model.contexts], self._team.size)

    def weights(self) -> Weights:
        return self._model.weights()

    def restore(self, weights: Weights) -> None:
        copy_weights(weights, self.weights())
