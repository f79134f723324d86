"""Files mapped into memory. One overwritten in place changes under its arrays, or ends the process."""

import mmap
import os
import weakref
from typing import Any, Self

from wordvec_cli.core.errors import WordvecError


class MappedFile(mmap.mmap):
    _label: str
    _descriptor: int
    _opened_as: tuple[int, int]

    @classmethod
    def of(cls, descriptor: int, label: str) -> Self:
        mapped = cls(descriptor, 0, access=mmap.ACCESS_READ)
        # The descriptor follows this file, so another that is renamed over its name is no change.
        mapped._label, mapped._descriptor = label, os.dup(descriptor)
        weakref.finalize(mapped, os.close, mapped._descriptor)
        mapped._opened_as = mapped._state()
        return mapped

    def _state(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def check(self) -> None:
        if self._state() != self._opened_as:
            raise WordvecError(
                f"{self._label}: changed while it was open; open it again, "
                "and replace such a file by renaming (mv), not by copying over it"
            )


def check_unchanged(array: Any) -> None:
    """Fail if the array is a view of a mapped file that has been written to since."""
    while (base := getattr(array, "base", None)) is not None:
        array = base
    owner = array.obj if isinstance(array, memoryview) else array
    if isinstance(owner, MappedFile):
        owner.check()
