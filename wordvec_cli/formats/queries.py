"""Batches of queries, a line each, read as they arrive."""

import re
from collections.abc import Iterator
from functools import partial

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.formats.evaluation_sets import ways_to_split
from wordvec_cli.streams import PathLike, open_input

_MAX_LINE_BYTES = 1 << 20


def read_queries(path: PathLike, width: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that has any. Tabs, where used, let a word hold a space.

    If queries are known to have `width` words, a spreadsheet's separators and quotes are understood too.
    """
    with open_input(path) as stream:
        for number, raw in enumerate(iter(partial(stream.readline, _MAX_LINE_BYTES), b""), 1):
            if len(raw) == _MAX_LINE_BYTES or b"\0" in raw:
                raise WordvecError(f"{stream.label}: line {number}: not a query; give one a line, in UTF-8")
            line = raw.decode("utf-8-sig", "backslashreplace").rstrip("\r\n")
            cells = (cell.strip(" ") for cell in re.split("\t" if "\t" in line else " ", line))
            words = [cell for cell in cells if cell]
            if words and width is not None and len(words) != width:
                words = next((split for split in ways_to_split(line) if len(split) == width), words)
            if words:
                yield number, words
