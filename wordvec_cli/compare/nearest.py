"""A word's nearest words on one side: those whose vectors lie closest to its mean window there."""

from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Floats, Int64s, row_ranges
from wordvec_cli.core.parallel import ordered_map

_FEWEST_OCCURRENCES = 10
_MOST_CANDIDATES = 30_000


@dataclass(frozen=True, eq=False)
class SideWords:
    """The commonest words of one side, as ids, and their whitened unit vectors."""

    ids: Int64s
    vectors: Floats

    @classmethod
    def chosen(cls, white: Floats, counts: Int64s, min_count: int) -> "SideWords":
        commonest = np.argsort(-counts, kind="stable")[:_MOST_CANDIDATES]
        ids = np.sort(commonest[counts[commonest] >= min(_FEWEST_OCCURRENCES, min_count)])
        return cls(ids, white[ids])

    def nearest(self, words: Int64s, directions: Floats, count: int, threads: int = 1) -> Int64s:
        """For each of `words`, up to `count` others, the nearest to its row of `directions` first."""
        count = min(count, len(self.ids) - int(np.isin(words, self.ids).any()))

        def search(part: slice) -> Int64s:
            cosines = directions[part] @ self.vectors.T
            cosines[words[part, None] == self.ids] = -np.inf
            found, rows = np.empty((len(cosines), count), np.int64), np.arange(len(cosines))
            for rank in range(count):
                found[:, rank] = cosines.argmax(axis=1)
                cosines[rows, found[:, rank]] = -np.inf
            return self.ids[found]

        return np.concatenate(
            list(ordered_map(search, row_ranges(len(words), len(self.ids), 1 << 21), threads))
        )
