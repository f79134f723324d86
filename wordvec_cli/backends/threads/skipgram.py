"""Skip-gram with negative sampling, on the block schedule."""

import math

import numpy as np

from wordvec_cli.backends.base import Tally
from wordvec_cli.backends.plans.classes import plan_classes
from wordvec_cli.backends.plans.corpus import CorpusPlan
from wordvec_cli.backends.threads.corpus_trainer import CorpusTrainer
from wordvec_cli.backends.threads.crew import Crew
from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.negative import new_workspace, train_blocks
from wordvec_cli.kernels.windows import count_pairs, place_pairs
from wordvec_cli.text.token_ids import TokenIds


class SkipGramTrainer(CorpusTrainer):
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, crew: Crew) -> None:
        super().__init__(corpus, plan, crew, len(corpus.vocabulary))
        self._classes = plan_classes(plan)
        self._deal = self._classes.empty_deal()
        self._input_block = self._classes.input_class * np.int32(self._classes.classes)
        self._workspaces = [new_workspace(plan.options.negative) for _ in range(crew.size)]
        self._pairs: Int32s = np.empty((0, 2), np.int32)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Tally:
        starts, tokens = self._draw_pairs(epoch, number)
        classes, plan, deal = self._classes.classes, self._plan, self._deal
        losses = np.zeros((classes**2, 2))
        work = (self._inputs, self._outputs, self._pairs, starts, deal.tables, deal.noise_weights)
        pace = (plan.rates(epoch, number, classes), plan.noise_key(epoch, number), plan.loss_mask)
        self._crew.work_through(
            classes,
            np.arange(classes**2),
            lambda board, home, member: train_blocks(
                board, home, *work, *pace, losses, self._workspaces[member]
            ),
        )
        advance(tokens)
        loss, samples = losses.sum(axis=0)
        return Tally(tokens, float(loss), int(samples))

    def _draw_pairs(self, epoch: int, number: int) -> tuple[Int64s, int]:
        """Sort a round's pairs by block. In each they keep the jobs' order, whoever took which job."""
        crew, classes = self._crew, self._classes.classes
        shares = np.array_split(self._plan.job_starts(epoch, number), crew.size)
        window_key, deal_key = self._plan.window_key(epoch), self._classes.deal_key(epoch, number)

        def sample(member: int) -> tuple[Int32s, int]:
            self._classes.fill_deal(self._deal, deal_key, range(member, classes, crew.size))
            return self._samplers[member].sample(shares[member], window_key)

        kept, tokens = zip(*crew.each(sample), strict=True)
        keys = (self._input_block, self._deal.output_class)
        sizes = np.zeros((crew.size, classes**2), np.int64)
        crew.each(lambda member: count_pairs(kept[member], *keys, sizes[member]))
        starts = np.concatenate([[0], sizes.sum(axis=0).cumsum()])
        if len(self._pairs) < starts[-1]:
            self._pairs = np.empty((math.ceil(starts[-1] * 1.1), 2), np.int32)
        cursors = starts[:-1] + sizes.cumsum(axis=0) - sizes
        crew.each(lambda member: place_pairs(kept[member], *keys, cursors[member], self._pairs))
        return starts, sum(tokens)
