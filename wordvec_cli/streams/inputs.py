"""Opens inputs, decompresses them and decodes their text. Every failure names the file."""

import codecs
import errno
import io
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from xopen import xopen

from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.storage import MappedFile
from wordvec_cli.streams.paths import BUFFER_BYTES, STANDARD, PathLike, input_name, is_regular_file, reporting

if TYPE_CHECKING:
    from wordvec_cli.core.options.corpus import TextOptions
    from wordvec_cli.core.options.vector_files import ReadOptions

_ARCHIVES = {
    "zip": rb"PK(?:\x03\x04|\x05\x06)",
    "tar": rb".{257}ustar(?:\0|  \0)",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
}
_ARCHIVE_HEAD_BYTES = 265
_SPOOLED_IN_MEMORY = 64 << 20
_ONE_MEMBER = {"zip": "unzip -p", "tar": "tar -xOf", "7z": "7z e -so", "rar": "unrar p -inul"}


class Input(io.BufferedReader):
    """An input's decompressed bytes. `plain_size` is set for a plain file, which `fileno()` can map."""

    label: str
    plain_size: int | None
    archive: str | None  # its kind, such as "zip"

    def chunks(self, size: int) -> Iterator[bytes]:
        return iter(lambda: self.read(size), b"")

    def mapped(self) -> MappedFile | None:
        """Map a plain file into memory, or else return None. Windows could not replace a mapped file."""
        if not self.plain_size or sys.platform == "win32":
            return None
        with reporting(self.label, "map into memory"):
            return MappedFile.of(self.fileno(), self.label)


def shrank(label: str) -> WordvecError:
    return WordvecError(f"{label}: changed while it was read, and got shorter; run again once it is whole")


def file_status(stream: Any) -> os.stat_result | None:
    """Return the status of the regular file that a stream is open on, or None."""
    try:
        status = os.fstat(stream.fileno())
    except (AttributeError, OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


@contextmanager
def unpacking(label: str) -> Iterator[None]:
    """Turn a decompressor's failure into one line. Each has error classes of its own."""
    try:
        yield
    except (WordvecError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"cut short or damaged ({error}); get a whole copy"
        raise WordvecError(f"{label}: cannot read: {cause}") from error


class _Reader(io.RawIOBase):
    """A stream that names its file in every failure. It has no name, so content picks the decompressor."""

    def __init__(self, source: Any, label: str, opened: os.stat_result | None = None) -> None:
        self._source, self._label, self._opened = source, label, opened

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._source.fileno())

    def readinto(self, buffer: Any) -> int:
        with unpacking(self._label):
            if hasattr(self._source, "readinto1"):
                count = int(self._source.readinto1(buffer))
            else:
                data = self._source.read(len(buffer))
                count = len(data)
                buffer[:count] = data
            if not count and self._opened:
                self._refuse_early_end(self._opened)
        return count

    def _refuse_early_end(self, opened: os.stat_result) -> None:
        now = os.fstat(self.fileno())
        rewritten = now.st_mtime_ns != opened.st_mtime_ns and self._source.tell() < opened.st_size
        if rewritten or now.st_size < opened.st_size:
            raise shrank(self._label)


def unpacked(source: Any, label: str, size: int | None = None) -> Input:
    """Wrap a binary stream to undo any gzip, bzip2, xz or zstd. `size` is given for a regular file."""
    is_own_file = isinstance(source, io.BufferedReader | io.FileIO)  # a GzipFile has its source's descriptor
    opened = file_status(source) if is_own_file else None
    packed = io.BufferedReader(_Reader(source, label, opened), BUFFER_BYTES)
    content: Any = xopen(packed, "rb", threads=0)
    stream = Input(_Reader(content, label), BUFFER_BYTES)
    stream.label, stream.plain_size = label, size if content is packed else None
    head = stream.peek(_ARCHIVE_HEAD_BYTES)
    stream.archive = next((kind for kind, magic in _ARCHIVES.items() if re.match(magic, head, re.S)), None)
    return stream


@contextmanager
def seekable(stream: Input) -> Iterator[IO[bytes]]:
    """Give a stream that can seek: the file itself, or a temporary copy if it is piped or compressed."""
    if stream.plain_size is not None:
        with open(stream.fileno(), "rb", closefd=False) as file:
            yield file
            if os.fstat(file.fileno()).st_size < stream.plain_size:
                raise shrank(stream.label)
        return
    with tempfile.SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as copy:
        with reporting("the temporary folder", f"hold a copy of {stream.label}"):
            shutil.copyfileobj(stream, copy)
        yield copy


def unreadable_archive(stream: Input) -> WordvecError:
    piping = f"{_ONE_MEMBER[stream.archive or '']} ARCHIVE MEMBER"
    fault = f"a {stream.archive} archive; unpack it, or pipe one member in with: {piping}"
    if stream.label.lower().endswith((".xlsx", ".ods", ".docx")):
        fault = "an office document, which is a zip archive; save it as CSV or text"
    return WordvecError(f"{stream.label}: {fault}")


@contextmanager
def open_input(path: PathLike, *, archives: bool = False) -> Iterator[Input]:
    """Open a file, a pipe or `-`, decompressed. Without `archives`, a zip or tar file is refused."""
    label, standard = input_name(path), os.fspath(path) == STANDARD
    with ExitStack() as stack:
        with reporting(label, "read"):
            if standard and sys.stdin is None:
                raise OSError(errno.EBADF, "it is closed")
            source = sys.stdin.buffer if standard else stack.enter_context(open(path, "rb"))
        stream = unpacked(source, label, os.fstat(source.fileno()).st_size if is_regular_file(path) else None)
        if stream.archive and not archives:
            raise unreadable_archive(stream)
        yield stream


def count_byte(data: bytes, byte: str) -> int:
    """Count one ASCII character, several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def decoded(
    chunks: Iterable[bytes],
    label: str,
    options: "TextOptions | ReadOptions | None" = None,
    first_line: int = 1,
    *,
    errors: str = "strict",
    keep_boms: bool = False,
) -> Iterator[bytes]:
    """Yield the chunks as UTF-8 in which every line ends in LF. A NUL or a bad byte is an error.

    Without `options` the input must be UTF-8, and `errors` handles bad bytes. Byte-order marks are dropped
    wherever they stand, because `cat` leaves one at the start of each file.
    """
    encoding = options.encoding if options else "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)(options.errors if options else errors)
    remedy = "name its encoding with --encoding, or pass --errors replace" if options else "save it as UTF-8"
    line, after_return, line_is_open = first_line, False, False
    for chunk in chain(filter(None, chunks), [b""]):
        data, cause = _until_bad_byte(decoder, chunk, keep_boms)
        fault = cause and f"not {encoding if options else 'UTF-8'} text ({cause}); {remedy}"
        if (nul := data.find(0)) >= 0:
            advice = "for UTF-16 pass --encoding utf-16-le or utf-16-be" if options else remedy
            data, fault = data[:nul], f"a NUL byte, as in UTF-16 or a binary file; {advice}"
        if data:
            # A CR ends its line at once, so that a query is answered before it is known whether LF follows.
            data, after_return = data.removeprefix(b"\n") if after_return else data, data.endswith(b"\r")
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
        if data:
            line, line_is_open = line + count_byte(data, "\n"), not data.endswith(b"\n")
            yield data
        if fault:
            raise WordvecError(f"{label}: line {line}: {fault}")
    if line_is_open:
        yield b"\n"


def _until_bad_byte(decoder: codecs.IncrementalDecoder, chunk: bytes, keep_boms: bool) -> tuple[bytes, str]:
    """Return the chunk as UTF-8 up to its first bad byte, and what is wrong there. An empty chunk is last."""
    state = decoder.getstate()
    try:
        text = decoder.decode(chunk, final=not chunk)
        return (text if keep_boms else text.replace("\ufeff", "")).encode(), ""
    except UnicodeDecodeError as error:
        decoder.setstate(state)
        good = chunk[: max(len(chunk) - (len(error.object) - error.start), 0)]
        text = decoder.decode(good) if good else ""
        return text.encode(errors="replace"), f"byte 0x{error.object[error.start]:02x}"
    except UnicodeError as error:
        return b"", str(error)


def whole_lines(
    chunks: Iterable[bytes], label: str, max_bytes: int, remedy: str, line: int = 1
) -> Iterator[tuple[bytes, range]]:
    """Yield blocks that end where a line does, or where the input does, each with its lines' numbers."""
    rest = b""
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            whole, rest = rest + memoryview(chunk)[:end], chunk[end:]
            numbers = range(line, line + count_byte(whole, "\n"))
            yield whole, numbers
            line = numbers.stop
        elif len(rest := rest + chunk) > max_bytes:
            raise WordvecError(f"{label}: line {line}: longer than {max_bytes:,} bytes; {remedy}")
    if rest:
        yield rest, range(line, line + 1)
