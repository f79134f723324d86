"""The safetensors container: a JSON header, then raw arrays.

The safetensors package copies every array in both directions and writes metadata in a random order. We
need a memory map, and the same bytes on every run.
"""

import json
import math
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from wordvec_cli.core.arrays import AnyArray, row_ranges
from wordvec_cli.core.limits import MAX_RECORD_BYTES
from wordvec_cli.core.messages import WordvecError, quoted
from wordvec_cli.core.version import VERSION
from wordvec_cli.streams import Input, PathLike, open_input, open_output
from wordvec_cli.streams.temporary import StoredArray

_DTYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "I32": "<i4", "U64": "<u8", "U32": "<u4", "U8": "|u1"}
_DTYPES |= {"F16": "<f2", "I8": "|i1"}
_LENGTH_BYTES = 8
_ALIGNMENT = 64
_WRITE_BYTES = 1 << 20
_ROWS_AT_ONCE = 1 << 10

Sliceable = AnyArray | StoredArray
Arrays = dict[str, AnyArray]
Shapes = dict[str, tuple[str, tuple[int, ...]]]  # each array's type and shape


def is_safetensors(head: bytes) -> bool:
    return head[4 : _LENGTH_BYTES + 1] == b"\0\0\0\0{" and head[_LENGTH_BYTES + 1 :][:1] in b'"} \n'


def header_end(head: bytes) -> int:
    return _LENGTH_BYTES + int.from_bytes(head[:_LENGTH_BYTES], "little")


@contextmanager
def checking(label: str) -> Iterator[None]:
    """Within this block, a missing or unfit value means that the file is damaged. See `require`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise WordvecError(f"{label}: a damaged or cut safetensors file; get a whole copy") from None


def require(condition: object) -> None:
    if not condition:
        raise ValueError


def require_shapes(arrays: Mapping[str, AnyArray], shapes: Shapes) -> None:
    require(shapes == {name: (array.dtype.name, array.shape) for name, array in arrays.items()})


class TensorHeader:
    """A safetensors file's header, which must lie within `head`."""

    def __init__(self, head: bytes, label: str) -> None:
        self._label, self._end = label, header_end(head)
        with checking(label):
            self.tensors = json.loads(head[_LENGTH_BYTES : self._end])
            self.metadata: dict[str, str] = self.tensors.pop("__metadata__", None) or {}
            require(all(type(text) is str for text in self.metadata.values()))
        self.kind = self.metadata.get("kind", "unknown")

    def check(self, kind: str, version: int) -> None:
        """Refuse a file of another kind, or in a format newer than `version`."""
        if self.kind != kind:
            raise WordvecError(
                f"{self._label}: its kind is {quoted(self.kind)}, not '{kind}'; give the right file"
            )
        with checking(self._label):
            require(re.fullmatch("[0-9]{1,9}", self.metadata["format_version"]))
        if int(self.metadata["format_version"]) > version:
            raise WordvecError(f"{self._label}: written by a newer wordvec; upgrade to read it")

    def arrays(self, content: Any) -> Arrays:
        """Return views of the arrays, which must fill `content`, a buffer of the whole file."""
        arrays, size = {}, 0
        with checking(self._label):
            for name, entry in sorted(self.tensors.items(), key=lambda item: item[1]["data_offsets"]):
                shape, dtype = entry["shape"], _DTYPES[entry["dtype"]]
                require(all(type(n) is int and n >= 0 for n in (*shape, *entry["data_offsets"])))
                values = np.frombuffer(content, dtype, math.prod(shape), self._end + size)
                require(entry["data_offsets"] == [size, size := size + values.nbytes])
                arrays[name] = values.reshape(shape)
            require(self._end + size == len(content))
        return arrays


def write_container(
    path: PathLike, kind: str, version: int, arrays: Mapping[str, Sliceable], **metadata: str
) -> None:
    """Write a file in our format `kind`. The widest types go first, which keeps every array aligned."""
    arrays = dict(sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize))
    ours = {"kind": kind, "format_version": str(version), "written_by": f"wordvec {VERSION}"}
    codes = {dtype: code for code, dtype in _DTYPES.items()}
    entries: dict[str, Any] = {"__metadata__": ours | metadata}
    offset = 0
    for name, array in arrays.items():
        span = [offset, offset := offset + math.prod(array.shape) * array.dtype.itemsize]
        entries[name] = {"dtype": codes[array.dtype.str], "shape": array.shape, "data_offsets": span}
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-(_LENGTH_BYTES + len(header)) % _ALIGNMENT)
    with open_output(path, binary=True) as stream:
        stream.write(len(header).to_bytes(_LENGTH_BYTES, "little") + header)
        for array in arrays.values():
            write_array(stream, array)


def checksum(text: str, arrays: Mapping[str, AnyArray]) -> str:
    """Return the CRC-32 of some metadata and the arrays. Stored as "crc32", it is checked on reading."""
    crc = zlib.crc32(text.encode())
    for _, array in sorted(arrays.items()):
        for start in range(0, len(array), _ROWS_AT_ONCE):
            crc = zlib.crc32(np.ascontiguousarray(array[start : start + _ROWS_AT_ONCE]).data, crc)
    return f"{crc:08x}"


@contextmanager
def open_container(path: PathLike, kind: str, version: int) -> Iterator[tuple[Arrays, dict[str, Any]]]:
    """Give the arrays of one of our files, mapped if possible, and its metadata, in a `checking` block."""
    with open_input(path) as stream:
        if not is_safetensors(head := read_head(stream)):
            raise WordvecError(f"{stream.label}: not a wordvec {kind}; give the right file")
        header = TensorHeader(head, stream.label)
        header.check(kind, version)
        arrays = header.arrays(stream.mapped() or head + stream.read())
    with checking(stream.label):
        if (text := header.metadata.pop("meta", None)) and "crc32" in header.metadata:
            require(header.metadata["crc32"] == checksum(text, arrays))
        yield arrays, json.loads(text or "{}") | header.metadata


def container_kind(path: PathLike) -> str | None:
    """Return the kind of a safetensors file, or None for any other file."""
    with open_input(path) as stream:
        return TensorHeader(head, stream.label).kind if is_safetensors(head := read_head(stream)) else None


def read_head(stream: Input, size: int = _LENGTH_BYTES + 2) -> bytes:
    """Read a file's first `size` bytes or, if it has a longer safetensors header, all of that."""
    head = stream.read(size)
    rest = min(header_end(head), MAX_RECORD_BYTES) - len(head) if is_safetensors(head) else 0
    return head + stream.read(max(rest, 0))


def write_array(stream: BinaryIO, array: Sliceable) -> None:
    """Write an array's values in row order, with no whole copy of a strided view."""
    row_bytes = math.prod(array.shape[1:]) * array.dtype.itemsize
    for rows in row_ranges(array.shape[0], row_bytes or 1, _WRITE_BYTES):
        stream.write(np.ascontiguousarray(array[rows]).data.cast("B"))
