"""CBOW, subwords and the tree: steps that touch rows of many classes, so threads share them without locks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Int32s, aligned_zeros
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.train.bags import Bags, BagWorkspace, train_bags_on_noise, train_bags_on_tree
from wordvec_cli.kernels.train.hierarchical import new_tree_workspace
from wordvec_cli.kernels.train.negative import new_workspace
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import whole_noise_table
from wordvec_cli.train.word2vec.corpus_trainer import CorpusTrainer
from wordvec_cli.train.word2vec.huffman import huffman_links
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.subwords import plan_word_rows

_LARGEST_CHUNK = 32
# Multiply-adds in one call of a kernel, roughly: a fraction of a second, so that Ctrl-C is prompt.
_WORK_PER_CALL = 1 << 30


class LockFreeTrainer(CorpusTrainer):
    """Shares out a round's jobs. A subclass supplies the loss."""

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, largest_chunk: int) -> None:
        options = plan.options
        word_rows = plan_word_rows(corpus.vocabulary.words, options)
        super().__init__(corpus, plan, team, word_rows.row_count)
        self._bags = Bags(self._inputs, word_rows.starts, word_rows.rows, options.model == "cbow")
        # A chunk's changes are summed, so it must seldom hold even the commonest word twice.
        self._chunk_size = int(np.clip(0.5 / plan.shares.max(), 1, largest_chunk))
        shape = (self._chunk_size, self._inputs.shape[1])
        self._chunks = [
            BagWorkspace(
                aligned_zeros(shape),
                aligned_zeros(shape),
                aligned_zeros((self._chunk_size * 2 * options.window, 2), np.int32),
            )
            for _ in range(team.size)
        ]

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        plan = self._plan
        starts = plan.job_starts(epoch, number)
        rates, window_key = plan.rates(epoch, number, len(starts)), plan.window_key(epoch)
        noise_key, jobs = plan.noise_key(epoch, number) // 2, iter(range(len(starts)))

        def serve(thread: int) -> Totals:
            totals = Totals()
            for job in jobs:
                kept, tokens = self._samplers[thread].sample(starts[job : job + 1], window_key)
                for loss, samples in self._train_job(thread, kept, float(rates[job]), noise_key + job):
                    totals += Totals(0, loss, samples)
                    if self._team.stopping.is_set():
                        return totals
                totals += Totals(tokens)
                advance(tokens)
            return totals

        return sum(self._team.each(serve), Totals())

    def _train_job(self, thread: int, kept: Int32s, rate: float, key: int) -> Iterator[tuple[float, int]]:
        """Train a short stretch at a time, and yield the loss and the sample size of each."""
        raise NotImplementedError


class SampledLossTrainer(LockFreeTrainer):
    """Negative sampling or the Huffman tree: losses that touch a few output rows."""

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        super().__init__(corpus, plan, team, _LARGEST_CHUNK)
        options = plan.options
        self._kernel: Any
        self._workspaces: list[Any]
        if options.loss == "negative":
            self._kernel, self._targets = train_bags_on_noise, whole_noise_table(plan)
            self._workspaces = [new_workspace(options.negative) for _ in range(team.size)]
        else:
            self._kernel, self._targets = train_bags_on_tree, huffman_links(self.vocabulary.counts)
            self._workspaces = [new_tree_workspace() for _ in range(team.size)]
        chunk_work = self._chunk_size * options.dim * options.window * (options.negative + 16)
        self._stretch = self._chunk_size * max(1, _WORK_PER_CALL // chunk_work)

    def _train_job(self, thread: int, kept: Int32s, rate: float, key: int) -> Iterator[tuple[float, int]]:
        step = (self._chunks[thread], self._outputs, rate, key, self._plan.loss_mask)
        for first in range(0, len(kept), self._stretch):
            centres = (first, min(first + self._stretch, len(kept)))
            yield self._kernel(self._bags, kept, centres, *step, self._targets, self._workspaces[thread])
