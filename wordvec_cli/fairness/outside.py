"""Tests how well the vectors predict scores from outside them, such as people's ratings or a census."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats

FOLDS = 10
FEWEST_SCORED = 30
MOST_SCORED = 3_000  # time grows with the cube

_REPEATS = 5
_RESAMPLES = 1_000
_PENALTY = 1.0


class Scores(NamedTuple):
    source: str
    by_word: Mapping[str, float]
    are_own: bool = False


@dataclass(frozen=True)
class Prediction:
    """Pearson's r of the scores with their predictions, and its 95% interval by resampling the words."""

    r: float
    low: float
    high: float


def held_out_predictions(units: Floats, scores: Doubles, seed: int) -> Doubles:
    """Predict each column of `scores` by kernel ridge regression, with the kernel exp(-|u - v|^2).

    Each word is predicted from the other folds, and the predictions are averaged over several foldings. One
    inverse serves them all: a fold's errors are its rows of inverse @ scores, solved by its own block.
    """
    wide = units.astype(np.float64)
    inverse = np.linalg.inv(np.exp(2 * wide @ wide.T - 2) + _PENALTY * np.eye(len(units)))
    weights, constant = inverse @ scores, inverse.sum(axis=1, keepdims=True)
    random, errors = np.random.default_rng(seed), np.zeros(scores.shape)
    for _ in range(_REPEATS):
        folds = random.permutation(len(units)) % FOLDS
        for held in (folds == fold for fold in range(FOLDS)):
            centred = weights[held] - constant[held] * scores[~held].mean(axis=0)
            errors[held] += np.linalg.solve(inverse[np.ix_(held, held)], centred)
    return scores - errors / _REPEATS


def judge(predicted: Doubles, scores: Doubles, seed: int) -> Prediction:
    chosen = np.random.default_rng(seed).integers(len(scores), size=(_RESAMPLES, len(scores)))
    low, high = np.quantile(correlations(predicted[chosen], scores[chosen]), [0.025, 0.975])
    return Prediction(float(correlations(predicted, scores)), float(low), float(high))


def correlations(x: Doubles, y: Doubles) -> Doubles:
    """Pearson's r along the last axis, or 0 where either side is constant."""
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    found: Doubles = np.vecdot(x, y) / np.maximum(np.sqrt(np.vecdot(x, x) * np.vecdot(y, y)), 1e-300)
    return found
