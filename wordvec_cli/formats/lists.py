"""The reader of every list and evaluation set, from text, CSV, JSON or a Python value. See docs/lists.md."""

import csv
import json
import math
import numbers
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted, wrong_type
from wordvec_cli.streams import STANDARD, PathLike, format_suffix, input_name, is_path, open_input
from wordvec_cli.streams.inputs import decoded

ListSource = PathLike | Iterable[Any]

MAX_LIST_BYTES = 32 << 20
MAX_LINE_CHARACTERS = 100_000
# The likelier a separator is to stand inside a word, the later it is tried. Two are Japanese commas.
SEPARATORS = "\t;, 、，"

_SAMPLED_LINES, _MOST_TITLES = 200, 5
_PADDING = '\t;, "'  # what a spreadsheet puts round a row with few cells
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)? ?%?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_ROW_NUMBER = re.compile(r"[0-9]{1,15}[.)]?")
# The documented header names, in lower case and without spaces or punctuation.
_WORD_NAME = "(word|term|token|profession|occupation|job)s?|単語"
_NUMBERED_NAME = "(word|term|token|col|column|単語)"
_SCORE_NAME = "score|similarity|sim|simlex999|relatedness|rating|human|gold|mean|average|share|percent|value"
_SECTION_NAME = "type|section|category"
_INDEX_NAME = "|#|id|idx|index|no|nr|row|unnamed:0"


class Shape(NamedTuple):
    """What each row of a list holds. `plural`, `expected` and `example` are for messages."""

    plural: str
    expected: str
    example: str
    words: int
    scored: bool = False
    headed: bool = False  # a header is required, and every column under it holds words
    sectioned: bool = False  # `: name` opens a section, and `# ` starts a comment

    @property
    def width(self) -> int:
        return self.words + self.scored


class Row(NamedTuple):
    """A line's cells, or those of an item of a value. `place` counts from 1; a value's keys are row 0."""

    place: int
    cells: list[str]
    section: str = ""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))


class Entry(NamedTuple):
    words: tuple[str, ...]
    score: float
    section: str


class Lines(dict[int, str]):
    """The lines of a file that are not blank, by their numbers."""


def source_name(source: Any, plural: str) -> str:
    """Return what messages call a list: its file's name or, for a Python value, "the pairs" and the like."""
    return input_name(source) if is_path(source) else f"the {plural}"


def load(source: Any, name: str) -> Any:
    """Return the `Lines` of a text file, the value in a JSON file, or a Python value as it was given."""
    if is_path(source):
        with open_input(source) as stream:
            return load(stream, name)
    if not hasattr(source, "read"):
        return source
    data = source.read(MAX_LIST_BYTES + 1)
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    if len(data) > MAX_LIST_BYTES:
        raise WordvecError(f"{name}: larger than {MAX_LIST_BYTES >> 20} MB; is it really a word list?")
    text = re.sub(r"\Asep=.\n", "\n", b"".join(decoded([data], name)).decode())  # Excel's hint
    lines = Lines((at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(" \t\v\f"))
    if not lines:
        raise WordvecError(f"{name}: holds no words; give one entry a line")
    if text.lstrip().startswith(("[", "{")):
        bad_lines = []
        for document in (text, f"[{','.join(lines.values())}]"):  # the second is JSON Lines
            try:
                return json.loads(document, parse_int=str, parse_float=str)
            except (json.JSONDecodeError, RecursionError) as error:
                bad_lines.append(getattr(error, "lineno", 1))
        if re.match(r"""[\s\[{]+["']\w""", text):  # `[CLS]` is a word
            raise WordvecError(
                f"{name}: line {bad_lines[0]}: not valid JSON; put words in double quotes, "
                "with commas only between them, or give one entry a line"
            )
    if long := [at for at, line in lines.items() if len(line) > MAX_LINE_CHARACTERS]:
        raise WordvecError(f"{name}: line {long[0]}: too long for a word list; give one entry a line")
    return lines


def split_cells(line: str, separator: str) -> list[str]:
    """Split a line as CSV. A quote that does not close is part of a word, and " " is any run of spaces."""
    line = (re.sub("[\t\u3000]", " ", line) if separator == " " else line).strip(" \v\f")
    cells = line.split(separator)
    if '"' in line and line not in ('" "', '"\t"'):  # those two are a pair of quotes, as dictionaries have
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            if separator != "\t" and re.match(r'"([^"]|"")++"[\t;, ]', line):  # another separator follows
                cells = [line]
    return [cell.strip(" \t") for cell in cells if cell or separator != " "]


def choose_separator(lines: Iterable[str], width: int) -> str:
    """Return the first separator that gives all lines, or else most, `width` cells."""
    sample = list(islice(lines, _SAMPLED_LINES))
    if width == 1:
        if sample and re.match(r'"\d+" "', sample[-1]):  # R's write.table
            return " "
        sample = ["" if re.fullmatch(r".|[1-9]\d*(,\d{3})+", line.strip()) else line for line in sample]
    choices = "\t;," if width == 1 else SEPARATORS
    fits = {one: sum(len(split_cells(line, one)) >= max(width, 2) for line in sample) for one in choices}
    in_all = [one for one in "\t;," if fits[one] == len(sample)]
    if found := in_all or [one for one in choices if 2 * fits[one] > len(sample)]:
        return found[0]
    return "\t" if width == 1 else next((s for s in "\t;," if sample and s in sample[0]), " ")


def _rows_of_lines(lines: Lines, shape: Shape) -> tuple[list[Row], str]:
    """Return the rows, without comments and section headings, and the separator."""

    def is_comment(line: str) -> bool:
        return shape.sectioned and line.strip(_PADDING)[:2] in (":", ": ", "#", "# ")

    separator = choose_separator((line for line in lines.values() if not is_comment(line)), shape.width)
    rows, section = [], ""
    for place, line in lines.items():
        row, bare = Row(place, split_cells(line, separator), section), line.strip(_PADDING)
        if shape.sectioned and bare[:1] in (":", "#"):  # `#tag` and `:)` are words if their row is whole
            whole = _has_number(row.cells[shape.words :]) if shape.scored else len(row.filled) == shape.words
            if is_comment(line) or not whole:
                section = " ".join(bare[1:].strip(_PADDING).split()) if bare[0] == ":" else section
                continue
        rows.append(row)
    return rows, separator


def _rows_of_value(value: Any) -> list[Row]:
    """Return the rows of a JSON or Python value. A TypeError holds the type that is out of place."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a data frame
        value = {name: list(value[name]) for name in value.columns}
    elif hasattr(value, "items"):  # a mapping or a series
        value = dict(value.items())
    else:
        items = items_of(value)
        if not (items and all(isinstance(item, Mapping) for item in items)):
            return _numbered(items, 1)
        names = dict.fromkeys(name for item in items for name in item)
        value = {name: [item.get(name) for item in items] for name in names}
    if not all(map(_is_list, value.values())):
        return _numbered(([*(key if isinstance(key, tuple) else [key]), value[key]] for key in value), 1)
    lists = {str(name): items_of(items) for name, items in value.items()}
    if any(_is_list(item) for items in lists.values() for item in items):
        return [row for section, items in lists.items() for row in _numbered(items, 1, section)]
    return _numbered([list(lists), *zip_longest(*lists.values())], 0)


def _numbered(items: Iterable[Any], first: int, section: str = "") -> list[Row]:
    def as_text(value: object) -> str:
        if isinstance(value, bool) or not (value is None or isinstance(value, str | numbers.Number)):
            raise TypeError(type(value).__name__)
        return "" if value is None or value != value else str(value)

    rows = ([item] if isinstance(item, str) else items_of(item) for item in items)
    return [Row(place, list(map(as_text, row)), section) for place, row in enumerate(rows, first)]


def _is_list(value: Any) -> bool:
    is_text = isinstance(value, str | bytes | bytearray)
    return isinstance(value, Iterable) and not is_text and getattr(value, "ndim", 1) > 0


def items_of(value: Any) -> list[Any]:
    """Return the items of any iterable but a string. A set has no order of its own, so it is sorted."""
    if not _is_list(value):
        raise TypeError(type(value).__name__)
    return sorted(value, key=str) if isinstance(value, Set) and not hasattr(value, "mapping") else list(value)


def _has_number(cells: Iterable[str]) -> bool:
    return any(map(_NUMBER.fullmatch, cells))


def _named(header: Collection[str], *patterns: str) -> list[int]:
    """Return for each pattern the first column of that name, if any. A bracketed remark is ignored."""
    names = [re.sub(r"\(.*\)$|[ _.-]", "", cell.lower()) for cell in header]
    found = ([at for at, name in enumerate(names) if re.fullmatch(pattern, name)] for pattern in patterns)
    return [columns[0] for columns in found if columns]


def _word_columns(header: list[str], count: int) -> list[int]:
    """Return the columns that the header names as words, in order, or none unless it names them all."""
    patterns = [_WORD_NAME] if count == 1 else [f"{_NUMBERED_NAME}{place + 1}" for place in range(count)]
    if count == 4:
        patterns[3] += "|target|answer|expected"
    choices = [_named(header, *patterns), _named(header, "source", "target")]
    return next((columns for columns in choices if len(columns) == count), [])


class ListReader:
    """Reads a list of the given shape into `entries`. `names` are those of the words' columns, if any."""

    def __init__(self, source: ListSource, shape: Shape) -> None:
        self._name, self._shape, self._separator = source_name(source, shape.plural), shape, ""
        self._is_table = format_suffix(self._name) in (".csv", ".tsv")
        content = load(source, self._name)
        if isinstance(content, Lines):
            rows, self._separator = _rows_of_lines(content, shape)
        else:
            try:
                rows = _rows_of_value(content)
            except TypeError as error:
                raise (WordvecError if is_path(source) else OptionError)(
                    f"{self._name}: expected a file's path or a value such as {shape.example}; found {error}"
                ) from None
        rows = self._without_titles([row for row in rows if any(row.cells)])
        self.names_are_keys = bool(rows) and rows[0].place == 0
        header, rows = self._split_header(self._without_empty_columns(rows)) if rows else ([], [])
        if not rows:
            nothing = "only a header" if header else f"no {shape.plural}"
            raise WordvecError(f"{self._name}: holds {nothing}; give {shape.expected}")
        words, score, section = self._columns(header, rows)
        self.names = [header[column] for column in words if column < len(header)]
        scores = self._scores(rows, score) if shape.scored else [0.0] * len(rows)
        self.entries = [
            Entry(tuple(map(row.cell, words)), value, row.cell(section[0]) if section else row.section)
            for row, value in zip(rows, scores, strict=True)
        ]

    def _at(self, row: Row) -> str:
        return f"{self._name}: {'line' if self._separator else 'entry'} {row.place}"

    def _misfit(self, row: Row, hint: str = "") -> WordvecError:
        expected = self._shape.expected if self._separator else f"a value such as {self._shape.example}"
        found = quoted((self._separator or ", ").join(row.cells))
        return WordvecError(f"{self._at(row)}: expected {expected}; found {found}{hint}")

    def _names_columns(self, row: Row) -> bool:
        """Tell whether the row has the documented names of the words' columns, or that of the scores."""
        names_score = self._shape.scored and _named(row.cells[self._shape.words :], _SCORE_NAME)
        return bool(_word_columns(row.cells, self._shape.words) or names_score) and not _has_number(row.cells)

    def _without_titles(self, rows: list[Row]) -> list[Row]:
        """Drop the first lines if they stand apart from the table. A row that just lacks a cell does not."""

        def is_title(row: Row, top: Row, after_gap: bool) -> bool:
            filled, text = len(row.filled), " ".join(row.filled)
            is_one_column = self._is_table and after_gap and filled == 1 and " " in text
            if self._names_columns(top) and (filled < len(top.filled) or is_one_column):
                return True
            lacks_score = self._shape.scored and _has_number(top.cells) > _has_number(row.cells)
            differs = filled != len(top.filled) or lacks_score
            stands_apart = after_gap or (filled == 1 and " " in text and len(top.filled) > 1)
            return differs and stands_apart and not text.islower() and not self._names_columns(row)

        for count in range(1, min(_MOST_TITLES + 1, len(rows)) if self._separator else 0):
            top = rows[count]
            after_gap = top.place > rows[count - 1].place + 1
            is_whole = len(top.filled) >= self._shape.width
            if is_whole and all(is_title(row, top, after_gap) for row in rows[:count]):
                log.info(f"{self._at(rows[0])} is taken as a title")
                return rows[count:]
        return rows

    def _without_empty_columns(self, rows: list[Row]) -> list[Row]:
        """Drop the empty cells that cannot stand for a missing value: tabs that align, and whole columns."""
        if all(all(row.cells) for row in rows):
            return rows
        is_ragged = self._separator == "\t" and len({len(row.cells) for row in rows}) > 1
        if is_ragged and all(len(row.filled) == self._shape.width for row in rows):
            return [row._replace(cells=row.filled) for row in rows]
        used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
        if self._shape.scored:  # an empty column after the words may be that of the scores
            used = set(range(min(used), max(len(row.cells) for row in rows)))
        return [row._replace(cells=[cell for at, cell in enumerate(row.cells) if at in used]) for row in rows]

    def _split_header(self, rows: list[Row]) -> tuple[list[str], list[Row]]:
        """Return the header, which may be empty, and the rows under it, both without row numbers."""
        (first, *rest), shape = rows, self._shape
        is_header = first.place == 0 or shape.headed or self._names_columns(first)
        if first.place and len(first.cells) == 1 and not any(row.cell(1) for row in rest):
            set_apart = not first.cells[0].islower() and all(row.cells[0].islower() for row in rest)
            is_header = is_header and bool(rest and self._separator) and (self._is_table or set_apart)
        elif rest and not is_header:
            is_from_pandas = first.cells == list(map(str, range(shape.width))) and self._separator == ","
            over_numbers = self._is_numbered(first.cells, rest) and not _ROW_NUMBER.fullmatch(first.cells[0])
            is_header = over_numbers or (is_from_pandas and not rest[0].cells[0].isdigit())
        header, rows = (first.cells, rest) if is_header else ([], rows)
        if header and self._separator and not shape.headed:
            log.info(f"{self._at(first)} is a header")
        if rows and self._is_numbered(header, rows):
            header = header[len(header) >= len(rows[0].cells) :]  # R has no name for its row numbers
            rows = [row._replace(cells=row.cells[1:]) for row in rows if any(row.cells[1:])]
        return header, rows

    def _is_numbered(self, header: list[str], rows: list[Row]) -> bool:
        """Tell whether the first column holds row numbers: the header says so, or they count from 0 or 1."""
        shape, top = self._shape, rows[0]
        if len(top.cells) <= shape.width or not all(_ROW_NUMBER.fullmatch(row.cells[0]) for row in rows):
            return False
        if header and (_named(header[:1], _INDEX_NAME) or len(header) == len(top.cells) - 1):
            return True
        if shape.headed or 0 in _word_columns(header, shape.words) or _has_number([top.cell(shape.words)]):
            return False
        return {int(row.cells[0].rstrip(".)")) - place for place, row in enumerate(rows)} in ({0}, {1})

    def _columns(self, header: list[str], rows: list[Row]) -> tuple[list[int], int, list[int]]:
        """Return the columns of the words, the score and any section, once every row is seen to fit them."""
        shape = self._shape
        width = len(header) or max(min(len(row.cells) for row in rows), shape.width)
        filled = [[row.cells[at] for row in rows if row.cell(at)] for at in range(width)]
        numbers_in = [sum(_has_number([cell]) for cell in cells) for cells in filled]
        numeric = [at for at in range(width) if 2 * numbers_in[at] > len(filled[at])]
        section = _named(header, _SECTION_NAME) if shape.words == 4 else []
        words = named = _word_columns(header, shape.words)
        if not named:
            words = [at for at in range(len(header)) if at not in (*numeric, *section)][: shape.words]
        if shape.headed or len(words) < shape.words:
            words = list(range(max(len(header) if shape.headed else 0, shape.words)))
        others = [at for at in range(width) if at not in (*words, *section)]
        stray = [] if named or shape.scored else [at for at in others if at not in numeric[-1:]]
        for row in rows:
            too_long = any(row.cells[width:])
            if shape.scored:  # further cells are ignored, unless they may be part of the score, as in `1,200`
                too_long = self._separator in (",", " ") and _has_number(row.cells[width:])
            too_short = self._separator == " " and len(row.cells) < len(header)  # which cell is missing?
            if too_long or too_short or not all(map(row.cell, words)) or any(map(row.cell, stray)):
                raise self._misfit(row)
        scores = [at for at in others if header and _named([header[at]], _SCORE_NAME)]
        if shape.scored and header and not scores:
            scores = sorted((at for at in others if at in numeric), key=lambda at: at < words[-1])
            if len(scores) > 1:
                log.warning(
                    f"{self._name}: several columns hold numbers, and {quoted(header[scores[0]])} is taken "
                    "as the scores; to choose, name the right one 'score'"
                )
        return words, [*(at for at in scores if at in numeric), *scores, max(words) + 1][0], section

    def _scores(self, rows: list[Row], column: int) -> list[float]:
        """Parse a column of numbers with one decimal mark, which must not be a thousands separator."""
        if self._separator == "," and all(re.search(r" -?\d+,\d+$", ",".join(row.cells)) for row in rows):
            raise WordvecError(
                f"{self._at(rows[0])}: the separator is ambiguous; put a tab before each score"
            )
        scores, marked = [], []
        for row in rows:
            cell = row.cell(column).rstrip(" %")
            if not cell and column < len(row.cells):
                raise WordvecError(f"{self._at(row)}: no score; give one, or delete the row")
            number = cell.replace(",", ".").replace("−", "-") if _NUMBER.fullmatch(cell) else "nan"
            if not math.isfinite(score := float(number)):
                may_be_header = row is rows[0] and not self.names
                raise self._misfit(row, "; in a header, name that column 'score'" * may_be_header)
            scores.append(score)
            marked += [row] if "." in number else []
        cells = [row.cell(column).rstrip(" %") for row in marked]
        marks = {"," if "," in cell else "." for cell in cells}
        is_doubtful = "," in marks or (self._separator == ";" and 0 < len(marked) < len(rows))
        if len(marks) > 1 or (is_doubtful and all(map(_THOUSANDS.fullmatch, cells))):
            row = next((row for row in marked if _THOUSANDS.fullmatch(row.cell(column))), marked[0])
            raise WordvecError(
                f"{self._at(row)}: the separator in {quoted(row.cell(column))} is ambiguous; "
                "write all scores with a decimal point and no thousands separator"
            )
        return scores


def one_or_several(value: Any, is_row: Callable[[Any], bool], name: str, accepted: str) -> list[Any]:
    """Return an argument as a list of sources. A single source may be a list itself, of rows."""
    if is_path(value) or isinstance(value, Mapping) or hasattr(value, "read"):
        return [value]
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise wrong_type(name, accepted, value)
    items = list(value)
    return [items] if items and all(map(is_row, items)) else items


def file_or_built_in(source: Any, built_in: Mapping[str, Path], what: str) -> Any:
    """Turn a built-in name into its file, unless the user has a file of that name. Other sources stay."""
    if not is_path(source) or (name := os.fspath(source)) == STANDARD or os.path.isfile(name):
        return source
    if name not in built_in and not os.path.exists(name):
        raise WordvecError(f"{name}: no such file; give a file or a built-in {what}: {', '.join(built_in)}")
    return built_in.get(name, source)
