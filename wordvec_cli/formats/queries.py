"""Batches of queries, a line each, read as they arrive."""

import re
from collections.abc import Callable, Iterator

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.formats.lists import ways_to_split
from wordvec_cli.streams import PathLike, open_input

_MAX_LINE_BYTES = 1 << 20
_READ_BYTES = 1 << 16
_LINE_END = re.compile(rb"\r\n?|\n")


def read_query_lines(path: PathLike) -> Iterator[list[tuple[int, str]]]:
    """The lines that have arrived so far, with their numbers. It waits only when there are none."""
    with open_input(path) as stream:
        number, rest, after_return = 0, b"", False
        while (block := stream.read1(_READ_BYTES)) or rest:
            # A line that ends in CR is answered at once, before it is known whether LF follows.
            data = block.removeprefix(b"\n") if after_return else block or b"\n"
            after_return = block.endswith(b"\r")
            *whole, rest = _LINE_END.split(rest + data)
            bad = next((at for at, raw in enumerate(whole) if b"\0" in raw), None)
            lines = (raw.decode("utf-8-sig", "backslashreplace") for raw in whole[:bad])
            yield list(enumerate(lines, number + 1))
            number += len(whole[:bad])
            if bad is not None or len(rest) >= _MAX_LINE_BYTES:
                raise WordvecError(
                    f"{stream.label}: line {number + 1}: not a query; give one a line, in UTF-8"
                )
            if not block:
                return


def split_query(
    line: str, width: int | None, delimiter: str = " ", is_word: Callable[[str], bool] = lambda text: False
) -> list[str]:
    """The words between tabs or, if there are none, between delimiters. A whole line may be one known word.

    If queries are known to have `width` words, a spreadsheet's separators and quotes are understood too.
    """
    cells = (cell.strip(" ") for cell in line.split("\t" if "\t" in line else delimiter))
    words = [cell for cell in cells if cell]
    if width is None:
        return [line.strip(" ")] if len(words) > 1 and is_word(line.strip(" ")) else words
    if words and len(words) != width:
        return next((split for split in ways_to_split(line) if len(split) == width), words)
    return words
