"""The block schedule that skip-gram and GloVe share.

Words fall in P classes. Block p * P + q is the work from input class p to output class q, and phase k
holds the P blocks with p XOR q = k, which share no row. Any order that shows each class its blocks by
rising phase gives the same bytes.
"""

import numpy as np

from wordvec_cli.core.arrays import Int64s


def power_of_two_within(limit: float) -> int:
    """The largest power of two up to `limit`, and at least 1."""
    return 1 << max(int(limit).bit_length() - 1, 0)


def tile_blocks(classes: int, width: int, input_group: int, output_group: int) -> Int64s:
    """The blocks between two groups of `width` classes, by rising phase."""
    phase, member = np.divmod(np.arange(width * width), width)
    blocks: Int64s = (input_group * width + member) * classes + output_group * width + (member ^ phase)
    return blocks


def block_order(classes: int, threads: int) -> Int64s:
    """All blocks, a tile at a time: wide enough to keep the threads busy, and else small enough to stay in cache."""
    width = min(classes, power_of_two_within(4 * threads - 1))
    groups = classes // width
    return np.concatenate(
        [
            tile_blocks(classes, width, group, group ^ turn)
            for turn in range(groups)
            for group in range(groups)
        ]
    )
