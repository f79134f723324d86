"""Documents as weighted bags of rows: their TF-IDF weights, and their sums."""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN

SLOT_BITS = 21
_MIXER = 0x9E3779B97F4A7C15


class Bags(NamedTuple):
    """Bag b holds the entries from `starts[b]` up to `starts[b + 1]`. Negative rows are skipped."""

    starts: Int64s
    rows: Int32s
    weights: Floats

    def part(self, bags: slice) -> "Bags":
        return self._replace(starts=self.starts[bags.start : bags.stop + 1])


@kernel
def _add_bags(bags: Bags, matrix: Floats, sums: Floats, totals: Doubles) -> None:
    starts, rows, weights = bags
    for bag in range(len(starts) - 1):
        for entry in range(starts[bag], starts[bag + 1]):
            row, weight = rows[np.uint64(entry)], weights[np.uint64(entry)]
            if row >= 0:
                totals[bag] += weight
                for column in range(sums.shape[1]):
                    sums[bag, column] += weight * matrix[np.uint64(row), column]


def add_bags(bags: Bags, matrix: Floats, sums: Floats) -> Doubles:
    """Add each bag's weighted rows of `matrix` to its row of `sums`. Return the bags' total weights."""
    view, totals = matrix.view(), np.zeros(len(sums))
    view.flags.writeable = False  # like a mapped file, so that one compiled kernel serves both
    _add_bags(bags, view, sums, totals)
    return totals


@kernel
def find_pairs(ids: Int32s, pair_terms: Int32s, terms: Int32s) -> None:
    """Give each token two terms: its word, and `pair_terms` at the hash of it and the word before.

    A negative term is none. The start of a line counts as a word. In a loop this short, cache misses overlap.
    """
    previous = LINE_END
    for at, word in enumerate(ids):
        key = np.uint64(previous + 2) << np.uint64(32) | np.uint64(word)
        pair = pair_terms[key * np.uint64(_MIXER) >> np.uint64(64 - SLOT_BITS)]
        terms[2 * at], terms[2 * at + 1] = word, pair if (word >= 0) & (previous != UNKNOWN) else -1
        previous = word


@kernel
def weigh_terms(ends: Int64s, idf: Floats, seen: Int32s, bags: Bags) -> None:
    """Reduce each document's terms in place to distinct ones, weighted (1 + log count) x idf at length 1.

    `seen` has a zero for each term and a one at the end, which the term -1 reaches.
    """
    starts, terms, weights = bags
    used = 0
    for document in range(len(ends)):
        first = starts[document] = used
        for at in range(2 * ends[document - 1] + 2 if document else 0, 2 * ends[document]):
            found = terms[np.uint64(used)] = max(terms[np.uint64(at)], -1)
            used += seen[found] == 0
            seen[found] += 1
        squares = np.float32(0)
        for entry in range(np.uint64(first), np.uint64(used)):
            term = np.uint64(terms[entry])
            weights[entry] = idf[term] * (1 + math.log(seen[term])) if seen[term] > 1 else idf[term]
            squares += weights[entry] ** 2
            seen[term] = 0
        scale = np.float32(1 / math.sqrt(max(float(squares), 1e-30)))
        for entry in range(np.uint64(first), np.uint64(used)):
            weights[entry] *= scale
    starts[len(ends)] = used
