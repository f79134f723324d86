"""Text in the fields of CSV, TSV, JSON Lines and Parquet. pyarrow loads only once a field is read."""

from collections.abc import Iterator
from contextlib import suppress

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.report import log
from wordvec_cli.streams import Input, format_suffix
from wordvec_cli.streams.paths import BUFFER_BYTES
from wordvec_cli.text.blocks import Rows
from wordvec_cli.text.tables import delimited, json_lines, parquet
from wordvec_cli.text.tables.fields import Request, listed

_SUFFIXES = {
    **{".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".pq": "parquet"},
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
}
_PARQUET_START = b"PAR1\x15"


def table_kind(stream: Input, text: TextOptions) -> str | None:
    if stream.peek(len(_PARQUET_START)).startswith(_PARQUET_START):
        return "parquet"
    kind = text.input_format or _SUFFIXES.get(format_suffix(stream.label))
    return None if kind == "text" else kind


class TableReader:
    """Reads the tables of one corpus, and warns once if some are read as plain text."""

    def __init__(self, text: TextOptions, key_field: str | None = None) -> None:
        self._fields, self._key_field = tuple(text.field or ()), key_field
        self._may_warn = not text.delimiter  # baskets often have the suffix .csv

    def rows(self, stream: Input, text: TextOptions) -> Iterator[Rows] | None:
        """None if the stream is to be read as plain text."""
        kind, request = table_kind(stream, text), Request(stream.label, self._fields, self._key_field, text)
        if not stream.peek(1) and kind != "parquet":
            return None
        if not self._fields:
            self._notice_table(stream, kind, request)
            return None
        if kind is None:
            raise OptionError(
                f"{stream.label}: --field needs a table, and the name does not say which kind this is; "
                "give --input-format csv, tsv, jsonl or parquet, or leave the file out"
            )
        if kind == "parquet":
            return parquet.read_rows(stream, request)
        return (
            json_lines.read_rows(stream, request)
            if kind == "jsonl"
            else delimited.read_rows(stream, request, kind)
        )

    def _notice_table(self, stream: Input, kind: str | None, request: Request) -> None:
        is_surely_table = kind == "parquet" or (kind and request.text.input_format)
        if self._key_field is not None and not is_surely_table:
            raise OptionError(f"{stream.label}: --id needs a table, and --field to name its text")
        if is_surely_table:
            fields = listed(_field_names(stream, kind, request))
            raise WordvecError(f"{stream.label}: a {kind} table; name its text with --field; {fields}")
        if kind and self._may_warn:
            self._may_warn = False
            log.warning(
                f"{stream.label}: read as plain text, with all its fields; name the text with --field, "
                f"or pass --input-format text; {listed(_field_names(stream, kind, request))}"
            )


def _field_names(stream: Input, kind: str | None, request: Request) -> list[str]:
    if kind == "parquet":
        return parquet.field_names(stream)
    with suppress(UnicodeError):
        head = stream.peek(BUFFER_BYTES).decode(request.text.encoding, "replace").replace("\ufeff", "")
        head = head.replace("\r\n", "\n").replace("\r", "\n")
        return (
            json_lines.field_names(head) if kind == "jsonl" else delimited.read_header(head, (), kind).names
        )
    return []
