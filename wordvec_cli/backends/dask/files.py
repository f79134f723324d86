"""The files in a run's shared folder, which outlive any worker.

Each attempt at a task writes under a new name and returns it, so a repeat never disturbs a reader.
"""

import bisect
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.streams import reporting


@contextmanager
def new_file(folder: str) -> Iterator[BinaryIO]:
    with (
        reporting(folder, "write a temporary file (see --temp-dir)"),
        open(os.path.join(folder, os.urandom(8).hex()), "xb") as file,
    ):
        yield file


def write_arrays(folder: str, arrays: Iterable[AnyArray]) -> tuple[str, Int64s]:
    """Write arrays end to end in a new file. Return its path, and the offset of each and of the end."""
    with new_file(folder) as file:
        sizes = [file.write(array.reshape(-1).view(np.uint8).data) for array in arrays]
    return file.name, np.cumsum([0, *sizes])


def fill(buffer: Any, path: str, offset: int) -> Any:
    """Fill a contiguous array or view from byte `offset` of a file, and return it."""
    with reporting(path, "read a temporary file"), open(path, "rb") as file:
        file.seek(offset)
        if file.readinto(buffer) != buffer.nbytes:
            raise WordvecError(f"{path}: a temporary file was cut short; leave --temp-dir alone during a run")
    return buffer


def remove(paths: Sequence[str]) -> None:
    """Delete files early, to free space. Any that cannot be deleted yet go with the folder."""
    for path in paths:
        with suppress(OSError):
            os.unlink(path)


class JoinedFiles:
    """Reads files, given as paths with their sizes, as if they were one. Threads may share it."""

    def __init__(self, files: Sequence[tuple[str, int]]) -> None:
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
            fill(view[at - offset : end - offset], self._paths[index], at - self._starts[index])
            at = end
        return at - offset
