"""Count co-occurrences a row at a time, with no hash table and no sort.

A row is summed in `sums`, which has a place for every word, while `touched` lists the words that it meets.
A two-level bitmap then puts those in order. A row with more pairs than there are words needs neither:
all of `sums` is read instead. Sums are fixed-point integers, so their order does not matter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec_cli.core.arrays import Int32s, Int64s, UInt32s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import lowest_bit, prefetch

# A record of the file, before its value is scaled back.
SUMMED = np.dtype([("word1", "<i4"), ("word2", "<i4"), ("value", "<i8")])
Summed = NDArray[np.void]
RowScratch = tuple[Int64s, UInt32s, Int64s, Int64s]

_LOOK_AHEAD = 8  # positions; about a memory access's worth of work
_ONE = np.uint64(1)


class Band(NamedTuple):
    """Rows `start` to `stop`, which hold at most `most_cells` cells."""

    start: int
    stop: int
    most_cells: int


class InvertedChunk(NamedTuple):
    """Part of a corpus: word w lies in `ids` at `positions[starts[w]:starts[w + 1]]`."""

    ids: Int32s  # with a window and a line end more on both sides, so it may start or end inside a line
    positions: UInt32s
    starts: UInt32s


def row_scratch(words: int) -> RowScratch:
    """The arrays `sums` and `touched`, and the bitmap's two levels."""
    sums, marks, groups = (np.zeros((words >> shift) + 1, np.int64) for shift in (0, 6, 12))
    return sums, np.empty(words + 1, np.uint32), marks, groups


@kernel
def place_positions(ids: Int32s, start: int, stop: int, cursors: UInt32s, positions: UInt32s) -> None:
    """Store each position at its word's cursor, and advance the cursor. With no `positions`, only count."""
    for position in range(start, stop):
        if ids[np.uint64(position)] >= 0:
            word = np.uint32(ids[np.uint64(position)])
            if len(positions):
                positions[cursors[word]] = position
            cursors[word] += 1


@inline
def _add(scratch: RowScratch, met: np.uint64, word: np.uint32, amount: int) -> np.uint64:
    """Add to one cell of the row. Return how many words the row has now met."""
    sums, touched = scratch[0], scratch[1]
    touched[met] = word
    before = sums[word]
    sums[word] = before + amount
    return met + np.uint64(before == 0)


@inline
def _add_side(
    ids: Int32s, centre: int, step: int, weights: Int64s, scratch: RowScratch, met: np.uint64
) -> np.uint64:
    for distance in range(1, len(weights)):
        neighbour = ids[np.uint64(centre + step * distance)]
        if neighbour < 0:
            break
        met = _add(scratch, met, np.uint32(neighbour), weights[distance])
    return met


@inline
def _fetch_window(chunk: InvertedChunk, index: int, window: int) -> None:
    """Start to fetch the ids around a position that is a little further down the list."""
    ids, positions, _ = chunk
    ahead, reach = positions[np.uint64(min(index + _LOOK_AHEAD, len(positions) - 1))], min(window, 16)
    prefetch(ids, ahead - reach)
    prefetch(ids, ahead)
    prefetch(ids, ahead + reach)


@inline
def _emit_row(row: int, scratch: RowScratch, met: np.uint64, out: Summed, size: int) -> int:
    """Append the row's cells in order, and leave the scratch arrays zero."""
    sums, touched, marks, groups = scratch
    for index in range(met):
        word = np.int64(touched[index])
        marks[np.uint64(word >> 6)] |= 1 << (word & 63)
        groups[np.uint64(word >> 12)] |= 1 << (word >> 6 & 63)
    for group in range(len(groups) if met else 0):
        marked, groups[group] = groups[group], 0
        while marked:
            mark = group << 6 | lowest_bit(marked)
            bits, marks[np.uint64(mark)] = marks[np.uint64(mark)], 0
            marked &= marked - 1
            while bits:
                column = mark << 6 | lowest_bit(bits)
                cell = out[np.uint64(size)]
                cell["word1"], cell["word2"], cell["value"] = row + 1, column + 1, sums[np.uint64(column)]
                sums[np.uint64(column)] = 0
                bits &= bits - 1
                size += 1
    return size


@kernel
def count_rows(
    chunk: InvertedChunk, band: Band, weights: Int64s, symmetric: bool, scratch: RowScratch, out: Summed
) -> int:
    """Write a band's cells in order, and return how many."""
    ids, positions, starts = chunk
    size = 0
    for row in range(band.start, band.stop):
        met = np.uint64(0)
        for index in range(starts[row], starts[row + 1]):
            _fetch_window(chunk, index, len(weights) - 1)
            centre = positions[np.uint64(index)]
            met = _add_side(ids, centre, 1, weights, scratch, met)
            if symmetric:
                met = _add_side(ids, centre, -1, weights, scratch, met)
        size = _emit_row(row, scratch, met, out, size)
    return size


@inline
def _sum_side(ids: Int32s, centre: int, step: int, weights: Int64s, sums: Int64s) -> None:
    for distance in range(1, len(weights)):
        neighbour = ids[np.uint64(centre + step * distance)]
        if neighbour < 0:
            break
        sums[np.uint32(neighbour)] += weights[np.uint64(distance)]


@kernel
def sum_windows(
    chunk: InvertedChunk, start: int, stop: int, weights: Int64s, symmetric: bool, sums: Int64s
) -> None:
    """Add the windows around `chunk.positions[start:stop]` to a long row."""
    for index in range(start, stop):
        _fetch_window(chunk, index, len(weights) - 1)
        centre = chunk.positions[np.uint64(index)]
        _sum_side(chunk.ids, centre, 1, weights, sums)
        if symmetric:
            _sum_side(chunk.ids, centre, -1, weights, sums)


@kernel
def emit_sums(row: int, sums: Int64s, out: Summed) -> int:
    """Write a long row's cells, leave `sums` zero, and return how many. `out` needs a spare cell."""
    size = np.uint64(0)
    for column in range(len(sums)):
        cell = out[size]  # written over if the sum is zero, which is cheaper than a branch
        cell["word1"], cell["word2"], cell["value"] = row + 1, column + 1, sums[column]
        size += np.uint64(sums[column] != 0)
        sums[column] = 0
    return int(np.int64(size))


@kernel
def merge_rows(
    cells: Summed, cursors: Int64s, stops: Int64s, band: Band, scratch: RowScratch, out: Summed
) -> int:
    """Add up the sorted runs `cells[cursors[i]:stops[i]]`, and return the number of cells written."""
    size = 0
    for row in range(band.start, band.stop):
        met = np.uint64(0)
        for run in range(len(cursors)):
            index = np.uint64(cursors[run])
            while index < np.uint64(stops[run]) and cells[index]["word1"] == row + 1:
                met = _add(scratch, met, np.uint32(cells[index]["word2"] - 1), cells[index]["value"])
                index += _ONE
            cursors[run] = index
        size = _emit_row(row, scratch, met, out, size)
    return size


@kernel
def scale_values(summed: Summed, scale: float, records: NDArray[np.void]) -> None:
    """Turn fixed point into floats. `records` may be the same memory."""
    for index in range(len(summed)):
        records[index]["value"] = summed[index]["value"] / scale
