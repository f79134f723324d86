"""NumPy arrays: a matrix of vectors with its words in a list beside it, or any array a piece at a time."""

import io
import math
import os
import shutil
import warnings
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic, write_array_header_1_0
from numpy.typing import DTypeLike

from wordvec_cli.core.arrays import AnyArray, Floats, row_ranges
from wordvec_cli.core.messages import WordvecError, tracked
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.tensors import write_array
from wordvec_cli.formats.vectors.rows import checked_vectors
from wordvec_cli.formats.vectors.source import Source, read_word_list
from wordvec_cli.streams import PathLike, format_suffix, is_replaceable, output_name

_BYTES_AT_ONCE = 4 << 20


def read(source: Source, top: int | None) -> WordVectors:
    head = io.BytesIO(source.head)
    try:
        with warnings.catch_warnings(action="ignore"):
            read_header = read_array_header_1_0 if read_magic(head) == (1, 0) else read_array_header_2_0
            shape, by_column, dtype = read_header(head)
    except Exception:  # NumPy lets its tokeniser's and parser's errors through
        raise source.error("a damaged or cut .npy file; get a whole copy") from None
    if len(shape) != 2 or dtype.kind != "f":
        raise source.error(
            f"holds an array of {dtype.name} with shape {shape}; vectors are a matrix of floats"
        )
    rows, dim = shape
    source.check_shape(rows, dim)
    words = read_word_list(source, rows)
    content = source.content()
    if len(content) != head.tell() + rows * dim * dtype.itemsize:
        raise source.error(
            f"its size does not fit {rows:,} rows of {dim}, so it is cut or damaged; get a whole copy"
        )
    stored = np.frombuffer(content, dtype, offset=head.tell()).reshape(shape, order="F" if by_column else "C")
    with np.errstate(all="ignore"):
        return checked_vectors(source, words[:top], np.ascontiguousarray(stored[:top], np.float32))


def write_header(stream: BinaryIO, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> None:
    header = {"descr": np.dtype(dtype).newbyteorder("<").str, "fortran_order": False, "shape": shape}
    write_array_header_1_0(stream, header)


def write(stream: BinaryIO, keys: list[bytes], matrix: Floats, options: WriteOptions, threads: int) -> None:
    write_array(stream, matrix)


def write_npy(
    stream: BinaryIO, path: PathLike, shape: tuple[int, ...], items: Callable[[slice], AnyArray]
) -> None:
    """Write an array of `shape` items, each a number or a row. `items(part)` returns a slice of them."""
    count, sample = math.prod(shape), items(slice(0, 1))
    whole = (*shape, *sample.shape[1:])
    _check_room(path, whole, count * sample.nbytes)
    write_header(stream, whole, sample.dtype)
    for part in tracked("writing", row_ranges(count, sample.nbytes, _BYTES_AT_ONCE), "parts"):
        write_array(stream, items(part))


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
