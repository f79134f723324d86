"""Hands blocks to threads inside a kernel, with no barrier between phases and no return to Python.

Block (p, q) belongs to phase p XOR q. It may start once input class p and output class q have each been
through that many blocks. Every class therefore meets its blocks in the same order, whoever runs them.

Threads take a tile at a time, w x w blocks between w input and w output classes, whose rows then stay in
one core's cache. A board is an int64 array: the next tile's number, w, and the blocks finished by each
input and each output class. It goes with an array of blocks, tile after tile, numbered p * classes + q.
"""

from typing import Any

from numba import types

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.primitives import element_address, primitive

NEXT_TICKET, TILE_WIDTH, HEADER = range(3)
FINISHED, BLOCKED = -1, -2
# Some tens of microseconds. A longer wait means that the awaited thread has no core, so this one yields.
_SPINS = 4_000


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return element_address(context, builder, signature.args[0], values[0], values[1])


@primitive(lambda board, index: types.int64)
def _read(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load_atomic(_cell(context, builder, signature, values), "acquire", 8, typ=values[1].type)


@primitive(lambda board, index, old: types.boolean)
def _advance(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Add one to `board[index]` if it still holds `old`, and tell whether it did."""
    old = values[2]
    swap = builder.cmpxchg(
        _cell(context, builder, signature, values), old, builder.add(old, old.type(1)), "acq_rel", "acquire"
    )
    return builder.extract_value(swap, 1)


@inline
def _counters(board: Int64s, block: int) -> tuple[int, int, int]:
    classes = (len(board) - HEADER) // 2
    input_class, output_class = block // classes, block % classes
    return HEADER + input_class, HEADER + classes + output_class, input_class ^ output_class


@inline
def claim(board: Int64s, blocks: Int64s) -> tuple[int, int]:
    """The next tile's range of `blocks`, once it may start. Else FINISHED, or BLOCKED to be tried again."""
    width = board[TILE_WIDTH]
    for _ in range(_SPINS):
        ticket = _read(board, NEXT_TICKET)
        first = ticket * width * width
        if first >= len(blocks):
            return FINISHED, 0
        ready = True
        for block in blocks[first : first + width]:  # the tile's first phase names all of its classes
            inputs, outputs, phase = _counters(board, block)
            ready &= _read(board, inputs) == phase and _read(board, outputs) == phase
        if ready and _advance(board, NEXT_TICKET, ticket):
            return first, first + width * width
    return BLOCKED, 0


@inline
def release(board: Int64s, block: int) -> None:
    inputs, outputs, phase = _counters(board, block)
    _advance(board, inputs, phase)
    _advance(board, outputs, phase)
