"""Opens inputs, replaces outputs atomically, and gives a run its scratch space."""

import errno
import io
import os
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, BinaryIO, Literal, Self, cast

from xopen import xopen

from wordvec_cli.core.errors import WordvecError

PathLike = str | os.PathLike[str]
STANDARD = "-"
SIDECAR_SUFFIX = ".meta.json"

_COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {
    ".gz": "gz",
    ".bz2": "bz2",
    ".xz": "xz",
    ".zst": "zst",
}
_BUFFER = 1 << 16


def input_name(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == STANDARD else os.fspath(path)


def output_name(path: PathLike) -> str:
    return "standard output" if os.fspath(path) == STANDARD else os.fspath(path)


def format_suffix(path: PathLike) -> str:
    """The lower-cased suffix that names the format: `.bin` for `v.bin.gz`."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSIONS else suffix


def is_regular_file(path: PathLike) -> bool:
    """Whether the path can be read twice, and may have a `.meta.json` beside it."""
    return os.fspath(path) != STANDARD and os.path.isfile(path) and not _names_descriptor(path)


@contextmanager
def reporting(name: str, action: str) -> Iterator[None]:
    """Turn a system error into one line. A closed pipe is no error, and passes through."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WordvecError(f"{name}: cannot {action}: {error.strerror or error}") from error


class Input(io.BufferedReader):
    """Unpacked bytes. `plain_size` is set if they lie uncompressed in a file, which `fileno()` can map."""

    label: str
    plain_size: int | None


class _Reader(io.RawIOBase):
    """Names the file in every failure. It hides the suffix too, so content alone picks the unpacker."""

    def __init__(self, source: Any, label: str) -> None:
        self._source, self._label = source, label

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._source.fileno())

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._source.readinto1(buffer))
        except (WordvecError, MemoryError):
            raise
        except Exception as error:  # each unpacker has error classes of its own
            cause = getattr(error, "strerror", None) or f"cut short or damaged ({error}); get a whole copy"
            raise WordvecError(f"{self._label}: cannot read: {cause}") from error


@contextmanager
def open_input(path: PathLike) -> Iterator[Input]:
    """Read a file, a pipe or `-`, unpacking gzip, bzip2, xz and zstd."""
    label, standard = input_name(path), os.fspath(path) == STANDARD
    with ExitStack() as stack:
        with reporting(label, "read"):
            if standard and sys.stdin is None:
                raise OSError(errno.EBADF, "it is closed")
            source = sys.stdin.buffer if standard else stack.enter_context(open(path, "rb"))
        packed = io.BufferedReader(_Reader(source, label), _BUFFER)
        unpacked: Any = xopen(packed, "rb", threads=0)
        stream = Input(_Reader(unpacked, label), _BUFFER)
        stream.label = label
        stream.plain_size = os.path.getsize(path) if unpacked is packed and is_regular_file(path) else None
        yield stream


def _names_descriptor(path: PathLike) -> bool:
    """/dev/stdout may lead to a regular file, but that file is the shell's to manage."""
    absolute = os.path.abspath(path)
    folder = os.path.realpath(os.path.dirname(absolute))
    return absolute.startswith(("/dev/std", "/dev/fd/")) or (
        folder.startswith("/proc/") and folder.endswith("/fd")
    )


def is_replaceable(path: PathLike) -> bool:
    """Whether the output is a file that can be swapped whole, unlike a pipe or a device."""
    if os.fspath(path) == STANDARD or _names_descriptor(path):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def _compression(path: PathLike) -> Literal["gz", "bz2", "xz", "zst"] | None:
    return _COMPRESSIONS.get(os.path.splitext(path)[1].lower())


def _refuse_terminal(stream: IO[Any], label: str) -> None:
    if stream.isatty():
        raise WordvecError(f"{label}: will not write binary data to a terminal; use -o FILE or a pipe")


def check_output(path: PathLike, *, binary: bool = False) -> None:
    """Fail now, before any work, if the output could not be written later."""
    label = output_name(path)
    with reporting(label, "write"):
        if os.fspath(path) == STANDARD:
            if sys.stdout is None:
                raise OSError(errno.EBADF, "it is closed")
            if binary:
                _refuse_terminal(sys.stdout, label)
        elif os.path.isdir(path) or not os.path.basename(path):
            raise OSError(errno.EISDIR, "it is a folder; give a file's name")
        elif os.path.exists(path) and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        elif is_replaceable(path):
            with suppress(FileNotFoundError):
                os.stat(path)  # finds a name that is too long, or a loop of links
            folder = os.path.dirname(os.path.realpath(path))
            if not os.path.isdir(folder):
                raise OSError(errno.ENOENT, "its folder does not exist; create it first")
            tempfile.TemporaryFile(dir=folder).close()


@contextmanager
def _draft_beside(target: str) -> Iterator[str]:
    """A free name in the target's folder. Whatever is left under it is removed."""
    draft = os.path.join(os.path.dirname(target), f".wordvec-{os.urandom(6).hex()}.tmp")
    try:
        yield draft
    finally:
        with suppress(OSError):
            os.unlink(draft)


@contextmanager
def replacing(path: PathLike, sidecar: Callable[[], bytes] | None = None) -> Iterator[str]:
    """Give a name to write under, and move it over `path` only if the block succeeds.

    The old `.meta.json` goes before the data is replaced and the new one comes after, so that a kill
    at any moment leaves no description beside the wrong data.
    """
    label, target = output_name(path), os.path.realpath(path)
    with _draft_beside(target) as draft, _draft_beside(target) as sidecar_draft:
        yield draft
        with reporting(label, "write"):
            with open(draft, "r+b") as written:
                os.fsync(written.fileno())
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            if sidecar:
                with open(sidecar_draft, "xb") as described:
                    described.write(sidecar())
            if os.path.lexists(target + SIDECAR_SUFFIX):
                os.unlink(target + SIDECAR_SUFFIX)
            os.replace(draft, target)
        if sidecar:
            with suppress(OSError):  # the data is whole, and works without its description
                os.replace(sidecar_draft, target + SIDECAR_SUFFIX)


class _Writer(io.RawIOBase):
    """Names the output in every failure, and leaves the closing of `sink` to its owner."""

    def __init__(self, sink: Any, label: str) -> None:
        self._sink, self._label = sink, label
        self.abandoned = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.abandoned:
            return memoryview(data).nbytes
        with reporting(self._label, "write"):
            count = self._sink.write(data)
            self._sink.flush()
        return int(count)


@contextmanager
def open_output(
    path: PathLike, *, binary: bool = False, sidecar: Callable[[], bytes] | None = None
) -> Iterator[BinaryIO]:
    """Write bytes to `-`, a pipe, a device, or a file that ends up whole or untouched.

    The suffix picks the compression. `sidecar` is asked for the `.meta.json` once the data is written.
    """
    label, compression = output_name(path), _compression(path)
    check_output(path, binary=binary)
    with ExitStack() as stack:
        sink: IO[bytes]
        with reporting(label, "write"):
            if os.fspath(path) == STANDARD:
                sink = sys.stdout.buffer
            elif is_replaceable(path):
                sink = stack.enter_context(open(stack.enter_context(replacing(path, sidecar)), "xb", 0))
            else:
                sink = stack.enter_context(open(path, "ab", 0))
        if binary or compression:
            _refuse_terminal(sink, label)
        writer = _Writer(sink, label)
        buffered = stack.enter_context(io.BufferedWriter(writer, _BUFFER))
        stream: Any = buffered
        if compression:
            stream = stack.enter_context(xopen(buffered, "wb", threads=0, format=compression))
        try:
            yield cast(BinaryIO, stream)
        except BaseException:
            writer.abandoned = True  # closing must not fail again, nor end a cut archive properly
            raise


class Scratch:
    """Temporary bytes: in memory while few, then in a nameless file that even a kill cannot leave behind.

    Threads may share one. Plain reads keep resident memory small, which a memory map would not.
    """

    def __init__(self, folder: str | None = None, in_memory: int = 4 << 20) -> None:
        self._label = folder or "the temporary folder"
        if folder is not None:
            with reporting(folder, "hold temporary files (--temp-dir)"):
                tempfile.TemporaryFile(dir=folder).close()
        self._file = tempfile.SpooledTemporaryFile(max(in_memory, 1), dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(OSError):  # a last flush to a full disk, of bytes that nobody will read
            self._file.close()

    def write(self, data: Any, offset: int | None = None) -> int:
        """Store a contiguous buffer at `offset`, or at the end. Return where it starts."""
        with self._lock, reporting(self._label, "write a temporary file (see --temp-dir)"):
            start = self.size if offset is None else offset
            self._file.seek(start)
            self.size = max(self.size, start + self._file.write(data))
            self._file.flush()
        return start

    def read_into(self, buffer: Any, offset: int) -> int:
        """Fill a contiguous buffer from `offset`. Return the bytes read, fewer only at the end."""
        with self._lock, reporting(self._label, "read a temporary file"):
            self._file.seek(offset)
            return int(self._file.readinto(buffer))
