"""A corpus cut into shards of whole lines, which workers read by themselves."""

import codecs
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, TypeVar

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.streams import open_input, reporting
from wordvec_cli.text.sources import BLOCK_BYTES, Block, cut_blocks, file_blocks, is_plain_text

Result = TypeVar("Result")

# A dead worker loses this much reading, at most.
_MOST_SHARD_BYTES = 256 << 20
# In these, the byte 0x0A always ends a line, and no state carries over it. Other files are read whole.
_CUTTABLE = ("utf-8", "ascii", "iso8859-", "cp125", "cp932", "shift_jis")


@dataclass(frozen=True)
class Part:
    """The lines of a file that begin in the bytes from `start` to `stop`."""

    path: str
    label: str
    start: int
    stop: int


Shard = list[Part]


def cut_shards(labels: Sequence[str], files: Sequence[tuple[str, int]], workers: int) -> list[Shard]:
    """Even shares of the files' bytes, as many for each worker."""
    total = sum(size for _, size in files)
    count = workers * max(math.ceil(total / workers / _MOST_SHARD_BYTES), 1)
    step, before = max(math.ceil(total / count), 1), 0
    shards: list[Shard] = [[] for _ in range(count)]
    for label, (path, size) in zip(labels, files, strict=True):
        edges = [0, *range(step - before % step, size, step), size] if size else []
        for start, stop in itertools.pairwise(edges):
            shards[(before + start) // step].append(Part(path, label, start, stop))
        before += size
    return shards


def read_shard(shard: Shard, text: TextOptions, use: Callable[[Iterator[Block]], Result]) -> Result:
    """Pass the shard's blocks to `use`. After a fault it runs again, this time with true line numbers."""

    def blocks(numbered: bool) -> Iterator[Block]:
        for part in shard:
            yield from _blocks(part, text, numbered)

    try:
        return use(blocks(numbered=False))
    except WordvecError:
        return use(blocks(numbered=True))


def _blocks(part: Part, text: TextOptions, numbered: bool) -> Iterator[Block]:
    with open_input(part.path, archives=True) as stream:
        stream.label = part.label
        is_cuttable = codecs.lookup(text.encoding).name.startswith(_CUTTABLE) and is_plain_text(stream, text)
        if stream.plain_size is None or not is_cuttable:
            if part.start == 0:
                yield from file_blocks(stream, text)
            return
    with reporting(part.label, "read"), open(part.path, "rb") as file:
        start = _line_start(file, part.start, part.stop)
        if start >= part.stop:
            return
        stop, first_line = _line_start(file, part.stop, math.inf), 1
        if numbered:
            for last in deque(cut_blocks(_chunks(file, 0, start), part.label, text), maxlen=1):
                first_line = last.first_line + last.data.count(b"\n")
        yield from cut_blocks(_chunks(file, start, stop), part.label, text, first_line)


def _line_start(file: BinaryIO, offset: int, limit: float) -> int:
    """Where the first line from `offset` on begins. The search gives up at `limit`."""
    if offset == 0:
        return 0
    file.seek(offset - 1)
    while file.tell() < limit and (piece := file.readline(BLOCK_BYTES)) and not piece.endswith(b"\n"):
        pass
    return file.tell()


def _chunks(file: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    file.seek(start)
    for at in range(start, stop, BLOCK_BYTES):
        yield file.read(min(BLOCK_BYTES, stop - at))
