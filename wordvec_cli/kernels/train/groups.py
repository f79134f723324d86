"""For a worker that holds one group of words: its rows, and its share of the pairs and cells."""

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import keep_rolled
from wordvec_cli.kernels.train.windows import LEFT, RIGHT, WORD

# Columns of the group's own tokens: the word's row in the group, and its input class times the classes.
ROW, BLOCK = range(2)


@kernel
def copy_rows(words: Int32s, values: Floats, places: Int32s, out: Floats) -> None:
    """Copy each word's row to its place in `out`, unless that is -1."""
    for at in range(len(words)):
        place = places[np.uint32(words[at])]
        if place >= 0:
            for column in range(out.shape[1]):
                out[np.uint32(place), np.uint64(column)] = values[np.uint64(at), np.uint64(column)]


@kernel
def select_inputs(kept: Int32s, input_row: Int32s, input_block: Int32s, before: Int32s, own: Int32s) -> None:
    """List in `own` the kept tokens that have an input row. `before[i]` counts those ahead of token i."""
    count = 0
    for at in range(len(kept)):
        word = np.uint32(kept[at, WORD])
        before[at] = count
        own[np.uint64(count), ROW], own[np.uint64(count), BLOCK] = input_row[word], input_block[word]
        count += input_row[word] >= 0
    before[len(kept)] = count


@inline
def _own_window(kept: Int32s, before: Int32s, centre: int) -> tuple[int, int, int]:
    """The window's first entry in `own`, its number of entries there, and 1 if the centre lies among them."""
    at = np.uint64(centre)
    first, skip = before[np.uint64(centre - kept[at, LEFT])], before[np.uint64(centre + 1)] - before[at]
    return first, before[np.uint64(centre + kept[at, RIGHT] + 1)] - first - skip, skip


@kernel
def count_own_pairs(kept: Int32s, before: Int32s, own: Int32s, output_class: Int32s, sizes: Int64s) -> None:
    """As `count_pairs`, for the pairs whose input is in `own`."""
    for centre in range(len(kept)):
        column, middle = output_class[np.uint32(kept[centre, WORD])], before[centre]
        first, count, skip = _own_window(kept, before, centre)
        for at in range(first, first + count):
            keep_rolled()
            sizes[np.uint32(own[np.uint64(at + skip * (at >= middle)), BLOCK] + column)] += 1


@kernel
def place_own_pairs(
    kept: Int32s,
    before: Int32s,
    own: Int32s,
    output_class: Int32s,
    output_row: Int32s,
    cursors: Int64s,
    pairs: Int32s,
) -> None:
    """As `place_pairs`, in the same order, with rows in the place of words."""
    for centre in range(len(kept)):
        word = np.uint32(kept[centre, WORD])
        column, target, middle = output_class[word], output_row[word], before[centre]
        first, count, skip = _own_window(kept, before, centre)
        for at in range(first, first + count):
            keep_rolled()
            source = np.uint64(at + skip * (at >= middle))
            block = np.uint32(own[source, BLOCK] + column)
            cursor = np.uint64(cursors[block])
            cursors[block] += 1
            pairs[cursor, 0], pairs[cursor, 1] = own[source, ROW], target


@kernel
def renumber_cells(cells: AnyArray, word_rows: Int32s, context_rows: Int32s) -> None:
    for at in range(len(cells)):
        cell = cells[at]
        cell["word"] = word_rows[np.uint32(cell["word"])]
        cell["context"] = context_rows[np.uint32(cell["context"])]
