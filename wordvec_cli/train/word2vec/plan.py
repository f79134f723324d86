"""How an epoch reads a corpus: in shuffled *jobs* of consecutive token ids, which are grouped in *rounds*."""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Int32s, Int64s, slices
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.kernels.train.windows import KEEP_ALWAYS, Sampling, sample_windows
from wordvec_cli.text.token_ids import IdStore, TokenIds, read_padded
from wordvec_cli.train.presets import settled, shuffled_lines
from wordvec_cli.train.protocol import kernel_key, seeded

_JOB_IDS = 10_000
_SMALLEST_JOB = 250
_JOBS_IN_SHORT_CORPUS = 400
_JOBS_AT_ONCE = 8
# A round's pairs: enough to use each row many times, and few enough to hold, at eight bytes each.
_ROUND_PAIRS = 8_000_000
_ROUND_PAIRS_PER_WORD = 60
# N-grams move only between rounds, so theirs are as short as that work allows.
_SUBWORD_ROUND = 3_000_000, 40
# Without subsampling a few words fill the blocks, and the others learn better from short ones.
_SKEWED_SHARE, _SKEWED_ROUND = 0.03, (1_000_000, 15)
_MOST_ROUND_PAIRS = 64_000_000
_FEWEST_ROUNDS = 8
_LAST_RATE = 1e-4
_LOSS_SAMPLES = 200_000


def keep_chances(counts: Int64s, sample: float) -> Doubles:
    """word2vec's subsampling: a word of frequency f stays with chance sqrt(t/f) + t/f."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum(dtype=np.float64) / np.maximum(counts, 1)
    chances: Doubles = np.minimum(np.sqrt(ratio) + ratio, 1)
    return chances


class RoundPlan(NamedTuple):
    """All of NumPy's draws for a round. A cluster's client makes them, since versions of NumPy may differ."""

    job_starts: Int64s
    rates: Doubles
    window_key: int
    class_key: int
    noise_key: int


class CorpusPlan:
    """The jobs and rounds for a corpus of `length` ids, line ends included.

    The vocabulary's `counts` set the sampling, and the corpus's `occurrences` size the work. Subsampling
    leaves `kept_tokens` in an epoch. `shares` and `noise` are the distributions of kept and noise words.
    """

    def __init__(self, options: SgnsOptions, counts: Int64s, occurrences: Int64s, length: int) -> None:
        self.options, self.length = options, length
        chances = keep_chances(counts, options.sample)
        kept, noise = occurrences * chances, np.maximum(counts, 1).astype(float) ** options.noise_exponent
        self.kept_tokens, self.shares, self.noise = float(kept.sum()), kept / kept.sum(), noise / noise.sum()
        self.reach = options.window if options.fixed_window else 1, options.window  # shortest and longest
        self.epoch_pairs = self.kept_tokens * sum(self.reach)  # an upper estimate
        # A job is read with this many more ids on each side: almost surely a window, after subsampling.
        self.margin = 8 * options.window + 24
        keep = np.ceil(chances * KEEP_ALWAYS).astype(np.int32)
        self.sampling = Sampling(keep, *self.reach, self.margin, np.array([[1, 0]], np.int32))

        self.job_size = min(_JOB_IDS, max(_SMALLEST_JOB, length // _JOBS_IN_SHORT_CORPUS))
        self._jobs, self._shuffled = -(-length // self.job_size), dict[int, Int64s]()
        fewest, per_word = _SUBWORD_ROUND if options.subwords else (_ROUND_PAIRS, _ROUND_PAIRS_PER_WORD)
        if options.runs_in_blocks and kept.max() > _SKEWED_SHARE * kept.sum():
            fewest, per_word = _SKEWED_ROUND
        round_pairs = options.round_pairs or min(max(fewest, per_word * len(counts)), _MOST_ROUND_PAIRS)
        wanted = max(math.ceil(self.epoch_pairs / round_pairs), 1 if options.round_pairs else _FEWEST_ROUNDS)
        self.rounds = min(wanted, self._jobs)

    @property
    def loss_mask(self) -> int:
        """A bit mask for sampling the loss: one step in `loss_mask + 1` reports it."""
        predictions = self.kept_tokens if self.options.model == "cbow" else self.epoch_pairs
        return (1 << int(predictions / _LOSS_SAMPLES / 2).bit_length()) - 1

    def job_starts(self, epoch: int, number: int) -> Int64s:
        if epoch not in self._shuffled:
            self._shuffled = {epoch: seeded(self.options.seed, "jobs", epoch).permutation(self._jobs)}
        first, stop = (self._jobs * edge // self.rounds for edge in (number, number + 1))
        return self._shuffled[epoch][first:stop] * self.job_size

    def round(self, epoch: int, number: int, steps: int | None = None) -> RoundPlan:
        """Plan a round, with a learning rate for each of `steps`, or else for each job."""
        seed, jobs = self.options.seed, self.job_starts(epoch, number)
        keys = (kernel_key(seed, purpose, epoch, number) for purpose in ("deal", "noise"))
        rates = self.rates(epoch, number, steps or len(jobs))
        return RoundPlan(jobs, rates, kernel_key(seed, "windows", epoch), *keys)

    def rates(self, epoch: int, number: int, steps: int) -> Doubles:
        """The learning rate at each of `steps` even steps through a round."""
        done = (epoch * self.rounds + number + np.arange(steps) / steps) / (self.options.epochs * self.rounds)
        return self.options.lr * np.maximum(1 - done, _LAST_RATE)


def plan_walk(options: SgnsOptions, corpus: TokenIds) -> CorpusPlan:
    corpus.require_pairs()
    return CorpusPlan(settled(options, corpus), corpus.vocabulary.counts, corpus.occurrences, corpus.length)


class Sampler:
    """Reads jobs of ids and draws their windows, on one thread. Each call overwrites the last result."""

    def __init__(self, plan: CorpusPlan, ids: IdStore, sampling: Sampling | None = None) -> None:
        self._plan, self._ids, self._sampling = plan, ids, sampling or plan.sampling
        self._jobs = np.empty((_JOBS_AT_ONCE, plan.job_size + 2 * plan.margin), np.int32)
        self._kept = np.empty((0, 3), np.int32)

    def sample(self, starts: Int64s, key: int) -> tuple[Int32s, int]:
        """Return the subsampled tokens of the jobs at `starts`, with their windows, and the number read."""
        plan, room = self._plan, len(starts) * self._jobs.shape[1]
        if len(self._kept) < room:
            self._kept = np.empty((room + room // 8, 3), np.int32)  # untouched pages cost nothing
        filled = tokens = 0
        for part in slices(len(starts), _JOBS_AT_ONCE):
            jobs = self._jobs[: part.stop - part.start]
            for job, start in zip(jobs, starts[part].tolist(), strict=True):
                read_padded(self._ids, job, start - plan.margin)
                if plan.options.preset == "items":
                    job[:] = shuffled_lines(job, np.random.default_rng([key, start]))
            rows, read = sample_windows(jobs, starts[part], self._sampling, key, self._kept[filled:])
            filled, tokens = filled + rows, tokens + read
        return self._kept[:filled], tokens
