"""What counting and the epoch loop ask of a backend."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.options.counting import CooccurOptions, VocabOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import GloveOptions, SgnsOptions
from wordvec_cli.core.report import Advance
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.streams import PathLike
from wordvec_cli.text.sources import Corpus

Weights = Mapping[str, Floats]


@dataclass(frozen=True)
class Totals:
    """Work done. Python's numbers hold it, so totals stay exact past 32 bits."""

    units: int = 0  # tokens or cells
    loss: float = 0.0  # summed over `samples` predictions
    samples: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.units + other.units, self.loss + other.loss, self.samples + other.samples)


class Trainer(Protocol):
    """A model and its data, ready to train. The weights and a position (epoch, round) are its whole state."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def rounds(self) -> int:
        """Rounds in an epoch."""

    @property
    def units(self) -> int:
        """Tokens or cells in an epoch."""

    @property
    def data_digest(self) -> str:
        """A hash of the training data, the same on every backend."""

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        """Train one round, telling `advance` of the units as they are done."""

    def is_finite(self) -> bool: ...

    def weights(self) -> Weights:
        """The state by name, without padding, laid out alike on every backend. It may be a view."""

    def restore(self, weights: Weights) -> None: ...


@dataclass(frozen=True)
class SgnsJob:
    corpus: Corpus
    vocabulary: Vocabulary | None  # None: count it from the corpus, within `limits`
    limits: VocabOptions
    text: TextOptions
    options: SgnsOptions


@dataclass(frozen=True)
class GloveJob:
    cooccurrences: PathLike
    vocabulary: Vocabulary
    vocabulary_name: str
    options: GloveOptions
    memory: int


@dataclass(frozen=True)
class CooccurJob:
    corpus: Corpus
    vocabulary: Vocabulary
    text: TextOptions
    options: CooccurOptions
    output: PathLike


class WordCount(NamedTuple):
    vocabulary: Vocabulary
    tokens: int
    distinct: int


class CellCount(NamedTuple):
    tokens: int
    cells: int


class Backend(Protocol):
    def sgns(self, job: SgnsJob) -> AbstractContextManager[Trainer]: ...

    def glove(self, job: GloveJob) -> AbstractContextManager[Trainer]: ...
