"""From token ids to (input, output) pairs: subsampling, dynamic windows, and a counting sort by block."""

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.bits import prefetch
from wordvec_cli.kernels.simd.primitives import keep_rolled
from wordvec_cli.kernels.train.draws import below, random_bits

# Columns of the kept tokens: a word, and how many of its neighbours on each side lie in its window.
WORD, LEFT, RIGHT = range(3)
KEEP_ALWAYS = 1 << 30


@kernel
def sample_windows(
    jobs: Int32s,
    starts: Int64s,
    margin: int,
    keep: Int32s,
    shortest: int,
    longest: int,
    key: int,
    kept: Int32s,
) -> tuple[int, int]:
    """Subsample the jobs into `kept`, and draw each window. Return the rows filled and the tokens read.

    Each row of `jobs` holds the ids from `starts[job]`, with `margin` more on either side; -1 ends a line.
    Tokens in the margins are only neighbours. Draws depend on a token's place in the corpus, so two
    jobs agree on the tokens that they share, and windows cross the edge between them as if it were not there.
    """
    filled = tokens = 0
    width = jobs.shape[1]
    for job in range(len(jobs)):
        line_start = filled
        for column in range(width + 1):
            word = jobs[job, column] if column < width else -1
            if word < 0:
                _clip_windows(kept, line_start, filled)
                line_start = filled
                continue
            bits = random_bits(key, starts[job] - margin + column)
            is_centre = (column >= margin) & (column < width - margin)
            at = np.uint64(filled)
            kept[at, WORD] = word
            kept[at, LEFT] = (shortest + below(bits, longest - shortest + 1)) * is_centre
            filled += int(np.int64(bits & np.uint64(KEEP_ALWAYS - 1)) < keep[np.uint32(word)])
            tokens += is_centre
    return filled, tokens


@inline
def _clip_windows(kept: Int32s, start: int, stop: int) -> None:
    for centre in range(start, stop):
        at = np.uint64(centre)
        reach = kept[at, LEFT]
        kept[at, LEFT] = min(reach, centre - start)
        kept[at, RIGHT] = min(reach, stop - 1 - centre)


@inline
def window_size(kept: Int32s, centre: int) -> int:
    return int(kept[np.uint64(centre), LEFT] + kept[np.uint64(centre), RIGHT])


@inline
def neighbour(kept: Int32s, centre: int, number: int) -> np.uint32:
    """The word at place `number` of a window, the centre left out. Unsigned, which indexes faster."""
    place = centre - kept[np.uint64(centre), LEFT] + number
    return np.uint32(kept[np.uint64(place + (place >= centre)), WORD])


@kernel
def count_pairs(kept: Int32s, input_block: Int32s, output_class: Int32s, sizes: Int64s) -> None:
    """Add up the pairs of each block. A pair's block is `input_block[neighbour] + output_class[centre]`."""
    for centre in range(len(kept)):
        column = output_class[np.uint32(kept[centre, WORD])]
        for number in range(window_size(kept, centre)):
            keep_rolled()
            sizes[np.uint32(input_block[neighbour(kept, centre, number)] + column)] += 1


@kernel
def place_pairs(
    kept: Int32s, input_block: Int32s, output_class: Int32s, cursors: Int64s, pairs: Int32s
) -> None:
    """Write each (neighbour, centre) pair at its block's cursor."""
    for centre in range(len(kept)):
        target = kept[centre, WORD]
        column = output_class[np.uint32(target)]
        for number in range(window_size(kept, centre)):
            keep_rolled()
            source = neighbour(kept, centre, number)
            block = np.uint32(input_block[source] + column)
            at = cursors[block]
            cursors[block] = at + 1
            prefetch(pairs, 2 * (at + 8))  # the block's next cache line: too many streams for the hardware
            pairs[np.uint64(at), 0], pairs[np.uint64(at), 1] = source, target
