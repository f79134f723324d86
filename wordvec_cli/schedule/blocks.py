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


def block_order(classes: int, width: int = 1) -> Int64s:
    """All blocks by rising phase, in squares of `width` x `width`, so that a batch needs fewer rows."""
    group_phase, group = np.divmod(np.arange((classes // width) ** 2)[:, None], classes // width)
    phase, member = np.divmod(np.arange(width * width), width)
    inputs, outputs = group * width + member, (group ^ group_phase) * width + (member ^ phase)
    blocks: Int64s = (inputs * classes + outputs).ravel()
    return blocks
