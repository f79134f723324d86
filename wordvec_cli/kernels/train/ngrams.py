"""Hashes a whole vocabulary's character n-grams, as `core.vectors` does for one word."""

import numpy as np

from wordvec_cli.core.arrays import Bytes, Floats, Int32s, Int64s
from wordvec_cli.core.vectors import END_OF_LINE
from wordvec_cli.kernels.jit import inline, kernel


@inline
def _starts_character(text: Bytes, at: int) -> bool:
    return bool(text[at] & 0xC0 != 0x80)


@kernel
def hash_ngrams(
    text: Bytes, bounds: Int64s, shortest: int, longest: int, buckets: int, starts: Int64s, rows: Int32s
) -> None:
    """List each word's rows: its own, then vocabulary size + bucket for each n-gram.

    `text[bounds[w]:bounds[w + 1]]` is word w in UTF-8, between its two marks.
    """
    words, filled = len(bounds) - 1, 0
    for word in range(words):
        starts[word], rows[filled] = filled, word
        filled += 1
        begin, end = bounds[word], bounds[word + 1]
        for first in range(begin, end):
            if not _starts_character(text, first):
                continue
            state, characters = 2166136261, 0
            for at in range(first, end):
                state = ((state ^ int(np.int8(text[at]))) * 16777619) & 0xFFFFFFFF
                if at + 1 < end and not _starts_character(text, at + 1):
                    continue
                characters += 1
                is_lone_mark = characters == 1 and (first == begin or at + 1 == end)
                if characters >= shortest and not is_lone_mark:
                    rows[filled] = words + state % buckets
                    filled += 1
                if characters == longest:
                    break
    starts[words] = filled


@kernel
def average_rows(starts: Int64s, rows: Int32s, inputs: Floats, means: Floats) -> None:
    """Add to each word's row of `means` the mean of its rows of `inputs`."""
    for word in range(len(means)):
        part = np.float32(1 / (starts[word + 1] - starts[word]))
        for member in rows[starts[word] : starts[word + 1]]:
            for column in range(means.shape[1]):
                means[word, column] += part * inputs[member, column]


def ngram_rows(words: list[str], lengths: tuple[int, int], buckets: int) -> tuple[Int64s, Int32s]:
    """Return the `starts` and `rows` that `hash_ngrams` gives these words."""
    marked = [b"" if word == END_OF_LINE else f"<{word}>".encode(errors="surrogateescape") for word in words]
    bounds, starts = np.cumsum([0, *map(len, marked)]), np.empty(len(words) + 1, np.int64)
    rows = np.empty(len(words) + bounds[-1] * (lengths[1] - lengths[0] + 1), np.int32)
    hash_ngrams(np.frombuffer(b"".join(marked), np.uint8), bounds, *lengths, buckets, starts, rows)
    return starts, rows[: starts[-1]]
