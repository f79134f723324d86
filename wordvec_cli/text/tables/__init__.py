"""Reads fields from CSV, TSV, JSON Lines and Parquet. pyarrow loads only once a field is read."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.streams import Input, format_suffix
from wordvec_cli.streams.paths import BUFFER_BYTES
from wordvec_cli.text.tables import delimited, json_lines, parquet
from wordvec_cli.text.tables.fields import Batch, Request

_SUFFIXES = {
    **{".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".pq": "parquet"},
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
}
_PARQUET_START = b"PAR1\x15"


def table_kind(stream: Input, text: TextOptions) -> str | None:
    """The file's value of `--input-format`, or None for plain text."""
    if stream.peek(len(_PARQUET_START)).startswith(_PARQUET_START):
        return "parquet"
    kind = text.input_format or _SUFFIXES.get(format_suffix(stream.label))
    return None if kind == "text" else kind


def is_left_out(relative_path: str, kind: str | None) -> bool:
    """Whether a file that was found in a folder or an archive is none of its tables.

    Spark and pyarrow keep their working files and indexes under names that start with `_`.
    """
    *folders, name = relative_path.split("/")
    is_index = name.startswith("_") and format_suffix(name) not in (".csv", ".tsv", ".jsonl")
    return kind is None or is_index or any(folder.startswith("_") for folder in folders)


def partitions(path: str) -> dict[str, str]:
    """The values that a file's folders give to all its rows, by names such as `lang=de`."""
    pairs = re.findall(r"([^/\\=]+)=([^/\\]*)[/\\]", path.replace("=__HIVE_DEFAULT_PARTITION__", "="))
    return {unquote(name): unquote(value) for name, value in pairs}


def read_batches(stream: Input, kind: str, request: Request) -> Iterator[Batch]:
    if kind == "parquet":
        return parquet.read_batches(stream, request)
    if kind == "jsonl":
        return json_lines.read_batches(stream, request)
    return delimited.read_batches(stream, request, kind)


def field_names(stream: Input, kind: str, text: TextOptions) -> list[str]:
    """The names in the start of a table, for a message. Only Parquet is consumed by this."""
    if kind == "parquet":
        return parquet.field_names(stream)
    try:
        head = stream.peek(BUFFER_BYTES).decode(text.encoding, "replace")
    except UnicodeError:
        return []
    head = "\n".join(head.replace("\ufeff", "").splitlines())
    if kind == "jsonl":
        return json_lines.field_names(head)
    return delimited.read_header(head, Request(stream.label, {}, text), kind).names
