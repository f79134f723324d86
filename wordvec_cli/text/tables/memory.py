"""Reads a corpus that Python holds in memory: token lists, a Series, an Arrow array or a data frame."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import slices
from wordvec_cli.core.messages import OptionError
from wordvec_cli.text.tables.fields import Batch, Request, listed

CORPUS_TYPES = (
    "paths, open files, a Series, a data frame, or an iterable of token lists such as [['a', 'cat']]"
)
UNNAMED = ""  # The one column of a corpus that has no fields.

_TOKENS_AT_ONCE = 150_000  # About a block of English.
_ROWS_AT_ONCE = 1 << 13


def is_frame(corpus: object) -> bool:
    """Whether this is a pandas or polars data frame, or an Arrow table. None of them is imported to tell."""
    return hasattr(corpus, "shape") and hasattr(corpus, "columns")


def is_series(corpus: object) -> bool:
    """Whether this is one column, of pandas, polars, Arrow or NumPy."""
    return corpus.ndim == 1 if isinstance(corpus, np.ndarray) else hasattr(corpus, "to_numpy")


def as_paths(series: Any) -> list[Any] | None:
    """The values of a Series if the first is an open file or names a file, and otherwise None."""
    first = _as_list(getattr(series, "iloc", series)[:1])[0] if len(series) else None
    is_file = os.path.exists(first) if isinstance(first, str) else isinstance(first, os.PathLike)
    return _as_list(series) if is_file or hasattr(first, "read") else None


def _as_list(series: Any) -> list[Any]:
    return list(series.to_pylist() if hasattr(type(series), "to_pylist") else series)


def read_batches(corpus: Any, request: Request) -> Iterator[Batch]:
    if is_frame(corpus):
        own_names = corpus.column_names if hasattr(type(corpus), "column_names") else corpus.columns
        names = {str(name): name for name in own_names}
        if not request.text.field:
            raise OptionError(f"{request.label}: name its text with --field; {listed(names)}")
        found = request.require([str(name) for name in own_names])
        columns = {name: corpus[names[own]] for name, own in found.items()}
    elif request.flags:
        flag = next(iter(request.flags.values()))
        raise OptionError(f"{flag} needs a table or a data frame; there are no fields in {request.label}")
    elif is_series(corpus):
        columns = {UNNAMED: corpus}
    else:
        yield from _token_batches(corpus, request.label)
        return
    for rows in slices(len(corpus), _ROWS_AT_ONCE):
        cells = {name: _column(getattr(series, "iloc", series)[rows]) for name, series in columns.items()}
        yield Batch(rows.stop - rows.start, cells)


def _column(series: Any) -> Any:
    """A Series as an Arrow array or, if it holds Python objects, as a list."""
    if str(getattr(series, "dtype", "")).lower() == "object":
        return [_token_list(value) if _is_token_list(value) else value for value in series]
    import pyarrow as pa

    if hasattr(type(series), "to_arrow"):
        series = series.to_arrow()
    elif not isinstance(series, pa.Array | pa.ChunkedArray):
        series = pa.array(series, from_pandas=True)
    return series.combine_chunks() if isinstance(series, pa.ChunkedArray) else series


def _token_batches(corpus: Iterable[Any], label: str) -> Iterator[Batch]:
    """A row for each list of tokens. A generator's lists are copied as they come, since it may reuse one."""
    rows: list[Any] = []
    size, may_reuse = 0, not isinstance(corpus, list)
    for number, row in enumerate(corpus, 1):
        if type(row) is list:
            row = row.copy() if may_reuse else row
        elif _is_token_list(row):
            row = _token_list(row)
        else:
            found = f"{label}: row {number}: expected a list of strings, found {type(row).__name__}"
            raise OptionError(f"{found}; a corpus is {CORPUS_TYPES}")
        rows.append(row)
        size += len(row) + 1
        if size >= _TOKENS_AT_ONCE:
            yield Batch(len(rows), {UNNAMED: rows})
            rows, size = [], 0
    yield Batch(len(rows), {UNNAMED: rows})


def _is_token_list(value: object) -> bool:
    return not isinstance(value, str | bytes | bytearray | Mapping) and isinstance(value, Iterable)


def _token_list(row: Any) -> list[Any]:
    return sorted(row, key=str) if isinstance(row, Set) else _as_list(row)
