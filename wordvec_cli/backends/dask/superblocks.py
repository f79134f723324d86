"""The tasks of a training round, for any method on the block schedule.

The classes fall in G groups, each with a *partition* on one worker. A partition keeps its group's input rows.
In turn t, partition g trains the superblock of blocks against output group g XOR t, and passes those rows on.
Each class so meets its blocks by rising phase, which gives the bytes of a local run.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from wordvec_cli.backends.dask.rows import RowShard, SavedRows, collect, save_rows
from wordvec_cli.backends.dask.tasks import TaskContext
from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.schedule.blocks import block_order
from wordvec_cli.train.protocol import Totals

SQUARE_SIDE = 4


@dataclass(frozen=True)
class Superblock:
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
        """In an order that may be cut anywhere, and trained a stretch at a time."""
        width = self.width
        inputs, outputs = np.divmod(block_order(width, min(width, SQUARE_SIDE)), width)
        blocks: Int64s = (
            (self.input_group * width + inputs) * self.classes + self.output_group * width + outputs
        )
        return blocks

    def members(self, word_class: Int32s, group: int) -> Int32s:
        """A group's words, in the order of its rows."""
        return np.flatnonzero(word_class // self.width == group).astype(np.int32)


class Method(Protocol):
    """A training method. It is sent to the workers once, and never changes."""

    @property
    def classes(self) -> int: ...

    @property
    def input_class(self) -> Int32s: ...

    def round_plan(self, epoch: int, number: int) -> Any:
        """On the client: the little that tells workers which round this is."""

    def output_class(self, round_plan: Any) -> Int32s: ...

    def draw(self, task: TaskContext, round_plan: Any, superblock: Superblock) -> tuple[Int32s, Any]:
        """The round's output classes, and whatever the superblocks of one input group need for it."""

    def train(
        self, task: TaskContext, drawn: Any, superblock: Superblock, inputs: RowShard, outputs: RowShard
    ) -> Totals:
        """Train a superblock, changing only the rows."""


class Partition(NamedTuple):
    inputs: RowShard
    outputs: RowShard
    totals: Totals  # of this round so far


class Work(NamedTuple):
    output_class: Int32s
    next_output_class: Int32s
    drawn: Any


class Saved(NamedTuple):
    inputs: SavedRows
    outputs: SavedRows


def draw_round(
    task: TaskContext, method: Method, round_plans: list[Any], superblock: Superblock, _after: object
) -> Work:
    """The plans are this round's and the next one's. `_after` keeps Dask from drawing many rounds ahead."""
    output_class, drawn = method.draw(task, round_plans[0], superblock)
    return Work(output_class, method.output_class(round_plans[1]), drawn)


def load_partition(
    _: TaskContext, method: Method, round_plan: Any, snapshot: list[Saved], superblock: Superblock
) -> Partition:
    """The snapshot may come from any number of groups."""

    def load(word_class: Int32s, parts: list[SavedRows]) -> RowShard:
        words = superblock.members(word_class, superblock.input_group)
        return collect(words, [part.mapped() for part in parts], len(word_class))

    inputs = load(method.input_class, [saved.inputs for saved in snapshot])
    return Partition(
        inputs, load(method.output_class(round_plan), [saved.outputs for saved in snapshot]), Totals()
    )


def train_superblock(
    task: TaskContext,
    method: Method,
    work: Work,
    superblock: Superblock,
    partition: Partition,
    arrivals: list[RowShard],
) -> Partition:
    """It trains copies, since Dask may need the arguments again."""
    size = len(work.output_class)
    inputs = collect(partition.inputs.words, [partition.inputs], size)
    outputs = collect(
        superblock.members(work.output_class, superblock.output_group), [partition.outputs, *arrivals], size
    )
    totals = method.train(task, work.drawn, superblock, inputs, outputs)
    return Partition(inputs, outputs, partition.totals + totals if superblock.turn else totals)


def pass_rows(_: TaskContext, partition: Partition) -> RowShard:
    return partition.outputs


def reassign_rows(_: TaskContext, work: Work, partition: Partition, receiver: Superblock) -> RowShard:
    """Those of a partition's output rows that the next round begins with at `receiver`."""
    words, next_class = partition.outputs.words, work.next_output_class
    leaving = words[receiver.members(next_class[words], receiver.output_group)]
    return collect(leaving, [partition.outputs], len(next_class))


def report_totals(_: TaskContext, partition: Partition) -> Totals:
    return partition.totals


def save_partition(_: TaskContext, partition: Partition, folder: str) -> Saved:
    return Saved(save_rows(partition.inputs, folder), save_rows(partition.outputs, folder))
