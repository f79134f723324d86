"""Vectors from a truncated SVD of the positive PMI matrix (Levy, Goldberg and Dagan, 2015)."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from wordvec_cli.core.arrays import Cooccurrences, Doubles, Floats, row_ranges
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import WordvecError, log, tracked
from wordvec_cli.core.options.training import SvdOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.streams import PathLike
from wordvec_cli.train.export import warn_of_untrained

_CELLS_PER_BAND = 1 << 18
_ROUNDING_NOISE = 1e-6  # as a share of the largest singular value


def factorise(path: PathLike, vocabulary: Vocabulary, options: SvdOptions, threads: int) -> WordVectors:
    require_memory(6 * len(vocabulary) * options.dim, "the decomposition", "lower --dim, or use fewer words")
    with open_cooccurrences(path, vocabulary) as reader:
        pmi = positive_pmi(reader.blocks(), len(vocabulary), options)
    if not pmi.nnz:
        raise WordvecError(f"{reader.label}: no pair has a positive PMI; lower --shift, or count more text")
    log.info(f"factorising {pmi.nnz:,} positive cells of {len(vocabulary):,} words")
    with threadpool_limits(1):  # BLAS rounds differently at each thread count
        matrix = svd_vectors(pmi, options, threads)
    warn_of_untrained(vocabulary.words, np.count_nonzero(matrix, axis=1) == 0, "zero")
    return WordVectors(vocabulary.words, matrix, counts=vocabulary.counts)


def positive_pmi(blocks: Iterable[Cooccurrences], words: int, options: SvdOptions) -> Any:
    """max(0, log(X[w, c] * sum(n_c^s) / (n_w * n_c^s)) - log(shift)), as a sparse float32 matrix."""
    parts = [(block["word1"] - 1, block["word2"] - 1, block["value"].copy()) for block in blocks]
    rows, columns, values = (np.concatenate(field) for field in zip(*parts, strict=True))
    del parts
    counts = sparse.csr_array((values, (rows, columns)), shape=(words, words))
    del rows, columns, values
    contexts = counts.sum(axis=0) ** options.smoothing
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    counts.data /= (contexts * options.shift / contexts.sum())[counts.indices]
    counts.data = np.log(np.maximum(counts.data, 1)).astype(np.float32)
    counts.eliminate_zeros()
    return counts


class _Bands:
    """A sparse matrix cut into bands of rows, so that threads can share SciPy's one-threaded product."""

    def __init__(self, matrix: Any, threads: int) -> None:
        cuts = np.searchsorted(matrix.indptr, np.arange(_CELLS_PER_BAND, matrix.nnz, _CELLS_PER_BAND))
        edges = np.unique([0, *cuts, matrix.shape[0]])
        self._bands = [matrix[start:stop] for start, stop in pairwise(edges)]
        self._threads = threads

    def __matmul__(self, dense: Floats) -> Floats:
        dense = np.ascontiguousarray(dense)
        return np.concatenate(list(ordered_map(lambda band: band @ dense, self._bands, self._threads)))


def _left_vectors(tall: Floats, exponent: float, threads: int) -> Floats:
    """Replace a matrix by U * S^exponent of its SVD. Work on a few rows at a time lets Ctrl-C through."""
    parts, gram = row_ranges(len(tall), tall.shape[1], 1 << 20), np.zeros((tall.shape[1],) * 2)

    def products(part: slice) -> Doubles:
        rows = tall[part].astype(np.float64)
        return rows.T @ rows

    for product in ordered_map(products, parts, threads):
        gram += product
    squares, right = np.linalg.eigh(gram)
    singular, right = np.sqrt(squares[::-1].clip(0)), right[:, ::-1]
    is_real = singular > singular[0] * _ROUNDING_NOISE  # other directions become zeros
    scales = np.power(singular, exponent - 1, where=is_real, out=np.zeros(len(gram)))
    rotation = (right * scales).astype(np.float32)
    rotated = ordered_map(lambda part: tall[part] @ rotation, parts, threads)
    for part, rows in zip(parts, rotated, strict=True):
        tall[part] = rows
    return tall


def svd_vectors(pmi: Any, options: SvdOptions, threads: int) -> Floats:
    """Unit rows of U * S^exponent, by the randomised method of Halko, Martinsson and Tropp (2011)."""
    words = pmi.shape[0]
    forward, backward = _Bands(pmi, threads), _Bands(pmi.T.tocsr(), threads)
    # PMI's singular values fall slowly, so the sketch needs to be much wider than the result.
    width = min(words, math.ceil(1.5 * options.dim) + 10)
    basis = np.random.default_rng(options.seed).standard_normal((words, width), np.float32)
    for _ in tracked("factorising", range(options.iterations + 1), "passes"):
        basis = _left_vectors(backward @ (forward @ basis), 0, threads)
    vectors = np.zeros((words, options.dim), np.float32)  # dimensions past the vocabulary's size stay zero
    vectors[:, :width] = _left_vectors(forward @ basis, options.exponent, threads)[:, : options.dim]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return vectors
