"""Exchange paired words in a seeded half of the lines."""

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.train.draws import random_bits


@inline
def _is_chosen(seed: int, line: int) -> bool:
    return bool(random_bits(seed, line) >> np.uint64(63))


@kernel
def swap_in_lines(ids: Int32s, partners: Int32s, counts: Int64s, seed: int, line: int) -> int:
    """Replace ids by their `partners` in place, keep `counts` true, and return how many changed.

    `line` is the first line's place in the corpus, which with `seed` alone decides whether it is chosen.
    An unpaired word has a negative partner.
    """
    swapped, is_chosen = 0, _is_chosen(seed, line)
    for at in range(len(ids)):
        word = ids[at]
        if word < 0:
            line += 1
            is_chosen = _is_chosen(seed, line)
        elif is_chosen and partners[np.uint64(word)] >= 0:
            ids[at] = partners[word]
            counts[word] -= 1
            counts[ids[at]] += 1
            swapped += 1
    return swapped
