"""Sums of rows by era, for many shuffles of the eras."""

import numpy as np

from wordvec_cli.core.arrays import LANES, Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.simd.lanes import first_lane, fma, load, row, splat, total

STRIP = 3 * LANES  # columns that are summed at once, in registers


@kernel
def sum_by_era(
    rows: Floats, scalars: Doubles, orders: Int32s, starts: Int64s, members: Int32s, out: Doubles
) -> None:
    """Add up the groups of each era in each shuffle, at a cost that hardly depends on the number of eras.

    In shuffle s, era e has the groups `orders[s, starts[e] : starts[e + 1]]`. `out[:, e, s]` gets the
    squared length of the sum of their `rows`, whose width is a multiple of STRIP, and the sums of their two
    `scalars`. The first of those is 0 for a group that adds nothing. `members` is scratch.
    """
    for shuffle in range(len(orders)):
        for era in range(len(starts) - 1):
            count, first, second = np.uint64(0), 0.0, 0.0
            for at in range(starts[era], starts[era + 1]):
                members[count] = group = np.uint32(orders[shuffle, np.uint64(at)])
                first, second = first + scalars[group, 0], second + scalars[group, 1]
                count += np.uint64(scalars[group, 0] != 0)
            squares = splat(0.0)
            for column in range(0, rows.shape[1], STRIP):
                a = b = c = splat(0.0)
                for at in range(count):
                    own = row(rows, members[at])
                    a = a + load(own, column)
                    b = b + load(own, column + LANES)
                    c = c + load(own, column + 2 * LANES)
                squares = fma(a, a, fma(b, b, fma(c, c, squares)))
            out[0, era, shuffle] = first_lane(total(squares))
            out[1, era, shuffle], out[2, era, shuffle] = first, second
