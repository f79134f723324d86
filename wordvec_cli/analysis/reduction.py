"""Fewer dimensions, by principal components."""

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, row_ranges
from wordvec_cli.core.compact import Rows


def principal_axes(matrix: Rows, dim: int) -> tuple[Doubles, float]:
    """A column for each of the `dim` strongest axes, and the share of the squared lengths that they keep.

    The rows are not centred, since cosines are taken about the origin: with every axis, none would change.
    """
    moments = np.zeros((matrix.shape[1],) * 2)
    for rows in row_ranges(*matrix.shape):
        block = matrix[rows].astype(np.float64)
        moments += block.T @ block
    strengths, axes = np.linalg.eigh(moments)
    strongest = axes[:, ::-1][:, :dim]
    signs = np.sign(strongest[np.abs(strongest).argmax(axis=0), np.arange(dim)])  # LAPACK's are arbitrary
    return strongest * signs, float(strengths[-dim:].sum() / (strengths.sum() or 1))


def projected(matrix: Rows, axes: Doubles) -> Floats:
    reduced = np.empty((len(matrix), axes.shape[1]), np.float32)
    for rows in row_ranges(*matrix.shape):
        with np.errstate(over="ignore"):  # infinities are reported on saving, with their word
            reduced[rows] = matrix[rows] @ axes
    return reduced
