"""The rows of a list, from typed text, a spreadsheet's CSV, JSON or a Python value. Empty cells stay."""

import csv
import json
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.streams import PathLike, input_name, is_path, open_input

ListSource = PathLike | Iterable[Any]

MAX_LIST_BYTES = 32 << 20
MAX_LINE_CHARACTERS = 100_000

# The likelier to stand inside a word, the later it is tried. The last three are typed in Japanese.
SEPARATORS = "\t;, \u3000、，"
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)? ?%?")

_PADDING = '\t;, "'  # what a spreadsheet puts round a row with few cells
_SPREADSHEET_HINT = re.compile(r"sep=.")
_NUMERAL = re.compile(r"[\d,.]+")
_JSON_START = re.compile(r"""[\[{][\s\[{]*["']\w""")
_LINES_THAT_CHOOSE = 200


@dataclass(frozen=True, kw_only=True)
class Shape:
    """What a row holds: `words` words, or with `headed` at least so many under a header; then any score."""

    plural: str
    expected: str
    example: str
    words: int
    scored: bool = False
    headed: bool = False
    sectioned: bool = False  # `: name` opens a section, and `# ` starts a comment

    @property
    def width(self) -> int:
        return self.words + self.scored


class Row(NamedTuple):
    """`separator` is empty where the line was not split, or there was no line."""

    place: int
    cells: list[str]
    section: str = ""
    separator: str = ""
    line: str = ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Sheet(NamedTuple):
    """`headed` says that the first row surely names the columns. `separator` is that of most rows."""

    name: str
    rows: list[Row]
    typed: bool = False
    headed: bool = False
    separator: str = ""

    def at(self, row: Row) -> str:
        return f"{self.name}: {'line' if self.typed else 'entry'} {row.place}"


def source_name(source: Any, plural: str) -> str:
    return input_name(source) if is_path(source) else f"the {plural}"


def read_sheet(source: ListSource, shape: Shape) -> Sheet:
    name = source_name(source, shape.plural)
    content = load(source, name)
    if isinstance(content, Lines):
        return split_lines(content, name, shape)
    try:
        rows, headed = _rows_of_value(content)
    except TypeError as error:
        raise (WordvecError if is_path(source) else OptionError)(
            f"{name}: expected a file's path or a value such as {shape.example}; found {error}"
        ) from None
    return Sheet(name, [row for row in rows if any(row.cells)], headed=headed)


class Lines(dict[int, str]):
    """The lines of a file that hold anything, by their numbers."""


def load(source: Any, name: str) -> Any:
    """The `Lines` of a file, the value in a JSON file, or the value given."""
    if is_path(source):
        with open_input(source) as stream:
            data = stream.read(MAX_LIST_BYTES + 1)
    elif hasattr(source, "read"):
        data = source.read(MAX_LIST_BYTES + 1)
        data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    else:
        return source
    if len(data) > MAX_LIST_BYTES:
        raise WordvecError(f"{name}: larger than {MAX_LIST_BYTES >> 20} MB; is it really a word list?")
    lines = Lines()
    for number, raw in enumerate(data.splitlines(), 1):
        try:
            line = raw.decode().removeprefix("\ufeff").strip(" \v\f")
        except UnicodeDecodeError:
            line = None
        if line is None or "\0" in line:
            raise WordvecError(f"{name}: line {number}: not UTF-8 text; save the list as UTF-8")
        if line.strip("\t ") and not (number == 1 and _SPREADSHEET_HINT.fullmatch(line)):
            lines[number] = line
    if not lines:
        raise WordvecError(f"{name}: holds no words; give one entry a line")
    if (value := _json_in(lines, name)) is not None:
        return value
    for number, line in lines.items():
        if len(line) > MAX_LINE_CHARACTERS:
            raise WordvecError(f"{name}: line {number}: too long for a word list; give one entry a line")
    return lines


def _json_in(lines: Lines, name: str) -> Any:
    """One JSON value, or one on each line. `[CLS]` is a word."""
    if next(iter(lines.values())).lstrip()[0] not in "[{":
        return None
    text, failures = "\n".join(lines.values()).lstrip(), []
    for document in (text, f"[{','.join(lines.values())}]"):
        try:
            return json.loads(document, parse_int=str, parse_float=str)
        except (json.JSONDecodeError, RecursionError) as error:
            failures.append(getattr(error, "lineno", 1))
    if _JSON_START.match(text):
        raise WordvecError(
            f"{name}: line {list(lines)[failures[0] - 1]}: not valid JSON; put words in double quotes, "
            "with commas only between them, or give one entry a line"
        )
    return None


def _rows_of_value(value: Any) -> tuple[list[Row], bool]:
    """The rows, and whether the first names the columns. A TypeError holds the type that is out of place."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a data frame
        value = value.to_dict()
        value = {name: items_of(c.values() if isinstance(c, Mapping) else c) for name, c in value.items()}
    elif hasattr(value, "items") and not isinstance(value, Mapping):  # a series: its labels are row numbers
        value = dict(value.items())
    if not isinstance(value, Mapping):
        items = items_of(value)
        if items and all(isinstance(item, Mapping) for item in items):
            names = list(dict.fromkeys(name for record in items for name in record))
            return _numbered([names, *([record.get(name) for name in names] for record in items)], 0), True
        return _numbered(items, 1), False
    if not all(map(_is_list, value.values())):
        keyed = ([*(key if isinstance(key, tuple) else [key]), cell] for key, cell in value.items())
        return _numbered(keyed, 1), False
    lists = {str(name): items_of(items) for name, items in value.items()}
    if any(_is_list(item) for items in lists.values() for item in items):
        return [row for name, items in lists.items() for row in _numbered(items, 1, name)], False
    return _numbered([list(lists), *zip_longest(*lists.values())], 0), True


def _numbered(items: Iterable[Any], first: int, section: str = "") -> list[Row]:
    return [
        Row(place, [str(item)] if isinstance(item, str) else list(map(_cell, items_of(item))), section)
        for place, item in enumerate(items, first)
    ]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def items_of(value: Any) -> list[Any]:
    if not _is_list(value) or getattr(value, "ndim", 1) == 0:
        raise TypeError(type(value).__name__)
    return sorted(value, key=str) if isinstance(value, Set) and not hasattr(value, "mapping") else list(value)


def _cell(value: object) -> str:
    if isinstance(value, bool) or not (value is None or isinstance(value, str | numbers.Number)):
        raise TypeError(type(value).__name__)
    return "" if value is None or value != value else str(value)


def split_lines(lines: Lines, name: str, shape: Shape) -> Sheet:
    sample = (line for line in lines.values() if not _is_blank(line, shape) and not _is_note(line, shape))
    shared = _shared_separator(list(islice(sample, _LINES_THAT_CHOOSE)), shape)
    rows, section = [], ""
    for number, line in lines.items():
        if _is_blank(line, shape):
            continue
        cells, separator = _split(line, shared, shape)
        row = Row(number, cells, section, separator, line)
        mark = line.lstrip(_PADDING)[:1] if shape.sectioned else ""
        if mark in (":", "#") and (_is_note(line, shape) or not _is_item(row, shape)):
            if mark == ":":
                section = " ".join(line.lstrip(_PADDING)[1:].strip(_PADDING).split())
        elif any(cells):
            rows.append(row)
    return Sheet(name, rows, typed=True, separator=shared)


def _is_blank(line: str, shape: Shape) -> bool:
    """A lone comma or quote is a word in a list of words."""
    return not line.strip(_PADDING) and (len(line) > 1 or shape.width > 1)


def _is_note(line: str, shape: Shape) -> bool:
    """Whether the line is surely a heading or a comment. `#tag` and `:)` are words: no space follows."""
    return shape.sectioned and line.strip(_PADDING)[:2] in (":", ": ", "#", "# ")


def _is_item(row: Row, shape: Shape) -> bool:
    if row.separator != " ":
        return len(row.filled) >= shape.width or (row.cells[0] not in ":" and "" in row.cells[1:-1])
    if shape.scored:
        return any(map(NUMBER.fullmatch, row.cells[shape.words :]))
    return len(row.cells) == shape.words


def _shared_separator(lines: list[str], shape: Shape) -> str:
    """The first that most lines hold often enough, so that `1,000 many` is read like its neighbours."""
    lone = shape.width == 1
    for separator in SEPARATORS:
        fitting = sum(
            len(split_cells(line, separator)) >= max(shape.width, 2)
            and not (lone and (len(line) == 1 or _NUMERAL.fullmatch(line)))
            for line in lines
        )
        # One line with a space is a word such as `red fox`; if all have one, they are columns.
        if fitting > (
            len(lines) - 1 if lone and separator.isspace() and separator != "\t" else len(lines) / 2
        ):
            return separator
    return ""


def _split(line: str, shared: str, shape: Shape) -> tuple[list[str], str]:
    if shared and (len(cells := split_cells(line, shared)) >= shape.width):
        return cells, shared
    if shape.width == 1:
        return split_cells(line if len(line) == 1 else line.strip("\t").rstrip("\t;, "), "\t"), ""
    splits = [(split_cells(line, separator), separator) for separator in SEPARATORS]
    return min(splits, key=lambda split: (len(split[0]) != shape.width, -len(split[0])))


def split_cells(line: str, separator: str) -> list[str]:
    """The line's cells. Spaces and tabs in a run are one space. A quote that does not close is in a word."""
    text = line.replace("\t", " ") if separator == " " else line
    cells = text.split(separator)
    if '"' in line:
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            if line.count('"') % 2 == 0:  # the quotes are sound, so another separator follows them
                return [line]
    if separator in " \u3000":
        return [word for cell in cells if (word := cell.strip(" "))]
    return [cell.strip(" \t") for cell in cells]


def ways_to_split(line: str) -> Iterator[list[str]]:
    """The line's filled cells under each separator."""
    for separator in SEPARATORS:
        yield [cell for cell in split_cells(line, separator) if cell]
