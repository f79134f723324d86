"""word2vec binary: a text header, then for each row a word, a space and raw float32 values.

A word should hold no space, but some writers allow it. Taken for the start of the values, the rest of such a
word shifts them, and they come out absurdly large or small; so that row is read again in the other ways.
"""

import re
from functools import partial
from itertools import chain
from typing import BinaryIO, NamedTuple, cast

import numpy as np

from wordvec_cli.core.arrays import Floats, Int64s, row_ranges
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.vectors.rows import RowCollector
from wordvec_cli.formats.vectors.source import Header, Source

_SAMPLED_BYTES = 64  # of a row's first values
_LEAST_LIKELY, _MOST_LIKELY = 1e-12, 1e8
_PHRASE_BYTES = 1_024
_FIRST_PART = re.compile(rb"((?:\r?\n)*+)[^ \n]*+ ")
_FURTHER_PART = re.compile(rb"[^\0- ]*+ ")
_PLAIN_KEYS = re.compile(rb"(?:\n[^\0- ]++ )*+|(?:[^\0- ]++ )*+")
_LINE_END = re.compile(rb"\r?\n")
_WORD_OR_END = re.compile(rb"\s*+(?:[^\0- ]++ |\Z)")


class _Split(NamedTuple):
    """Whole rows: their keys, where their values start, and where the last one ends."""

    keys: list[bytes]
    starts: Int64s
    end: int


def read(source: Source, top: int | None) -> WordVectors:
    header = cast(Header, source.header)
    width = 4 * header.dim
    rows = RowCollector(source, header.dim, "row", top, min(header.rows, (source.size or 0) // width))
    rest = b""
    for block in chain(source.blocks(header.end), [None]):
        data = rest + (block or b"")
        plain = _plain_rows(data, width)
        others = _careful_rows(data, plain.end, width, ends_file=block is None)
        for keys, starts, _ in (plain, others):
            places = range(len(rows) + 1, len(rows) + 1 + len(keys))
            rows.add(keys, partial(_gather, data, starts, width), places)
        rest = data[others.end :]
        if rows.full or len(rest) > MAX_TOKEN_BYTES + width + 2 * _PHRASE_BYTES + 2:
            break
    if rest.strip() and not rows.full:
        if len(rest.partition(b" ")[2]) < width and len(rest) <= MAX_TOKEN_BYTES + width:
            cause = "ends early, so the file is cut short or its header is wrong"
        else:
            cause = "does not start with a word, so the file is damaged or its header is wrong"
        raise source.error(f"row {len(rows) + 1} of {header.rows:,}: {cause}; get a whole copy")
    rows.check_count(header.rows)
    return rows.vectors()


def _plain_rows(data: bytes, width: int) -> _Split:
    """Split all rows but the last at once. Return none if any of them could be read in another way."""
    # Each match is a row's key with its space, or else empty for the unfinished rest of the block.
    keys = re.findall(rb"((?:\r?\n)*+[^ \n]*+ ).{%d}|.+" % width, data, re.DOTALL)
    if keys and not keys[-1]:
        keys.pop()
    if len(keys) > 1 and _PLAIN_KEYS.fullmatch(b"".join(keys[1:])):
        starts = (np.fromiter(map(len, keys[:-1]), np.int64) + width).cumsum() - width
        if _are_likely(data, starts, width):
            bare = b"".join(keys[:-1]).replace(b"\r\n", b"").replace(b"\n", b"").split(b" ")[:-1]
            return _Split(bare, starts, int(starts[-1]) + width)
    return _Split([], np.zeros(0, np.int64), 0)


def _careful_rows(data: bytes, at: int, width: int, *, ends_file: bool) -> _Split:
    """Split a row at a time. Where several spaces could end a key, the likeliest does, or the first."""
    keys, starts = [], []
    last_start = len(data) - width - (0 if ends_file else 2 * _PHRASE_BYTES)
    while (first := _FIRST_PART.match(data, at)) and first.end() <= last_start:
        choices = [first.end()]
        while further := _FURTHER_PART.match(data, choices[-1], first.end() + _PHRASE_BYTES):
            choices.append(further.end())
        choices = [start for start in choices if start + width <= len(data)]
        if len(choices) > 1:
            choices.sort(key=partial(_doubts, data, width, _LINE_END if first[1] else _WORD_OR_END))
        keys.append(data[first.end(1) : choices[0] - 1])
        starts.append(choices[0])
        at = choices[0] + width
    return _Split(keys, np.array(starts, np.int64), at)


def _doubts(data: bytes, width: int, after: re.Pattern[bytes], start: int) -> int:
    """Count the signs (0 to 2) that a row's values do not begin at `start`: a bad end, absurd floats."""
    ends_well = start + width == len(data) or after.match(data, start + width) is not None
    return (not ends_well) + (not _are_likely(data, np.array([start]), width))


def _are_likely(data: bytes, starts: Int64s, width: int) -> bool:
    sizes = np.abs(_gather(data, starts, min(width, _SAMPLED_BYTES)))
    with np.errstate(invalid="ignore"):
        return bool((((sizes > _LEAST_LIKELY) & (sizes < _MOST_LIKELY)) | (sizes == 0)).all())


def _gather(data: bytes, starts: Int64s, width: int) -> Floats:
    row_at_every_byte = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
    return row_at_every_byte[starts].view("<f4").reshape(len(starts), -1)


def write(stream: BinaryIO, keys: list[bytes], matrix: Floats, options: WriteOptions, threads: int) -> None:
    for rows in row_ranges(*matrix.shape):
        values = np.ascontiguousarray(matrix[rows], "<f4").view(f"V{4 * matrix.shape[1]}")[:, 0].tolist()
        stream.write(b"".join([b"%b %b\n" % row for row in zip(keys[rows], values, strict=True)]))
