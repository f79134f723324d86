"""Words with their counts."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordvec_cli.core.arrays import Int64s


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Distinct words, usually the most frequent first. A word's id is its position."""

    words: list[str]
    counts: Int64s

    def __len__(self) -> int:
        return len(self.words)

    def within(self, min_count: int, max_words: int | None) -> "Vocabulary":
        """The most frequent words that meet both limits, in their present order."""
        ranked = np.argsort(-self.counts, kind="stable")[:max_words]
        kept = np.sort(ranked[self.counts[ranked] >= min_count])
        return Vocabulary([self.words[index] for index in kept.tolist()], self.counts[kept])

    @cached_property
    def digest(self) -> str:
        """A hash of the words and their order, which is all that ids depend on."""
        return hashlib.sha256("\n".join(self.words).encode()).hexdigest()
