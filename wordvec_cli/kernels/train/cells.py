"""Turns co-occurrence records into GloVe's cells, sorted by block."""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.train.draws import random_bits

# The block tells the two classes, so a cell holds only places within them. Read as 64-bit integers,
# cells sort by word and then by context.
BLOCK_CELL = np.dtype([("log_count", "<f4"), ("context", "<u2"), ("word", "<u2")], align=True)
PLACE_BITS = 16

# A cell with whole word numbers, for the GPU, which does not use blocks. Rows count from 0.
CELL = np.dtype([("word", "i4"), ("context", "i4"), ("log_count", "f4"), ("weight", "f4")])


class WordClasses(NamedTuple):
    locations: Int32s  # per word: its class, and its place there in the low PLACE_BITS
    members: Int32s  # per class and place: the word


@inline
def _locations(classes: WordClasses, record: AnyArray) -> tuple[int, int]:
    word, context = np.uint32(record["word1"] - 1), np.uint32(record["word2"] - 1)
    return classes.locations[word], classes.locations[context]


@inline
def _block(classes: WordClasses, word: int, context: int) -> np.uint64:
    return np.uint64((word >> PLACE_BITS) * len(classes.members) + (context >> PLACE_BITS))


@kernel
def survey_records(records: AnyArray, first: int, classes: WordClasses, sizes: Int64s) -> np.uint64:
    """Count each block's records in `sizes`. Return a checksum, which can be summed over a file's parts."""
    checksum = np.uint64(0)
    for at in range(len(records)):
        record = records[at]
        word, context = _locations(classes, record)
        sizes[_block(classes, word, context)] += 1
        ids = (np.uint64(record["word1"]) << np.uint64(32)) | np.uint64(record["word2"])
        checksum += random_bits(random_bits(ids, first + at) ^ np.float64(record["value"]).view(np.uint64), 0)
    return checksum


@kernel
def place_cells(records: AnyArray, classes: WordClasses, cursors: Int64s, cells: AnyArray) -> None:
    """Write each record as a cell, at its block's cursor."""
    for at in range(len(records)):
        record = records[at]
        word, context = _locations(classes, record)
        block = _block(classes, word, context)
        cell = cells[np.uint64(cursors[block])]
        cursors[block] += 1
        cell["word"], cell["context"] = np.uint16(word), np.uint16(context)
        cell["log_count"] = math.log(record["value"])


@kernel
def expand_cells(
    cells: AnyArray, words: Int32s, contexts: Int32s, log_x_max: float, alpha: float, out: AnyArray
) -> None:
    """Write a block's cells as CELLs, given the members of its two classes."""
    for at in range(len(cells)):
        cell, plain = cells[at], out[at]
        plain["word"], plain["context"] = words[cell["word"]], contexts[cell["context"]]
        plain["log_count"] = cell["log_count"]
        plain["weight"] = math.exp(np.float32(alpha * min(cell["log_count"] - log_x_max, 0.0)))
