"""The line `ROWS DIM` that opens word2vec's text and binary files."""

import re
from typing import NamedTuple

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,30})[ \t]++(\d{1,30})[ \t]*+(?:\r*\n|\r|\Z)")


class Header(NamedTuple):
    rows: int
    dim: int
    end: int


def find_header(head: bytes) -> Header | None:
    match = _HEADER.match(head)
    return Header(int(match[1]), int(match[2]), match.end()) if match else None
