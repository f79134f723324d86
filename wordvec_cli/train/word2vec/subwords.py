"""Trains character n-grams, by wrapping a trainer of whole words.

A word is the mean of its own row and its n-grams' rows. fastText adds each gradient step to all those rows.
Here the wrapped trainer moves the words for a whole round, and each word's change is then added to its rows
at once. That needs two corrections.

- In a round a word covers the part p = k·m / (1 + k·m) of the way to its optimum, where m is the learning
  rate times its pairs and k is the loss's curvature. An n-gram that took the whole change of all its words
  would overshoot by the sum of their p, so its change is divided by that sum.
- The curvature differs a hundredfold by direction: it is about the second moment of the context vectors.
  The unconverged part of a change, 1 - p, is therefore preconditioned, as if all directions had the same k.

Rows that belong to the same words always move alike, so they start alike too, and are stored as one.
"""

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, Int64s, aligned_zeros, padded_width, row_ranges
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import Advance
from wordvec_cli.kernels.text.bags import Bags, add_bags
from wordvec_cli.kernels.train.products import add_sums, multiply_matrices
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.protocol import Totals, Trainer, Weights, fill_uniform
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.word_rows import WordRows

_CURVATURE = 0.008  # about that of the flattest directions
_CURVATURE_PER_MOMENT = 0.7
_SAMPLED_OUTPUTS = 2_048
# A row that only one word uses learns at this share of the rate, which leaves more to the shared rows.
_PRIVATE_RATE = 0.5


class SubwordTrainer(Trainer):
    def __init__(self, inner: Trainer, plan: CorpusPlan, team: ThreadTeam) -> None:
        options, words, width = plan.options, inner.vocabulary.words, padded_width(plan.options.dim)
        # In alphabetical order, words that follow one another share rows, which are then in the cache.
        self._order = np.array(sorted(range(len(words)), key=words.__getitem__))
        planned = WordRows(words, *options.ngram_lengths, options.buckets)
        floats = (len(planned.buckets) + 2 * len(words)) * width
        require_memory(floats, "the n-grams", "lower --buckets or --dim")
        sizes = np.diff(planned.starts)
        owners = np.repeat(np.argsort(self._order), sizes)
        self._stored = _merge_rows(planned.rows, owners)
        self._copies = np.bincount(self._stored).astype(np.float32)
        self._rows = aligned_zeros((len(self._copies), width))
        self._composed = aligned_zeros((len(words), width))
        fill_uniform(self._rows[:, : options.dim], 1 / options.dim, options.seed, "inputs", team.size)
        super().__init__(inner.data, inner.parameters)
        self._inner, self._plan, self._team = inner, plan, team

        self._parts = _grouped(owners, self._stored[planned.rows])
        self._owners = _grouped(self._stored[planned.rows], owners)
        self._owners.weights[:] /= np.repeat(self._copies, np.diff(self._owners.starts))
        self._part_shares = (1 / sizes[self._order]).astype(np.float32)
        self._row_rates = np.where(np.diff(self._owners.starts) == 1, _PRIVATE_RATE, 1).astype(np.float32)
        quantiles = (np.arange(_SAMPLED_OUTPUTS) + 0.5) / _SAMPLED_OUTPUTS
        self._sample = np.searchsorted(plan.noise.cumsum(), quantiles)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        with self._inner.editing() as (inputs, _):
            self._compose(inputs)
        totals = self._inner.train_round(epoch, number, advance)
        plan = self._plan
        step_size = _CURVATURE * plan.rates(epoch, number, 1) * plan.shares * (plan.epoch_pairs / plan.rounds)
        progress = (step_size / (1 + step_size)).astype(np.float32)[self._order]
        # The epoch loop reports divergence, so NumPy need not warn of it.
        with self._inner.editing() as (inputs, outputs), np.errstate(all="ignore"):
            self._take_changes(inputs, progress, _preconditioner(outputs[self._sample], plan.options.dim))
        self._spread(progress)
        return totals

    def _compose(self, inputs: Floats) -> None:
        def compose(part: slice) -> None:
            self._composed[part] = 0
            add_sums(self._parts.part(part), self._rows, self._part_shares[part], self._composed[part])
            inputs[self._order[part]] = self._composed[part]

        self._team.map(compose, row_ranges(len(self._composed), inputs.shape[1], 1 << 16))
        inputs[len(self._composed) :] = inputs[self.data.copied]

    def _take_changes(self, inputs: Floats, progress: Floats, preconditioner: Floats) -> None:
        """Turn each composed vector into its corrected change."""

        def correct(part: slice) -> None:
            change, corrected = inputs[self._order[part]], self._composed[part]
            change -= corrected
            multiply_matrices(change, preconditioner, corrected)
            change -= corrected
            change *= progress[part, None]
            corrected += change

        self._team.map(correct, row_ranges(len(self._composed), inputs.shape[1], 1 << 16))

    def _spread(self, progress: Floats) -> None:
        def spread(part: slice) -> None:
            owners, total_progress = self._owners.part(part), np.zeros_like(self._row_rates[part])
            add_bags(owners, progress[:, None], total_progress[:, None])
            rates: Floats = self._row_rates[part] / total_progress.clip(1)
            add_sums(owners, self._composed, rates, self._rows[part])

        self._team.map(spread, row_ranges(len(self._rows), self._rows.shape[1], 1 << 20))

    def weights(self) -> Weights:
        outputs = {name: rows for name, rows in self._inner.weights().items() if name.startswith("outputs")}
        return {"inputs": self._rows[self._stored, : self._plan.options.dim], **outputs}

    def is_finite(self) -> bool:
        return self._inner.is_finite() and bool(np.isfinite(np.einsum("ij,ij->", self._rows, self._rows)))

    def restore(self, weights: Weights) -> None:
        """Load weights. Merged rows take their mean (exact if equal), which keeps each word's vector."""
        with self._inner.editing():
            super().restore(weights)
        given, rows = weights["inputs"], self._rows[:, : self._plan.options.dim]
        rows[self._stored] = given
        gaps = given - rows[self._stored]
        unequal = np.flatnonzero(gaps.any(axis=1))
        np.add.at(rows, self._stored[unequal], gaps[unequal] / self._copies[self._stored[unequal], None])


def _merge_rows(rows: Int32s, owners: Int64s) -> Int64s:
    """Give rows with the same owners one number. The numbers follow the order of the first owners."""
    marks = np.random.default_rng(0).integers(2**63, size=owners.max() + 1)  # their sums tell sets apart
    sums, firsts = np.zeros(rows.max() + 1, np.int64), np.full(rows.max() + 1, len(marks))
    np.add.at(sums, rows, marks[owners])
    np.minimum.at(firsts, rows, owners)
    _, examples, kinds = np.unique(sums, return_index=True, return_inverse=True)
    return np.argsort(np.lexsort((examples, firsts[examples])))[kinds]


def _grouped(groups: Int64s, members: Int64s) -> Bags:
    """Group the members, each weighted by the number of times that its group lists it."""
    pairs, counts = np.unique(groups << 32 | members, return_counts=True)
    starts = np.append(0, np.bincount(pairs >> 32).cumsum())
    return Bags(starts, pairs.astype(np.int32), counts.astype(np.float32))


def _preconditioner(outputs: Floats, dim: int) -> Floats:
    """Return 2k / (k + K), where K is the curvature matrix. It shrinks steps where the loss curves most."""
    matrix = np.empty((dim, outputs.shape[1]), np.float32)
    multiply_matrices(np.ascontiguousarray(outputs.T), outputs, matrix)
    matrix *= _CURVATURE_PER_MOMENT / _CURVATURE / len(outputs)
    matrix += np.eye(*matrix.shape, dtype=np.float32)
    for pivot in range(dim):  # Gauss-Jordan in place: LAPACK's rounding differs between machines
        column, matrix[:, pivot] = matrix[:, pivot].copy(), 0
        matrix[pivot, pivot] = 1
        matrix[pivot] /= column[pivot]
        column[pivot] = 0
        matrix -= np.outer(column, matrix[pivot])
    return 2 * matrix


def with_subwords(trainer: Trainer, plan: CorpusPlan, team: ThreadTeam) -> Trainer:
    return trainer if plan.options.subwords is None else SubwordTrainer(trainer, plan, team)
