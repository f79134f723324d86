"""Analogy questions and rated pairs: an item a line, with `: name` opening a section and `# ` a comment."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

from wordvec_cli.analysis.evaluation import Question, Questions, RatedPair, RatedPairs
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.formats.word_lists import SEPARATORS, read_lines, split_cells
from wordvec_cli.streams import PathLike, input_name

Item = TypeVar("Item")
Columns = tuple[int, int, int]  # of the two words and the score

_PLAIN_COLUMNS = (0, 1, 2)
_PADDING = '\t;, "'  # what a spreadsheet puts round a row with few cells
_SECTION = re.compile(r'"?:"?[\t;, ]*(.*)')
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")


def read_questions(path: PathLike) -> Questions:
    """Lines of `a b c d`: A is to B as C is to D."""
    return _read_set(path, read_lines(path), _question, "four words, as in 'man king woman queen'")


def read_rated_pairs(path: PathLike) -> RatedPairs:
    """Lines of two words and a score, perhaps under a header. Other columns are ignored."""
    lines, columns = read_lines(path), _PLAIN_COLUMNS
    top = list(islice((number for number, line in lines.items() if not _is_note(line)), 2))
    if len(top) == 2 and _is_header(_table_cells(lines[top[0]])):
        del lines[top[0]]
        columns = _find_columns(_table_cells(lines[top[1]]))
        log.info(f"{input_name(path)}: line {top[0]} is a header; scores are in column {columns[2] + 1}")
    parse = partial(_rated_pair, columns)
    return _read_set(path, lines, parse, "two words and then a score, as in 'tiger cat 7.35'")


def _read_set(
    path: PathLike, lines: dict[int, str], parse: Callable[[list[str]], Item | None], expected: str
) -> dict[str, list[Item]]:
    sections: dict[str, list[Item]] = {}
    section = ""
    for number, line in lines.items():
        item = None if _is_note(line) else next(filter(None, map(parse, ways_to_split(line))), None)
        if item is not None:
            sections.setdefault(section, []).append(item)
        elif heading := _SECTION.fullmatch(line):
            section = " ".join(heading[1].strip(_PADDING).split())
        elif not (_is_note(line) or line.startswith("#")):
            raise WordvecError(f"{input_name(path)}: line {number}: expected {expected}; found {line[:60]!r}")
    if not sections:
        raise WordvecError(f"{input_name(path)}: holds nothing to score; each line needs {expected}")
    return sections


def _is_note(line: str) -> bool:
    """Whether the line is empty, a heading or a comment. `#tag` and `:)` are words: no space follows."""
    return line.strip(_PADDING)[:2] in ("", ":", ": ", "#", "# ")


def ways_to_split(line: str) -> Iterator[list[str]]:
    """The line's cells under each separator that it holds, then under any mix of spaces and tabs."""
    yield from (split_cells(line, separator) for separator in SEPARATORS if separator in line)
    yield split_cells(line.replace("\t", " "), " ")


def _table_cells(line: str) -> list[str]:
    return next((cells for cells in ways_to_split(line) if len(cells) >= 3), [])


def _is_header(cells: list[str]) -> bool:
    return bool(cells) and not any(cell[0] in "+-.0123456789" for cell in cells[2:])


def _find_columns(cells: list[str]) -> Columns:
    """Look past a row number before the words, or a part of speech after them, as in SimLex-999."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    words = [column for column, is_number in enumerate(numeric) if not is_number]
    if len(words) < 2 or numeric[2] or True not in numeric[words[1] :]:
        return _PLAIN_COLUMNS
    return words[0], words[1], numeric.index(True, words[1])


def _question(cells: list[str]) -> Question | None:
    return (cells[0], cells[1], cells[2], cells[3]) if len(cells) == 4 else None


def _rated_pair(columns: Columns, cells: list[str]) -> RatedPair | None:
    first, second, third = columns
    if len(cells) <= third or not _NUMBER.fullmatch(cells[third]):
        return None
    score = float(cells[third].replace(",", "."))  # a decimal comma
    return (cells[first], cells[second], score) if math.isfinite(score) else None
