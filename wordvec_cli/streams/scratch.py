"""A run's temporary bytes."""

import tempfile
import threading
from contextlib import suppress
from typing import Any, Self

from wordvec_cli.streams.paths import reporting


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
