"""Finding the words of a list among the vectors."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.quoting import one_line
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.core.vectors import WordVectors

MOST_NAMED = 8
_LONGEST_NAMED = 24


class Lexicon:
    """A word with a zero vector counts as missing, since it has no direction."""

    def __init__(self, vectors: WordVectors) -> None:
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
            if row is None and spelling != lower_case(spelling) and self._lower_cased:
                row = self.exact(lower_case(spelling))
            if row is not None:
                return row
        return None

    def find_all(self, words: Iterable[str]) -> tuple[Int64s, list[str]]:
        """The distinct rows found, and the words not found."""
        rows = {word: self.find(word) for word in words}
        found = dict.fromkeys(row for row in rows.values() if row is not None)
        return np.fromiter(found, np.int64), [word for word, row in rows.items() if row is None]

    def find_pairs(self, pairs: Iterable[Sequence[str]]) -> tuple[list[tuple[int, ...]], list[str]]:
        """The rows of each whole pair, and the words not found."""
        pairs = list(pairs)
        found = (tuple(row for word in pair if (row := self.find(word)) is not None) for pair in pairs)
        whole = [rows for rows, pair in zip(found, pairs, strict=True) if len(rows) == len(pair)]
        return whole, self.find_all(word for pair in pairs for word in pair)[1]


def short(word: str) -> str:
    """A word that fits a message."""
    shown = one_line(word[: _LONGEST_NAMED + 1])
    return shown if len(shown) <= _LONGEST_NAMED else shown[: _LONGEST_NAMED - 3] + "..."


def some(words: Sequence[str]) -> str:
    """A list of words that fits a message."""
    shown = list(map(short, words[:MOST_NAMED]))
    while sum(map(len, shown)) > 4 * _LONGEST_NAMED:
        shown.pop()
    return ", ".join(shown) + (f" and {len(words) - len(shown):,} more" if len(words) > len(shown) else "")
