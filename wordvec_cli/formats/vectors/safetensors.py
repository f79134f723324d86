"""Vectors in a safetensors file, which opens by memory mapping and can keep counts, n-grams and contexts."""

import json
import re
from typing import BinaryIO

import numpy as np

from wordvec_cli.core.arrays import AnyArray, row_ranges
from wordvec_cli.core.messages import WordvecError, quoted
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.storage import CompactRows, Rows, compacted, stored_values
from wordvec_cli.core.vectors import Contexts, WordVectors
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.tensors import (
    Layout,
    check_container,
    damaged,
    map_tensors,
    read_layout,
    write_container,
)
from wordvec_cli.formats.vectors.rows import MAX_STORED_NGRAM, checked_vectors
from wordvec_cli.formats.vectors.source import Detected, Source

# Version 2 added counts, float16 and int8, and 3 the contexts. A file gets the lowest version that holds it.
FORMAT_VERSION = 3
_SCALES = {name: f"{name[:-1]}_scales" for name in ("vectors", "ngrams", "inputs", "contexts")}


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
    vectors = checked_vectors(source, words[:top], matrix, ngrams=ngrams, counts=counts)
    if "contexts" not in arrays:
        return vectors.described(meta)
    if len(vectors) != len(matrix):  # rows were dropped, and we write no repeated or empty word
        raise damaged(source.label)
    contexts = Contexts(_rows(arrays, "inputs", top), _rows(arrays, "contexts", top), arrays["biases"][:top])
    return vectors.changed(meta=meta, contexts=contexts)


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
    if kind != "vectors" and "written_by" not in layout.metadata:
        raise source.error(
            "a safetensors file that wordvec did not write, so its words are unknown; "
            "save the vectors as word2vec text or binary"
        )
    check_container(layout, source.label, "vectors", FORMAT_VERSION)
    found = {name: (tensor.dtype, tensor.shape) for name, tensor in layout.tensors.items()}
    try:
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
    sizes = {"vectors": rows} | ({"ngrams": buckets} if "ngrams" in found else {})
    if "contexts" in found:
        sizes |= {"inputs": rows, "contexts": rows}
        expected["biases"] = ("F32", (rows, 2))
    for name, size in sizes.items():
        expected[name] = (dtype, (size, dim))
        if dtype == "I8":
            expected[_SCALES[name]] = ("F32", (size,))
    if not (found == expected and dtype in ("F32", "F16", "I8") and isinstance(meta, dict) and buckets):
        raise damaged(source.label)
    return meta


def write(
    stream: BinaryIO, keys: list[bytes], vectors: WordVectors, options: WriteOptions, threads: int
) -> None:
    version = 1 if options.dtype == "float32" and vectors.counts is None else 2
    metadata = {"meta": json.dumps(dict(vectors.meta), sort_keys=True)}
    arrays = _tensors("vectors", vectors.stored, options.dtype)
    if options.dtype == "float16":
        _check_range(vectors, arrays["vectors"])
    if subwords := vectors.subwords:
        metadata["subwords"] = f"{subwords.shortest}-{subwords.longest}"
        arrays |= _tensors("ngrams", subwords.stored, options.dtype)
    if contexts := vectors.contexts:
        version, arrays["biases"] = FORMAT_VERSION, np.asarray(contexts.biases, np.float32)
        arrays |= _tensors("inputs", contexts.inputs, options.dtype)
        arrays |= _tensors("contexts", contexts.outputs, options.dtype)
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    arrays["words"] = np.frombuffer(b"\n".join(keys), np.uint8)
    widest_first = dict(sorted(arrays.items(), key=lambda item: -item[1].itemsize))
    write_container(stream, "vectors", version, widest_first, **metadata)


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
