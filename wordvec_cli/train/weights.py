"""Weight matrices as the kernels want them: padded, aligned, and with a seeded start."""

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.train.protocol import Weights
from wordvec_cli.train.word2vec.plan import seeded

_VALUES_AT_ONCE = 1 << 18


def _row_slices(matrix: Floats) -> list[slice]:
    step = max(1, _VALUES_AT_ONCE // matrix.shape[1])
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


def fill_uniform(matrix: Floats, bound: float, seed: int, name: str, threads: int) -> None:
    """Fill with numbers within ±`bound` that depend on the seed, the name and the shape alone."""

    def fill(rows: slice) -> None:
        values = seeded(seed, name, rows.start).random(matrix[rows].shape, np.float32)
        values -= 0.5
        np.multiply(values, 2 * bound, out=matrix[rows])

    list(ordered_map(fill, _row_slices(matrix), threads))


def all_finite(matrices: list[Floats], threads: int) -> bool:
    """Whether every weight is finite, and small enough for its square to be."""

    def check(part: Floats) -> bool:
        return bool(np.isfinite(np.einsum("ij,ij->", part, part)))

    return all(
        ordered_map(check, (whole[rows] for whole in matrices for rows in _row_slices(whole)), threads)
    )


def copy_weights(source: Weights, views: Weights) -> None:
    for name, view in views.items():
        view[...] = source[name]
