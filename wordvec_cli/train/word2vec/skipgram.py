"""Skip-gram with negative sampling, on the block schedule."""

import math

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.train.negative import new_workspace, train_blocks
from wordvec_cli.kernels.train.windows import count_pairs, place_pairs
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import plan_classes
from wordvec_cli.train.word2vec.corpus_trainer import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan


class SkipGramTrainer(CorpusTrainer):
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        super().__init__(corpus, plan, team, len(corpus.vocabulary))
        self._classes = plan_classes(plan)
        self._assignment = self._classes.empty_assignment()
        self._input_block = self._classes.input_class * np.int32(self._classes.classes)
        self._workspaces = [new_workspace(plan.options.negative) for _ in range(team.size)]
        self._pairs: Int32s = np.empty((0, 2), np.int32)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        starts, tokens = self._draw_pairs(epoch, number)
        classes, plan, assignment = self._classes.classes, self._plan, self._assignment
        losses = np.zeros((classes**2, 2))
        work = (self._inputs, self._outputs, self._pairs, starts, assignment.tables, assignment.noise_weights)
        pace = (plan.rates(epoch, number, classes), plan.noise_key(epoch, number), plan.loss_mask)
        self._team.work_through(
            classes,
            np.arange(classes**2),
            lambda board, own, thread: train_blocks(
                board, own, *work, *pace, losses, self._workspaces[thread]
            ),
        )
        advance(tokens)
        loss, samples = losses.sum(axis=0)
        return Totals(tokens, float(loss), int(samples))

    def _draw_pairs(self, epoch: int, number: int) -> tuple[Int64s, int]:
        """Sort a round's pairs by block. In each they keep the jobs' order, whoever took which job."""
        team, classes = self._team, self._classes.classes
        shares = np.array_split(self._plan.job_starts(epoch, number), team.size)
        window_key, assignment_key = self._plan.window_key(epoch), self._classes.assignment_key(epoch, number)

        def sample(thread: int) -> tuple[Int32s, int]:
            self._classes.fill_assignment(self._assignment, assignment_key, range(thread, classes, team.size))
            return self._samplers[thread].sample(shares[thread], window_key)

        kept, tokens = zip(*team.each(sample), strict=True)
        keys = (self._input_block, self._assignment.output_class)
        sizes = np.zeros((team.size, classes**2), np.int64)
        team.each(lambda thread: count_pairs(kept[thread], *keys, sizes[thread]))
        starts = np.concatenate([[0], sizes.sum(axis=0).cumsum()])
        if len(self._pairs) < starts[-1]:
            self._pairs = np.empty((math.ceil(starts[-1] * 1.1), 2), np.int32)
        cursors = starts[:-1] + sizes.cumsum(axis=0) - sizes
        team.each(lambda thread: place_pairs(kept[thread], *keys, cursors[thread], self._pairs))
        return starts, sum(tokens)
