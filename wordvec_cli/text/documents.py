"""What is kept of a corpus's lines or rows as they go by: their ids, a checksum, and perhaps their text."""

import zlib
from array import array

import numpy as np

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.quoting import quoted
from wordvec_cli.streams import Scratch
from wordvec_cli.text.blocks import Block


class Documents:
    """Give it each block in order. The text is kept only if there is a `store` for it."""

    def __init__(self, store: Scratch | None = None) -> None:
        self._store, self._stops = store, array("q", [0])
        self._keys: dict[str, None] = {}
        self.checksum = 0

    def add(self, block: Block) -> None:
        self.checksum = zlib.crc32(block.data, self.checksum)
        for row, key in enumerate(block.keys or (), block.first_line):
            if not key or key in self._keys:
                fault = f"the id {quoted(key)} was used before" if key else "the id is empty"
                raise WordvecError(f"{block.label}: row {row}: {fault}; give each row its own, or omit --id")
            self._keys[key] = None
        if self._store is not None:
            stops = np.flatnonzero(np.frombuffer(block.data, np.uint8) == ord("\n")) + 1
            stops = stops if block.row_ends is None else stops[block.row_ends - 1]
            self._stops.frombytes((stops + self._store.write(block.data)).astype(np.int64).tobytes())

    def keys(self) -> list[str] | None:
        return list(self._keys) or None

    def __len__(self) -> int:
        """How many texts are kept."""
        return len(self._stops) - 1

    def data(self, number: int) -> bytes:
        """A document as its block held it, with the last line end."""
        assert self._store is not None
        data = bytearray(self._stops[number + 1] - self._stops[number])
        self._store.read_into(data, self._stops[number])
        return bytes(data)

    def text(self, number: int) -> str:
        return self.data(number)[:-1].replace(b"\0", b" ").decode()
