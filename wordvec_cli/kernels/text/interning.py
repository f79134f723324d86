"""Gives ids to whitespace-separated tokens. Text has no NUL, so zeros pad a short word unambiguously."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec_cli.core.arrays import Bytes, Int32s, Int64s, UInt32s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import load_eight

LINE_END = -1
UNKNOWN = -2
GAP = 0xFF  # a space inside a token; UTF-8 never has this byte
HEAD_BYTES = 16  # a text must have this many readable bytes after its end

_NEWLINE = 10
_SPACE = 32
_IS_SPACE = np.isin(np.arange(256), list(b" \t\n\v\f\r")).astype(np.uint8)
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Spaced(NamedTuple):
    """Text, with the offsets of its whitespace."""

    text: Bytes
    spaces: UInt32s
    weights: Int64s  # per token, or empty


class WordIndex(NamedTuple):
    """A hash table from words to their ids and counts."""

    slots: UInt32s  # an open-addressed index of ids plus one
    heads: NDArray[np.uint64]  # a word's first 16 bytes, which most often settle a comparison
    counts: Int64s
    starts: Int64s  # of the words in `pool`
    pool: Bytes  # the words, each followed by a space


@kernel
def find_spaces(text: Bytes, spaces: UInt32s) -> int:
    """List where the whitespace is. With no branch, the lengths of words cost no mispredictions."""
    found = np.uint64(0)
    for offset in range(len(text)):
        spaces[found] = offset
        found += np.uint64(_IS_SPACE[text[offset]])
    return int(found)


@inline
def _up_to_eight(text: Bytes, start: int, size: int) -> np.uint64:
    eight: np.uint64 = load_eight(text, start) & _MASKS[np.uint64(max(min(size, 8), 0))]
    return eight


@inline
def _mix(code: np.uint64, eight: np.uint64) -> np.uint64:
    code = (code ^ eight) * _MIXER
    return code ^ (code >> _HALF)


@inline
def _same_tail(text: Bytes, start: int, size: int, pool: Bytes, pool_start: int, pool_stop: int) -> bool:
    if pool_stop - pool_start != size:
        return False
    offset = HEAD_BYTES
    while offset < size and text[start + offset] == pool[pool_start + offset]:
        offset += 1
    return offset == size


@kernel
def intern_tokens(
    tokens: Spaced, table: WordIndex, may_add: bool, ids: Int32s, progress: tuple[int, int, int]
) -> tuple[int, int, int]:
    """Write each token's id, and LINE_END for each line end. Add the token's weight, or 1, to its count.

    `progress` counts the spaces read, the ids written and the words. It returns early if the table is full.
    """
    (text, spaces, weights), (slots, heads, counts, starts, pool) = tokens, table
    done, written, size = progress
    mask = np.uint64(len(slots) - 1)
    start = spaces[done - 1] + 1 if done else 0
    for index in range(done, len(spaces)):
        stop = spaces[np.uint64(index)]
        length = stop - start
        if length:
            first, second = _up_to_eight(text, start, length), _up_to_eight(text, start + 8, length - 8)
            code = _mix(_mix(np.uint64(0), first), second)
            for offset in range(HEAD_BYTES, length, 8):
                code = _mix(code, _up_to_eight(text, start + offset, length - offset))
            slot = code & mask
            while slots[slot]:
                word = np.uint64(slots[slot] - 1)
                if (heads[word, 0] ^ first) | (heads[word, 1] ^ second) == 0 and (
                    length < HEAD_BYTES
                    or _same_tail(text, start, length, pool, starts[word], starts[slots[slot]] - 1)
                ):
                    break
                slot = (slot + np.uint64(1)) & mask
            if may_add and not slots[slot]:
                end = starts[size] + length
                if size == len(counts) or end >= len(pool):
                    return index, written, size
                for offset in range(length):
                    pool[np.uint64(end - length + offset)] = text[np.uint64(start + offset)]
                pool[end] = _SPACE
                heads[size, 0], heads[size, 1], counts[size] = first, second, 0
                size += 1
                starts[size], slots[slot] = end + 1, size
            if slots[slot]:
                counts[np.uint64(slots[slot] - 1)] += weights[index] if len(weights) else 1
            ids[np.uint64(written)] = slots[slot] - 1 if slots[slot] else UNKNOWN
            written += 1
        if text[stop] == _NEWLINE:
            ids[written] = LINE_END
            written += 1
        start = stop + 1
    return len(spaces), written, size


@kernel
def renumber(ids: Int32s, new_ids: Int32s) -> int:
    """Map ids in place, closing the gaps of UNKNOWN words and empty lines. Return how many are left.

    The last of `new_ids` is LINE_END, so that -1 maps to itself.
    """
    kept, previous = np.uint64(0), 0
    for index in range(len(ids)):
        new = new_ids[ids[index]]
        ids[kept] = new
        keep = (new >= 0) | ((new == LINE_END) & (previous != LINE_END))
        kept += np.uint64(keep)
        previous = new if new != UNKNOWN else previous
    return int(kept)
