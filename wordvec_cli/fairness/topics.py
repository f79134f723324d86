"""Erase a lean topic by topic.

A lean shows differently in different parts of the vocabulary: among jobs as nursing against engineering,
among sports as netball against football. One regression over all words fits none of these parts, and what it
subtracts is itself a mark of the lean. So each topic gets a regression of its own.
"""

import warnings
from collections.abc import Callable

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.fairness.rows import NEGLIGIBLE, blocks, renormalized

# A regression on n words also takes 1/n of their variance by chance: here, half a percent.
WORDS_PER_TOPIC = 200

_MOST_TOPICS = 128
_ROUNDS = 10
# How sharply a word's shares favour its nearest topic. Chance cosines shrink as dimensions are added.
_SHARPNESS_PER_DIMENSION, _LEAST_SHARPNESS = 0.06, 7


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
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    sample = units[rows[:: -(-len(rows) // (2 * _MOST_TOPICS * WORDS_PER_TOPIC))]]
    mean = sample.mean(axis=0)
    sample -= mean
    for part in blocks(*sample.shape):
        sample[part] = renormalized(sample[part])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # all points alike
        means = KMeans(count, init="random", n_init=1, max_iter=_ROUNDS, random_state=seed, copy_x=False)
        centres = renormalized(means.fit(sample).cluster_centers_)
    centres *= np.float32(max(_SHARPNESS_PER_DIMENSION * units.shape[1], _LEAST_SHARPNESS))

    def membership(block: Floats) -> Floats:
        scores = renormalized(block - mean) @ centres.T
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    return membership
