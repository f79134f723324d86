"""Writes a `.npy` array a piece at a time, since it may not fit in memory."""

import math
import os
import shutil
from collections.abc import Callable
from typing import BinaryIO

from numpy.lib import format as npy_format

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import progress
from wordvec_cli.formats.tensors import write_array
from wordvec_cli.streams import PathLike, format_suffix, is_replaceable, output_name

_BYTES_AT_ONCE = 4 << 20


def write_npy(
    stream: BinaryIO, path: PathLike, shape: tuple[int, ...], items: Callable[[int, int], AnyArray]
) -> None:
    """Write an array of `shape` items, each a number or a row.

    `items(start, stop)` gives that range of them, counted in the order of the file.
    """
    count, sample = math.prod(shape), items(0, 1)
    whole = (*shape, *sample.shape[1:])
    _check_room(path, whole, count * sample.nbytes)
    header = {"descr": sample.dtype.newbyteorder("<").str, "fortran_order": False, "shape": whole}
    npy_format.write_array_header_1_0(stream, header)
    step = max(_BYTES_AT_ONCE // sample.nbytes, 1)
    with progress("writing", count * sample.nbytes, "bytes") as advance:
        for start in range(0, count, step):
            piece = items(start, min(start + step, count))
            write_array(stream, piece)
            advance(piece.nbytes)


def _check_room(path: PathLike, shape: tuple[int, ...], size: int) -> None:
    """Refuse an array that the disk cannot hold. One-hot rows soon come to terabytes."""
    compressed = not os.fspath(path).lower().endswith(format_suffix(path))
    if is_replaceable(path) and not compressed:
        free = shutil.disk_usage(os.path.dirname(os.path.realpath(path))).free
        if size > free:
            raise WordvecError(
                f"{output_name(path)}: an array of shape {shape} takes {size / 1e9:,.1f} GB, and "
                f"{free / 1e9:,.1f} GB is free; lower --length or --top, or use --as ids"
            )
