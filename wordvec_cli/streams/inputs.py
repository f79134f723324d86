"""Opens inputs and decompresses them. Every failure names the file."""

import errno
import io
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from xopen import xopen

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.streams.paths import BUFFER_BYTES, STANDARD, PathLike, input_name, is_regular_file, reporting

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
    packed = io.BufferedReader(
        _Reader(source, label, file_status(source) if is_own_file else None), BUFFER_BYTES
    )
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
    if stream.label.lower().endswith((".xlsx", ".ods", ".docx")):
        return WordvecError(
            f"{stream.label}: an office document, which is a zip archive; save it as CSV or text"
        )
    return WordvecError(
        f"{stream.label}: a {stream.archive} archive; unpack it, or pipe one member in with: "
        f"{_ONE_MEMBER[stream.archive or '']} ARCHIVE MEMBER"
    )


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
