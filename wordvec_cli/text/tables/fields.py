"""What every kind of table shares: the fields that are asked for, and their values as rows of text."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Bytes, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.text.blocks import Rows
from wordvec_cli.text.values import NotText, cell_bytes, cell_text, rows_of

MAX_ROW_BYTES = 256 << 20

_LISTED_FIELDS = 40


class Request(NamedTuple):
    """`fields` hold the text, and `key` a row's id."""

    label: str
    fields: tuple[str, ...]
    key: str | None
    text: TextOptions

    @property
    def names(self) -> list[str]:
        """All that is read, each once."""
        return list(dict.fromkeys([*self.fields, *([] if self.key is None else [self.key])]))

    def require(self, present: Collection[str], advice: str = "") -> None:
        for name in self.names:
            if name not in present:
                flag = "--field" if name in self.fields else "--id"
                raise WordvecError(
                    f"{self.label}: has no field {quoted(name)} for {flag}; {listed(present)}{advice}"
                )

    def broken(self, row: int, cause: object, line: int | None = None) -> WordvecError:
        return WordvecError(
            f"{self.label}: row {row}{f' (line {line})' if line not in (None, row) else ''}: {cause}"
        )


def listed(names: Collection[str]) -> str:
    if not names:
        return "no fields were found in it"
    shown = [quoted(name) for name in list(names)[:_LISTED_FIELDS]]
    while sum(map(len, shown)) > 500:
        shown.pop()
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return f"its fields are {', '.join(shown)}{more}"


def rows_of_records(records: Iterable[dict[str, Any]], request: Request, done: int) -> Rows:
    """The slow and general way. `done` rows came before."""
    lines: list[bytes] = []
    keys: list[str] = []
    for record in records:
        name = request.key
        try:
            key = "" if name is None else cell_text(record.get(name), request.text)
            cells = []
            for name in request.fields:
                cells.append(cell_bytes(record.get(name), request.text))
        except NotText as fault:
            raise request.broken(done + len(lines) + 1, f"field {quoted(name)}: {fault}") from None
        lines.append(b"\n".join(cells))
        keys.append(key)
    return rows_of(lines, None if request.key is None else keys)


def rows_of_table(table: Any, request: Request, done: int, is_clean: bool = False) -> Rows:
    """The same for an Arrow table or batch, within Arrow wherever the values need no mending."""
    columns = [_as_lines(table.column(name), request.text) for name in request.fields]
    if table.num_rows and all(column is not None for column in columns):
        rows = _joined(columns)
        if is_clean or _is_clean(rows.data):
            if request.key is None:
                return rows
            keyed = request._replace(fields=())
            return rows._replace(keys=rows_of_records(_records(table, keyed, done), keyed, done).keys)
    return rows_of_records(_records(table, request, done), request, done)


def _records(table: Any, request: Request, done: int) -> list[dict[str, Any]]:
    import pyarrow as pa

    table = table.select(request.names)
    try:
        return list(table.to_pylist())
    except UnicodeError:  # strings that are not UTF-8 are decoded again as bytes, to find the row
        fields = [(one.name, pa.large_binary() if _is_string(one.type) else one.type) for one in table.schema]
        return list(pa.table(table).cast(pa.schema(fields)).to_pylist())


def _is_string(kind: Any) -> bool:
    import pyarrow as pa

    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _string(value: str) -> Any:
    """`pyarrow.scalar` would import pandas, which takes longer than reading most corpora."""
    import pyarrow as pa

    data = value.encode()
    buffers = [None, pa.py_buffer(np.array([0, len(data)], np.int64)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), 1, buffers)[0]


def _as_lines(column: Any, text: TextOptions) -> Any:
    """Strings, or None if the column needs the general way."""
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if _is_string(column.type):
        return column
    if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        return None
    if not (_is_string(column.type.value_type) or pa.types.is_integer(column.type.value_type)):
        return None
    import pyarrow.compute as pc

    column = column.cast(pa.large_list(pa.large_string()))
    tokens = column.flatten()
    if tokens.null_count or (_contents(tokens)[0] <= ord(" ")).any():
        return None
    return pc.binary_join(column, _string(text.delimiter or " "))


def _joined(columns: Sequence[Any]) -> Rows:
    """A row for each row of the columns, in which a null has no bytes."""
    from wordvec_cli.kernels.text.delimited import end_lines

    values, edges = _contents(columns[0] if len(columns) == 1 else _side_by_side(columns))
    out = np.empty(len(values) + len(edges) - 1, np.uint8)
    end_lines(values, edges, out)
    return Rows(out.tobytes(), edges[1:] + np.arange(1, len(edges)))


def _side_by_side(columns: Sequence[Any]) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc  # slow to load, and one field of text does without it

    large = [column.cast(pa.large_string()) for column in columns]
    return pc.binary_join_element_wise(*large, _string("\n"), null_handling="replace")


def _contents(strings: Any) -> tuple[Bytes, Int64s]:
    """The bytes of all the strings, and the edges of each."""
    import pyarrow as pa

    _, offsets, data = strings.buffers()
    width = np.int64 if pa.types.is_large_string(strings.type) else np.int32
    edges = np.frombuffer(offsets, width, len(strings) + 1 + strings.offset)[strings.offset :].astype(
        np.int64
    )
    values = np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8)
    return values[edges[0] : edges[-1]], edges - edges[0]


def _is_clean(data: bytes) -> bool:
    if b"\r" in data or b"\0" in data:
        return False
    try:
        return data.isascii() or "\ufeff" not in data.decode()
    except UnicodeError:
        return False
