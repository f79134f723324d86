"""An open vector file: its first bytes for detection, then its content in blocks or whole."""

import codecs
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import NamedTuple

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.limits import MAX_DIM, MAX_RECORD_BYTES, MAX_WORDS
from wordvec_cli.core.mapped import MappedFile
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import progress
from wordvec_cli.formats.tensors import header_end, is_safetensors
from wordvec_cli.streams import Input, PathLike, open_input, reporting
from wordvec_cli.streams.decoding import decoded

HEAD_BYTES = 1 << 20
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,30})[ \t]++(\d{1,30})[ \t]*+(?:\r*\n|\r|\Z)")

Content = MappedFile | bytearray


class Header(NamedTuple):
    """The line `ROWS DIM` that opens word2vec's files, and where it ends."""

    rows: int
    dim: int
    end: int


class Detected(NamedTuple):
    """A file's format. `header` and `dim` are set for the formats that are read a row at a time."""

    format: str
    header: Header | None = None
    dim: int = 0


def find_header(head: bytes) -> Header | None:
    match = _HEADER.match(head)
    return Header(int(match[1]), int(match[2]), match.end()) if match else None


class Source:
    """An open vector file. `head` can be read often, but the content only once: it may be a pipe's."""

    def __init__(
        self, path: PathLike, stream: Input, options: ReadOptions, threads: int | None, cleanup: ExitStack
    ) -> None:
        self.path, self.label, self.size = path, stream.label, stream.plain_size
        self.head = stream.read(HEAD_BYTES)
        if is_safetensors(self.head) and len(self.head) < header_end(self.head) <= MAX_RECORD_BYTES:
            self.head += stream.read(header_end(self.head) - len(self.head))
        self.options, self._threads = options, threads
        self._stream, self._cleanup = stream, cleanup
        self._encoding = codecs.lookup(options.encoding).name.removesuffix("-sig")
        self._rest: Iterator[bytes] = stream.chunks(HEAD_BYTES)

    @property
    def threads(self) -> int:
        """The threads to read with. A small file gets one: counting the cores would take longer."""
        return thread_count(self._threads) if len(self.head) >= HEAD_BYTES // 2 else 1

    def error(self, message: str) -> WordvecError:
        return WordvecError(f"{self.label}: {message}")

    def check_shape(self, rows: int, dim: int) -> None:
        """Refuse a claimed size before anything is allocated for it."""
        if rows > MAX_WORDS or dim > MAX_DIM:
            raise self.error(
                f"claims {rows:,} words of {dim:,} dimensions, past the limits of {MAX_WORDS:,} and "
                f"{MAX_DIM:,}; check that it is a vector file, and undamaged"
            )
        if rows < 1 or dim < 1:
            raise self.error(f"holds no vectors ({rows:,} words of {dim:,} dimensions); make it again")

    def blocks(self, start: int = 0) -> Iterator[bytes]:
        """Yield the content from `start`, which lies within the head."""
        yield self.head[start:]
        if second := next(self._rest, b""):  # a small file does not pay for importing a progress bar
            advance = self._cleanup.enter_context(progress("reading", self.size, "bytes"))
            advance(len(self.head))
            for block in chain([second], self._rest):
                advance(len(block))
                yield block

    def content(self) -> Content:
        """Return all the bytes, mapped if they lie in a plain file."""
        # Windows cannot replace a mapped file, and an output may be the input itself.
        if self.size and sys.platform != "win32":
            with reporting(self.label, "map into memory"):
                return MappedFile.of(self._stream.fileno(), self.label)
        whole = bytearray()
        for block in self.blocks():
            whole += block
        return whole

    def recode_wide_text(self) -> None:
        """Turn UTF-16 and the like into UTF-8, since the parsers look for ASCII digits and separators."""
        if b"0 \t\n".decode(self._encoding, "replace") != "0 \t\n":
            self._rest = decoded(chain([self.head], self._rest), self.label, self.options, keep_boms=True)
            self.head, self.size, self._encoding = next(self._rest, b""), None, "utf-8"

    def decode(self, keys: Sequence[bytes], places: Sequence[int], unit: str) -> list[str]:
        """Decode words that lay among binary values. `places` are their lines or rows, for the error."""
        if keys and self._encoding == "utf-8":
            with suppress(UnicodeError):  # all at once is quicker; a word at a time finds the bad one
                if len(words := b"\n".join(keys).decode().split("\n")) == len(keys):
                    return words
        words = []
        try:
            for key in keys:
                words.append(key.decode(self._encoding, self.options.errors))
        except UnicodeError:
            raise self.error(
                f"{unit} {places[len(words)]}: the word {quoted(keys[len(words)])} is not valid "
                f"{self._encoding}; give --encoding, or --errors replace"
            ) from None
        return words


@contextmanager
def open_source(path: PathLike, options: ReadOptions, threads: int | None = None) -> Iterator[Source]:
    with open_input(path) as stream, ExitStack() as cleanup:
        yield Source(path, stream, options, threads, cleanup)
