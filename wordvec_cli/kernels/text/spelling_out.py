"""From ids back to text."""

import numpy as np

from wordvec_cli.core.arrays import Bytes, Int32s, Int64s
from wordvec_cli.kernels.jit import kernel

_NEWLINE, _SPACE = 10, 32


@kernel
def spell_out(ids: Int32s, pool: Bytes, starts: Int64s, out: Bytes) -> int:
    """Write lines of single-spaced words, as if in the middle of a line. Return the bytes written."""
    written, in_line = 0, True
    for word in ids:
        if word < 0 or in_line:
            out[written] = _NEWLINE if word < 0 else _SPACE
            written += 1
        in_line = word >= 0
        if in_line:
            for offset in range(starts[word], starts[word + 1] - 1):
                out[np.uint64(written)] = pool[np.uint64(offset)]
                written += 1
    return written
