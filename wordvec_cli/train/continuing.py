"""`--init`: trains on top of existing vectors, and keeps the result in their space.

1. For the first fifth of the run no word moves, and the context vectors are fitted to the old words.
2. A new word's context vector then sums up the words around it. The linear map that best takes the known
   words' context vectors to their old vectors gives it a start (after Khodak et al., 2018).
3. The rest of the run trains the words: with `--freeze`, only the new ones.
4. The result is rotated back onto the old vectors, so that the words which the corpus lacks still fit in, and
   each old word goes part of the way there: further, the more common it is here than it was.
"""

import dataclasses
import hashlib
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.core.arrays import AnyArray, Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.training import GloveOptions, InitOptions, SgnsOptions
from wordvec_cli.core.report import Advance, log
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.weighting import counts_by_rank
from wordvec_cli.train.checkpoints import Checkpointer
from wordvec_cli.train.epochs import train
from wordvec_cli.train.protocol import Totals, Trainer, Weights

_FITTING_SHARE = 0.2
# Old vectors come at any scale, and are trained at the length that the rates suit.
_USUAL_LENGTH = 3.0
_RIDGE = 1e-4
_CONTEXT_WEIGHT = 0.5


def describe_start(old: WordVectors | None, moving: InitOptions) -> dict[str, Any]:
    """Return what a checkpoint must know of `--init`, so that only the same run resumes it."""
    if old is None:
        return {"init": None}
    digest = hashlib.sha256("\n".join(old.words).encode(errors="surrogatepass"))
    digest.update(np.ascontiguousarray(old.matrix).data)
    return {"init": digest.hexdigest()[:16], "freeze": moving.freeze}


def continue_training(
    trainer: Trainer,
    old: WordVectors,
    moving: InitOptions,
    options: SgnsOptions | GloveOptions,
    checkpoints: Checkpointer,
) -> WordVectors:
    trainer = ContinuingTrainer(trainer, old, moving, options.epochs)
    train(trainer, options, checkpoints)
    start = dataclasses.asdict(moving) | {"words": len(old), "made": dict(old.meta)}
    return trainer.merged().described({"init": start})


class ContinuingTrainer(Trainer):
    """Wraps a trainer whose rows have a bias column after the old dimensions, as centred vectors need."""

    def __init__(self, inner: Trainer, old: WordVectors, options: InitOptions, epochs: int) -> None:
        super().__init__(inner.data, inner.parameters)
        self._inner, self._old, self._options = inner, old, options
        self._fitting_rounds = max(1, round(epochs * inner.rounds * _FITTING_SHARE))
        rows = np.array([old.index.get(word, -1) for word in self.vocabulary.words])
        self._is_known = rows >= 0
        self._old_rows = rows[self._is_known]
        self._known = old.stored[self._old_rows]
        length = np.median(np.linalg.norm(self._known, axis=1)) if len(self._known) else 0
        if not length:
            raise WordvecError(
                f"{old.name}: has no vector for the corpus's words; match its tokeniser, or leave out --init"
            )
        self._scale = np.float32(_USUAL_LENGTH / length)
        log.info(
            f"{old.name}: has {len(self._known):,} of the corpus's words, and {np.sum(rows < 0):,} are new"
        )
        with inner.editing() as (inputs, _):
            inputs[:, : old.dim], inputs[:, old.dim] = 0, 1
            self._set_rows(inputs, self._is_known, self._scale * self._known)

    def _set_rows(self, inputs: Floats, chosen: AnyArray, vectors: Floats) -> None:
        inputs[np.flatnonzero(chosen), : self._old.dim] = vectors
        inputs[len(chosen) :] = inputs[self.data.copied]

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        step, known = epoch * self.rounds + number, self._is_known
        self._inner.hold((step < self._fitting_rounds) | (known & self._options.freeze))
        totals = self._inner.train_round(epoch, number, advance)
        if step + 1 == self._fitting_rounds and self._inner.is_finite():
            with self._inner.editing() as (inputs, outputs), threadpool_limits(1):  # BLAS then rounds alike
                contexts = outputs[: len(known), : self._old.dim]
                weights = np.log1p(self.vocabulary.counts[known]).astype(np.float32)
                self._set_rows(inputs, ~known, self._scale * _regress(contexts, known, self._known, weights))
        return totals

    def weights(self) -> Weights:
        return self._inner.weights()

    def restore(self, weights: Weights) -> None:
        self._inner.restore(weights)

    def merged(self) -> WordVectors:
        """Return the vectors of the old words, in their order, and then of the new ones."""
        old, known, weights = self._old, self._is_known, self.weights()
        matrix = np.empty((len(old) + np.count_nonzero(~known), old.dim), np.float32)
        matrix[: len(old)], trained = old.matrix, weights["inputs"][:, : old.dim] / self._scale
        if not self._options.freeze:
            trained += weights["outputs"][:, : old.dim] * (_CONTEXT_WEIGHT / self._scale)
            with threadpool_limits(1):
                trained = _superimpose(trained, known, self._known)
            matrix[self._old_rows] += self._moved_parts()[:, None] * (trained[known] - self._known)
        matrix[len(old) :] = trained[~known]
        words = old.words + [
            word for word, is_known in zip(self.vocabulary.words, known, strict=True) if not is_known
        ]
        if (counts := old.counts) is not None:
            counts = np.append(counts, self.vocabulary.counts[~known])
            counts[self._old_rows] += self.vocabulary.counts[known]
        return WordVectors(words, matrix, old.subwords, counts=counts)

    def _moved_parts(self) -> Floats:
        """Return how far each known word moves, from 0 to 1: further if it is commoner now than before."""
        old, drift = self._old, self._options.drift
        before = counts_by_rank(len(old)) if old.counts is None else np.maximum(old.counts, 1)
        now = np.maximum(self.vocabulary.counts, 1)
        new_weight = drift * now[self._is_known] / now.sum()
        old_weight = (1 - drift) * before[self._old_rows] / before.sum()
        parts: Floats = (new_weight / (new_weight + old_weight)).astype(np.float32)
        return parts


def _regress(rows: Floats, known: AnyArray, goals: Floats, weights: Floats) -> Floats:
    """Fit an affine map from the known rows to their goals, and apply it to the other rows."""
    rows = np.column_stack([rows, np.ones(len(rows), np.float32)])
    weighted = rows[known].T * weights
    moments = (weighted @ rows[known]).astype(np.float64)
    moments += np.eye(len(moments)) * (_RIDGE * moments.diagonal().mean() + np.finfo(np.float32).tiny)
    mapped: Floats = rows[~known] @ np.linalg.solve(moments, weighted @ goals).astype(np.float32)
    return mapped


def _superimpose(rows: Floats, known: AnyArray, goals: Floats) -> Floats:
    """Shift, rotate and scale the rows so that the known ones lie nearest their goals (Procrustes)."""
    rows = rows - rows[known].mean(axis=0)
    ours, theirs = rows[known], goals - goals.mean(axis=0)
    if not (ours.any() and theirs.any()):  # a lone word fixes no rotation and no scale
        return np.asarray(rows + goals.mean(axis=0))
    cross = (ours.T @ theirs).astype(np.float64)
    # Directions in which no known word lies stay as they are.
    left, _, right = np.linalg.svd(cross + np.eye(len(cross)) * _RIDGE * np.abs(cross.diagonal()).mean())
    rotation = (left @ right) * (np.linalg.norm(theirs) / np.linalg.norm(ours))
    placed: Floats = rows @ rotation.astype(np.float32) + goals.mean(axis=0)
    return placed
