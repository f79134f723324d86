"""Vectors in a safetensors file, which opens by memory mapping and can keep counts and n-grams."""

import json
import re
from typing import BinaryIO

import numpy as np

from wordvec_cli.core.arrays import AnyArray, row_ranges
from wordvec_cli.core.compact import CompactRows, Rows, compacted, stored_values
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.version import VERSION
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.tensors import Layout, damaged, map_tensors, read_layout, write_tensors
from wordvec_cli.formats.vectors.header import Detected
from wordvec_cli.formats.vectors.rows import MAX_STORED_NGRAM, checked_vectors
from wordvec_cli.formats.vectors.source import Source

# Version 2 added counts, float16 and int8. A file with none of them is written as version 1.
FORMAT_VERSION = 2
_SCALES = {"vectors": "vector_scales", "ngrams": "ngram_scales"}


def read(source: Source, found: Detected, meta: Meta, top: int | None) -> WordVectors:
    layout = read_layout(source.head, source.label)
    meta = _check_layout(source, layout)
    arrays = map_tensors(layout, source.content(), source.label)
    try:
        words = str(arrays["words"].data, "utf-8").split("\n")
    except UnicodeError:
        raise damaged(source.label) from None
    counts = arrays["counts"][:top].copy() if "counts" in arrays else None
    if len(words) != len(arrays["vectors"]) or (counts is not None and counts.min() < 0):
        raise damaged(source.label)
    ngrams = None
    if "ngrams" in arrays:
        sizes = re.fullmatch(r"([0-9]{1,3})-([0-9]{1,3})", layout.metadata.get("subwords", ""))
        if not sizes or not 1 <= int(sizes[1]) <= int(sizes[2]) <= MAX_STORED_NGRAM:
            raise damaged(source.label)
        ngrams = (int(sizes[1]), int(sizes[2]), _rows(arrays, "ngrams", None))
    matrix = _rows(arrays, "vectors", top)
    return checked_vectors(source, words[:top], matrix, ngrams=ngrams, counts=counts).described(meta)


def _rows(arrays: dict[str, AnyArray], name: str, top: int | None) -> Rows:
    if arrays[name].dtype == np.float32:
        return arrays[name][:top]
    return CompactRows(arrays[name], arrays.get(_SCALES[name])).taking(slice(top))


def _check_layout(source: Source, layout: Layout) -> Meta:
    kind = layout.metadata.get("kind")
    if kind == "checkpoint":
        raise source.error(
            "a training checkpoint, not vectors; finish the run with --resume and use its output"
        )
    if kind != "vectors":
        raise source.error(
            "a safetensors file that wordvec did not write, so its words are unknown; "
            "save the vectors as word2vec text or binary"
        )
    found = {name: (tensor.dtype, tensor.shape) for name, tensor in layout.tensors.items()}
    try:
        if int(layout.metadata["format_version"]) > FORMAT_VERSION:
            raise source.error("written by a newer wordvec; upgrade to read it")
        meta = json.loads(layout.metadata["meta"])
        dtype, (rows, dim) = found["vectors"]
        _, (buckets, _) = found.get("ngrams", found["vectors"])
        _, (word_bytes,) = found["words"]
    except (KeyError, ValueError, RecursionError):
        raise damaged(source.label) from None
    source.check_shape(rows, dim)
    expected: dict[str, tuple[str, tuple[int, ...]]] = {"words": ("U8", (word_bytes,))}
    if "counts" in found:
        expected["counts"] = ("I64", (rows,))
    for name, size in (("vectors", rows), ("ngrams", buckets)):
        if name in found:
            expected[name] = (dtype, (size, dim))
            if dtype == "I8":
                expected[_SCALES[name]] = ("F32", (size,))
    if not (found == expected and dtype in ("F32", "F16", "I8") and isinstance(meta, dict) and buckets):
        raise damaged(source.label)
    return meta


def write(
    stream: BinaryIO, keys: list[bytes], vectors: WordVectors, options: WriteOptions, threads: int
) -> None:
    is_plain = options.dtype == "float32" and vectors.counts is None
    metadata = {
        "kind": "vectors",
        "format_version": "1" if is_plain else str(FORMAT_VERSION),
        "written_by": f"wordvec {VERSION}",
        "meta": json.dumps(dict(vectors.meta), sort_keys=True),
    }
    arrays = _tensors("vectors", vectors.stored, options.dtype)
    if options.dtype == "float16":
        _check_range(vectors, arrays["vectors"])
    if subwords := vectors.subwords:
        metadata["subwords"] = f"{subwords.shortest}-{subwords.longest}"
        arrays |= _tensors("ngrams", subwords.stored, options.dtype)
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    arrays["words"] = np.frombuffer(b"\n".join(keys), np.uint8)
    write_tensors(stream, dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize)), metadata)


def _tensors(name: str, rows: Rows, dtype: str) -> dict[str, AnyArray]:
    is_stored_so = stored_values(rows).dtype == dtype
    if dtype == "float32":
        return {name: np.asarray(rows[:], np.float32)}
    compact = rows if isinstance(rows, CompactRows) and is_stored_so else compacted(rows, dtype)
    return {name: compact.values} | ({} if compact.scales is None else {_SCALES[name]: compact.scales})


def _check_range(vectors: WordVectors, halves: AnyArray) -> None:
    for rows in row_ranges(*halves.shape):
        lost = np.isinf(halves[rows]).any(axis=1) | (
            vectors.stored[rows].any(axis=1) > halves[rows].any(axis=1)
        )
        if lost.any():
            raise WordvecError(
                f"{vectors.name}: the values of {quoted(vectors.words[rows][lost.argmax()])} are too large "
                "or too small for float16; use --dtype int8, which scales each row"
            )
