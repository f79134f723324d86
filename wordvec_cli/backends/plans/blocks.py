"""The block schedule that skip-gram and GloVe share.

Words fall in P classes. Block p * P + q is the work from input class p to output class q, and phase k
holds the P blocks with p XOR q = k, which share no row. Any order that shows each class its blocks by
rising phase gives the same bytes.
"""

import numpy as np

from wordvec_cli.core.arrays import Int64s

_WIDEST_TILE = 4
_TILES_PER_THREAD = 4


def power_of_two_within(limit: float) -> int:
    """The largest power of two up to `limit`, and at least 1."""
    return 1 << max(int(limit).bit_length() - 1, 0)


def tile_blocks(classes: int, width: int, input_group: int | Int64s, output_group: int | Int64s) -> Int64s:
    """The blocks between two groups of `width` classes, by rising phase."""
    phase, member = np.divmod(np.arange(width * width), width)
    blocks: Int64s = (input_group * width + member) * classes + output_group * width + (member ^ phase)
    return blocks


def tile_width(classes: int, threads: int) -> int:
    """Wide tiles reuse the rows in a core's cache; narrow ones leave every thread a tile to go on with."""
    return power_of_two_within(min(_WIDEST_TILE, classes / (_TILES_PER_THREAD * threads)))


def block_order(classes: int, width: int) -> Int64s:
    """All blocks, tile after tile."""
    group_phase, group = np.divmod(np.arange((classes // width) ** 2), classes // width)
    return tile_blocks(classes, width, group[:, None], np.bitwise_xor(group, group_phase)[:, None]).ravel()
