"""Batches of queries, one a line, read as they arrive."""

from collections.abc import Callable, Iterator

from wordvec_cli.formats.lists import SEPARATORS, split_cells
from wordvec_cli.streams import STANDARD, open_input
from wordvec_cli.streams.inputs import decoded, whole_lines

_MAX_LINE_BYTES = 1 << 20
_READ_BYTES = 1 << 16


def read_query_lines() -> Iterator[list[tuple[int, str]]]:
    """Yield the numbered lines that standard input has so far. It waits only when there are none."""
    with open_input(STANDARD) as stream:
        # A bad byte makes an unknown word, so that the other queries are still answered.
        chunks = decoded(
            iter(lambda: stream.read1(_READ_BYTES), b""), stream.label, errors="backslashreplace"
        )
        for data, numbers in whole_lines(chunks, stream.label, _MAX_LINE_BYTES, "give one query a line"):
            yield list(zip(numbers, data.decode().split("\n"), strict=False))


def split_query(
    line: str, width: int | None, delimiter: str = " ", is_word: Callable[[str], bool] = lambda text: False
) -> list[str]:
    """Split a line at tabs or, if it has none, at delimiters. A whole line may be one known word.

    If queries are known to have `width` words, a spreadsheet's separators and quotes are understood too.
    """
    cells = (cell.strip(" ") for cell in line.split("\t" if "\t" in line else delimiter))
    words = [cell for cell in cells if cell]
    if width is None:
        return [line.strip(" ")] if len(words) > 1 and is_word(line.strip(" ")) else words
    if words and len(words) != width:
        splits = (list(filter(None, split_cells(line, separator))) for separator in SEPARATORS)
        return next((split for split in splits if len(split) == width), words)
    return words
