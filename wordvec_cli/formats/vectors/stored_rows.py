"""Writes vectors that wait in a temporary file, a piece at a time, since they may be too many to hold."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.options.vector_files import FORMATS, WriteOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import Meta, open_described
from wordvec_cli.formats.tensors import write_array
from wordvec_cli.formats.vectors import projector
from wordvec_cli.formats.vectors.keys import encode_words
from wordvec_cli.formats.vectors.loading import format_module
from wordvec_cli.formats.vectors.saving import output_format, write_vectors
from wordvec_cli.formats.vectors.word_list import word_list_path
from wordvec_cli.streams import PathLike, Scratch, open_output, output_name

_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class StoredRows:
    """Finite float32 rows in `store`. Without `keys` they are numbered from 1."""

    store: Scratch
    dim: int
    keys: list[str] | None
    meta: Meta

    def __len__(self) -> int:
        return self.store.size // (4 * self.dim)

    def rows(self, part: slice) -> Floats:
        rows = np.empty((part.stop - part.start, self.dim), np.float32)
        self.store.read_into(rows, part.start * 4 * self.dim)
        return rows

    def whole(self) -> WordVectors:
        keys = self.keys or list(map(str, range(1, len(self) + 1)))
        return WordVectors(keys, self.rows(slice(0, len(self))), name="the documents", meta=self.meta)


def write_stored_rows(stored: StoredRows, path: PathLike, options: WriteOptions, threads: int) -> None:
    """Write the same files as `write_vectors` would."""
    name = output_format(path, options)
    kind = FORMATS[name]
    if kind.holds_meta:  # its words follow its values, and it may have to rescale them
        write_vectors(stored.whole(), path, options, threads)
        return
    with ExitStack() as stack:
        word_list = stack.enter_context(open_output(word_list_path(path, name))) if kind.word_list else None
        stream, meta = stack.enter_context(open_described(path, "vectors", binary=kind.binary))
        _write_header(stream, name, (len(stored), stored.dim))
        digest = hashlib.sha256()
        for part, keys in _keys(stored, name, output_name(path)):
            _write_rows(stream, keys, stored.rows(part), replace(options, format=name), threads)
            if word_list is not None:
                word_list.write(b"\n".join(keys) + b"\n")
                word_list.flush()
                digest.update(b"\n" * (part.start > 0) + b"\n".join(keys))
        meta |= stored.meta | {"format": name, "words": len(stored), "dim": stored.dim}
        meta |= {} if kind.binary else {"digits": options.digits}
        meta |= {} if word_list is None else {"words_sha256": digest.hexdigest()}


def _keys(stored: StoredRows, name: str, label: str) -> Iterator[tuple[slice, list[bytes]]]:
    parts = row_ranges(len(stored), max(stored.dim, 32), _VALUES_AT_ONCE)
    if stored.keys is None:
        return ((part, [b"%d" % (row + 1) for row in range(part.start, part.stop)]) for part in parts)
    words = projector.visible_labels(stored.keys, label) if name == "projector" else stored.keys
    keys = encode_words(words, FORMATS[name].separators, label)
    return ((part, keys[part]) for part in parts)


def _write_header(stream: BinaryIO, name: str, shape: tuple[int, int]) -> None:
    if name == "npy":
        npy_format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
    elif name in ("text", "binary"):
        stream.write(b"%d %d\n" % shape)


def _write_rows(
    stream: BinaryIO, keys: list[bytes], rows: Floats, options: WriteOptions, threads: int
) -> None:
    """The format's own writer does it, and the piece's header is dropped."""
    if options.format == "npy":
        write_array(stream, rows)
        return
    piece = io.BytesIO()
    vectors = WordVectors([key.decode() for key in keys], rows)
    format_module(str(options.format)).write(piece, keys, vectors, options, threads)
    piece.seek(0)
    if options.format in ("text", "binary"):
        piece.readline()
    stream.write(piece.getbuffer()[piece.tell() :])
