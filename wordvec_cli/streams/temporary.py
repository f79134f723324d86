"""A run's temporary bytes, files and folders, and the removal of those that a killed run left.

A run holds a lock on `.wordvec-ID.lock` for as long as it uses any `.wordvec-ID.*`. The system frees the lock
when its holder dies, and never before, which a process id or an age could not promise.
"""

import math
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.streams.paths import reporting

_LOCK = ".lock"
_LOCK_NAME = re.compile(r"\.wordvec-[0-9a-f]{12}\.lock")

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def claim_drafts(folder: str, label: str, action: str) -> Iterator[str]:
    """Yield a locked, unique path STEM in `folder`. On exit, delete STEM.tmp, .about and .folder."""
    remove_abandoned(folder)
    stem, descriptor = "", None
    try:
        with reporting(label, action):
            while descriptor is None:
                stem = os.path.join(folder, f".wordvec-{os.urandom(6).hex()}")
                descriptor = _create_locked(stem + _LOCK)
        yield stem
    finally:
        try:
            _remove_drafts(stem)
        finally:
            if descriptor is not None:
                os.close(descriptor)
        with suppress(OSError):
            os.unlink(stem + _LOCK)


@contextmanager
def temporary_folder(parent: str | None, purpose: str) -> Iterator[str]:
    """Make a private folder in `parent`, or in the system's. `purpose` completes "cannot" in errors."""
    label = parent or "the temporary folder"
    with claim_drafts(os.path.abspath(parent or tempfile.gettempdir()), label, purpose) as stem:
        with reporting(label, purpose):
            os.mkdir(stem + ".folder", 0o700)
        yield stem + ".folder"


@contextmanager
def temporary_copy(chunks: Iterable[bytes], name: str, parent: str | None = None) -> Iterator[str]:
    """Save what came through a pipe as a temporary file called `name`, and yield its path."""
    with temporary_folder(parent, "hold a copy") as folder:
        with reporting(folder, "hold a copy"), open(path := os.path.join(folder, name), "wb") as copy:
            copy.writelines(chunks)
        yield path


def _create_locked(path: str) -> int | None:
    """Create and lock a file. Return None if another run removed it as abandoned before it was locked."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
    try:
        _lock(descriptor)
        os.stat(path)
    except (BlockingIOError, PermissionError, FileNotFoundError):
        os.close(descriptor)
        return None
    except OSError:
        pass  # a file system without locks, where no other run will get this one either
    return descriptor


def remove_abandoned(folder: str) -> None:
    with suppress(OSError):
        for name in filter(_LOCK_NAME.fullmatch, os.listdir(folder)):
            path = os.path.join(folder, name)
            with suppress(OSError), open(path, "r+b", 0) as file:
                _lock(file.fileno())
                _remove_drafts(path.removesuffix(_LOCK))
                if sys.platform == "win32":  # it cannot remove an open file
                    file.close()
                os.unlink(path)


def _remove_drafts(stem: str) -> None:
    for suffix in (".tmp", ".about"):
        with suppress(OSError):
            os.unlink(stem + suffix)
    with suppress(OSError):  # once it is renamed, a cluster's task that still runs can add nothing
        os.rename(stem + ".folder", stem + ".leaving")
    for suffix in (".folder", ".leaving"):
        shutil.rmtree(stem + suffix, ignore_errors=True)


class Scratch(AbstractContextManager["Scratch"]):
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


@dataclass(frozen=True)
class StoredArray:
    """An array that fills a temporary file, from which runs of rows can be read."""

    store: Scratch
    dtype: np.dtype[Any]
    row_shape: tuple[int, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return self.store.size // (math.prod(self.row_shape) * self.dtype.itemsize), *self.row_shape

    def __getitem__(self, part: slice) -> AnyArray:
        chosen = range(self.shape[0])[part]
        rows = np.empty((len(chosen), *self.row_shape), self.dtype)
        self.store.read_into(rows, chosen.start * rows[:1].nbytes)
        return rows
