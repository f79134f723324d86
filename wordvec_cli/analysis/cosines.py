"""Cosines with every row of a matrix, which is read as it is stored and never copied."""

import os

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.core.arrays import AnyArray, Floats, Int64s, row_ranges
from wordvec_cli.core.compact import stored_values
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.mapped import check_unchanged
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vectors import WordVectors

_BLOCK_VALUES = 128 << 10  # stays in a core's cache between its lengths and its dot products
_PRODUCT_VALUES = 1 << 20
_SHARE_VALUES = 4 << 20  # the least that is worth a thread
_SAFE_SQUARES = 1e-30, 1e30  # outside these, float32 sums lose digits or overflow


class Candidates:
    """The rows that may be answers: the first `top` of some vectors. `targets` are unit vectors."""

    def __init__(self, vectors: WordVectors, top: int | None, threads: int | None) -> None:
        self.vectors, self._threads = vectors, threads
        self._matrix = stored_values(vectors.stored)[:top]
        self._squares: Floats | None = None

    def __len__(self) -> int:
        return len(self._matrix)

    def exact(self, targets: Floats) -> Floats:
        """Return each target's cosine with every row. BLAS would round differently at each thread count."""
        matrix, measured = self._matrix, self._squares is not None
        squares = np.empty(len(matrix), np.float32) if self._squares is None else self._squares
        cosines = np.empty((len(targets), len(matrix)), np.float32)
        blocks = row_ranges(len(matrix), self.vectors.dim, _BLOCK_VALUES)
        # Looking up a container's quota, as `thread_count` does, would take longer than one query's scan.
        threads = min(self._threads or os.cpu_count() or 1, 1 + matrix.size // _SHARE_VALUES)

        def scan(share: int) -> None:
            first, last = (len(blocks) * edge // threads for edge in (share, share + 1))
            with np.errstate(all="ignore"):
                for block in blocks[first:last]:
                    rows = _wide(matrix[block])
                    if not measured:
                        np.vecdot(rows, rows, out=squares[block])
                    np.vecdot(targets[:, None], rows, out=cosines[:, block])

        check_unchanged(matrix)
        list(ordered_map(scan, range(threads), threads) if threads > 1 else map(scan, [0]))
        self._squares = squares
        return self._divided(cosines, targets, squares, None)

    def exact_at(self, targets: Floats, chosen: Int64s) -> Floats:
        """Return the cosines with the `chosen` rows, equal to the bit to those of `exact`."""
        cosines = np.empty((len(targets), len(chosen)), np.float32)
        squares = np.empty(len(chosen), np.float32)
        with np.errstate(all="ignore"):
            for block in row_ranges(len(chosen), self.vectors.dim):
                rows = _wide(self._matrix[chosen[block]])
                np.vecdot(rows, rows, out=squares[block])
                np.vecdot(targets[:, None], rows, out=cosines[:, block])
        return self._divided(cosines, targets, squares, chosen)

    def rough(self, targets: Floats) -> Floats:
        """Return the cosines by a matrix product, which is far quicker but whose last digits may vary."""
        from threadpoolctl import threadpool_limits

        if self._squares is None:
            self.exact(targets[:0])
        assert self._squares is not None
        check_unchanged(self._matrix)
        cosines = np.empty((len(targets), len(self)), np.float32)
        with threadpool_limits(self._threads), np.errstate(all="ignore"):
            for block in row_ranges(len(self), self.vectors.dim, _PRODUCT_VALUES):
                np.matmul(targets, _wide(self._matrix[block]).T, out=cosines[:, block])
        return self._divided(cosines, targets, self._squares, None)

    def _divided(self, dots: Floats, targets: Floats, squares: Floats, chosen: Int64s | None) -> Floats:
        """Turn dot products into cosines. Very long and very short rows are computed again, in float64."""
        check_unchanged(self._matrix)
        safe = (squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])
        dots /= np.sqrt(np.where(safe, squares, np.float32(1)))
        unsafe = np.flatnonzero(~safe)
        for block in row_ranges(len(unsafe), self.vectors.dim):
            places = unsafe[block] if chosen is None else chosen[unsafe[block]]
            rows = _wide(self._matrix[places])
            if not (finite := np.isfinite(rows).all(axis=1)).all():
                word = self.vectors.words[places[finite.argmin()]]
                raise WordvecError(f"{self.vectors.name}: a value of {quoted(word)} is not a finite float32")
            dots[:, unsafe[block]] = np.vecdot(targets[:, None], unit_rows(rows))
        return dots


def _wide(rows: AnyArray) -> Floats:
    return np.ascontiguousarray(rows, np.float32)
