"""GloVe on the block schedule. An epoch is one round."""

import numpy as np

from wordvec_cli.backends.base import GloveJob, Tally, Weights
from wordvec_cli.backends.plans.blocks import block_order, tile_width
from wordvec_cli.backends.plans.glove import GloveModel, lane_rates
from wordvec_cli.backends.threads.cell_store import CellStore, Window
from wordvec_cli.backends.threads.crew import Crew, new_board
from wordvec_cli.backends.threads.records import Records
from wordvec_cli.backends.weights import all_finite, copy_weights
from wordvec_cli.core.arrays import Doubles, Int64s
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.cells import CELL
from wordvec_cli.kernels.glove import train_cell_blocks
from wordvec_cli.streams import Scratch


class GloveTrainer:
    rounds = 1

    def __init__(self, job: GloveJob, records: Records, crew: Crew, spill: Scratch) -> None:
        self.vocabulary = job.vocabulary
        self._classes, self._crew = records.classes, crew
        fits = records.count * CELL.itemsize <= job.memory  # else a window may end within any tile
        self._tile_width = tile_width(self._classes, crew.size) if fits else 1
        self._cells = CellStore(records, block_order(self._classes, self._tile_width), job, crew, spill)
        self.units, self.data_digest = self._cells.count, self._cells.digest
        self._model = GloveModel(len(job.vocabulary), job.options, crew.size)
        self._rates = lane_rates(job.options)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Tally:
        board, losses = new_board(self._classes, 0, self._tile_width), np.zeros(self._classes**2)
        for window in self._cells.windows():
            self._train_window(window, board, losses)
            advance(len(window.cells))
        return Tally(self.units, float(losses.sum()), self.units)

    def _train_window(self, window: Window, board: Int64s, losses: Doubles) -> None:
        model = (self._model.words, self._model.contexts, self._rates)
        self._crew.work_through(
            board, window.blocks, lambda member: train_cell_blocks(board, *window, *model, losses)
        )

    def is_finite(self) -> bool:
        return all_finite([self._model.words, self._model.contexts], self._crew.size)

    def weights(self) -> Weights:
        return self._model.weights()

    def restore(self, weights: Weights) -> None:
        copy_weights(weights, self.weights())
