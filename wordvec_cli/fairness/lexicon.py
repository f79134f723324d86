"""Finds the words of the bias lists among the vectors, and names those that are missing."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.quoting import one_line
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.word_index import WordIndex

MOST_NAMED = 8
_LONGEST_NAMED = 24


class Lexicon:
    """The common look-up of words, with two more rules that the bias lists need.

    A zero vector counts as missing, since it has no direction. And `Bill` finds `bill` if the vectors are
    all in lower case, since the published lists give names with capitals.
    """

    def __init__(self, vectors: WordVectors, index: WordIndex) -> None:
        self.vectors, self._index = vectors, index

    @cached_property
    def _lower_cased(self) -> bool:
        # Markers such as `<UNK>` and `UNK` do not count as capitals.
        return not any(word[:1].isupper() and not word.isupper() for word in self.vectors.words)

    def find(self, word: str) -> int | None:
        row = self._index.row(word)
        if row is None and word != lower_case(word) and self._lower_cased:
            row = self._index.row(lower_case(word))
        return row if row is not None and self.vectors.matrix[row].any() else None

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
    """The word, escaped and cut to fit in a message."""
    shown = one_line(word[: _LONGEST_NAMED + 1])
    return shown if len(shown) <= _LONGEST_NAMED else shown[: _LONGEST_NAMED - 3] + "..."


def some(words: Sequence[str]) -> str:
    """The first few words, and a count of the rest, for a message."""
    shown = list(map(short, words[:MOST_NAMED]))
    while sum(map(len, shown)) > 4 * _LONGEST_NAMED:
        shown.pop()
    return ", ".join(shown) + (f" and {len(words) - len(shown):,} more" if len(words) > len(shown) else "")
