"""Tables of words: tab-separated for programs, harmless on a terminal, or CSV for spreadsheets."""

import json
import os
import re
import sys
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from wordvec_cli.core.messages import OptionError, for_terminal, quoted
from wordvec_cli.streams import STANDARD, PathLike, choose_format, is_path, open_output

Row = Sequence[str]

_BREAKS = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})
# Spreadsheets skip leading blanks, and those set to Japanese take the wide signs for the narrow.
_FORMULA = re.compile(r"[\s\0\ufeff]*[-+=@－＋＝＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"[-+](\d+\.?\d*(e[-+]?\d+)?%?)?", re.ASCII)  # or a lone dash, for "none"
_NEEDS_QUOTES = re.compile(r'[\s",;]|^$')


def csv_cell(text: str) -> str:
    """Quote a CSV cell if needed. An apostrophe goes before what a spreadsheet would run as a formula."""
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class TableWriter:
    """Writes rows or JSON. `for_a_person` says that they are tab-separated and go to a terminal."""

    def __init__(self, stream: BinaryIO, format: str, on_terminal: bool) -> None:
        self._stream, self._csv = stream, format == "csv"
        self.for_a_person = on_terminal and not self._csv

    def write(self, rows: Iterable[Row], *, numbers: Container[int] | None = None) -> None:
        """Write rows, and flush them. Given the columns of `numbers`, a person gets padded columns."""
        if self._csv:
            self.write_lines(",".join(map(csv_cell, row)) for row in rows)
            return
        rows = list(rows)
        text = "\n".join(map("\t".join, rows))
        # Cells seldom hold a tab or a line end, and counting those is far quicker than escaping each cell.
        if sum(map(text.count, "\t\n\r")) >= sum(map(len, rows)):
            rows = [[cell.translate(_BREAKS) for cell in row] for row in rows]
            text = "\n".join(map("\t".join, rows))
        if self.for_a_person and numbers is not None:
            self.write_lines(_aligned([list(map(for_terminal, row)) for row in rows], numbers))
        elif rows:
            self.write_lines([text])

    def write_json(self, report: object, indent: int | None = None) -> None:
        self.write_lines([json.dumps(report, ensure_ascii=False, indent=indent)])

    def write_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._stream.write(f"{line}\n".encode(errors="backslashreplace"))
        self._stream.flush()


def table_format(path: PathLike | None, asked: str | None, *more: str) -> str:
    """Return the format that was asked for, or else the suffix's: tsv, csv, json or one of `more`."""
    offered = {f".{name}": name for name in ("tsv", "csv", "json", *more)}
    if asked not in (None, *offered.values()):
        raise OptionError(f"--format must be one of {', '.join(offered.values())}, not {quoted(asked)}")
    return choose_format(path if is_path(path) else STANDARD, asked, offered, "tsv")


@contextmanager
def open_table(path: PathLike, format: str | None = None) -> Iterator[TableWriter]:
    """Open an output for rows. Without a `format`, the suffix picks between tsv and csv."""
    format = choose_format(path, format, {".tsv": "tsv", ".csv": "csv"}, "tsv")
    with open_output(path) as stream:
        yield TableWriter(stream, format, os.fspath(path) == STANDARD and sys.stdout.isatty())


def _aligned(rows: Sequence[Row], numbers: Container[int]) -> Iterator[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (gap + row[at] if at in numbers else row[at] + gap for at, gap in enumerate(gaps))
        yield "  ".join(cells).rstrip(" ")


def _width(text: str) -> int:
    shown = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in shown)
