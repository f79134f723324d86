"""From windows to (input, output) pairs, sorted by block: by output class, and then within it by input class.

Two counting sorts over P keys each stay in cache, where one over P * P keys would not.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Bytes, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import TAGGED, keep_rolled, prefetch, store_tagged
from wordvec_cli.kernels.train.windows import LEFT, RIGHT, WORD


class Layout(NamedTuple):
    """Each word's rows and output class."""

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
        chosen = np.uint32(layout.output_class[np.uint32(kept[centre, WORD])])
        sizes[chosen] += left_stop - first + stop - right_first


@inline
def _write_pairs(selected: Int32s, first: int, stop: int, target: int, pairs: Int64s, at: int) -> int:
    """Write pairs from `at` on, eight at once to avoid mispredicted branches. Return where they end."""
    while True:
        keep_rolled()
        store_tagged(pairs, at, selected, first, target, stop - first)
        if stop - first <= TAGGED:
            return at + stop - first
        first, at = first + TAGGED, at + TAGGED


@kernel
def place_pairs(tokens: Selection, layout: Layout, cursors: Int64s, pairs: Int64s) -> None:
    """Write each centre's pairs at its output class's cursor. A pair is one number, with its input low."""
    for centre in range(len(tokens.kept)):
        word = np.uint32(tokens.kept[centre, WORD])
        first, left_stop, right_first, stop = _window(tokens, centre)
        chosen, target = np.uint32(layout.output_class[word]), layout.output_row[word]
        at = cursors[chosen]
        prefetch(pairs, at + 16)  # too many streams for the hardware
        prefetch(pairs, at + 24)
        at = _write_pairs(tokens.selected, first, left_stop, target, pairs, at)
        cursors[chosen] = _write_pairs(tokens.selected, right_first, stop, target, pairs, at)


@kernel
def sort_by_input_class(pairs: Int64s, row_class: Bytes, starts: Int64s, spare: Int64s, keys: Bytes) -> None:
    """Sort each output class's pairs by input class, and fill in `starts`. The last two are scratch."""
    for cursors in starts:
        mine = pairs[cursors[0] : cursors[-1]]
        for chosen in range(1, len(cursors)):
            cursors[chosen] = 0
        for at in range(len(mine)):
            spare[at] = pair = mine[at]
            keys[at] = key = row_class[np.uint32(pair)]
            cursors[key] += 1
        for chosen in range(1, len(cursors)):
            cursors[chosen] += cursors[chosen - 1]
        for after in range(len(mine), 0, -1):  # from the back, so that each cursor ends at its block's start
            last = np.uint64(after - 1)
            cursors[keys[last]] = place = cursors[keys[last]] - 1
            pairs[np.uint64(place)] = spare[last]
