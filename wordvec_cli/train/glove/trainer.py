"""GloVe on the block schedule. An epoch is one round."""

import numpy as np

from wordvec_cli.core.arrays import Doubles, Flags, aligned_zeros
from wordvec_cli.core.report import Advance, log
from wordvec_cli.kernels.train.board import Board, ClassRange
from wordvec_cli.kernels.train.glove import SCRATCH_ROWS, Batch, Hyperparameters, Side, train_cell_blocks
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove.cell_store import CellStore
from wordvec_cli.train.glove.plan import GloveModel, hyperparameters
from wordvec_cli.train.protocol import GloveJob, Totals, Trainer, TrainingData

# AdaGrad divides a step by the root of its sum, so a row with this one stays where it is.
_HOLDING_SUM = np.float32(1e12)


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
        model = GloveModel(len(job.vocabulary), job.options, team.size)
        data = TrainingData(job.vocabulary, cells.count, 1, lambda: cells.digest, cells.untrained_loss)
        super().__init__(data, model)
        self._cells, self._team, self._hyper = cells, team, hyperparameters(job.options)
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
