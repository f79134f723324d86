"""Words with their counts."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from wordvec_cli.core.arrays import Int64s


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Distinct words, usually the most frequent first. A word's id is its position."""

    words: list[str]
    counts: Int64s

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def digest(self) -> str:
        """A hash of the words and their order, which is all that ids depend on."""
        return hashlib.sha256("\n".join(self.words).encode()).hexdigest()
