"""A corpus cut into shards of whole lines, which workers read by themselves."""

import codecs
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, TypeVar

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.streams import open_input, reporting
from wordvec_cli.text.blocks import BLOCK_BYTES, Block, cut_blocks
from wordvec_cli.text.reading import Reader, Source, file_sources
from wordvec_cli.text.tables import table_kind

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
    relative_path: str = ""


Shard = list[Part]


def cut_shards(
    labels: Sequence[str],
    files: Sequence[tuple[str, int]],
    workers: int,
    relative_paths: Mapping[str, str] | None = None,
) -> list[Shard]:
    """Cut the files into shards of equal size, the same number for each worker."""
    total = sum(size for _, size in files)
    count = workers * max(math.ceil(total / workers / _MOST_SHARD_BYTES), 1)
    step, before = max(math.ceil(total / count), 1), 0
    shards: list[Shard] = [[] for _ in range(count)]
    for label, (path, size) in zip(labels, files, strict=True):
        edges = [0, *range(step - before % step, size, step), size] if size else []
        for start, stop in itertools.pairwise(edges):
            part = Part(path, label, start, stop, (relative_paths or {}).get(label, ""))
            shards[(before + start) // step].append(part)
        before += size
    return shards


def read_shard(
    shard: Shard,
    text: TextOptions,
    use: Callable[[Iterator[Block]], Result],
    reader: Reader | None = None,
    label: str = "",
) -> Result:
    """Pass the shard's blocks to `use`. After an error it runs again, counting lines for the message."""
    reader = reader or Reader(text)
    if text.field:
        return use(reader.blocks((source for part in shard for source in _whole_file(part, text)), label))

    def blocks(numbered: bool) -> Iterator[Block]:
        for part in shard:
            if _is_cuttable(part, text):
                yield from _blocks(part, text, numbered)
            else:
                yield from reader.blocks(_whole_file(part, text), label)

    try:
        return use(blocks(numbered=False))
    except WordvecError:
        return use(blocks(numbered=True))


def _is_cuttable(part: Part, text: TextOptions) -> bool:
    with open_input(part.path, archives=True) as stream:
        stream.label = part.label
        is_plain = stream.plain_size is not None and not stream.archive and not table_kind(stream, text)
    return is_plain and codecs.lookup(text.encoding).name.startswith(_CUTTABLE)


def _whole_file(part: Part, text: TextOptions) -> Iterator[Source]:
    """All of a file that cannot be cut, if this is its first part."""
    if part.start == 0:
        with open_input(part.path, archives=True) as stream:
            stream.label = part.label
            yield from file_sources(stream, text, part.relative_path)


def _blocks(part: Part, text: TextOptions, numbered: bool) -> Iterator[Block]:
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
