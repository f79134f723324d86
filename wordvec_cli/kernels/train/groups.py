"""For a worker that holds one group of words: copying rows into its own order."""

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s
from wordvec_cli.kernels.jit import kernel


@kernel
def copy_rows(words: Int32s, values: Floats, places: Int32s, out: Floats) -> None:
    """Copy each word's row to its place in `out`, unless that is -1."""
    for at in range(len(words)):
        place = places[np.uint32(words[at])]
        if place >= 0:
            for column in range(out.shape[1]):
                out[np.uint32(place), np.uint64(column)] = values[np.uint64(at), np.uint64(column)]
