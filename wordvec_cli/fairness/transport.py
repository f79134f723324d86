"""The `transport` method: hides from classifiers which group a word leans to, while moving words little.

`fairness.axis` defines *lean* and *side*.

1. Remove the leans, and the part of each vector that predicts them.
2. Give the words on the two sides of a lean the same mean and covariance, by optimal transport.
3. Erase what is left of the leans within each topic, and then over all words.

In narrow vectors a lean correlates with tense, nationality and much else, and hiding it harms these. So the
first step, which moves every word, is one linear map, and the second moves mainly the most leaning words.

A lean shows differently in different parts of the vocabulary: among jobs as nursing against engineering,
among sports as netball against football. One regression over all words fits none of these parts, and what it
subtracts is itself a mark of the lean. So each topic gets a regression of its own.
"""

import math
from collections.abc import Callable

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.messages import tracked
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.fairness.axis import Axis
from wordvec_cli.fairness.linear import neutralize
from wordvec_cli.fairness.rows import (
    NEGLIGIBLE,
    blocks,
    cosines,
    k_means,
    matrix_function,
    moments,
    renormalized,
    span,
)

_PASSES = 3
_TAIL = 2.5  # in standard deviations; words beyond it are all moved alike
_WORDS_PER_POWER, _HIGHEST_POWER = 10_000, 5
_RIDGE = 0.05  # of the mean variance

# A regression on n words also takes 1/n of their variance by chance: here, half a percent.
WORDS_PER_TOPIC = 200

_MOST_TOPICS = 128
_ROUNDS = 10
# How sharply a word's shares favour its nearest topic. Chance cosines shrink as dimensions are added.
_SHARPNESS_PER_DIMENSION, _LEAST_SHARPNESS = 0.06, 7


def transport(units: Floats, axis: Axis, options: DebiasOptions) -> None:
    rows, learned = axis.neutral, len(axis.frequent)
    leans, erased = cosines(units, rows, axis.leans), cosines(units, rows, axis.erased)
    labelled = cosines(units, rows, span(axis.leans))
    neutralize(units, rows, axis.erased)
    covariance = moments(units, axis.frequent)[1]
    products = _products(units, axis.frequent, labelled[:learned] - labelled[:learned].mean(axis=0))
    weights = np.linalg.solve(covariance + _ridge(covariance) / 1000, products.T)
    _subtract_regression(units, rows, cosines(units, rows, weights.T.astype(np.float64)), learned)

    # Rare words are spread unlike frequent ones, so they get maps of their own if there are enough.
    parts = [slice(learned), slice(learned, None)] if len(rows) > 1.25 * learned else [slice(None)]
    for part in parts:
        sides = [_sides(lean, learned) for lean in leans[part].T[::-1]]
        for side in tracked("transport", sides * _PASSES, "steps"):
            match_sides(units, rows[part], side, options.shrinkage)

    erase_by_topic(units, rows, erased, learned, options.seed)
    _subtract_regression(units, rows, labelled, learned)
    neutralize(units, rows, axis.erased)


def match_sides(units: Floats, rows: Int64s, side: Doubles, shrinkage: float) -> None:
    """Take one step towards a mean and a covariance that do not correlate with `side`.

    Each word x moves by -side * (a + Bx). To first order this is the least movement that does it, and B
    solves CB + BC = K. K is the covariance weighted by `side`, and C the one weighted by its square.
    """
    _subtract_regression(units, rows, side[:, None], len(rows))
    (mean, spread), gap = moments(units, rows, side**2), moments(units, rows, side)[1]
    variances, axes = np.linalg.eigh(spread + _ridge(spread))
    # Differences within sampling noise are left alone. After whitening, that noise is the same everywhere.
    scales, noise = np.sqrt(np.outer(variances, variances)), shrinkage * math.sqrt(len(mean) / len(rows))
    gap = matrix_function(axes.T @ gap @ axes / scales, lambda gaps: gaps - np.clip(gaps, -noise, noise))
    linear = (axes @ (gap * scales / np.add.outer(variances, variances)) @ axes.T).astype(np.float32)
    for part in blocks(len(rows), len(mean)):
        block = units[rows[part]]
        moved = block - side[part, None] * ((block - mean.astype(np.float32)) @ linear)
        units[rows[part]] = renormalized(moved * block.any(axis=1, keepdims=True))


def _sides(lean: Doubles, vocabulary: int) -> Doubles:
    """A weight for each word, with the sign of its side: a power of its lean's normal score.

    A larger vocabulary has enough words in the tails to fit a map, so it gets a higher power.
    """
    from scipy.special import ndtri

    scores = np.clip(ndtri((np.argsort(np.argsort(lean, kind="stable")) + 0.5) / len(lean)), -_TAIL, _TAIL)
    power = min(math.ceil(vocabulary / _WORDS_PER_POWER), _HIGHEST_POWER)
    weights: Doubles = np.sign(scores) * np.abs(scores) ** power
    weights /= weights.std()
    return weights


def _subtract_regression(units: Floats, rows: Int64s, features: Doubles, learned: int) -> None:
    """Subtract from each row what its features predict. The regression is fitted on the first `learned`."""
    features = features - features[:learned].mean(axis=0)
    known = features[:learned]
    slopes = np.linalg.lstsq(known.T @ known / learned, _products(units, rows[:learned], known))[0]
    for part in blocks(len(rows), units.shape[1]):
        block = units[rows[part]]
        units[rows[part]] = renormalized((block - features[part] @ slopes) * block.any(axis=1, keepdims=True))


def _products(units: Floats, rows: Int64s, features: Doubles) -> Doubles:
    """The mean product of each feature with each coordinate."""
    parts = blocks(len(rows), units.shape[1])
    products: Doubles = np.sum([features[part].T @ units[rows[part]] for part in parts], axis=0) / len(rows)
    return products


def _ridge(covariance: Doubles) -> Doubles:
    return _RIDGE * max(np.trace(covariance), 1e-6) / len(covariance) * np.eye(len(covariance))


def erase_by_topic(units: Floats, rows: Int64s, leans: Doubles, learned: int, seed: int) -> None:
    """Subtract from each row what its `leans` predict within its topics. The first `learned` are fitted."""
    dim, width = units.shape[1], leans.shape[1]
    topics = min(max(learned // WORDS_PER_TOPIC, 1), _MOST_TOPICS)
    membership = _find_topics(units, rows[:learned], topics, seed)
    terms = np.column_stack([np.ones(len(rows)), leans]).astype(np.float32)

    products, sums = np.zeros((topics, width + 1, width + 1)), np.zeros((topics, width + 1, dim))
    for part in blocks(learned, max(dim, topics * (width + 1))):
        block, known = units[rows[:learned][part]], terms[:learned][part]
        weighted = (membership(block)[:, :, None] * known[:, None]).reshape(len(block), -1).T
        products += (weighted @ known).reshape(products.shape)
        sums += (weighted @ block).reshape(sums.shape)
    sizes = np.maximum(products[:, :1, :1], NEGLIGIBLE)
    centres = products[:, 1:, :1] / sizes
    # One word's worth of the overall spread steadies a topic whose words all lean alike.
    prior = np.atleast_2d(np.cov(leans[:learned].T)) + NEGLIGIBLE**2 * np.eye(width)
    spreads = products[:, 1:, 1:] - centres * products[:, :1, 1:] + prior
    slopes = np.linalg.solve(spreads, sums[:, 1:] - centres * sums[:, :1]).reshape(-1, dim).astype(np.float32)

    for part in blocks(len(rows), max(dim, topics * width)):
        block = units[rows[part]]
        offsets = membership(block)[:, :, None] * (leans[part, None] - centres[:, :, 0]).astype(np.float32)
        moved = block - offsets.reshape(len(block), -1) @ slopes
        units[rows[part]] = renormalized(moved * block.any(axis=1, keepdims=True))


def _find_topics(units: Floats, rows: Int64s, count: int, seed: int) -> Callable[[Floats], Floats]:
    """Cluster by cosine, and return what gives each word a share in several topics."""
    sample = units[rows[:: -(-len(rows) // (2 * _MOST_TOPICS * WORDS_PER_TOPIC))]]
    mean = sample.mean(axis=0)
    sample -= mean
    for part in blocks(*sample.shape):
        sample[part] = renormalized(sample[part])
    fitted = k_means(sample, count, seed, init="random", n_init=1, max_iter=_ROUNDS, copy_x=False)
    centres = renormalized(fitted.cluster_centers_)
    centres *= np.float32(max(_SHARPNESS_PER_DIMENSION * units.shape[1], _LEAST_SHARPNESS))

    def membership(block: Floats) -> Floats:
        scores = renormalized(block - mean) @ centres.T
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    return membership
