"""Which input rows make up each word: its own, and those of its character n-grams."""

from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.subwords import END_OF_LINE
from wordvec_cli.kernels.train.ngrams import hash_ngrams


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
    count = len(words)
    shortest, longest = options.ngram_lengths
    marked = [b"" if word == END_OF_LINE else f"<{word}>".encode(errors="surrogateescape") for word in words]
    bounds = np.cumsum([0, *map(len, marked)])
    text, starts = np.frombuffer(b"".join(marked), np.uint8), np.empty(count + 1, np.int64)
    rows = np.empty(count + bounds[-1] * (longest - shortest + 1), np.int32)
    hash_ngrams(text, bounds, shortest, longest, options.buckets, starts, rows)
    rows = rows[: starts[-1]]
    used = np.zeros(count + options.buckets, np.bool_)
    used[rows] = True
    return WordRows(starts, np.cumsum(used, dtype=np.int32)[rows] - 1, np.flatnonzero(used[count:]))
