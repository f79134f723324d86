"""Turns the files of a corpus, plain text or tables, into blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log
from wordvec_cli.streams import Input
from wordvec_cli.text import blocks, tables
from wordvec_cli.text.archives import members
from wordvec_cli.text.blocks import Block, Rows, cut_blocks, row_blocks
from wordvec_cli.text.tables import memory
from wordvec_cli.text.tables.cells import BadCell, column_lines, column_texts, side_by_side
from wordvec_cli.text.tables.fields import Batch, Request, listed

Converted = TypeVar("Converted")

# Columns to read beside the text: pairs of a flag and the name that it gave, which may be None.
Columns: TypeAlias = Sequence[tuple[str, str | None]]


class Source(NamedTuple):
    """One file of a corpus, as an `Input`, or else the whole corpus as a Python value."""

    content: Any
    label: str
    text: TextOptions
    relative_path: str = ""


def file_sources(stream: Input, text: TextOptions, relative_path: str) -> Iterator[Source]:
    """The file itself or, if it is an archive, the files in it."""
    for member in members(stream):
        inside = relative_path + member.label.removeprefix(stream.label)
        yield Source(member, member.label, text, inside.lstrip("/"))


class Reader:
    """Reads one corpus, or one worker's share of it."""

    def __init__(self, text: TextOptions, columns: Columns = ()) -> None:
        self._text = text
        self._extra = {name: flag for flag, name in columns if name is not None}
        self._flags = dict.fromkeys(text.field or (), "--field") | self._extra
        self._may_warn = not text.delimiter  # Baskets often have the suffix .csv.

    def blocks(self, sources: Iterable[Source]) -> Iterator[Block]:
        for number, source in enumerate(sources):
            if isinstance(source.content, Input) and not self._text.field:
                self._check_plain_text(source.content, source.text)
                found = cut_blocks(source.content.chunks(blocks.BLOCK_BYTES), source.label, source.text)
            else:
                found = row_blocks(self._rows(source), source.label, self._text)
            for block in found:
                yield replace(block, file=number, relative_path=source.relative_path)

    def _check_plain_text(self, stream: Input, text: TextOptions) -> None:
        """Refuse a table that has no `--field`, or warn once if only its suffix says that it is one."""
        kind = tables.table_kind(stream, text)
        if not stream.peek(1):
            return
        if kind and (kind == "parquet" or text.input_format):
            fields = listed(tables.field_names(stream, kind, text))
            raise WordvecError(f"{stream.label}: a {kind} table; name its text with --field; {fields}")
        for flag in self._flags.values():
            raise OptionError(f"{stream.label}: {flag} needs a table, and --field to name its text")
        if kind and self._may_warn:
            self._may_warn = False
            log.warning(
                f"{stream.label}: read as plain text, with all its fields; name the text with --field, "
                f"or pass --input-format text; {listed(tables.field_names(stream, kind, text))}"
            )

    def _batches(self, source: Source, request: Request) -> Iterable[Batch]:
        if not isinstance(source.content, Input):
            return memory.read_batches(source.content, request)
        kind = tables.table_kind(source.content, source.text)
        if not source.content.peek(1) and kind != "parquet":
            return []
        if kind is None:
            raise OptionError(
                f"{source.label}: --field needs a table, and the name does not say which kind this is; "
                "give --input-format csv, tsv, jsonl or parquet, or leave the file out"
            )
        return tables.read_batches(source.content, kind, request)

    def _rows(self, source: Source) -> Iterator[Rows]:
        request, done = Request(source.label, self._flags, source.text), 0
        for size, columns in self._batches(source, request):
            columns = {name: [None] * size for name in self._flags if name not in columns} | columns
            if size:
                yield self._converted(columns, np.arange(done + 1, done + size + 1), request)
            done += size

    def _converted(self, columns: dict[str, Any], numbers: Any, request: Request) -> Rows:
        def read(name: str, convert: Callable[[Any, TextOptions], Converted]) -> Converted:
            try:
                return convert(columns[name], request.text)
            except BadCell as fault:
                cause = f"field {quoted(name)}: {fault}" if name else fault
                raise request.broken(numbers[fault.index], cause) from None

        lines = side_by_side([read(name, column_lines) for name in self._text.field or [memory.UNNAMED]])
        return Rows(lines, numbers, {name: read(name, column_texts) for name in self._extra})
