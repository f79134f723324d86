"""The one reader of lists and evaluation sets: past titles and row numbers, each cell keeps its column."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log
from wordvec_cli.formats.lists import NUMBER, ListSource, Row, Shape, Sheet, read_sheet
from wordvec_cli.streams import format_suffix

_MOST_TITLES = 5

_WORD_NAME = re.compile(
    r"(word|term|token|col|column|単語)([ _.-]?(?P<order>\d)|[ _.-][a-d])|\w+[ _-](word|term)s?", re.I
)
_LONE_WORD_NAME = re.compile(r"(word|term|token|profession|occupation)s?|単語", re.I)
_ANSWER_NAME = re.compile(r"target|answer|expected|solution", re.I)
_SECTION_NAME = re.compile(r"section|category|type", re.I)
_SCORE_NAME = re.compile(
    r"(?<![a-z])(score|sim|relatedness|rating|mean|average|avg|gold|share|percent)", re.I
)
_NOT_THE_SCORE = re.compile(r"(?<![a-z])(sd|std|stdev|var|n|num|count)(?![a-z])|(?<!\d)\d\d?$", re.I)
_ROW_NUMBER_NAME = re.compile(r"|#|id|idx|index|no\.?|nr\.?|row|unnamed: 0", re.I)
_ROW_NUMBER = re.compile(r"\d+[.)]?")
_NO_VALUE = re.compile(r"nan|n/?a|null|none|inf|[+-.\d].*", re.I)


class Entry(NamedTuple):
    words: tuple[str, ...]
    score: float
    section: str


class Table(NamedTuple):
    """`names` are those of the words' columns, if there was a header."""

    names: list[str]
    entries: list[Entry]


class _Columns(NamedTuple):
    words: list[int]
    score: int | None = None
    section: int | None = None
    exact: bool = False  # no other cell may be filled, but for a row number
    is_guess: bool = False  # the score is one of several columns of numbers, none of them named as a score


def read_table(source: ListSource, shape: Shape) -> Table:
    """A file, or the Python value that stands for one."""
    sheet = read_sheet(source, shape)
    rows = _without_titles(_without_bare_numbers(sheet, shape), shape)
    if not rows:
        nothing = "nothing to score" if shape.sectioned else f"no {shape.plural}"
        raise WordvecError(f"{sheet.name}: holds {nothing}; each row needs {shape.expected}")
    rows = _squeezed(rows, shape)
    header = rows[0] if _has_header(sheet, rows, shape) else None
    body = rows[header is not None :]
    if not body:
        raise WordvecError(f"{sheet.name}: holds only a header; each row under it needs {shape.expected}")
    names = [] if header is None else header.cells
    numbered = _is_numbered(body, names, shape)
    if numbered and len(names) == len(body[0].cells) - 1:  # R does not name its row numbers
        names = ["", *names]
    columns = _find_columns(names, body, shape, numbered)
    if header is not None and sheet.typed and not shape.headed:
        scores = "" if columns.score is None else f"; scores are in column {columns.score + 1}"
        log.info(f"{sheet.at(header)} is a header{scores}")
    if columns.is_guess and columns.score is not None:
        log.warning(
            f"{sheet.name}: several columns hold numbers, and {quoted(names[columns.score])} is taken as "
            "the scores; to choose, name the right one 'score'"
        )
    if header is not None and header.separator == " ":
        _check_none_is_short(sheet, body, len(names))
    entries = [_entry(sheet, row, columns, shape) for row in body]
    return Table([_cell(names, column) for column in columns.words] if names else [], entries)


def _without_bare_numbers(sheet: Sheet, shape: Shape) -> Sheet:
    """A blank row of a numbered table still has its number."""

    def is_bare(row: Row) -> bool:
        return len(row.cells) > shape.width and not any(row.cells[1:]) and row.cells[0].isdigit()

    rows = [row for row in sheet.rows if not is_bare(row)]
    numbered = bool(rows) and rows[-1].cells[0].isdigit() and len(rows[-1].filled) > shape.width
    return sheet._replace(rows=rows) if numbered else sheet


def _without_titles(sheet: Sheet, shape: Shape) -> list[Row]:
    rows = sheet.rows
    if not sheet.typed:
        return rows
    for count in range(min(_MOST_TITLES, len(rows) - 1), 0, -1):
        titles, rest = rows[:count], rows[count:]
        set_apart = rest[0].place > titles[-1].place + 1 or _names_columns(rest[0].filled, shape)
        if all(_is_title(row, sheet, rest, shape, set_apart) for row in titles):
            log.info(f"{sheet.at(titles[0])} is taken as a title")
            return rest
    return rows


def _is_title(row: Row, sheet: Sheet, rest: list[Row], shape: Shape, set_apart: bool) -> bool:
    """A row that merely lacks a cell must not pass for one."""
    text = row.line.strip('\t;, "')
    is_phrase = " " in text and text != text.lower()
    if shape.width == 1 and not sheet.separator:
        return set_apart and is_phrase and sum(" " in other.line for other in rest) < len(rest) / 2
    if sheet.separator.strip(" "):
        spans_header = "" in row.cells and _names_columns(rest[0].filled, shape)
        alone = len(row.filled) == 1 or row.separator != sheet.separator or spans_header
        return alone and len(rest[0].filled) > 1 and (set_apart or is_phrase or shape.headed)
    fits = len(row.filled) == len(rest[0].filled) and row.separator == rest[0].separator
    if shape.scored:
        fits = any(map(NUMBER.fullmatch, row.filled[shape.words :])) or _names_columns(row.filled, shape)
    return not fits and set_apart and text != text.lower()


def _squeezed(rows: list[Row], shape: Shape) -> list[Row]:
    """Without the empty cells that cannot stand for a missing value: whole columns, and tabs that align."""
    if all(all(row.cells) for row in rows):
        return rows
    lengths = {len(row.cells) for row in rows}
    aligned = len(lengths) > 1 and all(row.separator in "\t " and row.separator for row in rows)
    if (aligned or not shape.scored) and all(len(row.filled) == shape.width for row in rows):
        return [row._replace(cells=row.filled) for row in rows]
    used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    if shape.scored:  # an empty column among the others may be that of the scores
        used = set(range(min(used), max(lengths)))
    return [row._replace(cells=[cell for i, cell in enumerate(row.cells) if i in used]) for row in rows]


def _has_header(sheet: Sheet, rows: list[Row], shape: Shape) -> bool:
    first = rows[0].cells
    if sheet.headed or shape.headed:
        return True
    if shape.width == 1 and len(first) == 1:
        # In a typed list `word` is a word like any other, unless its capital sets it apart.
        set_apart = not first[0].islower() and all(row.cells[0].islower() for row in rows[1:])
        is_table = format_suffix(sheet.name) in (".csv", ".tsv")
        return len(rows) > 1 and (is_table or (set_apart and sheet.typed)) and _names_columns(first, shape)
    if _names_columns(first, shape):
        return True
    if len(rows) > 1 and not _ROW_NUMBER.fullmatch(first[0]) and _is_numbered(rows[1:], [], shape):
        return True
    rest = [cell for cell in first[shape.words :] if cell]
    return shape.scored and len(rows) > 1 and bool(rest) and not any(map(_NO_VALUE.fullmatch, rest))


def _names_columns(cells: list[str], shape: Shape) -> bool:
    if shape.words == 1:
        return any(map(_LONE_WORD_NAME.fullmatch, cells)) and not any(map(NUMBER.fullmatch, cells))
    unnamed = cells == [str(column) for column in range(max(len(cells), shape.width))]  # as pandas saves
    return unnamed or sum(bool(_WORD_NAME.fullmatch(cell)) for cell in cells) >= 2


def _is_numbered(body: list[Row], names: list[str], shape: Shape) -> bool:
    """Whether the first column counts the rows."""
    if not all(_ROW_NUMBER.fullmatch(row.cells[0]) for row in body):
        return False
    if names and _ROW_NUMBER_NAME.fullmatch(names[0]):
        return True
    top = body[0].cells
    scored_already = shape.scored and NUMBER.fullmatch(_cell(top, shape.words))
    wider = len(top) > (len(names) if names and shape.headed else shape.width)
    return wider and not scored_already and len({row.cells[0] for row in body}) == len(body)


def _find_columns(names: list[str], body: list[Row], shape: Shape, numbered: bool) -> _Columns:
    first = int(numbered)
    if not names:
        words = list(range(first, first + shape.words))
        return _Columns(words, words[-1] + 1) if shape.scored else _Columns(words, exact=True)
    if shape.headed:
        return _Columns(list(range(first, max(len(names), first + shape.words))), exact=True)
    others = range(first, len(names))
    numeric = [column for column in others if _holds_numbers(body, column)]
    words = _named_words(names, shape.words)
    section = next((c for c in others if shape.words == 4 and _SECTION_NAME.fullmatch(names[c])), None)
    exact = len(words) != shape.words and (section is None or section < len(names) - 1)
    if len(words) != shape.words:
        words = [column for column in others if column not in numeric and column != section][: shape.words]
        if len(words) < shape.words:
            words = list(range(first, first + shape.words))
    if not shape.scored:
        return _Columns(
            words, section=section, exact=exact and len(others) > len(words) + (section is not None)
        )
    free = [column for column in others if column not in words]
    named = [c for c in free if _SCORE_NAME.search(names[c]) and not _NOT_THE_SCORE.search(names[c])]
    unnamed = sorted((c for c in free if c in numeric), key=lambda column: column < words[-1])
    score = [*(c for c in named if c in numeric), *named, *unnamed, max(words) + 1][0]
    return _Columns(words, score, is_guess=not named and len(unnamed) > 1)


def _named_words(names: list[str], count: int) -> list[int]:
    if count == 1:
        return [column for column, name in enumerate(names) if _LONE_WORD_NAME.fullmatch(name)][:1]
    found = {column: match for column, name in enumerate(names) if (match := _WORD_NAME.fullmatch(name))}
    words = sorted(found, key=lambda column: found[column]["order"] or "")
    if len(words) == count - 1:
        words += [column for column, name in enumerate(names) if _ANSWER_NAME.fullmatch(name)][:1]
    return words


def _holds_numbers(body: list[Row], column: int) -> bool:
    cells = [cell for row in body if (cell := _cell(row.cells, column))]
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2


def _check_none_is_short(sheet: Sheet, body: list[Row], width: int) -> None:
    """Spaces cannot show which cell is empty."""
    if any(len(row.cells) == width for row in body):
        for row in body:
            if len(row.cells) < width:
                raise WordvecError(
                    f"{sheet.at(row)}: has {len(row.cells)} cells and the header {width}; "
                    "fill them all, or put commas between the cells"
                )


def _entry(sheet: Sheet, row: Row, columns: _Columns, shape: Shape) -> Entry:
    cells = row.cells
    words = tuple([cells[column] if column < len(cells) else "" for column in columns.words])
    if not all(words) or (columns.exact and any(cells[columns.words[-1] + 1 :])):
        raise _misfit(sheet, row, columns, shape)
    score = 0.0
    if columns.score is not None:
        cell = _cell(cells, columns.score)
        if not cell and len(cells) > columns.score:
            raise WordvecError(
                f"{sheet.at(row)}: no score in column {columns.score + 1}; give one, or delete the row"
            )
        score = float(cell.rstrip(" %").replace(",", ".")) if NUMBER.fullmatch(cell) else math.nan
        if not math.isfinite(score):
            raise _misfit(sheet, row, columns, shape)
    return Entry(words, score, row.section if columns.section is None else _cell(cells, columns.section))


def _misfit(sheet: Sheet, row: Row, columns: _Columns, shape: Shape) -> WordvecError:
    if shape.scored or shape.sectioned:
        shown = quoted(row.line or ", ".join(row.cells))
        return WordvecError(f"{sheet.at(row)}: expected {shape.expected}; found {shown}")
    count = len(columns.words)
    cells = row.cells[columns.words[0] :] if columns.exact else [_cell(row.cells, c) for c in columns.words]
    found = sum(map(bool, cells))
    return WordvecError(
        f"{sheet.at(row)}: expected {count} word{'s' * (count > 1)}, "
        f"found {'an empty cell' if found == count else found}; "
        f"give {shape.expected if sheet.typed else shape.example}"
    )


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
