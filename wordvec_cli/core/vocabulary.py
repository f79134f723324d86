"""Words with their counts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.quoting import quoted_list


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Distinct words, usually the most frequent first. A word's id is its position.

    `tokenizer` has the settings that made the words, if known. A bare list of words is not `is_counted`.
    """

    words: list[str]
    counts: Int64s
    tokenizer: Mapping[str, Any] | None = field(default=None, kw_only=True)
    is_counted: bool = field(default=True, kw_only=True)

    def __repr__(self) -> str:
        return f"Vocabulary({len(self):,} words: {quoted_list(self.words)})"

    def __len__(self) -> int:
        return len(self.words)

    def within(self, min_count: int, max_words: int | None) -> "Vocabulary":
        """The most frequent words that meet both limits, in their present order."""
        ranked = np.argsort(-self.counts, kind="stable")[:max_words]
        kept = np.sort(ranked[self.counts[ranked] >= min_count] if self.is_counted else ranked)
        return replace(self, words=[self.words[index] for index in kept.tolist()], counts=self.counts[kept])

    @cached_property
    def digest(self) -> str:
        """A hash of the words and their order, which is all that ids depend on."""
        return hashlib.sha256("\n".join(self.words).encode()).hexdigest()
