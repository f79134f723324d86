"""What a file's first bytes tell: its format, and the line `ROWS DIM` that opens word2vec's files."""

import re
from typing import NamedTuple

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,30})[ \t]++(\d{1,30})[ \t]*+(?:\r*\n|\r|\Z)")


class Header(NamedTuple):
    rows: int
    dim: int
    end: int


class Detected(NamedTuple):
    """`header` and `dim` are set for the formats that are read a row at a time."""

    format: str
    header: Header | None = None
    dim: int = 0


def find_header(head: bytes) -> Header | None:
    match = _HEADER.match(head)
    return Header(int(match[1]), int(match[2]), match.end()) if match else None
