"""What the epoch loop asks of a trainer, and what a trainer is given: its job, and seeded random numbers."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from wordvec_cli.core.arrays import Flags, Floats, Int32s, row_ranges
from wordvec_cli.core.messages import Advance
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.core.options.training import GloveOptions, SgnsOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.streams import PathLike
from wordvec_cli.text.sources import Sources

Weights = Mapping[str, Floats]
# The suffix of the tensors that hold the copies of frequent words. A checkpoint need not have them.
COPIES = "_copies"


@dataclass(frozen=True)
class Totals:
    """The work done and its loss, in Python's numbers so that totals stay exact past 32 bits."""

    units: int = 0  # tokens or cells
    loss: float = 0.0  # summed over `samples` predictions
    samples: int = 0

    def __add__(self, other: "Totals") -> "Totals":
        units, samples = self.units + int(other.units), self.samples + int(other.samples)
        return Totals(units, self.loss + float(other.loss), samples)


class Parameters(Protocol):
    @property
    def matrices(self) -> list[Floats]:
        """The input rows and the output rows, as the kernels want them."""

    def weights(self) -> Weights:
        """Return views of the matrices by name, without padding, as a checkpoint holds them."""


class TrainingData(NamedTuple):
    vocabulary: Vocabulary
    units: int  # tokens or cells in an epoch
    rounds: int  # in an epoch
    digest: Callable[[], str]  # the same on every backend, and worked out only for a checkpoint
    untrained_loss: float = math.inf  # what a model that knows nothing would report
    loss_tolerance: float = 1.0  # a sound run may report this multiple of it, by chance
    copied: Int32s = np.empty(0, np.int32)  # for each extra row: the frequent word that it copies
    options: SgnsOptions | None = None  # of word2vec, with what a preset chose for this corpus


class Trainer(ABC):
    """A model and its data, ready to train. The weights and a position (epoch, round) are its whole state."""

    def __init__(self, data: TrainingData, parameters: Parameters) -> None:
        self.vocabulary, self.units, self.rounds = data.vocabulary, data.units, data.rounds
        self.data, self.parameters = data._replace(digest=functools.cache(data.digest)), parameters

    @abstractmethod
    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        """Train one round, telling `advance` of the units as they are done."""

    def weights(self) -> Weights:
        """Return the current weights. A backend that trains elsewhere fetches them first."""
        return self.parameters.weights()

    def is_finite(self) -> bool:
        """Whether every weight is finite, and small enough for its square to be."""
        return all(np.isfinite(np.einsum("ij,ij->", rows, rows)) for rows in self.weights().values())

    def restore(self, weights: Weights) -> None:
        for name, view in self.weights().items():
            is_stored = name in weights and weights[name].shape == view.shape
            view[...] = weights[name] if is_stored else weights[name.removesuffix(COPIES)][self.data.copied]

    def hold(self, held: Flags) -> None:
        """Freeze the input vectors of these words, and let all the others train."""
        raise NotImplementedError

    @contextmanager
    def editing(self) -> Iterator[list[Floats]]:
        """Yield the padded matrices between two rounds. Changes to them reach the backend afterwards."""
        weights = self.weights()
        yield self.parameters.matrices
        self.restore(weights)


@dataclass(frozen=True)
class SgnsJob:
    sources: Sources
    vocabulary: Vocabulary | None  # None: count it from the corpus, within `limits`
    limits: VocabOptions
    options: SgnsOptions


@dataclass(frozen=True)
class GloveJob:
    cooccurrences: PathLike
    vocabulary: Vocabulary
    options: GloveOptions
    memory: int


def seeded(seed: int, purpose: str, *position: int) -> np.random.Generator:
    """Return a generator for this purpose and position alone, so that no state needs saving."""
    return np.random.default_rng([seed, *purpose.encode(), *position])


def kernel_key(seed: int, purpose: str, *position: int) -> int:
    return int(seeded(seed, purpose, *position).integers(2**63))


def fill_uniform(matrix: Floats, bound: float, seed: int, name: str, threads: int) -> None:
    """Fill with numbers within ±`bound` that depend on the seed, the name and the shape alone."""

    def fill(rows: slice) -> None:
        values = seeded(seed, name, rows.start).random(matrix[rows].shape, np.float32)
        values -= 0.5
        np.multiply(values, 2 * bound, out=matrix[rows])

    list(ordered_map(fill, row_ranges(*matrix.shape), threads))
