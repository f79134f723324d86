"""Vectors in a safetensors file, which opens by memory mapping and can keep counts, n-grams and contexts."""

import json
import re

import numpy as np

from wordvec_cli.core.arrays import AnyArray, row_ranges
from wordvec_cli.core.messages import WordvecError, quoted
from wordvec_cli.core.storage import CompactRows, Rows, compacted, stored_values
from wordvec_cli.core.vectors import Contexts, WordVectors
from wordvec_cli.formats import tensors
from wordvec_cli.formats.vectors.rows import MAX_STORED_NGRAM, checked_vectors
from wordvec_cli.formats.vectors.source import Source
from wordvec_cli.streams import PathLike

# Version 2 added counts, float16 and int8, and 3 the contexts. A file gets the lowest version that holds it.
FORMAT_VERSION = 3
_SCALES = {name: f"{name[:-1]}_scales" for name in ("vectors", "ngrams", "inputs", "contexts")}


def read(source: Source, top: int | None) -> WordVectors:
    header = tensors.TensorHeader(source.head, source.label)
    if header.kind == "checkpoint":
        raise source.error(
            "a training checkpoint, not vectors; finish the run with --resume and use its output"
        )
    if header.kind != "vectors" and "written_by" not in header.metadata:
        raise source.error(
            "a safetensors file that wordvec did not write, so its words are unknown; "
            "save the vectors as word2vec text or binary"
        )
    header.check("vectors", FORMAT_VERSION)
    with tensors.checking(source.label):
        source.check_shape(*header.tensors["vectors"]["shape"])
        arrays, meta, ngrams = header.arrays(source.content()), json.loads(header.metadata["meta"]), None
        tensors.require_shapes(arrays, _shapes(arrays))
        words = str(arrays["words"].data, "utf-8").split("\n")
        counts = arrays["counts"][:top].copy() if "counts" in arrays else None
        tensors.require(isinstance(meta, dict) and len(words) == len(arrays["vectors"]))
        tensors.require(counts is None or counts.min() >= 0)
        if "ngrams" in arrays:
            tensors.require(re.fullmatch("[0-9]{1,3}-[0-9]{1,3}", header.metadata["subwords"]))
            shortest, longest = map(int, header.metadata["subwords"].split("-"))
            tensors.require(1 <= shortest <= longest <= MAX_STORED_NGRAM and len(arrays["ngrams"]))
            ngrams = (shortest, longest, _rows(arrays, "ngrams", None))
    matrix = _rows(arrays, "vectors", top)
    vectors = checked_vectors(source, words[:top], matrix, ngrams=ngrams, counts=counts)
    if "contexts" not in arrays:
        return vectors.described(meta)
    with tensors.checking(source.label):
        tensors.require(len(vectors) == len(matrix))  # we never write a word that a reader would drop
    contexts = Contexts(_rows(arrays, "inputs", top), _rows(arrays, "contexts", top), arrays["biases"][:top])
    return vectors.changed(meta=meta, contexts=contexts)


def _shapes(arrays: dict[str, AnyArray]) -> tensors.Shapes:
    dtype, (rows, dim) = arrays["vectors"].dtype.name, arrays["vectors"].shape
    tensors.require(dtype in ("float32", "float16", "int8"))
    shapes: tensors.Shapes = {"words": ("uint8", (len(arrays["words"]),))}
    if "counts" in arrays:
        shapes["counts"] = ("int64", (rows,))
    sizes = {"vectors": rows} | ({"ngrams": len(arrays["ngrams"])} if "ngrams" in arrays else {})
    if "contexts" in arrays:
        sizes |= {"inputs": rows, "contexts": rows}
        shapes["biases"] = ("float32", (rows, 2))
    for name, size in sizes.items():
        shapes[name] = (dtype, (size, dim))
        if dtype == "int8":
            shapes[_SCALES[name]] = ("float32", (size,))
    return shapes


def _rows(arrays: dict[str, AnyArray], name: str, top: int | None) -> Rows:
    if arrays[name].dtype == np.float32:
        return arrays[name][:top]
    return CompactRows(arrays[name], arrays.get(_SCALES[name])).taking(slice(top))


def write(path: PathLike, keys: list[bytes], vectors: WordVectors, dtype: str) -> None:
    version = 1 if dtype == "float32" and vectors.counts is None else 2
    metadata = {"meta": json.dumps(dict(vectors.meta), sort_keys=True)}
    arrays = _tensors("vectors", vectors.stored, dtype)
    if dtype == "float16":
        _check_range(vectors, arrays["vectors"])
    if subwords := vectors.subwords:
        metadata["subwords"] = f"{subwords.shortest}-{subwords.longest}"
        arrays |= _tensors("ngrams", subwords.stored, dtype)
    if contexts := vectors.contexts:
        version, arrays["biases"] = FORMAT_VERSION, np.asarray(contexts.biases, np.float32)
        arrays |= _tensors("inputs", contexts.inputs, dtype)
        arrays |= _tensors("contexts", contexts.outputs, dtype)
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    arrays["words"] = np.frombuffer(b"\n".join(keys), np.uint8)
    tensors.write_container(path, "vectors", version, arrays, **metadata)


def _tensors(name: str, rows: Rows, dtype: str) -> dict[str, AnyArray]:
    is_stored_so = stored_values(rows).dtype == dtype
    if dtype == "float32":
        return {name: np.asarray(rows[:], np.float32)}
    compact = rows if isinstance(rows, CompactRows) and is_stored_so else compacted(rows, dtype)
    return {name: compact.values} | ({} if compact.scales is None else {_SCALES[name]: compact.scales})


def _check_range(vectors: WordVectors, halves: AnyArray) -> None:
    for rows in row_ranges(*halves.shape):
        has_vanished = vectors.stored[rows].any(axis=1) > halves[rows].any(axis=1)
        lost = np.isinf(halves[rows]).any(axis=1) | has_vanished
        if lost.any():
            raise WordvecError(
                f"{vectors.name}: the values of {quoted(vectors.words[rows][lost.argmax()])} are too large "
                "or too small for float16; use --dtype int8, which scales each row"
            )
