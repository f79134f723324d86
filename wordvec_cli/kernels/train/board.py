"""The *board*: atomic counters from which threads claim blocks, with no barrier and no return to Python.

Block (p, q), numbered p * classes + q, belongs to phase p XOR q. It may start once input class p and output
class q have each reached that phase. Every class therefore meets its blocks in the same order, whoever runs
them.

Moving rows between cores is slow, so each thread has its own range of input classes, and helps elsewhere
only when nothing there is ready. It goes on as near to its last class as it can, which finishes every
2 x 2, 4 x 4, 8 x 8 ... square of blocks before the next, and so reuses rows in caches of any size.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.simd.primitives import element_address, keep_rolled, primitive

ClassRange = tuple[int, int]

FINISHED, BLOCKED = -1, -2
ABSENT = -1
# Some tens of microseconds. A longer wait means that the awaited thread has no core, so this one yields.
_MOST_POLLS = 16_000


class Board(NamedTuple):
    inputs: Int64s  # per input class: twice its phase, plus one while a thread has that block
    outputs: Int64s  # per output class: its phase
    places: Int64s  # per block: its place in the list of those to run, or ABSENT


def new_board(classes: int, blocks: Int64s) -> Board:
    """A board on which `blocks` wait to run. Each class's phases among them must be consecutive."""
    board = Board(np.full(classes, 2 * classes), np.full(classes, classes), np.full(classes**2, ABSENT))
    inputs, outputs = np.divmod(blocks, classes)
    np.minimum.at(board.inputs, inputs, 2 * (inputs ^ outputs))
    np.minimum.at(board.outputs, outputs, inputs ^ outputs)
    board.places[blocks] = np.arange(len(blocks))
    return board


def split_classes(classes: int, blocks: Int64s, threads: int) -> list[ClassRange]:
    """Divide the blocks' input classes into a range for each thread, or fewer if there are too few."""
    inputs = np.unique(blocks // classes)
    return [(int(part[0]), int(part[-1]) + 1) for part in np.array_split(inputs, min(threads, len(inputs)))]


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return element_address(context, builder, signature.args[0], values[0], values[1])


@primitive(lambda counters, index: types.int64)
def _read(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load_atomic(_cell(context, builder, signature, values), "acquire", 8, typ=values[1].type)


@primitive(lambda counters, index, old: types.boolean)
def _advance(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Add one to `counters[index]` if it still holds `old`, and tell whether it did."""
    cell, old = _cell(context, builder, signature, values), values[2]
    swap = builder.cmpxchg(cell, old, builder.add(old, old.type(1)), "acq_rel", "acquire")
    return builder.extract_value(swap, 1)


@inline
def claim(board: Board, own: ClassRange, last: int) -> tuple[int, int]:
    """Claim a block that may start. Return it (or FINISHED, or BLOCKED if none is ready) and a new `last`.

    `own` is this thread's range of input classes, and `last` is the one of them that it last worked on.
    """
    classes = len(board.inputs)
    for _ in range(_MOST_POLLS // classes):
        work_is_left = False
        for attempt in range(2 * classes):  # its own classes, and then the others
            keep_rolled()
            near = last ^ (attempt & (classes - 1))
            is_own = own[0] <= near < own[1]
            if is_own != (attempt < classes):
                continue
            state = _read(board.inputs, near)
            phase = (state + 1) // 2
            block = near * classes + (near ^ phase)
            if phase == classes or board.places[block] == ABSENT:
                continue
            work_is_left = True
            is_ready = state == 2 * phase and _read(board.outputs, near ^ phase) == phase
            if is_ready and _advance(board.inputs, near, state):
                return block, near if is_own else last
        if not work_is_left:
            return FINISHED, last
    return BLOCKED, last


@inline
def release(board: Board, block: int) -> None:
    input_class, output_class = divmod(block, len(board.inputs))
    phase = input_class ^ output_class
    _advance(board.outputs, output_class, phase)
    _advance(board.inputs, input_class, 2 * phase + 1)


@inline
def is_cancelled(board: Board, block: int) -> bool:
    """Whether the run was stopped while `block` was training."""
    return bool(_read(board.places, block) == ABSENT)
