"""Rewrites a stream of ids: joins phrases, swaps paired words, or spells the words out."""

import numpy as np

from wordvec_cli.core.arrays import Bytes, Int32s, Int64s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.train.draws import random_bits

_NEWLINE, _SPACE = 10, 32
_LONGEST_WHOLE_LINE, _STRETCH = 1000, 100  # tokens


@kernel
def join_pairs(
    ids: Int32s, starts: Int64s, seconds: Int32s, joined: Int32s, counts: Int64s
) -> tuple[int, int]:
    """Join neighbouring ids into phrases, greedily and in place. Return how many were written and read.

    Word w joins the sorted `seconds[starts[w]:starts[w + 1]]`, to make the ids in `joined`. What is written
    is added to `counts`. A last word is left unread, since its neighbour is yet to come.
    """
    written = read = 0
    while read < len(ids):
        word = ids[read]
        if word >= 0:
            if read + 1 == len(ids):
                break
            low, high = starts[word], starts[word + 1]
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if seconds[middle] <= ids[read + 1] else (low, middle)
            if low < high and seconds[low] == ids[read + 1]:
                word = joined[low]
                read += 1
            counts[word] += 1
        ids[written] = word
        written += 1
        read += 1
    return written, read


@kernel
def swap_in_lines(ids: Int32s, partners: Int32s, counts: Int64s, seed: int, line: int) -> int:
    """Replace ids by their `partners` in place, keep `counts` true, and return how many changed.

    `line` is the first line's place in the corpus, which with `seed` alone decides whether it is chosen.
    A long line takes turns, a stretch swapped and a stretch not. An unpaired word has a negative partner.
    """
    swapped = start = 0
    while start < len(ids):
        stop = start
        while stop < len(ids) and ids[np.uint64(stop)] >= 0:
            stop += 1
        stretch = _STRETCH if stop - start > _LONGEST_WHOLE_LINE else _LONGEST_WHOLE_LINE
        is_chosen = random_bits(seed, line) >> np.uint64(63)
        for first in range(start if is_chosen else start + stretch, stop, 2 * stretch):
            for at in range(first, min(first + stretch, stop)):
                word = ids[np.uint64(at)]
                if partners[np.uint64(word)] >= 0:
                    ids[at] = partners[word]
                    counts[word] -= 1
                    counts[ids[at]] += 1
                    swapped += 1
        start, line = stop + 1, line + 1
    return swapped


@kernel
def spell_out(ids: Int32s, pool: Bytes, starts: Int64s, out: Bytes) -> int:
    """Write lines of single-spaced words, as if in the middle of a line. Return the bytes written."""
    written, in_line = 0, True
    for word in ids:
        if word < 0 or in_line:
            out[written] = _NEWLINE if word < 0 else _SPACE
            written += 1
        in_line = word >= 0
        if in_line:
            for offset in range(starts[word], starts[word + 1] - 1):
                out[np.uint64(written)] = pool[np.uint64(offset)]
                written += 1
    return written
