"""Blocks: the pieces of a corpus that threads tokenise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.text.decoding import count_byte, decoded

BLOCK_BYTES = 1 << 20
# Where to cut a line that is longer than a block, best first.
_BREAKS = [mark.encode() for mark in " \t\v\f。\u3000\xa0、，;,"]


@dataclass(frozen=True, eq=False)
class Block:
    """UTF-8 with LF line ends, from one file. Unless it ends in LF, the next block goes on with its line.

    In `data`, NUL stands for a space inside a ready token. `file` counts files and archive members from 0.
    A table or an iterable has rows, each of one line or more. For each row that ends here, `row_ends` counts
    the LFs up to its last, and `keys` has its id if one was asked for. `first_line` is then a row's number.
    """

    data: bytes
    label: str
    first_line: int
    file: int = 0
    row_ends: Int64s | None = None
    keys: list[str] | None = None

    @property
    def text(self) -> bytes:
        """`data` as a person would read it."""
        return self.data.replace(b"\0", b" ")

    def place(self, lines_before: int) -> str:
        if self.row_ends is None:
            return f"{self.label}: line {self.first_line + lines_before}"
        return f"{self.label}: row {self.first_line + np.searchsorted(self.row_ends, lines_before, 'right')}"


class Rows(NamedTuple):
    """Whole rows, as a block holds them. `stops` says where in `data` each one ends, after its LF."""

    data: bytes
    stops: Int64s
    keys: list[str] | None = None


def cut_blocks(
    chunks: Iterable[bytes], label: str, text: TextOptions, first_line: int = 1
) -> Iterator[Block]:
    """Decode a file, or a part of one that starts on a line, and cut it into blocks."""
    for data in _cut(decoded(chunks, label, text, first_line), text):
        yield Block(data, label, first_line)
        first_line += count_byte(data, "\n")


def row_blocks(batches: Iterable[Rows], label: str, text: TextOptions) -> Iterator[Block]:
    row = 1
    for rows in batches:
        start = done = 0
        pieces = (rows.data[at : at + BLOCK_BYTES] for at in range(0, len(rows.data), BLOCK_BYTES))
        for data in _cut(pieces, text):
            ended = int(np.searchsorted(rows.stops, start + len(data), "right"))
            block = Block(
                data, label, row + done, row_ends=_line_counts(data, rows.stops[done:ended] - start)
            )
            yield block if rows.keys is None else replace(block, keys=rows.keys[done:ended])
            start, done = start + len(data), ended
        row += done


def _line_counts(data: bytes, stops: Int64s) -> Int64s:
    if count_byte(data, "\n") == len(stops):
        return np.arange(1, len(stops) + 1)
    return np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")), stops)


def _cut(pieces: Iterable[bytes], text: TextOptions) -> Iterator[bytes]:
    """A line is cut only if it fills a block by itself.

    Those cuts depend on that line alone, so every route to the same text gives a tokeniser the same pieces.
    """
    marks = [b"\n", *([text.delimiter.encode()] if text.delimiter else _BREAKS)]
    pending = b""
    for piece in pieces:
        pending += piece
        while len(pending) >= BLOCK_BYTES:
            size = _block_size(pending, marks)
            data, pending = pending[:size], pending[size:]
            yield data
    if pending:
        yield pending


def _block_size(pending: bytes, marks: list[bytes]) -> int:
    for mark in marks:
        if (found := pending.rfind(mark, 0, BLOCK_BYTES)) >= 0:
            return found + len(mark)
    size = BLOCK_BYTES - 1
    while pending[size] & 0xC0 == 0x80:  # inside a character
        size -= 1
    return size
