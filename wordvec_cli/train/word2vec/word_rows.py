"""Which input rows make up each word, its own and those of its n-grams, and how to fit those to vectors."""

from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, Int64s
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.vectors import Subwords
from wordvec_cli.kernels.train.ngrams import ngram_rows

_PASSES = 8


@dataclass(frozen=True)
class WordRows:
    """Word w owns `rows[starts[w]:starts[w + 1]]`. After the words' own rows come those of `buckets`.

    Only buckets that some word uses get a row, which is most often a small part of them.
    """

    starts: Int64s
    rows: Int32s
    buckets: Int64s

    @property
    def row_count(self) -> int:
        return len(self.starts) - 1 + len(self.buckets)


def plan_word_rows(words: list[str], options: SgnsOptions) -> WordRows:
    count, (starts, rows) = len(words), ngram_rows(words, options.ngram_lengths, options.buckets)
    used = np.zeros(count + options.buckets, np.bool_)
    used[rows] = True
    return WordRows(starts, np.cumsum(used, dtype=np.int32)[rows] - 1, np.flatnonzero(used[count:]))


def fit_ngrams(subwords: Subwords, words: list[str], changes: Floats) -> None:
    """Edit the table in place, so that the mean of each word's n-grams moves by about its row of `changes`.

    In each pass an n-gram moves by the mean error of its words. A word with no change holds its n-grams back.
    """
    from scipy import sparse  # slow to import, and seldom needed

    lengths, table = f"{subwords.shortest}-{subwords.longest}", subwords.matrix
    planned = plan_word_rows(words, SgnsOptions(subwords=lengths, buckets=len(table)))
    entries = np.ones(len(planned.rows), np.float32), planned.rows, planned.starts
    has = sparse.csr_array(entries)[:, len(words) :]  # words x n-grams
    sizes = has.sum(axis=1).clip(1)[:, None]
    free = np.flatnonzero(has.T @ changes.any(axis=1))
    has = has[:, free]
    uses = has.sum(axis=0)[:, None]
    moves = np.zeros((len(free), table.shape[1]), np.float32)
    for _ in range(_PASSES):
        moves += has.T @ (changes - has @ moves / sizes) / uses
    table[planned.buckets[free]] += moves
