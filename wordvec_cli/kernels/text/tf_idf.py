"""TF-IDF weights of the words, and the pairs of adjacent words, of documents."""

import math

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.kernels.text.weighted_sums import Bags

SLOT_BITS = 21
_MIXER = 0x9E3779B97F4A7C15


@kernel
def weigh_terms(ids: Int32s, ends: Int64s, pair_terms: Int32s, idf: Floats, seen: Int32s, bags: Bags) -> None:
    """Fill a bag for each document with its terms, weighted by (1 + log count) x idf and scaled to length 1.

    A word's term is its id. A pair's is `pair_terms` at the pair's hash, unless that is negative. The start
    of a line counts as a word. `seen` has a zero for each term, before and after.
    """
    starts, terms, weights = bags
    used, previous = 0, LINE_END
    for document in range(len(ends)):
        first = starts[document] = used
        for at in range(ends[document - 1] + 1 if document else 0, ends[document] + 1):
            word = ids[at]
            if word >= 0:
                key = np.uint64(previous + 2) << np.uint64(32) | np.uint64(word)
                pair = pair_terms[key * np.uint64(_MIXER) >> np.uint64(64 - SLOT_BITS)]
                for term in (word, pair):
                    if term == word or (term >= 0 and previous != UNKNOWN):
                        terms[used] = term
                        used += seen[term] == 0
                        seen[term] += 1
            previous = word
        squares = 0.0
        for entry in range(first, used):
            count, seen[terms[entry]] = seen[terms[entry]], 0
            weights[entry] = idf[terms[entry]] * (1 + math.log(count) if count > 1 else 1.0)
            squares += weights[entry] ** 2
        for entry in range(first, used):
            weights[entry] /= np.float32(math.sqrt(squares))
    starts[len(ends)] = used
