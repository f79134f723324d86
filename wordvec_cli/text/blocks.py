"""Cuts a corpus into blocks, the pieces that threads tokenise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.streams.inputs import count_byte, decoded

BLOCK_BYTES = 1 << 20
# Where to cut a line that is longer than a block, best first.
_BREAKS = [mark.encode() for mark in " \t\v\f。\u3000\xa0、，;,"]


@dataclass(frozen=True, eq=False)
class Block:
    """A piece of one file, as UTF-8 with LF line ends. Unless it ends in LF, the next block continues it.

    In `data`, NUL stands for a space inside a token that came from a list. `label` is the file's path,
    `relative_path` the part of it below a folder or an archive, and `file` counts the files from 0.

    A table or a Python value has rows, each of one line or more. For each row that ends here, `row_ends`
    counts the LFs up to its last, and `columns` has its other cells that were asked for. `open_row` has those
    of the next row, which may begin here. `row_numbers` numbers both kinds, from `first_line` on.
    """

    data: bytes
    label: str
    first_line: int
    file: int = 0
    row_ends: Int64s | None = None
    row_numbers: Int64s | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    open_row: dict[str, str] = field(default_factory=dict)
    relative_path: str = ""

    def place(self, lines_before: int) -> str:
        """The file and the line or row, for a message."""
        if self.row_ends is None or self.row_numbers is None:
            return f"{self.label}: line {self.first_line + lines_before}"
        return f"{self.label}: row {self.row_numbers[np.searchsorted(self.row_ends, lines_before, 'right')]}"


class Lines(NamedTuple):
    """The text of some rows or cells. `stops` says where in `data` each one ends, after its LF."""

    data: bytes
    stops: Int64s


class Rows(NamedTuple):
    """Some rows of a table: their text, their numbers, and the other cells that were asked for.

    The last row may go on in the next `Rows`, and then has no stop here.
    """

    lines: Lines
    numbers: Int64s
    columns: dict[str, Any]


def cut_blocks(
    chunks: Iterable[bytes], label: str, text: TextOptions, first_line: int = 1
) -> Iterator[Block]:
    """Decode a file, or a part of one that starts on a line, and cut it into blocks."""
    for data in _cut(decoded(chunks, label, text, first_line), text):
        yield Block(data, label, first_line)
        first_line += count_byte(data, "\n")


def row_blocks(batches: Iterable[Rows], label: str, text: TextOptions) -> Iterator[Block]:
    for (whole, stops), numbers, columns in batches:
        start = done = 0
        for data in _cut((whole[at : at + BLOCK_BYTES] for at in range(0, len(whole), BLOCK_BYTES)), text):
            ended = int(np.searchsorted(stops, start + len(data), "right"))
            yield Block(
                data,
                label,
                int(numbers[done]),
                row_ends=_line_counts(data, stops[done:ended] - start),
                row_numbers=numbers[done : ended + 1],
                columns={name: cells[done:ended] for name, cells in columns.items()},
                open_row={name: cells[ended] for name, cells in columns.items() if ended < len(cells)},
            )
            start, done = start + len(data), ended


def _line_counts(data: bytes, stops: Int64s) -> Int64s:
    if count_byte(data, "\n") == len(stops):
        return np.arange(1, len(stops) + 1)
    return np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")), stops)


def _cut(pieces: Iterable[bytes], text: TextOptions) -> Iterator[bytes]:
    """Regroup text into blocks of whole lines. A line is cut only if it fills a block by itself.

    Those cuts depend on that line alone, so a tokeniser gets the same pieces from any kind of file.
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
