"""The tasks of a training round, for any method on the block schedule.

The classes fall in G groups, each with a *station* on one worker. A station keeps its group's input rows.
In turn t, station g trains the tile of blocks against output group g XOR t, and passes those rows on.
Each class so meets its blocks by rising phase, which gives the bytes of a local run.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from wordvec_cli.backends.base import Tally
from wordvec_cli.backends.dask.rows import Rows, SavedRows, collect, save_rows
from wordvec_cli.backends.dask.tasks import Seat
from wordvec_cli.backends.plans.blocks import block_order
from wordvec_cli.core.arrays import Int32s, Int64s

SQUARE_SIDE = 4


@dataclass(frozen=True)
class Tile:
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

    def brief(self, epoch: int, number: int) -> Any:
        """On the client: the little that tells workers which round this is."""

    def output_class(self, brief: Any) -> Int32s: ...

    def draw(self, seat: Seat, brief: Any, tile: Tile) -> tuple[Int32s, Any]:
        """The round's output classes, and whatever the tiles of one input group need for it."""

    def train(self, seat: Seat, drawn: Any, tile: Tile, inputs: Rows, outputs: Rows) -> Tally:
        """Train a tile, changing only the rows."""


class Station(NamedTuple):
    inputs: Rows
    outputs: Rows
    tally: Tally  # of this round so far


class Work(NamedTuple):
    output_class: Int32s
    next_output_class: Int32s
    drawn: Any


class Saved(NamedTuple):
    inputs: SavedRows
    outputs: SavedRows


def draw_round(seat: Seat, method: Method, briefs: list[Any], tile: Tile, _after: object) -> Work:
    """`briefs` are this round's and the next one's. `_after` keeps Dask from drawing many rounds ahead."""
    output_class, drawn = method.draw(seat, briefs[0], tile)
    return Work(output_class, method.output_class(briefs[1]), drawn)


def load_station(_: Seat, method: Method, brief: Any, tile: Tile, snapshot: list[Saved]) -> Station:
    """The snapshot may come from any number of groups."""

    def load(word_class: Int32s, parts: list[SavedRows]) -> Rows:
        words = tile.members(word_class, tile.input_group)
        return collect(words, [part.mapped() for part in parts], len(word_class))

    inputs = load(method.input_class, [saved.inputs for saved in snapshot])
    return Station(inputs, load(method.output_class(brief), [saved.outputs for saved in snapshot]), Tally())


def train_tile(
    seat: Seat, method: Method, work: Work, tile: Tile, station: Station, arrivals: list[Rows]
) -> Station:
    """It trains copies, since Dask may need the arguments again."""
    size = len(work.output_class)
    inputs = collect(station.inputs.words, [station.inputs], size)
    outputs = collect(tile.members(work.output_class, tile.output_group), [station.outputs, *arrivals], size)
    tally = method.train(seat, work.drawn, tile, inputs, outputs)
    return Station(inputs, outputs, station.tally + tally if tile.turn else tally)


def pass_rows(_: Seat, station: Station) -> Rows:
    return station.outputs


def redeal_rows(_: Seat, work: Work, station: Station, receiver: Tile) -> Rows:
    """Those of a station's output rows that the next round begins with at `receiver`."""
    words, next_class = station.outputs.words, work.next_output_class
    leaving = words[receiver.members(next_class[words], receiver.output_group)]
    return collect(leaving, [station.outputs], len(next_class))


def report_tally(_: Seat, station: Station) -> Tally:
    return station.tally


def save_station(_: Seat, station: Station, folder: str) -> Saved:
    return Saved(save_rows(station.inputs, folder), save_rows(station.outputs, folder))
