"""Rotates one set of vectors onto another: orthogonal Procrustes (Schönemann, 1966)."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.core.arrays import Doubles, Floats, Int64s, row_ranges
from wordvec_cli.core.compact import Rows
from wordvec_cli.core.parallel import ordered_map

_HELD_OUT_SHARE = 10  # one source word in this many
_MOST_HELD_OUT = 1000


class Fit(NamedTuple):
    """`precision` is the share of `held_out` words that found their partner, or None if there were none."""

    rotation: Floats
    held_out: int
    precision: float | None


def with_direction(source: Rows, target: Rows, anchors: Int64s) -> Int64s:
    """The anchors, each a row of the source and one of the target, where neither vector is zero."""
    parts = (anchors[part] for part in row_ranges(len(anchors), target.shape[1]))
    kept = [some[source[some[:, 0]].any(axis=1) & target[some[:, 1]].any(axis=1)] for some in parts]
    return np.concatenate([anchors[:0], *kept])


def fit_rotation(source: Rows, target: Rows, anchors: Int64s, threads: int) -> Fit:
    """Score a fit without some of the source words, then fit on all. The caller holds BLAS to one thread."""
    words = np.unique(anchors[:, 0])
    count = min(len(words) // _HELD_OUT_SHARE, _MOST_HELD_OUT)
    held_words = np.sort(np.random.default_rng(0).permutation(words)[:count])
    is_held = np.isin(anchors[:, 0], held_words)
    fitted, held = (_cross_products(source, target, anchors[some]) for some in (~is_held, is_held))
    precision = None
    if count:
        moved = unit_rows(source[held_words]) @ _nearest_rotation(fitted)
        found = zip(held_words.tolist(), _nearest_rows(moved, target, threads).tolist(), strict=True)
        precision = len(set(found) & set(map(tuple, anchors[is_held].tolist()))) / count
    return Fit(_nearest_rotation(fitted + held), count, precision)


def rotated(rows: Rows, rotation: Floats, threads: int) -> Floats:
    result = np.empty((len(rows), rotation.shape[1]), np.float32)

    def turn(part: slice) -> None:
        with np.errstate(over="ignore", invalid="ignore"):  # the writer names such a word
            np.matmul(rows[part], rotation, out=result[part])

    list(ordered_map(turn, row_ranges(*result.shape), threads))
    return result


def _cross_products(source: Rows, target: Rows, anchors: Int64s) -> Doubles:
    """Of unit vectors, so that each anchor counts the same."""
    total = np.zeros((source.shape[1], target.shape[1]))
    for part in row_ranges(len(anchors), target.shape[1]):
        total += unit_rows(source[anchors[part, 0]]).T @ unit_rows(target[anchors[part, 1]])
    return total


def _nearest_rotation(cross_products: Doubles) -> Floats:
    left, _, right = np.linalg.svd(cross_products, full_matrices=False)
    rotation: Floats = (left @ right).astype(np.float32)
    return rotation


def _nearest_rows(queries: Floats, target: Rows, threads: int) -> Int64s:
    def best_in(part: slice) -> tuple[Floats, Int64s]:
        cosines = queries @ unit_rows(target[part]).T
        return cosines.max(axis=1), cosines.argmax(axis=1) + part.start

    best, nearest = np.full(len(queries), -np.inf, np.float32), np.zeros(len(queries), np.int64)
    parts = row_ranges(len(target), max(len(queries), target.shape[1]), 1 << 20)
    for cosines, rows in ordered_map(best_in, parts, threads):
        nearest[cosines > best] = rows[cosines > best]
        np.maximum(best, cosines, out=best)
    return nearest
