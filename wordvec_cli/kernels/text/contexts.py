"""Sums of the vectors that stand around each word."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s
from wordvec_cli.kernels.jit import inline, kernel

REACH = 5
UNWANTED = -1

_NEARNESS = (1 / np.sqrt(np.arange(1, REACH + 1))).astype(np.float32)


class ContextSums(NamedTuple):
    slots: Int32s  # per word: its place in `sums`, or UNWANTED
    sums: Floats  # slots x groups x columns
    window: Floats  # scratch: a long sum is then rounded once for each occurrence, not ten times


@inline
def _add_side(ids: Int32s, centre: int, step: int, rows: Floats, window: Floats) -> None:
    for distance in range(REACH):
        neighbour = ids[centre + step * (distance + 1)]
        if neighbour < 0:
            break
        for column in range(len(window)):
            window[column] += _NEARNESS[distance] * rows[np.uint64(neighbour), column]


@kernel
def add_contexts(ids: Int32s, group: int, rows: Floats, into: ContextSums) -> int:
    """For each wanted word in `ids`, add the `rows` of its neighbours in the line, each over √distance.

    The first and last REACH ids serve only as neighbours. A negative id ends a line, and puts the next in
    group `-1 - id`. `group` is that of the first line, and that of the last is returned.
    """
    slots, sums, window = into
    for centre in range(REACH, len(ids) - REACH):
        word = ids[np.uint64(centre)]
        if word < 0:
            group = -1 - word
        elif slots[np.uint64(word)] != UNWANTED:
            slot = slots[np.uint64(word)]
            for column in range(len(window)):
                window[column] = 0
            _add_side(ids, centre, -1, rows, window)
            _add_side(ids, centre, 1, rows, window)
            for column in range(len(window)):
                sums[np.uint64(slot), np.uint64(group), column] += window[column]
    return group
