"""fastText's `.bin` models, versions 11 and 12. Each word's vector is composed as fastText composes it."""

import re
import struct

import numpy as np

from wordvec_cli.core.arrays import Floats, Int64s, row_ranges
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.messages import WordvecError, tracked
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.vectors import WordVectors, all_ngram_buckets
from wordvec_cli.formats.vectors.rows import MAX_STORED_NGRAM, checked_vectors
from wordvec_cli.formats.vectors.source import Content, Source

# version, dim, model, buckets, shortest and longest n-gram, entries, words, pruned n-grams
_HEADER = struct.Struct("<4x i i 24x i i i i 12x i i 12x q")
_ENTRY = re.compile(rb"([^\0]{0,%d}+)\0(.{8})[\0\1]" % MAX_TOKEN_BYTES, re.DOTALL)
_MATRIX_HEADER = struct.Struct("<?qq")  # quantised, rows, columns
_SUPERVISED = 3
_QUANTISED = "a quantised fastText model, which is unsupported; use the .bin or .vec it was made from"


def _damaged(source: Source, cause: str) -> WordvecError:
    remedy = "get a whole copy, or use its .vec"
    return source.error(f"a damaged or unsupported fastText model ({cause}); {remedy}")


def read(source: Source, top: int | None) -> WordVectors:
    if len(source.head) < _HEADER.size:
        raise _damaged(source, "it ends in its header")
    version, dim, model, buckets, shortest, longest, entries, size, pruned = _HEADER.unpack_from(source.head)
    if version not in (11, 12):
        raise _damaged(source, f"version {version}, not 11 or 12")
    if not (dim > 0 and 0 < size <= entries and buckets >= 0 and 0 <= longest <= MAX_STORED_NGRAM):
        raise _damaged(source, "impossible sizes in its header")
    if pruned >= 0:
        raise source.error(_QUANTISED)
    source.check_shape(entries, dim)

    content = source.content()
    keys, counts, at = _read_dictionary(source, content, entries)
    stored = _read_input_matrix(source, content, at, size + buckets, dim)
    keys, counts = keys[:size][:top], counts[:size][:top]
    words = source.decode(keys, range(1, size + 1), "word")
    shortest = max(shortest, 1)
    # Version 11 recorded n-gram sizes for classifiers, but did not use them.
    if not buckets or shortest > longest or (version, model) == (11, _SUPERVISED):
        return checked_vectors(source, words, stored[: len(words)].copy(), counts=counts, unit="word")
    ngrams = (shortest, longest, stored[size:])
    matrix = _compose_all(keys, stored, *ngrams, source.threads)
    return checked_vectors(source, words, matrix, ngrams=ngrams, counts=counts, unit="word")


def _read_dictionary(source: Source, content: Content, entries: int) -> tuple[list[bytes], Int64s, int]:
    keys, counts, at = [], bytearray(), _HEADER.size
    for number in range(1, entries + 1):
        if not (entry := _ENTRY.match(content, at)):
            raise _damaged(source, f"word {number} is unreadable")
        keys.append(bytes(entry[1]))
        counts += entry[2]
        at = entry.end()
    return keys, np.frombuffer(counts, "<i8").clip(0), at


def _read_input_matrix(source: Source, content: Content, at: int, rows: int, dim: int) -> Floats:
    start = at + _MATRIX_HEADER.size
    end = start + 4 * rows * dim
    if content[at : at + 1] == b"\1":
        raise source.error(_QUANTISED)
    if len(content) < end + _MATRIX_HEADER.size:
        raise _damaged(source, "it ends early")
    _, output_rows, output_dim = _MATRIX_HEADER.unpack_from(content, end)
    if _MATRIX_HEADER.unpack_from(content, at) != (False, rows, dim) or output_dim != dim:
        raise _damaged(source, "its matrices do not fit its header")
    if len(content) < end + _MATRIX_HEADER.size + 4 * output_rows * dim:
        raise _damaged(source, "it ends early")
    return np.frombuffer(content, "<f4", rows * dim, start).reshape(rows, dim)


def _compose_all(
    keys: list[bytes], own: Floats, shortest: int, longest: int, ngrams: Floats, threads: int
) -> Floats:
    """Return for each word the mean of its own row and its n-grams' rows."""
    dim = own.shape[1]
    composed = np.empty((len(keys), dim), np.float32)
    # The file does not align its floats, and NumPy gathers opaque rows far faster than unaligned numbers.
    opaque = ngrams.view(f"V{4 * dim}")[:, 0]

    def compose(rows: slice) -> None:
        starts, buckets = all_ngram_buckets(keys[rows], shortest, longest, len(ngrams))
        order = np.argsort(-np.diff(starts))  # so that the words which have a k-th n-gram are a prefix
        starts, counts, total = starts[order], np.diff(starts)[order], own[rows][order]
        with np.errstate(all="ignore"):
            for rank in range(counts[0]):
                chosen = buckets[starts[counts > rank] + rank]
                total[: len(chosen)] += opaque[chosen].view("<f4").reshape(-1, dim)
            composed[rows][order] = total / (counts[:, None] + 1).astype(np.float32)

    parts = row_ranges(len(keys), max(dim, 64))
    list(tracked("composing", ordered_map(compose, parts, threads), "parts", len(parts)))
    return composed
