"""From token ids to windows: random draws, subsampling, dynamic windows, and each word's copies."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.train.draws import below, random_bits

# Columns of the kept tokens: a word, and how many of its neighbours on each side lie in its window.
WORD, LEFT, RIGHT = range(3)
KEEP_ALWAYS = 1 << 30


class Sampling(NamedTuple):
    keep: Int32s  # per word: its chance to stay, out of KEEP_ALWAYS
    shortest: int  # reach of a window
    longest: int
    margin: int
    copies: Int32s  # for each common word: its number of rows, and the row of its first copy


@kernel
def sample_windows(
    jobs: Int32s, starts: Int64s, sampling: Sampling, key: int, kept: Int32s
) -> tuple[int, int]:
    """Subsample the jobs into `kept`, and draw each window. Return the rows filled and the tokens read.

    Each row of `jobs` holds the ids from `starts[job]`, with `margin` more on either side; -1 ends a line.
    Tokens in the margins are only neighbours. Draws depend on a token's place in the corpus, so two
    jobs agree on the tokens that they share, and windows cross the edge between them as if it were not there.
    """
    keep, shortest, longest, margin, copies = sampling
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
            kept[at, WORD] = _draw_copy(copies, word, bits)
            kept[at, LEFT] = (shortest + below(bits, longest - shortest + 1)) * is_centre
            filled += int(np.int64(bits & np.uint64(KEEP_ALWAYS - 1)) < keep[np.uint32(word)])
            tokens += is_centre
    return filled, tokens


@inline
def _draw_copy(copies: Int32s, word: int, bits: np.uint64) -> int:
    """Pick a word's own row or one of its copies. The last entry of `copies` serves all later words."""
    entry = np.uint64(min(word, len(copies) - 1))
    copy = below(bits * np.uint64(0x9E3779B97F4A7C15), copies[entry, 0])
    return int(copies[entry, 1] + copy - 1 if copy else word)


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
    """The word at place `number` of a window, the centre left out. Unsigned numbers index faster."""
    place = centre - kept[np.uint64(centre), LEFT] + number
    return np.uint32(kept[np.uint64(place + (place >= centre)), WORD])
