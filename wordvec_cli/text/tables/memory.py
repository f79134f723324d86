"""Reads a corpus that Python holds in memory."""

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from wordvec_cli.core.errors import OptionError
from wordvec_cli.text.tables.fields import Batch, Request

CORPUS_TYPES = "a path, a list of paths, an open file, or an iterable of token lists such as [['a', 'cat']]"
UNNAMED = ""  # The one column of a corpus that has no fields.

_TOKENS_AT_ONCE = 1 << 16


def read_batches(corpus: Iterable[Any], request: Request) -> Iterator[Batch]:
    """A row for each list of tokens. Each list is copied as it comes, since a generator may reuse it."""
    for flag in request.flags.values():
        raise OptionError(f"{flag} needs a table, and token lists have no fields")
    rows: list[Any] = []
    size = 0
    for number, row in enumerate(corpus, 1):
        rows.append(row.copy() if type(row) is list else _token_list(row, f"{request.label}: row {number}"))
        size += len(rows[-1]) + 1
        if size >= _TOKENS_AT_ONCE:
            yield Batch(len(rows), {UNNAMED: rows})
            rows, size = [], 0
    yield Batch(len(rows), {UNNAMED: rows})


def _token_list(row: Any, place: str) -> list[Any]:
    if isinstance(row, str | bytes | bytearray | Mapping) or not isinstance(row, Iterable):
        raise OptionError(
            f"{place}: expected a list of strings, found {type(row).__name__}; a corpus is {CORPUS_TYPES}"
        )
    return sorted(row, key=str) if isinstance(row, Set) else list(row)
