"""Lines of ids, cut and padded to one length. Ids follow Keras: 0 pads, 1 is unknown, words start at 2."""

from collections.abc import Iterable, Iterator

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.options.encode import EncodeOptions
from wordvec_cli.text.lines import LINE_END, UNKNOWN

PADDING_ID = 0
UNKNOWN_ID = 1
FIRST_WORD_ID = 2

_CELLS_AT_ONCE = 1 << 18


class Padder:
    """Makes a row of each line, and counts what it sees."""

    def __init__(self, length: int, options: EncodeOptions) -> None:
        self._length, self._options = length, options
        self.lines = self.cut_lines = self.tokens = self.unknown_tokens = 0

    def rows(self, blocks: Iterable[Int32s]) -> Iterator[Int32s]:
        """Matrices of ids, from the blocks that `line_ids` gives."""
        unfinished: Int32s = np.empty(0, np.int32)
        # One more than fits shows that an unfinished line is too long, however long it grows.
        kept = slice(self._length + 1) if self._options.truncate == "post" else slice(-self._length - 1, None)
        step = max(_CELLS_AT_ONCE // self._length, 1)
        for block in blocks:
            self.tokens += int(np.count_nonzero(block != LINE_END))
            self.unknown_tokens += int(np.count_nonzero(block == UNKNOWN))
            positions = np.concatenate([unfinished, block])
            ends = np.flatnonzero(positions == LINE_END)
            starts = np.append(0, ends + 1)
            starts, unfinished = starts[:-1], positions[starts[-1] :][kept]
            for first in range(0, len(ends), step):
                yield self._fit(positions, starts[first : first + step], ends[first : first + step])

    def _fit(self, positions: Int32s, starts: Int64s, ends: Int64s) -> Int32s:
        self.lines += len(ends)
        self.cut_lines += int(np.count_nonzero(ends - starts > self._length))
        sizes = np.minimum(ends - starts, self._length)[:, None]
        firsts = starts[:, None] if self._options.truncate == "post" else ends[:, None] - sizes
        places = np.arange(self._length) - (self._length - sizes) * (self._options.pad == "pre")
        filled = (places >= 0) & (places < sizes)
        found = positions[(firsts + places)[filled]]
        rows = np.full(filled.shape, PADDING_ID, np.int32)
        rows[filled] = np.where(found == UNKNOWN, UNKNOWN_ID, found + FIRST_WORD_ID)
        return rows
