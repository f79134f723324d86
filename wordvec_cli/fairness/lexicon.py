"""Finding the words of a list among the vectors."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.vectors import Vectors

_MOST_NAMED = 8


class Lexicon:
    """A word with a zero vector counts as missing, since it has no direction."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors

    @cached_property
    def _lower_cased(self) -> bool:
        # Only then may `bill` stand for `Bill`. Markers such as `<UNK>` and `UNK` do not count.
        return not any(word[:1].isupper() and not word.isupper() for word in self._vectors.words)

    def exact(self, word: str) -> int | None:
        row = self._vectors.index.get(word)
        return row if row is not None and self._vectors.matrix[row].any() else None

    def find(self, word: str) -> int | None:
        for spelling in (word, word.replace(" ", "_")):
            row = self.exact(spelling)
            if row is None and spelling != spelling.lower() and self._lower_cased:
                row = self.exact(spelling.lower())
            if row is not None:
                return row
        return None

    def find_all(self, words: Iterable[str]) -> tuple[Int64s, list[str]]:
        """The distinct rows found, and the words not found."""
        rows = {word: self.find(word) for word in words}
        found = dict.fromkeys(row for row in rows.values() if row is not None)
        return np.fromiter(found, np.int64), [word for word, row in rows.items() if row is None]

    def find_pairs(self, pairs: Iterable[tuple[str, str]]) -> tuple[list[tuple[int, int]], list[str]]:
        """The rows of each whole pair, and the words not found."""
        pairs = list(pairs)
        rows = ((self.find(first), self.find(second)) for first, second in pairs)
        whole = [(first, second) for first, second in rows if first is not None and second is not None]
        return whole, self.find_all(word for pair in pairs for word in pair)[1]


def some(words: Sequence[str]) -> str:
    """A list of words that fits a message."""
    more = len(words) - _MOST_NAMED
    return ", ".join(words[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
