"""Which rows make up each word, its own and those of its n-grams, and how to fit those to vectors."""

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, Int64s
from wordvec_cli.core.vectors import Subwords, all_ngram_buckets
from wordvec_cli.kernels.text.bags import Bags, add_bags

_PASSES = 8


def _hashed(words: list[str], shortest: int, longest: int, buckets: int) -> tuple[Int64s, Int32s]:
    encoded = [word.encode(errors="surrogateescape") for word in words]
    return all_ngram_buckets(encoded, shortest, longest, buckets)


class WordRows:
    """Word w owns `rows[starts[w]:starts[w + 1]]`. After the words' own rows come those of `buckets`.

    Only buckets that some word uses get a row, which is most often a small part of them.
    """

    def __init__(self, words: list[str], shortest: int, longest: int, buckets: int) -> None:
        starts, hashed = _hashed(words, shortest, longest, buckets)
        is_used = np.zeros(buckets, np.bool_)
        is_used[hashed] = True
        ngram_rows = (len(words) - 1 + np.cumsum(is_used, dtype=np.int32))[hashed]
        self.rows: Int32s = np.insert(ngram_rows, starts[:-1], np.arange(len(words)))
        self.starts, self.buckets = starts + np.arange(len(starts)), np.flatnonzero(is_used)


def composed(subwords: Subwords, words: list[str]) -> Floats:
    """Build each word's vector from its character n-grams, as `Subwords.compose` does for one word."""
    starts, rows = _hashed(words, subwords.shortest, subwords.longest, len(table := subwords.matrix))
    sums = np.zeros((len(words), table.shape[1]), np.float32)
    counts = add_bags(Bags(starts, rows, np.ones(len(rows), np.float32)), table, sums)
    return sums / counts.clip(1).astype(np.float32)[:, None]


def fit_ngrams(subwords: Subwords, words: list[str], changes: Floats) -> None:
    """Edit the table in place, so that the mean of each word's n-grams moves by about its row of `changes`.

    In each pass an n-gram moves by the mean error of its words. A word with no change holds its n-grams back.
    """
    from scipy import sparse  # slow to import, and seldom needed

    starts, rows = _hashed(words, subwords.shortest, subwords.longest, len(table := subwords.matrix))
    has = sparse.csr_array((np.ones(len(rows), np.float32), rows, starts), (len(words), len(table)))
    sizes = has.sum(axis=1).clip(1)[:, None]
    free = np.flatnonzero(has.T @ changes.any(axis=1))
    has = has[:, free]
    uses = has.sum(axis=0)[:, None]
    moves = np.zeros((len(free), table.shape[1]), np.float32)
    for _ in range(_PASSES):
        moves += has.T @ (changes - has @ moves / sizes) / uses
    table[free] += moves
