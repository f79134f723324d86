"""Smooth inverse frequency (Arora, Liang and Ma, 2017): how much a word says about the text around it."""

from itertools import pairwise

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Doubles, Floats
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import WordVectors

_HALF_WEIGHT_SHARE = 1e-3
_FEWEST_WORDS_IN_ORDER, _WORDS_TRIED = 30, 1_000


def smooth_inverse_frequency(counts: AnyArray) -> Floats:
    """a / (a + share) for each word: near 1 for a rare one, and near 0 for `the`."""
    shares = counts / max(counts.sum(dtype=np.float64), 1)
    weights: Floats = (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)
    return weights


def counts_by_rank(words: int) -> Doubles:
    """Estimate by Zipf's law the counts of words that are sorted by frequency."""
    return words / np.arange(1, words + 1, dtype=np.float64)


def estimated_counts(vectors: WordVectors) -> AnyArray:
    """The words' counts or, if the vectors have none, an estimate from their order."""
    if vectors.counts is not None:
        return vectors.counts
    # Words of equal count are often sorted too, so only the first words tell.
    rising = [a < b or a.lower() < b.lower() for a, b in pairwise(vectors.words[:_WORDS_TRIED])]
    if len(rising) < _FEWEST_WORDS_IN_ORDER or np.mean(rising) < 0.95:
        return counts_by_rank(len(vectors))
    log.warning(
        f"{vectors.name}: has no counts, and its words are in alphabetical order, so common words weigh as "
        "much as rare ones; use a .safetensors file with counts, or put the commonest words first"
    )
    return np.ones(len(vectors))
