"""Names for the array types in use, and allocation that suits random row access."""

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
