"""The documents of a corpus: where each one ends, its id and its text."""

import zlib
from array import array

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.quoting import quoted
from wordvec_cli.streams import Scratch
from wordvec_cli.text.blocks import Block


def document_ends(block: Block, is_line_end: AnyArray) -> Int64s:
    """The positions of the line ends that also end a document, among a block's bytes or its token ids."""
    ends = np.flatnonzero(is_line_end)
    return ends if block.row_ends is None else ends[block.row_ends - 1]


class Documents:
    """Collects the ids and a checksum of the blocks that are added, and their text if there is a `store`."""

    def __init__(self, id_field: str | None, store: Scratch | None = None) -> None:
        self.columns, self.checksum = [("--id", id_field)], 0
        self._id_field, self._store, self._stops = id_field, store, array("q", [0])
        self._ids: dict[str, None] = {}

    def add(self, block: Block) -> None:
        self.checksum = zlib.crc32(block.data, self.checksum)
        for row, key in enumerate(block.columns.get(self._id_field or "", ()), block.first_line):
            if not key or key in self._ids:
                fault = f"the id {quoted(key)} was used before" if key else "the id is empty"
                raise WordvecError(f"{block.label}: row {row}: {fault}; give each row its own, or omit --id")
            self._ids[key] = None
        if self._store is not None:
            stops = document_ends(block, np.frombuffer(block.data, np.uint8) == ord("\n")) + 1
            self._stops.frombytes((stops + self._store.write(block.data)).astype(np.int64).tobytes())

    def ids(self) -> list[str] | None:
        return list(self._ids) or None

    def __len__(self) -> int:
        """The number of texts that are stored."""
        return len(self._stops) - 1

    def text(self, number: int) -> str:
        """A document's text, in which NUL stands for a space inside a token, as in a block."""
        assert self._store is not None
        data = bytearray(self._stops[number + 1] - self._stops[number] - 1)
        self._store.read_into(data, self._stops[number])
        return data.decode()
