"""Lengths and cosines. A zero vector has cosine 0 with everything."""

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, Int64s

COSMUL_EPSILON = 1e-6  # gensim's, so that scores agree


def unit_rows(rows: AnyArray) -> Floats:
    """Return a copy with each row at length 1. It uses float64, so that no square overflows or vanishes."""
    wide = rows.astype(np.float64)
    lengths = np.sqrt(np.vecdot(wide, wide))[..., None]
    np.divide(wide, lengths, out=wide, where=lengths > 0)
    return wide.astype(np.float32)


def shifted(cosines: Floats) -> Floats:
    """Map cosines to the range 0 to 1, as 3CosMul needs them."""
    return np.maximum((cosines + 1) / 2, 0)


def best_first(scores: AnyArray, among: Int64s, count: int) -> Int64s:
    """Return the `count` places `among` these that score highest. Ties go to the earlier one."""
    if count < len(among):
        among = among[scores[among] >= np.partition(scores[among], -count)[-count]]
    return among[np.argsort(-scores[among], kind="stable")[:count]]
