"""Reads CSV and TSV. pyarrow is given some whole rows at a time, since its own streaming reads far ahead."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.messages import log, quoted
from wordvec_cli.streams import Input
from wordvec_cli.streams.inputs import count_byte, decoded
from wordvec_cli.text import blocks
from wordvec_cli.text.tables.fields import MAX_ROW_BYTES, ROW_TOO_LONG, Batch, Request, arrow_batch

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t"}
_SPREADSHEET_HINT = re.compile(r"\n*(?:\"?sep=([,;\t|])\"?[,;\t]*\n+)?")
_HEADER_BYTES = 1 << 20
_MOST_TITLE_LINES = 10
_QUOTE_REMEDY = 'put a value that holds a quote in quotes, and double the quote: "", or pass --no-quoting'


class Header(NamedTuple):
    names: list[str]
    separator: str
    lines: int


def read_header(head: str, request: Request, kind: str) -> Header:
    """Parse the first row, with the separator that yields the wanted names: spreadsheets differ by locale."""
    hint = _SPREADSHEET_HINT.match(head)
    skipped = hint[0] if hint else ""
    headers = []
    quoting: Any = csv.QUOTE_NONE if request.text.no_quoting else csv.QUOTE_MINIMAL
    for separator in (hint and hint[1]) or _SEPARATORS[kind]:
        reader = csv.reader(io.StringIO(head[len(skipped) :]), delimiter=separator, quoting=quoting)
        try:
            names = [name.strip(" ") for name in next(reader, [])]
        except csv.Error:
            names = []
        headers.append(Header(names, separator, skipped.count("\n") + reader.line_num))
    return max(headers, key=lambda header: (not request.missing(header.names), len(header.names)))


def _title_advice(head: str, request: Request, kind: str) -> str:
    """Say if a later line looks like the header. It is not used, since a wrong name may equal a cell."""
    for number, line in enumerate(head.split("\n")[: _MOST_TITLE_LINES + 1], 1):
        if not request.missing(read_header(line, request, kind).names):
            return f"; if line {number} is the header, delete the lines above it"
    return ""


def read_batches(stream: Input, request: Request, kind: str) -> Iterator[Batch]:
    pieces, head = decoded(stream.chunks(blocks.BLOCK_BYTES), stream.label, request.text), b""
    while len(head) < _HEADER_BYTES and (piece := next(pieces, b"")):
        head += piece
    start = head[:_HEADER_BYTES].decode(errors="ignore")
    header = read_header(start, request, kind)
    advice = _title_advice(start, request, kind) if request.missing(header.names) else ""
    request.require(header.names, advice)
    body = b"".join(head.split(b"\n", header.lines)[header.lines :])
    yield from _Parser(request, header, may_be_unquoted=kind == "tsv").batches(chain([body], pieces))


class _Parser:
    """Parses the rows under a header. Many programs write TSV without quoting, which unpaired quotes show."""

    def __init__(self, request: Request, header: Header, may_be_unquoted: bool) -> None:
        self._request, self._header, self._may_be_unquoted = request, header, may_be_unquoted
        self._is_quoted, self._may_warn = not request.text.no_quoting, len(header.names) > 1
        self._rows, self._lines = 0, header.lines

    def batches(self, pieces: Iterator[bytes]) -> Iterator[Batch]:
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
                cause = fault or f"{ROW_TOO_LONG}; split it"
                raise self._request.broken(self._rows + 1, cause, self._lines + 1)
            enough = min(2 * len(pending), MAX_ROW_BYTES + 1)  # a long row is searched only a few times

    def _whole_rows(self, pending: bytearray, is_last: bool) -> tuple[int, str | None]:
        """The size of the whole rows at the start of `pending`, and the next row's fault if it has one."""
        from wordvec_cli.kernels.text.splitting import whole_rows

        # Rows of empty cells wait for one that has text. Spreadsheets leave them at the end, where they go.
        filled = len(pending.rstrip(f"{self._header.separator} \n".encode()))
        lines = (pending.find(b"\n", filled) + 1 or pending.rfind(b"\n") + 1) if filled else 0
        if not self._is_quoted or b'"' not in pending:
            return lines, None
        size, is_stray = whole_rows(np.frombuffer(pending, np.uint8, lines), ord(self._header.separator))
        if not is_stray and not (is_last and size < lines):
            return size, None
        if self._may_be_unquoted:
            self._is_quoted = False
            return lines, None
        fault = "text follows a closing quote" if is_stray else "a quote never closes"
        return size, f"{fault}; {_QUOTE_REMEDY}"

    def _parse(self, data: bytes) -> Batch:
        broken: list[Any] = []
        batch = self._parsed_by_arrow(data, self._is_quoted, broken)
        if batch is None and not broken:
            raise self._request.broken(self._rows + 1, "this row or one soon after cannot be parsed")
        if batch is None:
            row = broken[0]
            raise self._request.broken(
                self._rows + row.number,
                f"has {row.actual_columns} fields, but the header has {row.expected_columns}; "
                f"put a value that holds {quoted(self._header.separator)} or a line end in quotes",
                self._lines + 1 + data.count(b"\n", 0, (b"\n" + data).find(f"\n{row.text}\n".encode())),
            )
        lines = count_byte(data, "\n")
        if batch.size < lines and self._is_quoted and self._may_warn:
            self._warn_of_stray_quotes(data, batch.size)
        self._rows, self._lines = self._rows + batch.size, self._lines + lines
        return batch

    def _warn_of_stray_quotes(self, data: bytes, rows: int) -> None:
        """Warn if quotes joined lines that are all whole rows, as the lines of a real value seldom are."""
        unquoted = self._parsed_by_arrow(data, False, [])
        if unquoted and unquoted.size > rows:
            self._may_warn = False
            lines = filter(bytes.strip, data.split(b"\n"))
            row = self._rows + next((at for at, line in enumerate(lines, 1) if line.count(b'"') % 2), 1)
            log.warning(
                f"{self._request.label}: row {row}: a quote joins lines that look like rows of their own, so "
                f"{unquoted.size:,} rows were read as {rows:,}; if the file has no quoting, pass --no-quoting"
            )

    def _parsed_by_arrow(self, data: bytes, is_quoted: bool, broken: list[Any]) -> Batch | None:
        """Parse whole rows, or return None. A row with the wrong number of fields is added to `broken`."""
        import pyarrow as pa
        from pyarrow import csv as arrow_csv

        def note(row: Any) -> str:
            is_blank = not row.text.strip(f" \t{self._header.separator}")
            broken.extend([] if is_blank else [row])
            return "skip" if is_blank else "error"

        names, found = self._header.names, self._request.find(self._header.names)
        wanted = list(set(found.values())) or names[:1]
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                arrow_csv.ParseOptions(
                    delimiter=self._header.separator,
                    quote_char='"' if is_quoted else False,
                    newlines_in_values=True,
                    ignore_empty_lines=len(names) > 1,  # With one column, a blank line is an empty cell.
                    invalid_row_handler=note,
                ),
                arrow_csv.ConvertOptions(
                    check_utf8=False,
                    include_columns=wanted,
                    column_types=dict.fromkeys(wanted, pa.large_string()),
                ),
            )
        except pa.ArrowInvalid:
            return None
        return arrow_batch(table, found)
