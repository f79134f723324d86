"""CSV and TSV. pyarrow parses a run of whole rows at a time, since its own streaming reads far ahead."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.quoting import quoted
from wordvec_cli.streams import Input
from wordvec_cli.text import blocks
from wordvec_cli.text.blocks import Rows
from wordvec_cli.text.decoding import count_byte, decoded
from wordvec_cli.text.tables.fields import MAX_ROW_BYTES, Request, rows_of_table

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t"}
_SPREADSHEET_HINT = re.compile(r"\n*(?:sep=[,;\t|]\n+)?")
_HEADER_BYTES = 1 << 20
_MOST_TITLE_LINES = 10
_QUOTE_REMEDY = 'put a value that holds a quote in quotes, and double the quote: ""'


class Header(NamedTuple):
    names: list[str]
    separator: str
    lines: int


def read_header(head: str, wanted: Collection[str], kind: str | None) -> Header:
    """A spreadsheet's separator follows its locale: it is the one that yields the wanted names."""
    hint = _SPREADSHEET_HINT.match(head)
    skipped = hint[0] if hint else ""
    headers = []
    for separator in _SEPARATORS[kind or "csv"]:
        reader = csv.reader(io.StringIO(head[len(skipped) :]), delimiter=separator)
        try:
            names = [name.strip(" ") for name in next(reader, [])]
        except csv.Error:
            names = []
        headers.append(Header(names, separator, skipped.count("\n") + reader.line_num))
    return max(headers, key=lambda header: (all(name in header.names for name in wanted), len(header.names)))


def _later_header(head: str, wanted: Collection[str], kind: str) -> str:
    """Advice on a title. It is not skipped, since a wrong name may equal a cell of an ordinary row."""
    for number, line in enumerate(head.split("\n")[: _MOST_TITLE_LINES + 1], 1):
        if set(wanted) <= set(read_header(line, wanted, kind).names):
            return f"; if line {number} is the header, delete the lines above it"
    return ""


def read_rows(stream: Input, request: Request, kind: str) -> Iterator[Rows]:
    pieces, head = decoded(stream.chunks(blocks.BLOCK_BYTES), stream.label, request.text), b""
    while len(head) < _HEADER_BYTES and (piece := next(pieces, b"")):
        head += piece
    start = head[:_HEADER_BYTES].decode(errors="ignore")
    header = read_header(start, request.names, kind)
    if not set(request.names) <= set(header.names):
        request.require(header.names, _later_header(start, request.names, kind))
    if repeated := [name for name in request.names if header.names.count(name) > 1]:
        raise WordvecError(f"{request.label}: has two fields named {quoted(repeated[0])}; rename one")
    body = b"".join(head.split(b"\n", header.lines)[header.lines :])
    yield from _Parser(request, header, may_be_unquoted=kind == "tsv").rows(chain([body], pieces))


class _Parser:
    """Many programs write TSV with no quoting at all. Quotes that do not pair up are taken to mean that."""

    def __init__(self, request: Request, header: Header, may_be_unquoted: bool) -> None:
        self._request, self._header, self._may_be_unquoted = request, header, may_be_unquoted
        self._is_quoted = True
        self._rows, self._lines = 0, header.lines

    def rows(self, pieces: Iterator[bytes]) -> Iterator[Rows]:
        pending, enough = bytearray(), 1
        for piece in chain(filter(None, pieces), [b""]):
            pending += piece
            if len(pending) < enough and piece:
                continue
            size, fault = self._whole_rows(pending, is_last=not piece or len(pending) > MAX_ROW_BYTES)
            if size:
                yield self._parse(bytes(memoryview(pending)[:size]))
                del pending[:size]
            if fault or len(pending) > MAX_ROW_BYTES:
                too_long = f"longer than {MAX_ROW_BYTES >> 20} MB, the limit; split it"
                raise self._request.broken(self._rows + 1, fault or too_long, self._lines + 1)
            enough = min(2 * len(pending), MAX_ROW_BYTES + 1)  # a long row is searched only a few times

    def _whole_rows(self, pending: bytearray, is_last: bool) -> tuple[int, str | None]:
        """Their size, and what is wrong with the next."""
        from wordvec_cli.kernels.text.delimited import whole_rows

        lines = pending.rfind(b"\n") + 1
        if not self._is_quoted or b'"' not in pending:
            return lines, None
        size, is_stray = whole_rows(np.frombuffer(pending, np.uint8, lines), ord(self._header.separator))
        if not is_stray and not (is_last and size < lines):
            return size, None
        if self._may_be_unquoted:
            self._is_quoted = False
            return lines, None
        return (
            size,
            f"{'text follows a closing quote' if is_stray else 'a quote never closes'}; {_QUOTE_REMEDY}",
        )

    def _parse(self, data: bytes) -> Rows:
        import pyarrow as pa
        from pyarrow import csv as arrow_csv

        names, wanted = self._header.names, self._request.names
        broken: list[Any] = []

        def note(row: Any) -> str:
            is_blank = not row.text.strip(" \t")
            broken.extend([] if is_blank else [row])
            return "skip" if is_blank else "error"

        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                arrow_csv.ParseOptions(
                    delimiter=self._header.separator,
                    quote_char='"' if self._is_quoted else False,
                    newlines_in_values=True,
                    ignore_empty_lines=len(names) > 1,  # with one column, a blank line is an empty cell
                    invalid_row_handler=note,
                ),
                arrow_csv.ConvertOptions(
                    check_utf8=False,
                    include_columns=wanted,
                    column_types=dict.fromkeys(wanted, pa.large_string()),
                ),
            )
        except pa.ArrowInvalid as error:
            if not broken:
                raise self._request.broken(
                    self._rows + 1, f"or one soon after: {quoted(str(error))}"
                ) from None
            row = broken[0]
            raise self._request.broken(
                self._rows + row.number,
                f"has {row.actual_columns} fields, and the header {row.expected_columns}; "
                f"put a value that holds {quoted(self._header.separator)} or a line end in quotes",
                self._lines + 1 + data.count(b"\n", 0, (b"\n" + data).find(f"\n{row.text}\n".encode())),
            ) from None
        rows = rows_of_table(table, self._request, self._rows, is_clean=True)
        self._rows += table.num_rows
        self._lines += count_byte(data, "\n")
        return rows
