"""From token ids to (input, output) pairs: subsampling, dynamic windows, and a counting sort by block."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.draws import below, random_bits

# Columns of the kept tokens: a word, and how many of its neighbours on each side lie in its window.
WORD, LEFT, RIGHT = range(3)
KEEP_ALWAYS = 1 << 30


class Sampling(NamedTuple):
    keep: Int32s  # per word: its chance to stay, out of KEEP_ALWAYS
    shortest: int  # reach of a window
    longest: int
    margin: int


@kernel
def sample_windows(
    jobs: Int32s, starts: Int64s, sampling: Sampling, key: int, kept: Int32s
) -> tuple[int, int]:
    """Subsample the jobs into `kept`, and draw each window. Return the rows filled and the tokens read.

    Each row of `jobs` holds the ids from `starts[job]`, with `margin` more on either side; -1 ends a line.
    Tokens in the margins are only neighbours. Draws depend on a token's place in the corpus, so two
    jobs agree on the tokens that they share, and windows cross the edge between them as if it were not there.
    """
    keep, shortest, longest, margin = sampling
    filled, tokens, width = 0, 0, jobs.shape[1]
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


class Layout(NamedTuple):
    """Where each word lies, on one side of the pairs."""

    rows: Int32s  # or -1 for an input word that another worker holds
    blocks: Int32s  # a pair's block is the sum of its two words' entries


class Selection(NamedTuple):
    """Kept tokens, and among them those that have an input row here."""

    kept: Int32s
    before: Int32s  # per kept token: the selected ones ahead of it
    selected: Int32s  # each one's (row, block) by the inputs' layout


@kernel
def select_inputs(tokens: Selection, inputs: Layout) -> None:
    kept, before, selected = tokens
    count = 0
    for at in range(len(kept)):
        word, before[at] = np.uint32(kept[at, WORD]), count
        selected[np.uint64(count), 0], selected[np.uint64(count), 1] = inputs.rows[word], inputs.blocks[word]
        count += inputs.rows[word] >= 0
    before[len(kept)] = count


@kernel
def place_pairs(tokens: Selection, outputs: Layout, cursors: Int64s, pairs: Int32s) -> None:
    """Write each (neighbour, centre) pair at its block's cursor. With no `pairs`, just count."""
    kept, before, selected = tokens
    for centre in range(len(kept)):
        word, middle = np.uint32(kept[centre, WORD]), before[centre]
        column, target, skip = (
            outputs.blocks[word],
            outputs.rows[word],
            before[np.uint64(centre + 1)] - middle,
        )
        first = before[np.uint64(centre - kept[centre, LEFT])]
        for place in range(first, before[np.uint64(centre + kept[centre, RIGHT] + 1)] - skip):
            keep_rolled()
            source = np.uint64(place + skip * (place >= middle))
            block = np.uint32(selected[source, 1] + column)
            at = cursors[block]
            cursors[block] = at + 1
            if len(pairs):
                prefetch(pairs, 2 * (at + 8))  # the block's next line: too many streams for the hardware
                pairs[np.uint64(at), 0], pairs[np.uint64(at), 1] = selected[source, 0], target
