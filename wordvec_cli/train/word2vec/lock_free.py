"""CBOW and the softmaxes: steps that touch rows of many classes, so threads share them without locks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Int32s, aligned_zeros
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.train.bags import Bags, BagWorkspace, train_bags_on_noise, train_bags_on_tree
from wordvec_cli.kernels.train.hierarchical import new_tree_workspace
from wordvec_cli.kernels.train.negative import Model, Noise, Pace
from wordvec_cli.kernels.train.negative_step import new_workspace
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import whole_noise_table
from wordvec_cli.train.word2vec.huffman import huffman_links
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan

_LARGEST_CHUNK = 32
# Multiply-adds in one call of a kernel, roughly: a fraction of a second, so that Ctrl-C is prompt.
_WORK_PER_CALL = 1 << 30


class LockFreeTrainer(CorpusTrainer):
    """Shares out a round's jobs. A subclass supplies the loss."""

    def __init__(
        self,
        corpus: TokenIds,
        plan: CorpusPlan,
        team: ThreadTeam,
        largest_chunk: int,
        new_step: Callable[[], Any],
    ) -> None:
        options = plan.options
        super().__init__(corpus, plan, team, len(corpus.vocabulary))
        # A chunk's changes are summed, so it must seldom hold even the commonest word twice.
        self._chunk_size = size = int(np.clip(0.5 / plan.shares.max(), 1, largest_chunk))
        width, reach = self._inputs.shape[1], 2 * options.window
        self._chunks = [
            BagWorkspace(
                means=aligned_zeros((size, width)),
                before=aligned_zeros((size, width)),
                running=aligned_zeros((size + reach + 1, width)),
                pairs=aligned_zeros((size * reach, 2), np.int32),
                step=new_step(),
            )
            for _ in range(team.size)
        ]

    @property
    def _bags(self) -> Bags:
        model = Model(self._inputs, self._outputs, self._plan.options.dim, self.mobility)
        return Bags(model, self._plan.options.model == "cbow")

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        starts, rates, window_key, _, noise_key = self._plan.round(epoch, number)
        jobs = iter(range(len(starts)))

        def serve(thread: int) -> Totals:
            totals = Totals()
            for job in jobs:
                kept, tokens = self._samplers[thread].sample(starts[job : job + 1], window_key)
                pace = Pace(float(rates[job]), noise_key // 2 + job, self._plan.loss_mask)
                for loss, samples in self._train_job(thread, kept, pace):
                    totals += Totals(0, loss, samples)
                    if self._team.stopping.is_set():
                        return totals
                totals += Totals(tokens)
                advance(tokens)
            return totals

        return sum(self._team.each(serve), Totals())

    def _train_job(self, thread: int, kept: Int32s, pace: Pace) -> Iterator[tuple[float, int]]:
        """Train a short stretch at a time, and yield the loss and the sample size of each."""
        raise NotImplementedError


class SampledLossTrainer(LockFreeTrainer):
    """Negative sampling or the Huffman tree: losses that touch a few output rows."""

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        options = plan.options
        self._kernel: Any
        self._targets: Noise | Int32s
        if options.loss == "negative":
            super().__init__(corpus, plan, team, _LARGEST_CHUNK, lambda: new_workspace(options.negative))
            self._kernel, self._targets = train_bags_on_noise, Noise(whole_noise_table(plan), 1.0)
        else:
            super().__init__(corpus, plan, team, _LARGEST_CHUNK, new_tree_workspace)
            self._kernel, self._targets = train_bags_on_tree, huffman_links(self.vocabulary.counts)
        chunk_work = self._chunk_size * options.dim * options.window * (options.negative + 16)
        self._stretch = self._chunk_size * max(1, _WORK_PER_CALL // chunk_work)

    def _train_job(self, thread: int, kept: Int32s, pace: Pace) -> Iterator[tuple[float, int]]:
        for first in range(0, len(kept), self._stretch):
            centres = (first, min(first + self._stretch, len(kept)))
            yield self._kernel(self._bags, kept, centres, self._targets, pace, self._chunks[thread])
