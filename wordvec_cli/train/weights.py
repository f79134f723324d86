"""Seeded random numbers, and the random start of a matrix of weights."""

import numpy as np

from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.parallel import ordered_map


def seeded(seed: int, purpose: str, *position: int) -> np.random.Generator:
    """Return a generator for this purpose and position alone, so that no state needs saving."""
    return np.random.default_rng([seed, *purpose.encode(), *position])


def kernel_key(seed: int, purpose: str, *position: int) -> int:
    return int(seeded(seed, purpose, *position).integers(2**63))


def fill_uniform(matrix: Floats, bound: float, seed: int, name: str, threads: int) -> None:
    """Fill with numbers within ±`bound` that depend on the seed, the name and the shape alone."""

    def fill(rows: slice) -> None:
        values = seeded(seed, name, rows.start).random(matrix[rows].shape, np.float32)
        values -= 0.5
        np.multiply(values, 2 * bound, out=matrix[rows])

    list(ordered_map(fill, row_ranges(*matrix.shape), threads))
