"""The tasks of a training round, for any method on the block schedule of `schedule.team`.

That schedule splits the words into *classes*. Here the classes fall in G *groups*, each with a *partition*,
which is its input rows on one worker. A round has G *turns*. In turn t, partition g trains the *superblock*
of its blocks against output group g XOR t, and passes those rows on. Each class so meets its blocks in the
same order as in a local run, which gives the same bytes.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.backends.dask.files import write_arrays
from wordvec_cli.core.arrays import Floats, Int32s, Int64s, aligned_zeros
from wordvec_cli.kernels.train.products import copy_rows
from wordvec_cli.schedule.team import block_order
from wordvec_cli.streams import reporting
from wordvec_cli.train.protocol import Totals

SQUARE_SIDE = 4

Saved = tuple[str, str]  # the files of a partition's input rows and output rows


class RowShard(NamedTuple):
    """Some words' rows of a matrix. It is a tuple, so that Dask can tell its size."""

    words: Int32s
    values: Floats


def places_of(words: Int32s, vocabulary_size: int) -> Int32s:
    """Each word's position in `words`, or -1."""
    places = np.full(vocabulary_size, -1, np.int32)
    places[words] = np.arange(len(words), dtype=np.int32)
    return places


def collect(words: Int32s, parts: list[RowShard], vocabulary_size: int) -> RowShard:
    """A new, aligned copy of the rows of `words`, each of which is in one of `parts`."""
    places, values = places_of(words, vocabulary_size), aligned_zeros((len(words), parts[0].values.shape[1]))
    for part in parts:
        copy_rows(*part, places, values)
    return RowShard(words, values)


def save_rows(rows: RowShard, folder: str) -> str:
    """Write rows to a new file, after their count, and return its path."""
    return write_arrays(folder, [np.array([len(rows.words)], np.int32), *rows])[0]


def map_rows(path: str) -> RowShard:
    """Memory-map saved rows, so that a reader fetches only the pages that it needs."""
    with reporting(path, "read a temporary file"):
        cells = np.asarray(np.memmap(path, np.int32, "c"))  # kernels would compile again if it were read-only
    _, words, values = np.split(cells, [1, 1 + cells[0]])
    return RowShard(words, values.view(np.float32).reshape(len(words), -1))


@dataclass(frozen=True)
class Superblock:
    """The blocks that one group of input classes trains in one turn."""

    classes: int
    groups: int
    input_group: int
    turn: int = 0

    @property
    def width(self) -> int:
        """Classes in a group."""
        return self.classes // self.groups

    @property
    def output_group(self) -> int:
        return self.input_group ^ self.turn

    def blocks(self) -> Int64s:
        """The blocks' numbers, in an order that may be cut anywhere and trained a batch at a time."""
        width = self.width
        inputs, outputs = np.divmod(block_order(width, min(width, SQUARE_SIDE)), width)
        inputs += self.input_group * width
        blocks: Int64s = inputs * self.classes + self.output_group * width + outputs
        return blocks

    def members(self, word_class: Int32s, group: int) -> Int32s:
        """A group's words, in the order of its rows."""
        return np.flatnonzero(word_class // self.width == group).astype(np.int32)


class Method(ABC):
    """A training method, which is sent to the workers once. By default, every round is the same."""

    classes: int
    epochs: int
    input_class: Int32s

    def round_plan(self, epoch: int, number: int) -> Any:
        """What the workers need to know about a round. The client calls this."""
        return None

    def output_class(self, round_plan: Any) -> Int32s:
        return self.input_class

    def draw(self, round_plan: Any, superblock: Superblock) -> tuple[Int32s, Any]:
        """The round's output classes, and whatever the superblocks of one input group need for it."""
        return self.input_class, None

    @abstractmethod
    def train(self, drawn: Any, superblock: Superblock, inputs: RowShard, outputs: RowShard) -> Totals:
        """Train a superblock, changing only the rows."""


class Partition(NamedTuple):
    inputs: RowShard
    outputs: RowShard
    totals: Totals  # of this round so far


class Work(NamedTuple):
    output_class: Int32s
    next_output_class: Int32s
    drawn: Any


def draw_round(method: Method, round_plans: list[Any], superblock: Superblock, _after: object) -> Work:
    """Draw a round, given its plan and the next one's. `_after` keeps Dask from drawing too far ahead."""
    output_class, drawn = method.draw(round_plans[0], superblock)
    return Work(output_class, method.output_class(round_plans[1]), drawn)


def load_partition(
    method: Method, round_plan: Any, snapshot: list[Saved], superblock: Superblock
) -> Partition:
    """Load one group's rows from a snapshot, which may have been saved by any number of groups."""

    def load(word_class: Int32s, side: int) -> RowShard:
        words = superblock.members(word_class, superblock.input_group)
        return collect(words, [map_rows(saved[side]) for saved in snapshot], len(word_class))

    return Partition(load(method.input_class, 0), load(method.output_class(round_plan), 1), Totals())


def train_superblock(
    method: Method, work: Work, superblock: Superblock, held: Partition, arrivals: list[RowShard]
) -> Partition:
    """Train one turn, on copies of the rows, since Dask may need the arguments again."""
    size, wanted = len(work.output_class), superblock.members(work.output_class, superblock.output_group)
    inputs = collect(held.inputs.words, [held.inputs], size)
    outputs = collect(wanted, [held.outputs, *arrivals], size)
    totals = method.train(work.drawn, superblock, inputs, outputs)
    return Partition(inputs, outputs, held.totals + totals if superblock.turn else totals)


def reassign_rows(work: Work, partition: Partition, receiver: Superblock) -> RowShard:
    """Return the partition's output rows that `receiver` needs at the start of the next round."""
    words, next_class = partition.outputs.words, work.next_output_class
    leaving = words[receiver.members(next_class[words], receiver.output_group)]
    return collect(leaving, [partition.outputs], len(next_class))


def save_partition(partition: Partition, folder: str) -> Saved:
    return save_rows(partition.inputs, folder), save_rows(partition.outputs, folder)
