"""What padded ids are written as: text, one-hot rows or vectors."""

from collections.abc import Iterable, Iterator

import numpy as np

from wordvec_cli.core.arrays import Bytes, Floats, Int32s
from wordvec_cli.text.lines import LINE_END, Detokenizer, join_text
from wordvec_cli.text.padding import FIRST_WORD_ID, PADDING_ID, UNKNOWN_ID


def id_lines(matrices: Iterable[Int32s], classes: int) -> Iterator[bytes]:
    """A line of decimal ids for each row."""
    spell = Detokenizer("".join(f"{number} " for number in range(classes)).encode())
    ended = (np.pad(rows, ((0, 0), (0, 1)), constant_values=LINE_END) for rows in matrices)
    return join_text(spell(rows.ravel()) for rows in ended)


def one_hot(ids: Int32s, classes: int) -> Bytes:
    """Padding stays all zeros, so that it needs no mask."""
    rows = np.zeros((len(ids), classes), np.uint8)
    rows[np.arange(len(ids)), ids] = ids != PADDING_ID
    return rows


class Embedding:
    """The vector of each id. It stands for the words' matrix with two more rows on top, but copies none."""

    def __init__(self, matrix: Floats, unknown_vector: str) -> None:
        self._matrix = matrix
        self._unknown = matrix.mean(axis=0, dtype=np.float64) if unknown_vector == "mean" else 0
        self.dim = int(matrix.shape[1])

    def __call__(self, ids: Int32s) -> Floats:
        rows: Floats = self._matrix[np.maximum(ids - FIRST_WORD_ID, 0)]
        rows[ids == PADDING_ID] = 0
        rows[ids == UNKNOWN_ID] = self._unknown
        return rows
