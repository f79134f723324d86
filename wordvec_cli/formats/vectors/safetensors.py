"""Vectors in a safetensors file, which opens by memory mapping and can keep n-grams."""

import json
import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.core.version import VERSION
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.tensors import Layout, damaged, map_tensors, read_layout, write_tensors
from wordvec_cli.formats.vectors.header import Detected
from wordvec_cli.formats.vectors.rows import MAX_STORED_NGRAM, checked_vectors
from wordvec_cli.formats.vectors.source import Source

FORMAT_VERSION = 1


def read(source: Source, found: Detected, meta: Meta, top: int | None) -> Vectors:
    layout = read_layout(source.head, source.label)
    meta = _check_layout(source, layout)
    arrays = map_tensors(layout, source.content(), source.label)
    matrix = arrays["vectors"]
    try:
        words = str(arrays["words"].data, "utf-8").split("\n")
    except UnicodeError:
        raise damaged(source.label) from None
    if len(words) != len(matrix):
        raise damaged(source.label)
    ngrams = None
    if "ngrams" in arrays:
        sizes = re.fullmatch(r"([0-9]{1,3})-([0-9]{1,3})", layout.metadata.get("subwords", ""))
        if not sizes or not 1 <= int(sizes[1]) <= int(sizes[2]) <= MAX_STORED_NGRAM:
            raise damaged(source.label)
        ngrams = (int(sizes[1]), int(sizes[2]), arrays["ngrams"])
    return replace(checked_vectors(source, words[:top], matrix[:top], ngrams=ngrams), meta=meta)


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
    try:
        if int(layout.metadata["format_version"]) > FORMAT_VERSION:
            raise source.error("written by a newer wordvec; upgrade to read it")
        meta = json.loads(layout.metadata["meta"])
        vectors, words = layout.tensors["vectors"], layout.tensors["words"]
        ngrams = layout.tensors.get("ngrams", vectors)
        (rows, dim), (buckets, ngram_dim), (_,) = vectors.shape, ngrams.shape, words.shape
    except (KeyError, ValueError, RecursionError):
        raise damaged(source.label) from None
    source.check_shape(rows, dim)
    types = (vectors.dtype, ngrams.dtype, words.dtype)
    known = layout.tensors.keys() <= {"vectors", "ngrams", "words"}
    if not (
        known and isinstance(meta, dict) and types == ("F32", "F32", "U8") and buckets and ngram_dim == dim
    ):
        raise damaged(source.label)
    return meta


def write(stream: BinaryIO, keys: list[bytes], vectors: Vectors, options: WriteOptions, threads: int) -> None:
    metadata = {
        "kind": "vectors",
        "format_version": str(FORMAT_VERSION),
        "written_by": f"wordvec {VERSION}",
        "meta": json.dumps(dict(vectors.meta), sort_keys=True),
    }
    arrays: dict[str, AnyArray] = {"vectors": vectors.matrix}
    if subwords := vectors.subwords:
        metadata["subwords"] = f"{subwords.shortest}-{subwords.longest}"
        arrays["ngrams"] = np.asarray(subwords.matrix, np.float32)
    arrays["words"] = np.frombuffer(b"\n".join(keys), np.uint8)
    write_tensors(stream, arrays, metadata)
