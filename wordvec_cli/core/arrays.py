"""The array types in use, and the small operations on them that every layer needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Bytes = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
UInt32s = NDArray[np.uint32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
AnyArray = NDArray[Any]

# Floats that the kernels handle at once. Rows in training are padded to a multiple of it.
LANES = 16

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20

# Ids count from 1: word n is on the vocabulary's nth line.
RECORD = np.dtype([("word1", "<i4"), ("word2", "<i4"), ("value", "<f8")])

Cooccurrences = NDArray[np.void]


def padded_width(dim: int) -> int:
    return -(-dim // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> AnyArray:
    """Zeros that start on a cache line or, if large, on a huge page (which NumPy asks Linux for)."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    boundary = _HUGE_PAGE if size >= _HUGE_PAGE else _CACHE_LINE
    raw = np.empty(size + boundary, np.uint8)
    start = -raw.ctypes.data % boundary
    aligned = raw[start : start + size]
    aligned.fill(0)
    return aligned.view(dtype).reshape(shape)


def sort_cursors(sizes: AnyArray, starts: AnyArray | None = None) -> tuple[Int64s, Int64s]:
    """Return the write offsets for a parallel counting sort; part p has `sizes[p, k]` items of key k.

    Gives where each key's items start (as `starts` says, or else end to end, with the total last), and
    where each part writes its first item of each key. Items of one key so keep their order.
    """
    ends = sizes.cumsum(axis=0, dtype=np.int64)
    starts = np.append(0, ends[-1].cumsum()) if starts is None else starts
    return starts, starts[: sizes.shape[1]] + ends - sizes


def slices(count: int, step: int) -> list[slice]:
    """Cut `range(count)` into runs of `step`. The last may be shorter."""
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def row_ranges(rows: int, width: int, values: int = 1 << 18) -> list[slice]:
    """Runs of rows with about that many values, by default few enough to stay in a core's cache."""
    return slices(rows, max(values // width, 1))


def unit_rows(rows: AnyArray) -> Floats:
    """Return a copy with each row at length 1. It uses float64, so that no square overflows or vanishes."""
    wide = rows.astype(np.float64)
    lengths = np.sqrt(np.vecdot(wide, wide))[..., None]
    np.divide(wide, lengths, out=wide, where=lengths > 0)
    return wide.astype(np.float32)


def best_first(scores: AnyArray, among: Int64s, count: int) -> Int64s:
    """Return the `count` places `among` these that score highest. Ties go to the earlier one."""
    if count < len(among):
        among = among[scores[among] >= np.partition(scores[among], -count)[-count]]
    return among[np.argsort(-scores[among], kind="stable")[:count]]
