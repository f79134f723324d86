"""How the rows of a matrix are held: mapped from a file, as float16, or as int8 with a scale for each."""

import mmap
import os
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, row_ranges
from wordvec_cli.core.messages import WordvecError

_INT8_PEAK = 127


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


@dataclass(frozen=True, eq=False)
class CompactRows:
    """Indexing gives float32 rows. A row of `values` points the same way, which is all a cosine needs."""

    values: AnyArray
    scales: Floats | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Floats:
        wide: Floats = self.values[rows].astype(np.float32)
        if self.scales is not None:
            wide *= self.scales[rows][..., None]
        return wide

    def taking(self, rows: Any) -> "CompactRows":
        return CompactRows(self.values[rows], None if self.scales is None else self.scales[rows])

    @cached_property
    def expanded(self) -> Floats:
        whole = self[:]
        whole.flags.writeable = False  # queries would not see a change
        return whole


Rows = Floats | CompactRows


def compacted(matrix: Rows, dtype: str) -> CompactRows:
    """Round to `float16` or `int8`. Values past the range of float16 become infinite."""
    values = np.empty(matrix.shape, dtype)
    scales = np.empty(len(matrix), np.float32) if dtype == "int8" else None
    for rows in row_ranges(*matrix.shape):
        block = matrix[rows]
        with np.errstate(all="ignore"):
            if scales is not None:
                scales[rows] = np.abs(block).max(axis=1) / np.float32(_INT8_PEAK)
                steps = np.rint(block / np.where(scales[rows] > 0, scales[rows], np.float32(1))[:, None])
                block = steps.clip(-_INT8_PEAK, _INT8_PEAK)
            values[rows] = block
    return CompactRows(values, scales)


def stored_values(rows: Rows) -> AnyArray:
    """Return the raw array behind `rows`, unscaled, after checking that its mapped file is unchanged."""
    values = rows.values if isinstance(rows, CompactRows) else rows
    check_unchanged(values)
    return values


class MatrixField:
    """A dataclass field that takes rows of either kind, keeps them as `stored`, and reads as float32.

    Compact rows are so expanded only for a caller that needs the whole matrix.
    """

    def __set__(self, owner: object, rows: AnyArray | CompactRows) -> None:
        vars(owner)["stored"] = rows

    def __get__(self, owner: object, kind: type | None = None) -> Floats:
        if owner is None:
            raise AttributeError("matrix")  # tells `dataclass` that there is no default
        rows: Rows = vars(owner)["stored"]
        stored_values(rows)
        return rows.expanded if isinstance(rows, CompactRows) else rows
