"""Turns the files of a corpus, plain text or tables, into blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted, quoted_list
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.streams import Input, format_suffix
from wordvec_cli.text import blocks, tables
from wordvec_cli.text.archives import members
from wordvec_cli.text.blocks import Block, Rows, cut_blocks, row_blocks
from wordvec_cli.text.tables import cells, memory
from wordvec_cli.text.tables.fields import Batch, Condition, Request, listed, own_name
from wordvec_cli.text.tables.grouping import grouped

Converted = TypeVar("Converted")

# Columns to read beside the text: pairs of a flag and the name that it gave, which may be None.
Columns: TypeAlias = Sequence[tuple[str, str | None]]

_OFFICE_SUFFIXES = (".xlsx", ".xlsm", ".docx", ".pptx", ".ods", ".odt")
_EXAMPLES = 5
_NAME_THE_KIND = "give --input-format csv, tsv, jsonl or parquet"


class Source(NamedTuple):
    """One file of a corpus, as an `Input`, or else the whole corpus as a Python value."""

    content: Any
    label: str
    text: TextOptions
    relative_path: str = ""


def file_sources(stream: Input, text: TextOptions, relative_path: str, depth: int = 0) -> Iterator[Source]:
    """The file itself or, if it is an archive, the files in it."""
    is_beside_tables = text.field and relative_path and format_suffix(relative_path) in _OFFICE_SUFFIXES
    if stream.archive is None or is_beside_tables:
        yield Source(stream, stream.label, text, relative_path)
        return
    for member in members(stream, depth):
        inside = relative_path + member.label.removeprefix(stream.label)
        yield from file_sources(member, text, inside.lstrip("/"), depth + 1)


@dataclass
class RowCounts:
    """What became of a corpus's rows. `examples` are values of the fields of `--where`, for a message."""

    read: int = 0
    kept: int = 0
    empty: int = 0
    groups: int = 0
    skipped_files: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)


def report_rows(label: str, text: TextOptions, parts: Iterable[RowCounts]) -> None:
    """Say how many rows the `parts` of a corpus had in all, and refuse a corpus that has none left."""
    counts = RowCounts(*(reduce(add, values) for values in zip(*map(astuple, parts), strict=True)))
    if skipped := counts.skipped_files:
        names = quoted_list(skipped)
        if not counts.read:
            raise OptionError(f"{label}: has no table for --field, only {names}; {_NAME_THE_KIND}")
        log.info(f"{label}: skipped {len(skipped):,} files that are not among its tables: {names}")
    if counts.read and not counts.kept:
        shown = ", ".join(list(dict.fromkeys(counts.examples))[: _EXAMPLES * len(text.where or ())])
        raise WordvecError(f"{label}: none of the {counts.read:,} rows meets --where; values seen: {shown}")
    if counts.read:
        kept = f"; --where kept {counts.kept:,}" if text.where else ""
        groups = f"; they make {counts.groups:,} groups" if counts.groups else ""
        say = log.warning if 2 * counts.empty > counts.kept else log.info
        say(f"{label}: read {counts.read:,} rows{kept}; {counts.empty:,} had no text{groups}")


class _Cells(NamedTuple):
    """Some rows of a table before they become text, with their numbers."""

    request: Request
    columns: dict[str, Any]
    numbers: Int64s

    def read(self, name: str, convert: Callable[[Any, TextOptions], Converted]) -> Converted:
        """Convert one column. The error for a bad cell names its row and field."""
        try:
            return convert(self.columns[name], self.request.text)
        except cells.BadCell as fault:
            cause = f"field {quoted(name)}: {fault}" if name else fault
            raise self.request.broken(self.numbers[fault.index], cause) from None


class Reader:
    """Reads one corpus, or one worker's share of it, and counts its rows."""

    def __init__(self, text: TextOptions, run: RunOptions | None = None, columns: Columns = ()) -> None:
        self.text, self._run, self.counts = text, run or RunOptions(), RowCounts()
        self._conditions = [Condition(condition) for condition in text.where or ()]
        self._extra = [name for _, name in columns if name is not None]
        asked = [*(("--field", name) for name in text.field or ()), ("--group-by", text.group_by), *columns]
        asked += [("--where", condition.field) for condition in self._conditions]
        self._flags = {name: flag for flag, name in asked if name is not None}
        self._may_warn = not text.delimiter  # Baskets often have the suffix .csv.

    def blocks(self, sources: Iterable[Source], label: str) -> Iterator[Block]:
        """The blocks of the corpus `label`."""
        if self.text.group_by is not None:
            batches = (rows for source in sources for rows in self._rows(source, self.counts.read))
            for rows in grouped(batches, self._extra, label, self.text, self._run):
                self.counts.groups += len(rows.lines.stops)
                yield from row_blocks([rows], label, self.text)
            return
        for number, source in enumerate(sources):
            if isinstance(source.content, Input) and not self.text.field:
                self._check_plain_text(source.content, source.text)
                found = cut_blocks(source.content.chunks(blocks.BLOCK_BYTES), source.label, source.text)
            else:
                found = row_blocks(self._rows(source), source.label, self.text)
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
        if source.relative_path and tables.is_left_out(source.relative_path, kind):
            self.counts.skipped_files.append(source.relative_path)
            return []
        if not source.content.peek(1) and kind != "parquet":
            return []
        if kind is None:
            cause = "--field needs a table, and the name does not say which kind this is"
            raise OptionError(f"{source.label}: {cause}; {_NAME_THE_KIND}, or leave the file out")
        return tables.read_batches(source.content, kind, request)

    def _rows(self, source: Source, rows_before: int = 0) -> Iterator[Rows]:
        """The rows of one table that `--where` keeps, numbered on from `rows_before`."""
        folders = tables.partitions(source.label)
        constants = {name: folders[own] for name in self._flags if (own := own_name(name, folders))}
        request, done = Request(source.label, self._flags, source.text, constants), 0
        for size, found in self._batches(source, request):
            columns = {name: [constants.get(name)] * size for name in self._flags if name not in found}
            columns |= {name: cells.simplified(column) for name, column in found.items()}
            batch = _Cells(request, columns, np.arange(done + 1, done + size + 1))
            done, self.counts.read = done + size, self.counts.read + size
            for condition in self._conditions:
                batch = self._meeting(condition, batch)
            if len(batch.numbers):
                yield self._as_text(batch)._replace(numbers=batch.numbers + rows_before)

    def _meeting(self, condition: Condition, batch: _Cells) -> _Cells:
        values = batch.read(condition.field, cells.column_texts)
        if len(self.counts.examples) < _EXAMPLES * len(self._conditions):
            some = (f"{condition.field}={quoted(value)}" for value in list(dict.fromkeys(values))[:_EXAMPLES])
            self.counts.examples += [example for example in some if example not in self.counts.examples]
        is_kept = condition.matches(values, batch.request.label)
        columns = {name: cells.chosen_cells(column, is_kept) for name, column in batch.columns.items()}
        return _Cells(batch.request, columns, batch.numbers[is_kept])

    def _as_text(self, batch: _Cells) -> Rows:
        fields, key = self.text.field or [memory.UNNAMED], self.text.group_by
        lines = cells.side_by_side([batch.read(name, cells.column_lines) for name in fields])
        self.counts.kept += len(lines.stops)
        self.counts.empty += int(np.count_nonzero(np.diff(lines.stops, prepend=0) == len(fields)))
        if key is None:
            columns = {name: batch.read(name, cells.column_texts) for name in self._extra}
        else:
            columns = {name: batch.read(name, cells.column_strings) for name in [key, *self._extra]}
        return Rows(lines, batch.numbers, columns)
