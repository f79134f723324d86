"""Weighted sums of a matrix's rows."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import kernel


class Bags(NamedTuple):
    """Bag b holds the entries from `starts[b]` up to `starts[b + 1]`. Negative rows are skipped."""

    starts: Int64s
    rows: Int32s
    weights: Floats


@kernel
def add_bags(bags: Bags, matrix: Floats, sums: Floats, totals: Doubles) -> None:
    """Add each bag's weighted rows to its row of `sums`, and their weights to its total."""
    starts, rows, weights = bags
    for bag in range(len(starts) - 1):
        for entry in range(starts[bag], starts[bag + 1]):
            row, weight = rows[np.uint64(entry)], weights[np.uint64(entry)]
            if row >= 0:
                totals[bag] += weight
                for column in range(sums.shape[1]):
                    sums[bag, column] += weight * matrix[np.uint64(row), column]
