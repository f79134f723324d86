"""Matrix products and copies of rows. Unlike BLAS, they add in the same order everywhere. Rows are padded."""

import numpy as np

from wordvec_cli.core.arrays import LANES, Floats, Int32s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.simd import lanes
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.text.bags import Bags

_ROWS_AHEAD = 6


@kernel
def add_sums(groups: Bags, source: Floats, factors: Floats, out: Floats) -> None:
    """Add to each row of `out` its factor times the weighted sum of its group's rows of `source`."""
    starts, members, weights = groups
    for group in range(len(out)):
        for at in range(starts[group], starts[group + 1]):
            later = min(at + _ROWS_AHEAD, len(members) - 1)
            member, coming = lanes.row(source, (members[at], members[later]))
            own, factor = lanes.row(out, group), factors[group] * weights[at]
            for column in range(0, out.shape[1], LANES):
                keep_rolled()
                prefetch(coming, column)
                lanes.add_product(own, column, lanes.load(member, column), factor)


@kernel
def multiply_matrices(left: Floats, right: Floats, out: Floats) -> None:
    """`out = left[:, :len(right)] @ right`, eight rows at a time."""
    last = len(out) - 1
    for first in range(0, len(out), 8):
        rows = (first, min(first + 1, last), min(first + 2, last), min(first + 3, last))
        more = (min(first + 4, last), min(first + 5, last), min(first + 6, last), min(first + 7, last))
        a, b, c, d, e, f, g, h = lanes.row(left, rows + more)
        for column in range(0, out.shape[1], lanes.REGISTER):
            sums = lanes.splat_register((0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
            for k in range(len(right)):
                keep_rolled()
                factors = (a[k], b[k], c[k], d[k], e[k], f[k], g[k], h[k])
                sums = lanes.fma(factors, lanes.load_register(lanes.row(right, k), column), sums)
            lanes.store(lanes.row(out, rows + more), column, sums)


@kernel
def copy_rows(words: Int32s, values: Floats, places: Int32s, out: Floats) -> None:
    """Copy each word's row to its place in `out`, unless that is -1."""
    for at in range(len(words)):
        place = places[np.uint32(words[at])]
        if place >= 0:
            for column in range(out.shape[1]):
                out[np.uint32(place), np.uint64(column)] = values[np.uint64(at), np.uint64(column)]
