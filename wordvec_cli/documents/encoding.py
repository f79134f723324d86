"""Turns lines into rows of ids of one length. As in Keras, 0 pads, 1 is unknown, and words start at 2."""

from collections.abc import Iterable, Iterator

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, Int32s, Int64s
from wordvec_cli.core.messages import log
from wordvec_cli.core.options.documents import EncodeOptions
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.documents.embedding import document_ids, warn_of_unknown_tokens
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import Tokens, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.word_table import Detokenizer, join_text, split_words

PADDING_ID = 0
UNKNOWN_ID = 1
FIRST_WORD_ID = 2

_CELLS_AT_ONCE = 1 << 18


def line_ids(sources: Sources, words: list[str], per_row: bool = False) -> Iterator[Int32s]:
    """Yield each token's position in `words`, or UNKNOWN, with LINE_END after every line or row."""
    positions = {word: position for position, word in reversed(list(enumerate(words)))}

    def look_up(tokens: Tokens) -> tuple[Block, Int32s, int]:
        spelled = split_words(tokens.spelled)[:-1]
        found = np.array([*(positions.get(word, UNKNOWN) for word in spelled), LINE_END], np.int32)
        capitals = [at for at in np.flatnonzero(found == UNKNOWN) if lower_case(spelled[at]) in positions]
        ids = document_ids(tokens) if per_row else tokens.ids
        return tokens.block, found[ids], int(tokens.counts[capitals].sum())

    is_uneven, totals = False, np.zeros(3, np.int64)
    for block, ids, capitals in scan(sources, look_up):
        is_uneven |= block.row_ends is not None and int((ids == LINE_END).sum()) > len(block.row_ends)
        totals += np.array([(ids != LINE_END).sum(), (ids == UNKNOWN).sum(), capitals])
        yield ids
    warn_of_unknown_tokens(sources.label, totals)
    if is_uneven:
        log.warning(
            f"{sources.label}: some rows hold several lines or fields, and each of those is encoded alone, "
            "so the output's rows will not match the table's; give --per-row"
        )


class Padder:
    """Cuts or pads each line to one length, and counts the lines and tokens."""

    def __init__(self, length: int, options: EncodeOptions) -> None:
        self._length, self._options = length, options
        self.lines = self.cut_lines = self.tokens = self.unknown_tokens = 0

    def rows(self, blocks: Iterable[Int32s]) -> Iterator[Int32s]:
        """Matrices of ids, from the blocks that `line_ids` gives."""
        unfinished: Int32s = np.empty(0, np.int32)
        # Of an unfinished line, one id more than fits is enough to tell later that it was cut.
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


def id_lines(matrices: Iterable[Int32s], classes: int) -> Iterator[bytes]:
    """A line of decimal ids for each row."""
    spell = Detokenizer("".join(f"{number} " for number in range(classes)).encode())
    ended = (np.pad(rows, ((0, 0), (0, 1)), constant_values=LINE_END) for rows in matrices)
    return join_text(spell(rows.ravel()) for rows in ended)


class Encoder:
    """Turns ids into what `--as` asks for. `matrix` has the vectors of the words, if there are any."""

    def __init__(self, words: int, matrix: Floats | None, options: EncodeOptions) -> None:
        self.ids, self._matrix, self._form = FIRST_WORD_ID + words, matrix, options.form
        is_zero = options.unknown_vector == "zero"
        self._unknown = 0 if matrix is None or is_zero else matrix.mean(axis=0, dtype=np.float64)

    def __call__(self, ids: Int32s) -> AnyArray:
        if self._form != "one-hot":
            return self.vectors(ids) if self._form == "vectors" else ids
        rows = np.zeros((len(ids), self.ids), np.uint8)
        rows[np.arange(len(ids)), ids] = ids != PADDING_ID  # all zeros, so that padding needs no mask
        return rows

    def vectors(self, ids: AnyArray) -> Floats:
        """Look up each id's vector, without a copy of the matrix that has rows for ids 0 and 1."""
        assert self._matrix is not None
        rows: Floats = self._matrix[np.maximum(ids - FIRST_WORD_ID, 0)]
        rows[ids == PADDING_ID] = 0
        rows[ids == UNKNOWN_ID] = self._unknown
        return rows
