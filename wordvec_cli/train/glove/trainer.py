"""GloVe on the block schedule. An epoch is one round."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wordvec_cli.core.arrays import Doubles, Flags, aligned_zeros
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.report import Advance, log
from wordvec_cli.kernels.train.glove import SCRATCH_SHAPE, Rule, Side, Window, train_cell_blocks
from wordvec_cli.schedule.blocks import block_order
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove.cell_store import CellStore
from wordvec_cli.train.glove.plan import GloveModel, step_rule
from wordvec_cli.train.glove.records import open_records
from wordvec_cli.train.protocol import GloveJob, Totals, Trainer, TrainingData

# AdaGrad divides a step by the root of its sum, so a row with this one stays where it is.
_HOLDING_SUM = np.float32(1e12)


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


def train_window(
    team: ThreadTeam, sides: tuple[Side, Side], rule: Rule, window: Window, losses: Doubles
) -> None:
    """Train the window's blocks, and add to the loss of each."""
    team.work_through(
        len(sides[0].rows),
        window.blocks,
        lambda one: train_cell_blocks(one, sides, rule, window, losses, aligned_zeros(SCRATCH_SHAPE)),
    )


class GloveTrainer(Trainer):
    def __init__(self, job: GloveJob, cells: CellStore, team: ThreadTeam) -> None:
        model = GloveModel(len(job.vocabulary), job.options, team.size)
        data = TrainingData(job.vocabulary, cells.count, 1, lambda: cells.digest, cells.untrained_loss)
        super().__init__(data, model)
        self._cells, self._team, self._rule = cells, team, step_rule(job.options)
        self._sides = Side(model.words, cells.members), Side(model.contexts, cells.members)
        log.info(f"word classes: {cells.classes:,}")

    def hold(self, held: Flags) -> None:
        sums = self.weights()["input_sums"][:, :-2]  # the bias stays free
        sums[~held & (sums[:, 0] >= _HOLDING_SUM)] = 1
        sums[held] = _HOLDING_SUM

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        losses = np.zeros(self._cells.classes**2)
        for window in self._cells.block_windows():
            train_window(self._team, self._sides, self._rule, window, losses)
            advance(len(window.cells))
        return Totals(self.units, float(losses.sum()), self.units)
