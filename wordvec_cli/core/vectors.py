"""Words with their vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.subwords import Subwords


@dataclass(frozen=True, eq=False)
class Vectors:
    """Distinct words and a float32 row for each. The matrix may be a read-only map of a file.

    `name` is what messages call these vectors. `meta` says how they were made, and is saved with them.
    """

    words: list[str]
    matrix: Floats
    subwords: Subwords | None = None
    name: str = "the vectors"
    meta: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> Floats:
        """The word's row or, with subwords, a vector composed for an unseen word."""
        if self.subwords is not None and word not in self.index:
            return self.subwords.compose(word)
        row: Floats = self.matrix[self.index[word]]
        return row

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))
