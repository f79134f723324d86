"""Vectors from a truncated SVD of the positive PMI matrix (Levy, Goldberg and Dagan, 2015)."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import linalg, sparse

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.cooccurrences import Cooccurrences
from wordvec_cli.core.options.training import SvdOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.report import progress

_CELLS_PER_BAND = 1 << 18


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
    """A sparse matrix in bands of rows. SciPy multiplies on one thread, but lets others run meanwhile."""

    def __init__(self, matrix: Any, threads: int) -> None:
        cuts = np.searchsorted(matrix.indptr, np.arange(_CELLS_PER_BAND, matrix.nnz, _CELLS_PER_BAND))
        edges = np.unique([0, *cuts, matrix.shape[0]])
        self._bands = [matrix[start:stop] for start, stop in pairwise(edges)]
        self._threads = threads

    def __matmul__(self, dense: Floats) -> Floats:
        dense = np.ascontiguousarray(dense)
        return np.concatenate(list(ordered_map(lambda band: band @ dense, self._bands, self._threads)))


def _orthonormal(matrix: Floats) -> Floats:
    basis: Floats = linalg.qr(matrix, mode="economic", overwrite_a=True, check_finite=False)[0]
    return basis


def svd_vectors(pmi: Any, options: SvdOptions, threads: int) -> Floats:
    """Unit rows of U * S^exponent, by the randomised method of Halko, Martinsson and Tropp (2011)."""
    words = pmi.shape[0]
    forward, backward = _Bands(pmi, threads), _Bands(pmi.T.tocsr(), threads)
    # PMI's singular values fall slowly, so the sketch needs to be much wider than the result.
    width = min(words, math.ceil(1.5 * options.dim) + 10)
    basis = np.random.default_rng(options.seed).standard_normal((words, width), np.float32)
    with progress("factorising", options.iterations + 1, "passes") as advance:
        for _ in range(options.iterations + 1):
            basis = _orthonormal(backward @ (forward @ basis))
            advance(1)
    projected = forward @ basis
    _, singular, right = linalg.svd(linalg.qr(projected, mode="r", check_finite=False)[0][:width])
    # Directions that hold only rounding noise stay zero, as do those past the vocabulary's size.
    rank = min(options.dim, int(np.count_nonzero(singular > singular[0] * 1e-5)))
    vectors = np.zeros((words, options.dim), np.float32)
    vectors[:, :rank] = projected @ (right[:rank].T * singular[:rank] ** (options.exponent - 1))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return vectors
