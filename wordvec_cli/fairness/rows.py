"""Linear algebra on chosen rows of a matrix, a block at a time, so that no second matrix is ever made."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Doubles, Flags, Floats, Int64s, row_ranges, unit_rows

# What is left of a unit vector below this length is rounding error, and has no direction.
NEGLIGIBLE = 1e-5

_BLOCK_VALUES = 1 << 20


def blocks(count: int, width: int) -> list[slice]:
    return row_ranges(count, width, _BLOCK_VALUES)


def filled(matrix: Floats) -> Flags:
    """Which rows are not zero."""
    return np.asarray(matrix.any(axis=1))


def unit_copy(matrix: Floats, rows: Int64s) -> Floats:
    units = np.empty((len(rows), matrix.shape[1]), np.float32)
    for part in blocks(*units.shape):
        units[part] = unit_rows(matrix[rows[part]])
    return units


def cosines(matrix: Floats, rows: Int64s, directions: Doubles) -> Doubles:
    """Each row's cosine with a unit direction, or with each of several."""
    found = np.empty((len(rows), *directions.shape[:-1]))
    for part in blocks(len(rows), matrix.shape[1]):
        found[part] = unit_rows(matrix[rows[part]]) @ directions.T
    return found


def renormalized(changed: AnyArray) -> Floats:
    """The rows at length 1, or zero where nothing is left of them."""
    sizes = np.sqrt(np.vecdot(changed, changed))[:, None]
    units = np.zeros(changed.shape, np.float32)
    np.divide(changed, sizes, out=units, where=sizes > NEGLIGIBLE)
    return units


def rewrite(units: Floats, rows: Int64s, change: Callable[[Doubles], Doubles]) -> None:
    """Apply `change` to these rows in place, and bring them back to length 1."""
    for part in blocks(len(rows), units.shape[1]):
        units[rows[part]] = renormalized(change(units[rows[part]].astype(np.float64)))


def k_means(points: Floats, count: int, seed: int, **settings: Any) -> Any:
    """Return scikit-learn's KMeans, fitted to the points."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # all points alike
        return KMeans(count, random_state=seed, **settings).fit(points)


def moments(units: Floats, rows: Int64s, weights: Doubles | None = None) -> tuple[Doubles, Doubles]:
    """The rows' mean, and the mean outer product of their offsets from it, each times its weight."""
    parts, covariance = blocks(len(rows), units.shape[1]), np.zeros((units.shape[1],) * 2)
    mean = np.sum([units[rows[part]].sum(axis=0, dtype=np.float64) for part in parts], axis=0) / len(rows)
    for part in parts:
        centred = units[rows[part]] - mean.astype(np.float32)
        covariance += centred.T @ (centred if weights is None else centred * weights[part, None].astype("f4"))
    return mean, covariance / len(rows)


def matrix_function(symmetric: Doubles, function: Callable[[Doubles], Doubles]) -> Doubles:
    """Apply `function` to the eigenvalues of a symmetric matrix."""
    values, vectors = np.linalg.eigh(symmetric)
    mapped: Doubles = (vectors * function(values)) @ vectors.T
    return mapped


def span(directions: Doubles) -> Doubles:
    """Orthonormal rows that span the same space."""
    _, sizes, basis = np.linalg.svd(directions, full_matrices=False)
    kept: Doubles = basis[sizes > NEGLIGIBLE * sizes[0]]
    return kept
