"""Some of a matrix's rows, as they pass between tasks and lie in the shared folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvec_cli.backends.dask.shared import new_file
from wordvec_cli.core.arrays import Floats, Int32s, aligned_zeros
from wordvec_cli.kernels.train.groups import copy_rows
from wordvec_cli.streams import reporting


class RowShard(NamedTuple):
    """A tuple, so that Dask sees its size."""

    words: Int32s
    values: Floats


def places_of(words: Int32s, vocabulary_size: int) -> Int32s:
    """Each word's position in `words`, or -1."""
    places = np.full(vocabulary_size, -1, np.int32)
    places[words] = np.arange(len(words), dtype=np.int32)
    return places


def collect(words: Int32s, parts: list[RowShard], vocabulary_size: int) -> RowShard:
    """A new, aligned copy of the rows of `words`, each of which is in one of `parts`."""
    places, values = places_of(words, vocabulary_size), aligned_zeros((len(words), parts[0].values.shape[1]))
    for part in parts:
        copy_rows(*part, places, values)
    return RowShard(words, values)


@dataclass(frozen=True)
class SavedRows:
    path: str
    count: int
    width: int

    def mapped(self) -> RowShard:
        """A reader then fetches only the pages that hold its rows."""
        with reporting(self.path, "read a temporary file"):
            # Copy-on-write, since kernels would compile again for a read-only array.
            cells = np.asarray(np.memmap(self.path, np.int32, "c"))
        return RowShard(
            cells[: self.count], cells[self.count :].view(np.float32).reshape(self.count, self.width)
        )


def save_rows(rows: RowShard, folder: str) -> SavedRows:
    with new_file(folder) as file:
        file.write(rows.words.data)
        file.write(rows.values.data)
    return SavedRows(file.name, *rows.values.shape)


def load_into(matrix: Floats, parts: Iterable[SavedRows]) -> None:
    for part in parts:
        words, values = part.mapped()
        matrix[words] = values
