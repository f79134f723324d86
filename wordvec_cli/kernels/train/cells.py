"""Turns co-occurrence records into GloVe's cells: sorted by block, and shuffled within each."""

import math

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.train.draws import below, random_bits

# Rows count from 0. The logarithm and the weight are worked out once, not in every epoch.
CELL = np.dtype(
    [("word", np.int32), ("context", np.int32), ("log_count", np.float32), ("weight", np.float32)]
)


@inline
def _block(word: int, context: int, classes: int) -> np.uint64:
    return np.uint64((word & (classes - 1)) * classes + (context & (classes - 1)))


@kernel
def survey_records(records: AnyArray, first: int, classes: int, sizes: Int64s) -> np.uint64:
    """Add up each block's records. Return a checksum that adds up over a file's parts, however it is cut."""
    checksum = np.uint64(0)
    for at in range(len(records)):
        record = records[at]
        sizes[_block(record["word1"] - 1, record["word2"] - 1, classes)] += 1
        ids = (np.uint64(record["word1"]) << np.uint64(32)) | np.uint64(record["word2"])
        checksum += random_bits(random_bits(ids, first + at) ^ np.float64(record["value"]).view(np.uint64), 0)
    return checksum


@kernel
def place_cells(
    records: AnyArray, classes: int, x_max: float, alpha: float, cursors: Int64s, cells: AnyArray
) -> None:
    """Write each record as a cell, at its block's cursor."""
    log_limit = math.log(x_max)
    for at in range(len(records)):
        record = records[at]
        word, context = record["word1"] - 1, record["word2"] - 1
        block = _block(word, context, classes)
        cell = cells[np.uint64(cursors[block])]
        cursors[block] += 1
        log_count = math.log(record["value"])
        cell["word"], cell["context"], cell["log_count"] = word, context, log_count
        cell["weight"] = math.exp(np.float32(alpha * min(log_count - log_limit, 0.0)))


@kernel
def shuffle_cells(halves: Int64s, key: int, block: int) -> None:
    """Fisher-Yates over one block's cells, seen as two 64-bit halves each."""
    block_key = random_bits(key, block)
    for at in range(1, len(halves)):
        other = np.uint64(below(random_bits(block_key, at), at + 1))
        for half in range(2):
            halves[at, half], halves[other, half] = halves[other, half], halves[at, half]
