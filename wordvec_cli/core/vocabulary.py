"""Words with their counts, and the weights that those give (smooth inverse frequency; Arora et al., 2017)."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, Int64s
from wordvec_cli.core.messages import log, quoted_list
from wordvec_cli.core.vectors import WordVectors

_HALF_WEIGHT_SHARE = 1e-3
_FEWEST_WORDS_IN_ORDER, _WORDS_TRIED = 30, 1_000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Distinct words, usually the most frequent first. A word's id is its position.

    `tokenizer` has the settings that made the words, if known. A bare list of words is not `is_counted`.
    `name` is what messages call it.
    """

    words: list[str]
    counts: Int64s
    tokenizer: Mapping[str, Any] | None = field(default=None, kw_only=True)
    is_counted: bool = field(default=True, kw_only=True)
    name: str = field(default="the vocabulary", kw_only=True)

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


def smooth_inverse_frequency(counts: AnyArray) -> Floats:
    """a / (a + share) for each word: near 1 for a rare one, and near 0 for `the`."""
    shares = counts / max(counts.sum(dtype=np.float64), 1)
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + shares)).astype(np.float32)


def estimated_counts(vectors: WordVectors) -> AnyArray:
    """The words' counts or, if the vectors have none, an estimate from their order by Zipf's law."""
    if vectors.counts is not None:
        return vectors.counts
    # Words of equal count are often sorted too, so only the first words tell.
    rising = [a < b or a.lower() < b.lower() for a, b in pairwise(vectors.words[:_WORDS_TRIED])]
    if len(rising) < _FEWEST_WORDS_IN_ORDER or np.mean(rising) < 0.95:
        return len(vectors) / np.arange(1, len(vectors) + 1, dtype=np.float64)
    log.warning(
        f"{vectors.name}: has no counts, and its words are in alphabetical order, so common words weigh as "
        "much as rare ones; use a .safetensors file with counts, or put the commonest words first"
    )
    return np.ones(len(vectors))
