"""Reads Parquet, a few rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordvec_cli.streams import Input
from wordvec_cli.streams.inputs import seekable, unpacking
from wordvec_cli.text import blocks
from wordvec_cli.text.tables.fields import Batch, Request

_BUFFER_BYTES = 1 << 20
# The stored size says little of a column whose values repeat.
_MOST_ROWS = 1 << 14


@contextmanager
def _opened(stream: Input) -> Iterator[Any]:
    from pyarrow import parquet

    with seekable(stream) as file, unpacking(stream.label):
        yield parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)


def field_names(stream: Input) -> list[str]:
    with _opened(stream) as table:
        return list(table.schema_arrow.names)


def read_batches(stream: Input, request: Request) -> Iterator[Batch]:
    with _opened(stream) as table:
        names = request.require(table.schema_arrow.names)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        row_bytes = max((group.total_byte_size / max(group.num_rows, 1) for group in groups), default=0)
        at_once = min(int(2 * blocks.BLOCK_BYTES / (row_bytes + 1)) + 1, _MOST_ROWS)
        for batch in table.iter_batches(at_once, columns=list(set(names.values())), use_threads=False):
            yield Batch(len(batch), {name: batch[own] for name, own in names.items()})
