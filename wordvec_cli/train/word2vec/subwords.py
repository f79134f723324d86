"""Trains character n-grams, by wrapping a trainer of whole words.

A word is the mean of its own row and its n-grams' rows. fastText adds each gradient step to all those rows.
Here the wrapped trainer moves the words for a whole round, and each word's change is then added to its rows
at once. That needs two corrections.

- In a round a word covers the part p = k·m / (1 + k·m) of the way to its optimum, where m is the learning
  rate times its pairs and k is the loss's curvature. An n-gram that took the whole change of all its words
  would overshoot by the sum of their p, so its change is divided by that sum.
- The curvature differs a hundredfold by direction: it is about the second moment of the context vectors.
  The unconverged part of a change, 1 - p, is therefore preconditioned, as if all directions had the same k.
"""

import numpy as np

from wordvec_cli.core.arrays import Floats, aligned_zeros, padded_width, row_ranges
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import Advance
from wordvec_cli.kernels.train.products import Groups, add_sums, add_totals, multiply_matrices
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.protocol import Totals, Trainer, Weights, fill_uniform
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.word_rows import plan_word_rows

_CURVATURE = 0.008  # about that of the flattest directions
_CURVATURE_PER_MOMENT = 0.7
_SAMPLED_OUTPUTS = 2_048
# A row that only one word uses learns at this share of the rate, which leaves more to the shared rows.
_PRIVATE_RATE = 0.5


class SubwordTrainer(Trainer):
    def __init__(self, inner: Trainer, plan: CorpusPlan, team: ThreadTeam) -> None:
        options, words = plan.options, len(inner.vocabulary)
        planned, width = plan_word_rows(inner.vocabulary.words, options), padded_width(options.dim)
        require_memory((planned.row_count + words) * width, "the n-grams", "lower --buckets or --dim")
        self._rows, self._composed = aligned_zeros((planned.row_count, width)), aligned_zeros((words, width))
        fill_uniform(self._rows[:, : options.dim], 1 / options.dim, options.seed, "inputs", team.size)
        super().__init__(inner.data, inner.parameters)
        self._inner, self._plan, self._team = inner, plan, team

        sizes, owners = np.diff(planned.starts), np.bincount(planned.rows)
        by_row = np.repeat(np.arange(words, dtype=np.int32), sizes)[np.argsort(planned.rows, kind="stable")]
        self._parts = Groups(planned.starts, planned.rows)
        self._owners = Groups(np.append(0, owners.cumsum()), by_row)
        self._part_shares = (1 / sizes).astype(np.float32)
        self._row_rates = np.where(owners == 1, _PRIVATE_RATE, 1).astype(np.float32)
        quantiles = (np.arange(_SAMPLED_OUTPUTS) + 0.5) / _SAMPLED_OUTPUTS
        self._sample = np.searchsorted(plan.noise.cumsum(), quantiles)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        with self._inner.editing() as (inputs, _):
            self._compose(inputs)
        totals = self._inner.train_round(epoch, number, advance)
        plan = self._plan
        step_size = _CURVATURE * plan.rates(epoch, number, 1) * plan.shares * (plan.epoch_pairs / plan.rounds)
        progress = (step_size / (1 + step_size)).astype(np.float32)
        # The epoch loop reports divergence, so NumPy need not warn of it.
        with self._inner.editing() as (inputs, outputs), np.errstate(all="ignore"):
            self._take_changes(inputs, progress, _preconditioner(outputs[self._sample], plan.options.dim))
        self._spread(progress)
        return totals

    def _compose(self, inputs: Floats) -> None:
        def compose(part: slice) -> None:
            self._composed[part] = 0
            add_sums(_some(self._parts, part), self._rows, self._part_shares[part], self._composed[part])
            inputs[part] = self._composed[part]

        self._team.map(compose, row_ranges(*self._composed.shape))
        inputs[len(self._composed) :] = self._composed[self.data.copied]

    def _take_changes(self, inputs: Floats, progress: Floats, preconditioner: Floats) -> None:
        """Turn each composed vector into its corrected change."""

        def correct(part: slice) -> None:
            change, corrected = inputs[part] - self._composed[part], self._composed[part]
            multiply_matrices(change, preconditioner, corrected)
            change -= corrected
            change *= progress[part, None]
            corrected += change

        self._team.map(correct, row_ranges(len(self._composed), inputs.shape[1], 1 << 16))

    def _spread(self, progress: Floats) -> None:
        def spread(part: slice) -> None:
            owners, total_progress = _some(self._owners, part), np.zeros_like(self._row_rates[part])
            add_totals(owners, progress, total_progress)
            rates: Floats = self._row_rates[part] / total_progress.clip(1)
            add_sums(owners, self._composed, rates, self._rows[part])

        self._team.map(spread, row_ranges(len(self._rows), self._rows.shape[1], 1 << 20))

    def weights(self) -> Weights:
        outputs = {name: rows for name, rows in self._inner.weights().items() if name.startswith("outputs")}
        return {"inputs": self._rows[:, : self._plan.options.dim], **outputs}

    def restore(self, weights: Weights) -> None:
        with self._inner.editing():
            super().restore(weights)


def _some(groups: Groups, part: slice) -> Groups:
    return Groups(groups.starts[part.start : part.stop + 1], groups.members)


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
