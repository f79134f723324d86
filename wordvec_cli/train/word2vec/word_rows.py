"""Which input rows make up each word: its own, and those of its character n-grams."""

from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.kernels.train.ngrams import ngram_rows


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
