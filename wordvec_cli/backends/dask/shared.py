"""A temporary folder that the client and all workers see. What lies there outlives any worker.

Each attempt at a task writes under a new name and returns it, so a repeat never disturbs a reader.
"""

import bisect
import itertools
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.streams import reporting
from wordvec_cli.streams.drafts import claim_drafts


@contextmanager
def temporary_folder(parent: str | None, purpose: str) -> Iterator[str]:
    label = parent or "the temporary folder"
    with claim_drafts(os.path.abspath(parent or tempfile.gettempdir()), label, purpose) as stem:
        with reporting(label, purpose):
            os.mkdir(stem + ".folder", 0o700)
        yield stem + ".folder"


@contextmanager
def new_file(folder: str) -> Iterator[BinaryIO]:
    with (
        reporting(folder, "write a temporary file (see --temp-dir)"),
        open(os.path.join(folder, os.urandom(8).hex()), "xb") as file,
    ):
        yield file


@contextmanager
def reading(path: str) -> Iterator[BinaryIO]:
    with reporting(path, "read a temporary file"), open(path, "rb") as file:
        yield file


def fill(buffer: Any, file: Any, offset: int) -> None:
    file.seek(offset)
    if file.readinto(buffer) != memoryview(buffer).nbytes:
        raise WordvecError(
            f"{file.name}: a temporary file was cut short; leave --temp-dir alone during a run"
        )


def remove(paths: Sequence[str]) -> None:
    """Free space early. What stays goes with the folder."""
    for path in paths:
        with suppress(OSError):
            os.unlink(path)


class JoinedFiles:
    """Files read as if they were one. Threads may share it."""

    def __init__(self, files: Sequence[tuple[str, int]]) -> None:
        """`files` are paths with their sizes."""
        self._paths = [path for path, _ in files]
        self._starts = [0, *itertools.accumulate(size for _, size in files)]
        self.size = self._starts[-1]

    def read_into(self, buffer: Any, offset: int) -> int:
        """Fill a contiguous buffer from `offset`. Return the bytes read, fewer only at the end."""
        view = memoryview(buffer).cast("B")
        at, stop = offset, min(offset + len(view), self.size)
        while at < stop:
            index = bisect.bisect_right(self._starts, at) - 1
            end = min(stop, self._starts[index + 1])
            with reading(self._paths[index]) as file:
                fill(view[at - offset : end - offset], file, at - self._starts[index])
            at = end
        return at - offset
