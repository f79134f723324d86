"""Reads JSON Lines.

pyarrow parses rows whose fields keep their types, up to four times as fast as Python's `json`. That parses
the others, and finds a broken row.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from wordvec_cli.streams import Input
from wordvec_cli.streams.inputs import decoded
from wordvec_cli.text import blocks
from wordvec_cli.text.tables.fields import MAX_ROW_BYTES, ROW_TOO_LONG, Batch, Request, arrow_batch

# A row may lack a field. One that no row has in this much text is a wrong name.
_SEARCHED_BYTES = 32 << 20
_STRING_OR_BRACKET = re.compile(r'("(?:[^"\\]|\\.)*+"?)(\s*:)?|[{}]')
_REMEDY = "JSON Lines has one object on each line; for a JSON array, pipe in: jq -c '.[]' FILE"


class _Number(str):
    """A number, as it was written."""


_parse = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None).decode


def field_names(head: str) -> list[str]:
    """The top-level keys in the start of a file, which may end inside a row."""
    names, depth = dict[str, None](), 0
    for found in _STRING_OR_BRACKET.finditer(head):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[2] and depth == 1:
            try:
                names[json.loads(found[1])] = None
            except ValueError:
                break
    return list(names)


def read_batches(stream: Input, request: Request) -> Iterator[Batch]:
    seen: dict[str, None] = {}
    rows_done = lines_done = size = 0
    pending = bytearray()
    for piece in decoded(stream.chunks(blocks.BLOCK_BYTES), stream.label, request.text):
        pending += piece
        if len(pending) > MAX_ROW_BYTES:
            raise request.broken(rows_done + 1, f"{ROW_TOO_LONG}; {_REMEDY}", lines_done + 1)
        if b"\n" not in piece:
            continue
        data = bytes(memoryview(pending)[: pending.rfind(b"\n") + 1])
        del pending[: len(data)]
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        (first,) = _records(data[: ends[0]], request, rows_done, lines_done) or [{}]
        seen |= dict.fromkeys(first)
        is_missing = bool(request.missing(seen))
        batch = None if is_missing else _parsed_by_arrow(data, ends, first, request.find(seen))
        if batch is None:
            records = _records(data, request, rows_done, lines_done)
            if is_missing:
                seen |= {name: None for record in records for name in record}
            names = request.find(seen).items()
            batch = Batch(len(records), {name: [row.get(own) for row in records] for name, own in names})
        rows_done, lines_done, size = rows_done + batch.size, lines_done + len(ends), size + len(data)
        if size > _SEARCHED_BYTES:
            request.require(seen)
        yield batch
    if rows_done:
        request.require(seen)


def _records(data: bytes, request: Request, rows_done: int, lines_done: int) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = []
    for number, line in enumerate(data.decode().split("\n"), lines_done + 1):
        if not line.strip():
            continue
        try:
            record, cause = _parse(line), "not an object"
        except (ValueError, RecursionError) as error:
            record, cause = None, f"not valid JSON ({getattr(error, 'msg', 'nested too deeply')})"
        if not isinstance(record, dict):
            raise request.broken(rows_done + len(records) + 1, f"{cause}; {_REMEDY}", number)
        records.append(record)
    return records


def _parsed_by_arrow(data: bytes, ends: Any, first: dict[str, Any], names: Mapping[str, str]) -> Batch | None:
    """Parse the lines, or return None unless each is one object with the types of the `first`."""
    import pyarrow as pa
    from pyarrow import json as arrow_json

    def arrow_type(value: Any) -> Any:
        if isinstance(value, list):
            return pa.list_(arrow_type(value[0] if value and isinstance(value[0], str) else ""))
        return pa.int64() if isinstance(value, _Number) else pa.string()

    if (np.frombuffer(data, np.uint8)[np.append(0, ends[:-1] + 1)] != ord("{")).any():
        return None
    schema = pa.schema([(name, arrow_type(first.get(name))) for name in set(names.values())])
    try:
        table = arrow_json.read_json(
            pa.BufferReader(data),
            arrow_json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowException:
        return None
    return arrow_batch(table, names) if table.num_rows == len(ends) else None
