"""CBOW and the softmaxes: steps that touch rows of many classes, so threads share them without locks."""

import time
from collections.abc import Iterator

import numpy as np
from threadpoolctl import ThreadpoolController

from wordvec_cli.core.arrays import Floats, Int32s, aligned_zeros
from wordvec_cli.core.messages import Advance, log
from wordvec_cli.kernels.train.bags import Bags, BagWorkspace, gather, spread, train_bags
from wordvec_cli.kernels.train.hierarchical import new_tree_workspace
from wordvec_cli.kernels.train.negative import Noise, Settings
from wordvec_cli.kernels.train.negative_step import new_workspace
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import whole_noise_table
from wordvec_cli.train.word2vec.model import CorpusTrainer, huffman_links
from wordvec_cli.train.word2vec.plan import CorpusPlan, Sampler

# Multiply-adds in one call of a kernel, roughly: a fraction of a second, so that Ctrl-C is prompt.
_WORK_PER_CALL = 1 << 30

_ROWS_AT_ONCE = 1024
_LONG_RUN_SECONDS = 120
# Lower scores would give subnormal floats, which slow the products a hundredfold.
_LOWEST_SCORE = -40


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


def softmax_step(means: Floats, outputs: Floats, pairs: Int32s, rate: float) -> float:
    """Move `means` and `outputs` down the gradient of -log p(target | mean) over `pairs`. Return that loss.

    A mean with m targets has the gradient m * p - (the targets' counts) on its scores.
    """
    sources, targets = pairs.T
    with np.errstate(all="ignore"):  # the epoch loop reports divergence
        scores = means @ outputs.T
        scores -= scores.max(axis=1, keepdims=True)
        hits = scores[sources, targets].sum(dtype=np.float64)
        gradients = np.exp(np.maximum(scores, _LOWEST_SCORE, out=scores), out=scores)
        totals, predictions = gradients.sum(axis=1), np.bincount(sources, minlength=len(means))
        gradients *= (-rate * predictions / totals).astype(np.float32)[:, None]
        np.add.at(gradients, (sources, targets), np.float32(rate))
        change = gradients @ outputs
        for first in range(0, len(outputs), _ROWS_AT_ONCE):  # in cache-sized pieces
            outputs[first : first + _ROWS_AT_ONCE] += gradients[:, first : first + _ROWS_AT_ONCE].T @ means
        means += change
        return float(predictions @ np.log(totals) - hits)


class SoftmaxTrainer(LockFreeTrainer):
    _largest_chunk = 128

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        super().__init__(corpus, plan, team)
        self._blas = ThreadpoolController()
        seconds = self._forecast()
        if seconds > _LONG_RUN_SECONDS:
            duration = f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
            log.warning(
                f"the exact softmax over {len(self.vocabulary):,} words will take about {duration}; "
                "the time falls with the vocabulary, so try --max-vocab, or else --loss negative"
            )

    def _forecast(self) -> float:
        """Estimate the seconds that the whole run will take, by timing a few steps at rate zero."""
        no_pairs = np.empty((0, 2), np.int32)

        def time_step(thread: int) -> float:
            started = time.perf_counter()
            softmax_step(self._chunks[thread].means, self._model.outputs, no_pairs, 0.0)
            return time.perf_counter() - started

        with self._blas.limit(limits=1):
            step = min(max(self._team.each(time_step)) for _ in range(3))
        steps = self._plan.options.epochs * self._plan.kept_tokens / self._chunk_size
        return step * steps / self._team.size

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        with self._blas.limit(limits=1):  # the team's threads already fill the processors
            return super().train_round(epoch, number, advance)

    def _train_job(self, thread: int, kept: Int32s, settings: Settings) -> Iterator[tuple[float, int]]:
        chunk = self._chunks[thread]
        for first in range(0, len(kept), self._chunk_size):
            pairs = chunk.pairs[: gather(self._bags, kept, first, chunk)]
            loss = softmax_step(chunk.means[: len(kept) - first], self._model.outputs, pairs, settings.rate)
            spread(self._bags, kept, first, chunk)
            yield loss, len(pairs)
