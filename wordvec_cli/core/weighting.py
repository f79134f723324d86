"""Smooth inverse frequency (Arora, Liang and Ma, 2017): how much a word says about the text around it."""

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Doubles, Floats

_HALF_WEIGHT_SHARE = 1e-3


def smooth_inverse_frequency(counts: AnyArray) -> Floats:
    """a / (a + share) for each word: near 1 for a rare one, and near 0 for `the`."""
    shares = counts / max(counts.sum(dtype=np.float64), 1)
    weights: Floats = (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)
    return weights


def counts_by_rank(words: int) -> Doubles:
    """Estimate by Zipf's law the counts of words that are sorted by frequency."""
    return words / np.arange(1, words + 1, dtype=np.float64)
