"""Join neighbouring ids into phrases."""

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.jit import kernel


@kernel
def join_pairs(
    ids: Int32s, starts: Int64s, seconds: Int32s, joined: Int32s, counts: Int64s
) -> tuple[int, int]:
    """Join greedily from the left, in place. Return the ids written and read.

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
