"""Trains a table of character n-grams to reproduce given word vectors (after Zhao et al., 2018)."""

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.train.word2vec.word_rows import plan_word_rows

_PASSES = 8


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
