"""From windows to (input, output) pairs, sorted by block: by output class, and then within it by input class.

Two counting sorts over P keys each stay in cache, where one over P * P keys would not.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.windows import LEFT, RIGHT, WORD


class Layout(NamedTuple):
    """Where each word lies."""

    input_row: Int32s  # or -1 if another worker holds it
    output_row: Int32s
    output_class: Int32s


class Selection(NamedTuple):
    """Kept tokens, and among them those that have an input row here."""

    kept: Int32s
    before: Int32s  # per kept token: the selected ones ahead of it
    selected: Int32s  # each one's row


@inline
def _window(tokens: Selection, centre: int) -> tuple[int, int, int, int]:
    """Two ranges of `selected`: the neighbours before a centre, and those after it."""
    kept, before, _ = tokens
    at = np.uint64(centre)
    first, stop = np.uint64(centre - kept[at, LEFT]), np.uint64(centre + kept[at, RIGHT] + 1)
    return before[first], before[at], before[np.uint64(centre + 1)], before[stop]


@kernel
def count_pairs(tokens: Selection, layout: Layout, sizes: Int64s) -> None:
    """Fill in the selection, and count each output class's pairs."""
    kept, before, selected = tokens
    count = 0
    for at in range(len(kept)):
        before[at], selected[np.uint64(count)] = count, layout.input_row[np.uint32(kept[at, WORD])]
        count += selected[np.uint64(count)] >= 0
    before[len(kept)] = count
    for centre in range(len(kept)):
        first, left_stop, right_first, stop = _window(tokens, centre)
        sizes[np.uint32(layout.output_class[np.uint32(kept[centre, WORD])])] += (
            left_stop - first + stop - right_first
        )


@kernel
def place_pairs(tokens: Selection, layout: Layout, cursors: Int64s, pairs: Int32s) -> None:
    """Write each centre's (neighbour, centre) pairs at its output class's cursor."""
    for centre in range(len(tokens.kept)):
        word = np.uint32(tokens.kept[centre, WORD])
        first, left_stop, right_first, stop = _window(tokens, centre)
        chosen, target, skip = (
            np.uint32(layout.output_class[word]),
            layout.output_row[word],
            right_first - left_stop,
        )
        at = cursors[chosen]
        prefetch(pairs, 2 * at + 32)  # too many streams for the hardware
        prefetch(pairs, 2 * at + 48)
        for place in range(first, stop - skip):
            keep_rolled()
            pairs[np.uint64(at), 0] = tokens.selected[np.uint64(place + skip * (place >= left_stop))]
            pairs[np.uint64(at), 1] = target
            at += 1
        cursors[chosen] = at


@kernel
def sort_by_input_class(pairs: Int64s, row_class: Int32s, starts: Int64s, spare: Int64s) -> None:
    """Sort within output classes, whose ends are in `starts`. A pair is one number, with its input low."""
    for cursors in starts:
        mine = pairs[cursors[0] : cursors[-1]]
        for chosen in range(1, len(cursors)):
            cursors[chosen] = 0
        for at in range(len(mine)):
            keep_rolled()
            spare[at] = pair = mine[at]
            cursors[np.uint32(row_class[np.uint32(pair)])] += 1
        for chosen in range(1, len(cursors)):
            cursors[chosen] += cursors[chosen - 1]
        for at in range(len(mine)):  # from the back, so that each cursor ends at its block's start
            keep_rolled()
            pair = spare[np.uint64(len(mine) - 1 - at)]
            block = np.uint32(row_class[np.uint32(pair)])
            cursors[block] -= 1
            pairs[np.uint64(cursors[block])] = pair
