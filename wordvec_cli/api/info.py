"""Says what a file is, and what it holds."""

import dataclasses
import os
import struct
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import row_ranges
from wordvec_cli.core.limits import MAX_WORDS
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.storage import CompactRows
from wordvec_cli.formats import checkpoint, cooccurrences, vocabulary
from wordvec_cli.formats.meta import Meta, read_meta, stored_meta
from wordvec_cli.formats.tensors import TensorHeader, is_safetensors, open_container
from wordvec_cli.formats.vectors.loading import NotVectors, is_word_counts, read_source
from wordvec_cli.formats.vectors.source import Source, open_source
from wordvec_cli.streams import META_SUFFIX, PathLike, check_path, is_regular_file
from wordvec_cli.streams.temporary import temporary_copy

_SHOWN_WORDS = 10
_CONTAINER_VERSIONS = {"classifier": 1, "index": 1}


def describe_file(path: PathLike, options: ReadOptions = ReadOptions()) -> dict[str, Any]:
    """Read and check vectors, a vocabulary, co-occurrences, a checkpoint, an index, a classifier or metadata.

    The result can be written as JSON. It has "kind", figures that depend on the kind, and under "meta"
    whatever was recorded about how the file was made.
    """
    check_path(path, "path")
    with open_source(path, options) as source:
        if os.fspath(path).endswith(META_SUFFIX):
            name = os.fspath(path).removesuffix(META_SUFFIX)
            if not (meta := _meta_of(name)):
                raise source.error(f"describes {name}, which is missing; delete it, or put that file back")
            return {"kind": "description", "describes": name, "meta": meta}
        kind = stored_meta(path).get("kind") or _kind_by_content(source)
        if kind == "vectors":
            return _vectors(source)
        if is_regular_file(path):
            return _other_file(path, kind)
        # A pipe's first bytes were spent on finding its kind, so its reader gets a copy.
        with temporary_copy(source.blocks(), "piped") as copy:
            try:
                return _other_file(copy, kind)
            except WordvecError as error:
                raise WordvecError(str(error).replace(copy, source.label)) from None


def _meta_of(path: PathLike) -> Meta:
    is_vocabulary = stored_meta(path).get("kind") == vocabulary.KIND
    return vocabulary.read_vocabulary_meta(path) if is_vocabulary else read_meta(path) or {}


def _kind_by_content(source: Source) -> str:
    head = source.head
    if is_safetensors(head):
        kind = TensorHeader(head, source.label).kind
        return kind if kind in (checkpoint.KIND, *_CONTAINER_VERSIONS) else "vectors"
    if len(head) >= 16:
        word1, word2, value = struct.unpack_from("<iid", head)
        if 0 < word1 <= MAX_WORDS and 0 < word2 <= MAX_WORDS and 1e-30 < value < 1e30:
            return cooccurrences.KIND
    return vocabulary.KIND if is_word_counts(head) else "vectors"


def _vectors(source: Source) -> dict[str, Any]:
    try:
        vectors = read_source(source)
    except NotVectors as error:
        raise source.error(
            f"not vectors, a vocabulary, co-occurrences or a checkpoint: {error.cause}"
        ) from None
    blocks = (vectors.stored[rows].astype(np.float64) for rows in row_ranges(len(vectors), vectors.dim))
    norms = np.concatenate([np.sqrt(np.vecdot(block, block)) for block in blocks])
    spread = {"min": norms.min(), "median": np.median(norms), "max": norms.max()}
    facts = {"kind": "vectors", "format": source.format, "words": len(vectors), "dim": vectors.dim}
    if isinstance(vectors.stored, CompactRows):
        facts["dtype"] = vectors.stored.values.dtype.name
    if vectors.counts is not None:
        facts["counts"] = {"min": int(vectors.counts.min()), "max": int(vectors.counts.max())}
    if vectors.contexts is not None:
        facts["contexts"] = True
    if ngrams := vectors.subwords:
        lengths = {"shortest": ngrams.shortest, "longest": ngrams.longest}
        facts["ngrams"] = lengths | {"buckets": len(ngrams.stored)}
    return facts | {
        "norms": {name: float(f"{norm:.6g}") for name, norm in spread.items()},
        "zero_vectors": int((norms == 0).sum()),
        "first_words": vectors.words[:_SHOWN_WORDS],
        "meta": dict(vectors.meta),
    }


def _other_file(path: PathLike, kind: str) -> dict[str, Any]:
    """Describe any file but vectors. A kind that has no reader is known by its metadata alone."""
    meta = _meta_of(path)
    facts: dict[str, Any] = {"kind": kind}
    if kind == checkpoint.KIND:
        state, weights = checkpoint.read_checkpoint(path)
        meta = dataclasses.asdict(state)
        facts |= {
            "trainer": state.trainer,
            "epochs_done": meta.pop("epoch"),
            "rounds_done_in_next_epoch": meta.pop("round"),
            "weights": {name: "{} x {}".format(*array.shape) for name, array in weights.items()},
        }
    elif kind in _CONTAINER_VERSIONS:
        with open_container(path, kind, _CONTAINER_VERSIONS[kind]) as (_, stored):
            meta = {key: stored.pop(key) for key in ("tokenizer", "written_by", "crc32") if key in stored}
        facts |= stored
    elif kind == vocabulary.KIND:
        counted = vocabulary.read_vocabulary(path)
        facts |= {
            "words": len(counted),
            "tokens": sum(counted.counts.tolist()),
            "counts": {"min": int(counted.counts.min()), "max": int(counted.counts.max())},
            "first_words": counted.words[:_SHOWN_WORDS],
        }
    elif kind == cooccurrences.KIND and meta.get("format") != "tsv":
        records, highest, total = 0, 0, 0.0
        with cooccurrences.open_cooccurrences(path) as reader:
            for block in reader.blocks():
                records += len(block)
                highest = max(highest, int(block["word1"].max()), int(block["word2"].max()))
                total += float(block["value"].sum())
        facts |= {"records": records, "highest_word_id": highest, "total_weight": round(total, 3)}
    meta.pop("meta_version", None)
    return facts | {"meta": {key: value for key, value in meta.items() if facts.get(key) != value}}
