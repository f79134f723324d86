"""Skip-gram with negatives on the GPU, over the CPU's jobs, rounds and rates."""

import math

import numpy as np

from wordvec_cli.backends.cuda.ids import DeviceIds
from wordvec_cli.backends.cuda.memory import DeviceWeights, require_room
from wordvec_cli.core.arrays import Floats, Int64s, padded_width
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.report import Advance
from wordvec_cli.kernels.cuda.runtime import DoubleBuffer, Gpu
from wordvec_cli.kernels.cuda.skipgram import RUN_IDS, draw_runs, run_trainer
from wordvec_cli.kernels.cuda.warp import WARP
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals, Weights
from wordvec_cli.train.weights import kernel_key
from wordvec_cli.train.word2vec.classes import whole_noise_table
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan

_WORDS_PER_WARP = 8
# A row's rate, times the predictions that other warps are making from a stale copy of it.
_MOST_STALE_RATE = 2.0
# One warp's work in a launch, in multiply-adds and in runs: little enough for Ctrl-C to be prompt.
_WORK_PER_LAUNCH = 1 << 26
_MOST_TURNS = 8
_TABLE_VALUES = 6  # for each word: its chance to stay, two ceilings, and a row of the alias table


def check_room(gpu: Gpu, words: int, options: SgnsOptions) -> None:
    require_room(gpu, words, options.dim, 4 * (2 * padded_width(options.dim) + _TABLE_VALUES))


def rate_ceilings(plan: CorpusPlan, warps: int) -> tuple[Floats, Floats]:
    """The highest safe rate of each input row and of each output row.

    Warps that hold a row at once all correct the same error, and together overshoot. That touches only
    the commonest words, which have so many updates that a lower rate costs them nothing.
    """
    negative, pairs = plan.options.negative, sum(plan.reach)
    predictions = np.stack([plan.shares * (negative + 1), (plan.shares + negative * plan.noise) * pairs])
    with np.errstate(divide="ignore", over="ignore"):
        ceilings = np.minimum(_MOST_STALE_RATE / (predictions * (warps - 1)), np.finfo(np.float32).max)
    return ceilings[0].astype(np.float32), ceilings[1].astype(np.float32)


def _runs_in(ids: int) -> int:
    return math.ceil(ids / RUN_IDS)


class GpuSkipGramTrainer(CorpusTrainer):
    """A round goes in batches of equal *spans*: several whole jobs or, with few warps, a part of one."""

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, gpu: Gpu) -> None:
        options, words = plan.options, len(corpus.vocabulary)
        check_room(gpu, words, options)
        super().__init__(corpus, plan, team, words)
        round_jobs, job_runs = math.ceil(plan.length / plan.job_size / plan.rounds), _runs_in(plan.job_size)
        words_in_use = int(np.count_nonzero(plan.shares))
        self._warps = max(1, min(gpu.warps, words_in_use // _WORDS_PER_WARP, round_jobs * job_runs))
        run_work = RUN_IDS * sum(plan.reach) * (options.negative + 1) * (options.dim + 8 * WARP)
        runs = self._warps * min(max(_WORK_PER_LAUNCH // run_work, 1), _MOST_TURNS)
        self._most_spans = min(max(runs // job_runs, 1), round_jobs)
        self._longest_span = min(runs * RUN_IDS, plan.job_size)
        runs = self._most_spans * _runs_in(self._longest_span)

        self._gpu, self._on_card = gpu, DeviceWeights(gpu, self._inputs, self._outputs)
        self._keep = gpu.upload(plan.keep)
        self._tables = [
            gpu.upload(one) for one in (*rate_ceilings(plan, self._warps), whole_noise_table(plan))
        ]
        self._ids = DeviceIds(gpu, corpus.store, plan, self._most_spans, self._longest_span)
        self._kept = gpu.empty((runs, RUN_IDS + 2 * plan.margin, 3), np.int32)
        self._lengths, self._rates = gpu.empty((runs,), np.int32), DoubleBuffer(gpu, (runs,), np.float32)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        plan, jobs = self._plan, self._plan.job_starts(epoch, number)
        with np.errstate(over="ignore"):  # an absurd rate shows up as divergence
            rates = plan.rates(epoch, number, len(jobs) * _runs_in(plan.job_size)).astype(np.float32)
        window_key, done = plan.round(epoch, number).window_key, 0
        for first in range(0, len(jobs), self._most_spans):
            for skipped in range(0, plan.job_size, self._longest_span):
                starts = jobs[first : first + self._most_spans] + skipped
                span_ids = min(self._longest_span, plan.job_size - skipped)
                runs = len(starts) * _runs_in(span_ids)
                noise_key = kernel_key(plan.options.seed, "noise", epoch, number, done)
                self._queue_batch(starts, span_ids, rates[done : done + runs], window_key, noise_key)
                done += runs
        tokens, loss, samples = self._gpu.take_totals()
        advance(int(tokens))
        return Totals(int(tokens), float(loss), int(samples))

    def _queue_batch(
        self, starts: Int64s, span_ids: int, rates: Floats, window_key: int, noise_key: int
    ) -> None:
        gpu, plan, runs = self._gpu, self._plan, len(rates)
        drawn = (self._kept, self._lengths[:runs])
        drawing = (span_ids, plan.margin, self._keep, *plan.reach, window_key)
        gpu.launch(
            draw_runs,
            math.ceil(runs / WARP),
            *self._ids.batch(starts, span_ids),
            *drawing,
            *drawn,
            gpu.totals,
        )
        warps = math.ceil(runs / math.ceil(runs / self._warps))  # so that none idles in the last turn
        model = (*self._on_card.for_training(), *self._tables)
        pace = (self._rates.put(rates), noise_key, plan.loss_mask)
        train = run_trainer(plan.options.dim, plan.options.negative)
        gpu.launch(train, warps, *drawn, *model, *pace, gpu.totals)

    def weights(self) -> Weights:
        self._on_card.pull()
        return super().weights()

    def restore(self, weights: Weights) -> None:
        super().restore(weights)
        self._on_card.push()
