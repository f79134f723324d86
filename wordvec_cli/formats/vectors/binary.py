"""word2vec binary: a text header, then for each row a word, a space and raw float32 values."""

import re
from functools import partial
from typing import BinaryIO, cast

import numpy as np

from wordvec_cli.core.arrays import Floats, Int64s, row_ranges
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.vectors.header import Detected, Header
from wordvec_cli.formats.vectors.rows import RowCollector
from wordvec_cli.formats.vectors.source import Source


def read(source: Source, found: Detected, meta: Meta, top: int | None) -> Vectors:
    header = cast(Header, found.header)
    width = 4 * header.dim
    # Each match is a row's key with its space, or else empty for the unfinished rest of the block.
    row_pattern = re.compile(rb"((?:\r?\n)*+[^ \n]*+ ).{%d}|.+" % width, re.DOTALL)
    rows = RowCollector(source, header.dim, "row", top, min(header.rows, (source.size or 0) // width))
    rest = b""
    for block in source.blocks(header.end):
        data = rest + block
        keys = row_pattern.findall(data)
        if keys and not keys[-1]:
            keys.pop()
        rest = data
        if keys:
            ends = (np.fromiter(map(len, keys), np.int64, len(keys)) + width).cumsum()
            places = range(len(rows) + 1, len(rows) + 1 + len(keys))
            rows.add(_bare(keys), partial(_gather, data, ends - width, width), places)
            rest = data[ends[-1] :]
        if rows.full or len(rest) > MAX_TOKEN_BYTES + width + 2:
            break
    if rest.strip() and not rows.full:
        if len(rest.partition(b" ")[2]) < width and len(rest) <= MAX_TOKEN_BYTES + width:
            cause = "ends early, so the file is cut short or its header is wrong"
        else:
            cause = "does not start with a word, so the file is damaged or its header is wrong"
        raise source.error(f"row {len(rows) + 1} of {header.rows:,}: {cause}; get a whole copy")
    rows.check_count(header.rows)
    return rows.vectors()


def _bare(keys: list[bytes]) -> list[bytes]:
    """Keys without the space after them, or the line end that some writers put before them."""
    return b"".join(keys).replace(b"\r\n", b"").replace(b"\n", b"").split(b" ")[:-1]


def _gather(data: bytes, starts: Int64s, width: int) -> Floats:
    row_at_every_byte = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    values: Floats = row_at_every_byte[starts].view("<f4").reshape(len(starts), -1)
    return values


def write(stream: BinaryIO, keys: list[bytes], vectors: Vectors, options: WriteOptions, threads: int) -> None:
    matrix = vectors.matrix
    stream.write(b"%d %d\n" % matrix.shape)
    for rows in row_ranges(*matrix.shape):
        values = np.ascontiguousarray(matrix[rows], "<f4").view(f"V{4 * matrix.shape[1]}")[:, 0].tolist()
        stream.write(b"".join([b"%b %b\n" % row for row in zip(keys[rows], values, strict=True)]))
