"""A corpus's files, read as blocks of clean UTF-8."""

import codecs
import io
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.streams import (
    SIDECAR_SUFFIX,
    STANDARD,
    PathLike,
    input_name,
    is_regular_file,
    open_input,
    reporting,
)

Corpus = PathLike | Sequence[PathLike]

BLOCK_BYTES = 1 << 20
# Where to cut a line that is longer than a block, best first.
_BREAKS = [mark.encode() for mark in " \t\v\f。\u3000\xa0、，;,"]


@dataclass(frozen=True)
class Block:
    """UTF-8 with LF line ends and no NUL. Unless it ends in LF, the next block goes on with its line."""

    data: bytes
    label: str
    first_line: int


@dataclass(frozen=True)
class Sources:
    """The files of a corpus, in order."""

    files: list[str]
    label: str

    def blocks(self, text: TextOptions) -> Iterator[Block]:
        for path in self.files:
            with open_input(path) as stream:
                yield from cut_blocks(iter(partial(stream.read, BLOCK_BYTES), b""), stream.label, text)

    def plain_size(self) -> int | None:
        """Roughly the bytes to come, for a progress bar. Unknown if the first file is a pipe or packed."""
        if not all(map(is_regular_file, self.files)):
            return None
        with open_input(self.files[0]) as stream:
            return stream.plain_size and sum(map(os.path.getsize, self.files))


def find_sources(corpus: Corpus) -> Sources:
    """Walk the folders among `corpus`, and fail now if a path is missing."""
    paths = [os.fspath(path) for path in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
    if not paths:
        raise OptionError("no corpus given; name a file, a folder, or - for standard input")
    if paths.count(STANDARD) > 1:
        raise OptionError("standard input (-) can be read only once")
    files = []
    for path in paths:
        found = [path] if path == STANDARD else list(_walk(path))
        if not found:
            raise WordvecError(f"{path}: the folder has no files to read; put the corpus's text files in it")
        files += found
    more = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
    return Sources(files, input_name(paths[0]) + more)


def _walk(path: str, ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    with reporting(path, "read"):
        is_folder = stat.S_ISDIR(os.stat(path).st_mode)
        names = sorted(os.listdir(path), key=os.fsencode) if is_folder else []
    if not is_folder:
        yield path
    elif (real := os.path.realpath(path)) not in ancestors:  # a link may lead back up
        for name in names:
            if not name.startswith(".") and not name.endswith(SIDECAR_SUFFIX):
                yield from _walk(os.path.join(path, name), (*ancestors, real))


def cut_blocks(
    chunks: Iterable[bytes], label: str, text: TextOptions, first_line: int = 1
) -> Iterator[Block]:
    """Decode a file, or a part of one that starts on a line, and cut it into blocks.

    A line is cut only if it fills a block by itself. Those cuts depend on that line alone, so every
    route to the same text gives a tokeniser the same pieces.
    """
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(text.encoding)(text.errors), True)
    line, pending, line_is_open = first_line, b"", False
    chunks = iter(chunks)
    while True:
        chunk = next(chunks, b"")
        try:
            pending += _decode(decoder, chunk, text.encoding)
        except _NotText as fault:
            number = line + pending.count(b"\n") + fault.lines_before
            raise WordvecError(f"{label}: line {number}: {fault.cause}") from None
        while len(pending) >= BLOCK_BYTES or (pending and not chunk):
            size = _block_size(pending) if len(pending) >= BLOCK_BYTES else len(pending)
            data, pending = pending[:size], pending[size:]
            yield Block(data, label, line)
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            line_is_open = not data.endswith(b"\n")
        if not chunk:
            break
    if line_is_open:
        yield Block(b"\n", label, line)


@dataclass
class _NotText(Exception):
    lines_before: int
    cause: str


def _decode(decoder: io.IncrementalNewlineDecoder, chunk: bytes, encoding: str) -> bytes:
    """The next chunk as UTF-8. An empty chunk is the end."""
    state = decoder.getstate()
    try:
        # A BOM goes wherever it stands, because `cat` leaves one at the start of each file.
        data = decoder.decode(chunk, final=not chunk).replace("\ufeff", "").encode()
    except UnicodeError as error:
        good, cause = "", str(error)
        if isinstance(error, UnicodeDecodeError):
            decoder.setstate(state)
            good_bytes = max(len(chunk) - (len(error.object) - error.start), 0)
            good, cause = decoder.decode(chunk[:good_bytes]), f"byte 0x{error.object[error.start]:02x}"
        _refuse_nul(good.encode(errors="replace"))  # of two faults, the first is named
        raise _NotText(
            good.count("\n") + (decoder.getstate()[1] & 1),  # the low bit is a CR held back
            f"not {encoding} text ({cause}); name its encoding with --encoding, or pass --errors replace",
        ) from None
    _refuse_nul(data)
    return data


def _refuse_nul(data: bytes) -> None:
    if (nul := data.find(0)) >= 0:
        raise _NotText(
            data.count(b"\n", 0, nul),
            "NUL in text; for UTF-16 pass --encoding utf-16-le or utf-16-be, and leave binary files out",
        )


def _block_size(pending: bytes) -> int:
    for mark in (b"\n", *_BREAKS):
        if (found := pending.rfind(mark, 0, BLOCK_BYTES)) >= 0:
            return found + len(mark)
    size = BLOCK_BYTES - 1
    while pending[size] & 0xC0 == 0x80:  # inside a character
        size -= 1
    return size
