"""Sums of the vectors that stand around each word, and of those sums by era, for many shuffles of the eras.

A negative id ends a line, and no window crosses it. Summed rows have a width that is a multiple of LANES.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import first_lane, fma, load, row, splat, store, total

CONTEXT_REACH = 5
USE_REACH = 10
UNWANTED = -1
FIRST_GROUP = -2  # a line end of `FIRST_GROUP - g` starts a new document, which is in group g

_NEARNESS = (1 / np.sqrt(np.arange(1, USE_REACH + 1))).astype(np.float32)

STRIP = 3 * LANES  # columns that are summed at once, in registers


class ContextSums(NamedTuple):
    slots: Int32s  # per word: its row of `sums`, or UNWANTED
    sums: Floats
    window: Floats  # one row of scratch: a long sum is then rounded once for each occurrence, not ten times


class UseRows(NamedTuple):
    """The vectors that each word adds to the context of another."""

    around: Floats  # from anywhere in the window
    beside: Floats  # from the place just before it, or just after


class UseSums(NamedTuple):
    """The running sums of words' uses. Their columns are `around`, `beside` twice, and last a weight."""

    slots: Int32s  # per word: its place in the next three, or UNWANTED
    sums: Floats  # slots x groups x columns
    pending: Floats  # the uses in the last document that had any, which are not yet in `sums`
    pending_in: Int64s  # that document, and its group
    window: Floats  # one row of scratch


@inline
def _words_toward(ids: Int32s, centre: int, step: int, reach: int) -> int:
    count = 0
    while count < reach and ids[np.uint64(centre + step * (count + 1))] >= 0:
        count += 1
    return count


@inline
def _sum_window(ids: Int32s, centre: int, reach: int, rows: Floats, window: Floats) -> float:
    """Put the weighted sum of the rows around `centre` in `window`, and return its squared length."""
    before, after = _words_toward(ids, centre, -1, reach), _words_toward(ids, centre, 1, reach)
    squares = splat(0.0)
    for column in range(0, rows.shape[1], LANES):
        left, right = splat(0.0), splat(0.0)
        for gap in range(before):
            left = fma(load(row(rows, ids[np.uint64(centre - 1 - gap)]), column), _NEARNESS[gap], left)
        for gap in range(after):
            right = fma(load(row(rows, ids[np.uint64(centre + 1 + gap)]), column), _NEARNESS[gap], right)
        both = left + right
        store(row(window, 0), column, both)
        squares = fma(both, both, squares)
    return float(first_lane(total(squares)))


@kernel
def add_contexts(ids: Int32s, rows: Floats, into: ContextSums) -> None:
    """For each wanted word in `ids`, add the `rows` of its neighbours, each over √distance.

    The first and last CONTEXT_REACH ids serve only as neighbours.
    """
    slots, sums, window = into
    for centre in range(CONTEXT_REACH, len(ids) - CONTEXT_REACH):
        slot = slots[ids[centre]] if ids[centre] >= 0 else UNWANTED
        if slot != UNWANTED:
            _sum_window(ids, centre, CONTEXT_REACH, rows, window)
            for column in range(rows.shape[1]):
                sums[np.uint64(slot), column] += window[0, column]


@inline
def _add_use(ids: Int32s, centre: int, rows: UseRows, window: Floats, uses: Floats) -> None:
    square = _sum_window(ids, centre, USE_REACH, rows.around, window)
    if square == 0:
        return
    scale, dim, width = np.float32(1 / math.sqrt(square)), rows.around.shape[1], rows.beside.shape[1]
    for column in range(dim):
        uses[column] += scale * window[0, column]
    for side in range(2):
        neighbour, start = ids[centre + 2 * side - 1], dim + side * width
        if neighbour >= 0:
            for column in range(width):
                uses[np.uint64(start + column)] += rows.beside[np.uint64(neighbour), column]
    uses[-1] += 1


@inline
def _add_pending(into: UseSums, slot: int) -> None:
    """Add one document's n uses to their group. They weigh 2n / (n + 1), as if they correlate by a half."""
    pending, sums = into.pending[slot], into.sums[slot, into.pending_in[slot, 1]]
    scale = np.float32(2 / (pending[-1] + 1))
    for column in range(len(pending)):
        sums[column] += scale * pending[column]
        pending[column] = 0


@kernel
def add_uses(ids: Int32s, place: tuple[int, int], rows: UseRows, into: UseSums) -> tuple[int, int]:
    """Add each use of a wanted word: the direction of its window's sum, and the two words beside it.

    The first and last USE_REACH ids serve only as neighbours. `place` is the document and the group that
    `ids` start in, and those that they end in are returned. After the last ids, call it with none.
    """
    document, group = place
    for centre in range(USE_REACH, len(ids) - USE_REACH):
        word = ids[np.uint64(centre)]
        if word <= FIRST_GROUP:
            document, group = document + 1, FIRST_GROUP - word
        elif word >= 0 and into.slots[np.uint64(word)] != UNWANTED:
            slot = into.slots[np.uint64(word)]
            if into.pending_in[slot, 0] != document:
                _add_pending(into, slot)
                into.pending_in[slot, 0], into.pending_in[slot, 1] = document, group
            _add_use(ids, centre, rows, into.window, into.pending[slot])
    if not len(ids):
        for slot in range(len(into.pending)):
            _add_pending(into, slot)
    return document, group


@kernel
def sum_by_era(
    rows: Floats, scalars: Doubles, orders: Int32s, starts: Int64s, members: Int32s, out: Doubles
) -> None:
    """Add up the groups of each era in each shuffle, at a cost that hardly depends on the number of eras.

    In shuffle s, era e has the groups `orders[s, starts[e] : starts[e + 1]]`. `out[:, e, s]` gets the
    squared length of the sum of their `rows`, whose width is a multiple of STRIP, and the sums of their two
    `scalars`. The first of those is 0 for a group that adds nothing. `members` is scratch.
    """
    for shuffle in range(len(orders)):
        for era in range(len(starts) - 1):
            count, first, second = np.uint64(0), 0.0, 0.0
            for at in range(starts[era], starts[era + 1]):
                members[count] = group = np.uint32(orders[shuffle, np.uint64(at)])
                first, second = first + scalars[group, 0], second + scalars[group, 1]
                count += np.uint64(scalars[group, 0] != 0)
            squares = splat(0.0)
            for column in range(0, rows.shape[1], STRIP):
                a = b = c = splat(0.0)
                for at in range(count):
                    own = row(rows, members[at])
                    a = a + load(own, column)
                    b = b + load(own, column + LANES)
                    c = c + load(own, column + 2 * LANES)
                squares = fma(a, a, fma(b, b, fma(c, c, squares)))
            out[0, era, shuffle] = first_lane(total(squares))
            out[1, era, shuffle], out[2, era, shuffle] = first, second
