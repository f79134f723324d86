"""The safetensors container: a JSON header, then raw arrays.

The safetensors package copies every array in both directions and writes metadata in a random order. We
need a memory map, and the same bytes on every run.
"""

import json
import math
import re
import sys
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple, Protocol

import numpy as np

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.core.limits import MAX_RECORD_BYTES
from wordvec_cli.core.messages import WordvecError, quoted
from wordvec_cli.core.storage import MappedFile
from wordvec_cli.core.version import VERSION
from wordvec_cli.streams import Input, PathLike, open_input, reporting

_DTYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "I32": "<i4", "U64": "<u8", "U32": "<u4", "U8": "|u1"}
_DTYPES |= {"F16": "<f2", "I8": "|i1"}
_LENGTH_BYTES = 8
_ALIGNMENT = 64
_WRITE_BYTES = 1 << 20
_ROWS_AT_ONCE = 1 << 10


class Sliceable(Protocol):
    """An array, or something too large to hold that gives its rows as one."""

    @property
    def dtype(self) -> np.dtype[Any]: ...

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> AnyArray: ...


class Tensor(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    start: int
    end: int


class Layout(NamedTuple):
    metadata: dict[str, str]
    tensors: dict[str, Tensor]
    size: int


def is_safetensors(head: bytes) -> bool:
    return head[4 : _LENGTH_BYTES + 1] == b"\0\0\0\0{" and head[_LENGTH_BYTES + 1 :][:1] in b'"} \n'


def header_end(head: bytes) -> int:
    return _LENGTH_BYTES + int.from_bytes(head[:_LENGTH_BYTES], "little")


def damaged(label: str) -> WordvecError:
    return WordvecError(f"{label}: a damaged or cut safetensors file; get a whole copy")


def read_layout(head: bytes, label: str) -> Layout:
    """Parse the header, which must lie within `head`."""
    data = header_end(head)
    try:
        entries = json.loads(head[_LENGTH_BYTES:data])
        metadata = entries.pop("__metadata__", None) or {}
        tensors = {
            name: Tensor(entry["dtype"], tuple(entry["shape"]), *(data + at for at in entry["data_offsets"]))
            for name, entry in entries.items()
        }
        numbers = [number for _, shape, *span in tensors.values() for number in (*shape, *span)]
        texts = [*metadata.values(), *(tensor.dtype for tensor in tensors.values())]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise damaged(label) from None
    if not (all(type(n) is int and n >= 0 for n in numbers) and all(type(text) is str for text in texts)):
        raise damaged(label)
    size = data
    for start, end in sorted((tensor.start, tensor.end) for tensor in tensors.values()):
        if start != size or end < start:
            raise damaged(label)
        size = end
    return Layout(metadata, tensors, size)


def map_tensors(layout: Layout, content: Any, label: str) -> dict[str, AnyArray]:
    """Return views of the arrays in `content`, a buffer of the whole file."""
    if len(content) != layout.size:
        raise damaged(label)
    arrays = {}
    for name, (code, shape, start, end) in layout.tensors.items():
        if code not in _DTYPES or math.prod(shape) * np.dtype(_DTYPES[code]).itemsize != end - start:
            raise damaged(label)
        arrays[name] = np.frombuffer(content, _DTYPES[code], math.prod(shape), start).reshape(shape)
    return arrays


def write_container(
    stream: BinaryIO, kind: str, version: int, arrays: Mapping[str, Sliceable], **metadata: str
) -> None:
    """Write a file in our format `kind`. The arrays keep their order, and are aligned if wider types lead."""
    ours = {"kind": kind, "format_version": str(version), "written_by": f"wordvec {VERSION}"}
    codes = {dtype: code for code, dtype in _DTYPES.items()}
    entries: dict[str, Any] = {"__metadata__": ours | metadata}
    offset = 0
    for name, array in arrays.items():
        span = [offset, offset := offset + math.prod(array.shape) * array.dtype.itemsize]
        entries[name] = {"dtype": codes[array.dtype.str], "shape": array.shape, "data_offsets": span}
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-(_LENGTH_BYTES + len(header)) % _ALIGNMENT)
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


def check_container(layout: Layout, label: str, kind: str, version: int) -> None:
    """Refuse a file of another kind, or in a format newer than `version`."""
    if (found := layout.metadata.get("kind", "unknown")) != kind:
        raise WordvecError(f"{label}: its kind is {quoted(found)}, not '{kind}'; give the right file")
    if not re.fullmatch("[0-9]{1,9}", layout.metadata.get("format_version", "")):
        raise damaged(label)
    if int(layout.metadata["format_version"]) > version:
        raise WordvecError(f"{label}: written by a newer wordvec; upgrade to read it")


def read_container(path: PathLike, kind: str, version: int) -> tuple[dict[str, AnyArray], dict[str, Any]]:
    """Return the arrays of one of our files, mapped if possible, and its metadata with "meta" unpacked."""
    with open_input(path) as stream:
        label, head = stream.label, _read_head(stream)
        if not is_safetensors(head):
            raise WordvecError(f"{label}: not a wordvec {kind}; give the right file")
        layout = read_layout(head, label)
        check_container(layout, label, kind, version)
        can_map = stream.plain_size and sys.platform != "win32"  # Windows cannot replace a mapped file
        with reporting(label, "map into memory"):
            content = MappedFile.of(stream.fileno(), label) if can_map else head + stream.read()
    arrays, text = map_tensors(layout, content, label), layout.metadata.pop("meta", None)
    if text and "crc32" in layout.metadata and layout.metadata["crc32"] != checksum(text, arrays):
        raise damaged(label)
    try:
        return arrays, json.loads(text or "{}") | layout.metadata
    except (ValueError, TypeError, RecursionError):
        raise damaged(label) from None


def container_kind(path: PathLike) -> str | None:
    """Return the kind of one of our safetensors files, or None for any other file."""
    with open_input(path) as stream:
        head = _read_head(stream)
        return read_layout(head, stream.label).metadata.get("kind") if is_safetensors(head) else None


def _read_head(stream: Input) -> bytes:
    head = stream.read(_LENGTH_BYTES + 2)
    rest = min(header_end(head), MAX_RECORD_BYTES) - len(head) if is_safetensors(head) else 0
    return head + stream.read(max(rest, 0))


def write_array(stream: BinaryIO, array: Sliceable) -> None:
    """Write an array's values in row order, with no whole copy of a strided view."""
    step = max(_WRITE_BYTES // max(math.prod(array.shape[1:]) * array.dtype.itemsize, 1), 1)
    for start in range(0, array.shape[0], step):
        stream.write(np.ascontiguousarray(array[start : start + step]).data.cast("B"))
