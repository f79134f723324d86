"""CBOW and the softmaxes: steps that touch rows of many classes, so threads share them without locks."""

from collections.abc import Iterator

import numpy as np

from wordvec_cli.core.arrays import Int32s, aligned_zeros
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.train.bags import Bags, BagWorkspace, train_bags
from wordvec_cli.kernels.train.hierarchical import new_tree_workspace
from wordvec_cli.kernels.train.negative import Noise, Settings
from wordvec_cli.kernels.train.negative_step import new_workspace
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import whole_noise_table
from wordvec_cli.train.word2vec.huffman import huffman_links
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan, Sampler

# Multiply-adds in one call of a kernel, roughly: a fraction of a second, so that Ctrl-C is prompt.
_WORK_PER_CALL = 1 << 30


class LockFreeTrainer(CorpusTrainer):
    """Trains a round's jobs on all threads at once, with negative sampling or on the Huffman tree."""

    _largest_chunk = 32

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        options, is_tree = plan.options, plan.options.loss == "hierarchical"
        super().__init__(corpus, plan, team)
        self._samplers = [Sampler(plan, corpus.store) for _ in range(team.size)]
        # A chunk's changes are summed, so it must seldom hold even the commonest word twice.
        self._chunk_size = size = int(np.clip(0.5 / plan.shares.max(), 1, self._largest_chunk))
        width, reach = self._model.inputs.shape[1], 2 * options.window
        self._chunks = [
            BagWorkspace(
                means=aligned_zeros((size, width)),
                before=aligned_zeros((size, width)),
                running=aligned_zeros((size + reach + 1, width)),
                pairs=aligned_zeros((size * reach, 2), np.int32),
                step=new_tree_workspace() if is_tree else new_workspace(options.negative),
            )
            for _ in range(team.size)
        ]
        self._noise = Noise(whole_noise_table(plan), 1.0) if options.loss == "negative" else None
        self._links = huffman_links(self.vocabulary.counts) if is_tree else None

    @property
    def _bags(self) -> Bags:
        return Bags(self._model, self._plan.options.model == "cbow")

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        starts, rates, window_key, _, noise_key = self._plan.round(epoch, number)
        jobs = iter(range(len(starts)))

        def serve(thread: int) -> Totals:
            totals = Totals()
            for job in jobs:
                kept, tokens = self._samplers[thread].sample(starts[job : job + 1], window_key)
                settings = Settings(float(rates[job]), noise_key // 2 + job, self._plan.loss_mask)
                for loss, samples in self._train_job(thread, kept, settings):
                    totals += Totals(0, loss, samples)
                    if self._team.stopping.is_set():
                        return totals
                totals += Totals(tokens)
                advance(tokens)
            return totals

        return sum(self._team.each(serve), Totals())

    def _train_job(self, thread: int, kept: Int32s, settings: Settings) -> Iterator[tuple[float, int]]:
        """Train a job's tokens a few at a time, and yield the loss and the sample size of each."""
        options = self._plan.options
        chunk_work = self._chunk_size * options.dim * options.window * (options.negative + 16)
        step = self._chunk_size * max(1, _WORK_PER_CALL // chunk_work)
        for first in range(0, len(kept), step):
            centres, chunk = (first, min(first + step, len(kept))), self._chunks[thread]
            yield train_bags(self._bags, kept, centres, self._noise, self._links, settings, chunk)
