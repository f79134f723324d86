"""An open vector file: its first bytes, its content in blocks or whole, and the word list beside it."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import NamedTuple

from wordvec_cli.core.limits import MAX_DIM, MAX_WORDS
from wordvec_cli.core.messages import WordvecError, progress, quoted
from wordvec_cli.core.options.vector_files import FORMATS, ReadOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.storage import MappedFile
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.tensors import read_head
from wordvec_cli.streams import Input, PathLike, format_suffix, is_regular_file, meta_path, open_input
from wordvec_cli.streams.inputs import decoded

HEAD_BYTES = 1 << 20
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,30})[ \t]++(\d{1,30})[ \t]*+(?:\r*\n|\r|\Z)")

Content = MappedFile | bytearray


class Header(NamedTuple):
    """The line `ROWS DIM` that opens word2vec's files, and where it ends."""

    rows: int
    dim: int
    end: int


def find_header(head: bytes) -> Header | None:
    match = _HEADER.match(head)
    return Header(int(match[1]), int(match[2]), match.end()) if match else None


class Source:
    """An open vector file. `head` can be read often, but the content only once: it may be a pipe's."""

    def __init__(
        self, path: PathLike, stream: Input, options: ReadOptions, threads: int | None, cleanup: ExitStack
    ) -> None:
        self.path, self.label, self.size = path, stream.label, stream.plain_size
        self.head, self.options, self._threads = read_head(stream, HEAD_BYTES), options, threads
        self._stream, self._cleanup = stream, cleanup
        self._encoding = codecs.lookup(options.encoding).name.removesuffix("-sig")
        self._rest: Iterator[bytes] = stream.chunks(HEAD_BYTES)
        # `loading` sets these. Only the formats that are read a row at a time have a header or a dimension.
        self.meta: Meta = {}
        self.header: Header | None = None
        self.format, self.dim = "", 0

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
        if mapped := self._stream.mapped():
            return mapped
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


def word_list_path(path: PathLike, format_name: str) -> str:
    """Return the word list's name: `v.words.txt` for `v.npy` and for `v.npy.gz`."""
    stem, suffix = os.fspath(path), format_suffix(path)
    if suffix in (".npy", ".tsv"):
        stem = stem[: stem.rindex(".", 0, len(stem) if stem.lower().endswith(suffix) else stem.rindex("."))]
    return f"{stem}{FORMATS[format_name].word_list}"


def word_lists_beside(path: PathLike) -> list[str]:
    """Return the existing files that may hold the words of the vectors at `path`."""
    suffix = format_suffix(path)
    names = (name for name, kind in FORMATS.items() if kind.word_list)
    own = [name for name in names if suffix == FORMATS[name].suffix or suffix not in (".npy", ".tsv")]
    return [beside for name in own if os.path.isfile(beside := word_list_path(path, name))]


def read_word_list(matrix: Source, rows: int) -> list[str]:
    import hashlib  # a query on safetensors need not load OpenSSL

    if not is_regular_file(matrix.path):
        raise matrix.error("a matrix with no words; give its file's name, so that its word list can be found")
    path = word_list_path(matrix.path, matrix.format)
    if not os.path.exists(path):
        raise matrix.error(f"a matrix with no words; put them in {path}, one a line")
    with open_source(path, matrix.options) as source:
        source.recode_wide_text()
        keys = b"".join(source.blocks()).removeprefix(codecs.BOM_UTF8).splitlines()
        if len(keys) != rows:
            keys = [key for key in keys if key]
        if len(keys) != rows:
            raise matrix.error(f"has {rows:,} rows, but {path} has {len(keys):,} words; write both again")
        if matrix.meta.get("words_sha256") not in (None, hashlib.sha256(b"\n".join(keys)).hexdigest()):
            raise matrix.error(
                f"was written with other words than {path} has; write both again or, if you edited the "
                f"words, delete {meta_path(matrix.path)}"
            )
        return source.decode(keys, range(1, rows + 1), "line")
