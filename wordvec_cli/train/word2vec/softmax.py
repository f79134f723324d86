"""The exact softmax, a chunk of centres at a time, as three matrix products."""

import time
from collections.abc import Iterator

import numpy as np
from threadpoolctl import ThreadpoolController

from wordvec_cli.core.arrays import Floats, Int32s
from wordvec_cli.core.report import Advance, log
from wordvec_cli.kernels.train.bags import gather, spread
from wordvec_cli.kernels.train.negative import Settings
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.lock_free import LockFreeTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan

_ROWS_AT_ONCE = 1024
_LONG_RUN_SECONDS = 120
# Lower scores would give subnormal floats, which slow the products a hundredfold.
_LOWEST_SCORE = -40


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
