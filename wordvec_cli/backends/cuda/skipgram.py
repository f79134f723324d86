"""Skip-gram with negatives on the GPU, over the CPU's jobs, rounds and rates."""

import math

import numpy as np

from wordvec_cli.backends.cuda.trainer import GpuTrainer, check_skipgram, input_fits, require_room
from wordvec_cli.core.arrays import Floats, Int64s, padded_width
from wordvec_cli.core.messages import Advance
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.kernels.cuda import skipgram
from wordvec_cli.kernels.cuda.runtime import DoubleBuffer, Gpu
from wordvec_cli.kernels.cuda.warp import WARP
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, IdStore, TokenIds, read_padded
from wordvec_cli.train.protocol import Totals, kernel_key
from wordvec_cli.train.word2vec.classes import whole_noise_table
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan

_WORDS_PER_WARP = 8
# A row's rate, times the predictions that other warps are making from a stale copy of it.
_MOST_STALE_RATE = 2.0
# One warp's work in a launch, in multiply-adds and in runs: little enough for Ctrl-C to be prompt.
_WORK_PER_LAUNCH = 1 << 24
_MOST_TURNS = 8
_LONGEST_RUN = 128
_SLOT_WORK = 256  # what a slot's sum and sigmoid cost, in the same measure
_TABLE_VALUES = 6  # for each word: its chance to stay, two ceilings, and a row of the alias table


def check_room(gpu: Gpu, words: int, options: SgnsOptions) -> None:
    require_room(gpu, words, options.dim, 4 * (2 * padded_width(options.dim) + _TABLE_VALUES))


def rate_ceilings(plan: CorpusPlan, warps: int) -> tuple[Floats, Floats]:
    """The highest safe rate of each input row and of each output row.

    Warps that hold a row at once all correct the same error, and together overshoot. That touches only
    the commonest words, which have so many updates that a lower rate costs them nothing.
    """
    dim, negative, pairs = plan.options.dim, plan.options.negative, sum(plan.reach)
    slot_shares = (plan.shares + negative * plan.noise) / (negative + 1)
    predictions = np.stack([plan.shares, slot_shares * pairs]) * skipgram.group_size(dim, negative)
    with np.errstate(divide="ignore", over="ignore"):
        ceilings = np.minimum(_MOST_STALE_RATE / (predictions * (warps - 1)), np.finfo(np.float32).max)
    return ceilings[0].astype(np.float32), ceilings[1].astype(np.float32)


class DeviceIds:
    """Gets token ids to the card: all at once if they fit, and else a batch of spans at a time."""

    def __init__(
        self, gpu: Gpu, store: IdStore, plan: CorpusPlan, most_spans: int, longest_span: int
    ) -> None:
        self._store, self._margin = store, plan.margin
        self._spans = DoubleBuffer(gpu, (most_spans, 2), np.int64)
        self._buffers: DoubleBuffer | None = None
        length = plan.length + plan.job_size + 2 * plan.margin  # the last job may overhang the end
        if input_fits(gpu, length * ID_BYTES, "token ids"):
            self._resident = gpu.empty((length,), np.int32)
            for first in range(0, length, IDS_AT_ONCE):
                piece = np.empty(min(IDS_AT_ONCE, length - first), np.int32)
                read_padded(self._store, piece, first - plan.margin)
                gpu.write(self._resident[first : first + len(piece)], piece)
        else:
            self._buffers = DoubleBuffer(gpu, (most_spans * (longest_span + 2 * plan.margin),), np.int32)

    def batch(self, starts: Int64s, span_ids: int) -> skipgram.Spans:
        if self._buffers is None:
            ids, offsets = self._resident, starts
        else:
            buffer, width = self._buffers.claim(), span_ids + 2 * self._margin
            offsets = np.arange(len(starts)) * width
            for offset, start in zip(offsets.tolist(), starts.tolist(), strict=True):
                read_padded(self._store, buffer[offset : offset + width], start - self._margin)
            ids = self._buffers.send(len(starts) * width)
        return skipgram.Spans(ids, self._spans.put(np.column_stack([starts, offsets])), span_ids)


class GpuSkipGramTrainer(GpuTrainer, CorpusTrainer):
    """Trains a round in batches of equal *spans* of ids: whole jobs or, with few warps, parts of one."""

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, gpu: Gpu) -> None:
        options, words = plan.options, len(corpus.vocabulary)
        check_room(gpu, words, options)
        super().__init__(corpus, plan, team)
        centre_work = sum(plan.reach) * (options.negative + 1) * (options.dim + _SLOT_WORK)
        warp_ids = max(_WORK_PER_LAUNCH // centre_work, 1)
        self._run_ids = min(warp_ids, _LONGEST_RUN)
        round_jobs = math.ceil(plan.length / plan.job_size / plan.rounds)
        job_runs, words_in_use = self._runs_in(plan.job_size), int(np.count_nonzero(plan.shares))
        self._warps = max(1, min(gpu.warps, words_in_use // _WORDS_PER_WARP, round_jobs * job_runs))
        runs = self._warps * min(warp_ids // self._run_ids, _MOST_TURNS)
        self._most_spans = min(max(runs // job_runs, 1), round_jobs)
        self._longest_span = min(runs * self._run_ids, plan.job_size)
        runs = self._most_spans * self._runs_in(self._longest_span)

        self._upload_model(gpu)
        slots = skipgram.group_size(options.dim, options.negative)
        self._train = skipgram.run_trainer(options.dim, slots)
        check_skipgram(gpu, self._train, options.dim, slots - 1)
        self._sampling = gpu.upload_fields(plan.sampling)
        self._ceilings = [gpu.upload(one) for one in rate_ceilings(plan, self._warps)]
        self._noise_table = gpu.upload(whole_noise_table(plan))
        self._ids = DeviceIds(gpu, corpus.store, plan, self._most_spans, self._longest_span)
        self._kept = gpu.empty((runs, self._run_ids + 2 * plan.margin, 3), np.int32)
        self._lengths, self._rates = gpu.empty((runs,), np.int32), DoubleBuffer(gpu, (runs,), np.float32)

    def _runs_in(self, ids: int) -> int:
        return math.ceil(ids / self._run_ids)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        plan, jobs = self._plan, self._plan.job_starts(epoch, number)
        with np.errstate(over="ignore"):  # an absurd rate shows up as divergence
            rates = plan.rates(epoch, number, len(jobs) * self._runs_in(plan.job_size)).astype(np.float32)
        window_key, done = kernel_key(plan.options.seed, "windows", epoch), 0
        for first in range(0, len(jobs), self._most_spans):
            for skipped in range(0, plan.job_size, self._longest_span):
                starts = jobs[first : first + self._most_spans] + skipped
                runs = self._draw(starts, min(self._longest_span, plan.job_size - skipped), window_key)
                noise_key = kernel_key(plan.options.seed, "noise", epoch, number, done)
                self._queue_training(runs, rates[done : done + len(runs.lengths)], noise_key)
                done += len(runs.lengths)
        tokens, loss, samples = self._gpu.take_totals()
        advance(int(tokens))
        return Totals(int(tokens), float(loss), int(samples))

    def _draw(self, starts: Int64s, span_ids: int, key: int) -> skipgram.Runs:
        gpu, count = self._gpu, len(starts) * self._runs_in(span_ids)
        spans, runs = self._ids.batch(starts, span_ids), skipgram.Runs(self._kept, self._lengths[:count])
        gpu.launch(skipgram.draw_runs, math.ceil(count / WARP), spans, self._sampling, key, runs, gpu.totals)
        return runs

    def _queue_training(self, runs: skipgram.Runs, rates: Floats, key: int) -> None:
        warps = math.ceil(len(rates) / math.ceil(len(rates) / self._warps))  # none idles in the last turn
        model = skipgram.Model(*self._matrices_to_train(), *self._ceilings)
        noise = skipgram.Noise(self._noise_table, self._plan.options.negative, key)
        settings = skipgram.Settings(self._rates.put(rates), self._plan.loss_mask)
        self._gpu.launch(self._train, warps, runs, model, noise, settings, self._gpu.totals)
