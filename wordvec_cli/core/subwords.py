"""Character n-grams, hashed as fastText hashes them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.compact import MatrixField, Rows, stored_values

END_OF_LINE = "</s>"


def fnv1a(data: bytes) -> int:
    """32-bit FNV-1a with fastText's sign-extended bytes, on which its released models depend."""
    state = 2166136261
    for byte in data:
        state = ((state ^ (byte | 0xFFFFFF00 if byte >= 0x80 else byte)) * 16777619) & 0xFFFFFFFF
    return state


def ngram_buckets(word: str, shortest: int, longest: int, buckets: int) -> list[int]:
    """The bucket of each n-gram of `<word>`, repeats kept."""
    if word == END_OF_LINE:
        return []
    marked = f"<{word}>"
    return [
        fnv1a(marked[start : start + size].encode(errors="surrogateescape")) % buckets
        for start in range(len(marked))
        for size in range(shortest, min(longest, len(marked) - start) + 1)
        if size > 1 or 0 < start < len(marked) - 1
    ]


@dataclass(frozen=True, eq=False, repr=False)
class Subwords:
    """A row per hash bucket, from which a word outside the vocabulary gets a vector."""

    shortest: int
    longest: int
    matrix: MatrixField = MatrixField()  # noqa: RUF009

    if TYPE_CHECKING:

        @property
        def stored(self) -> Rows: ...

    def __repr__(self) -> str:
        return f"<Subwords: {self.shortest} to {self.longest} characters, in {len(self.stored):,} buckets>"

    def compose(self, word: str) -> Floats:
        """The mean of the word's n-gram rows; zero if it has none."""
        rows = ngram_buckets(word, self.shortest, self.longest, len(stored_values(self.stored)))
        total: Floats = self.stored[rows].sum(axis=0, dtype=np.float32)
        return total / np.float32(max(len(rows), 1))
