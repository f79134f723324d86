"""Lists of words and of pairs, as people type them or save them from a spreadsheet.

There are no comments: `#tag` is a word. Quotes protect a word that holds a space or a separator.
"""

import csv
import re
from collections.abc import Iterable

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.streams import PathLike, input_name, open_input

MAX_LIST_BYTES = 32 << 20
MAX_LINE_CHARACTERS = 100_000

# The likelier to stand inside a word, the later it is tried. The last three are typed in Japanese.
SEPARATORS = "\t;, \u3000、，"
_SPREADSHEET_HINT = re.compile(r"sep=.")
_NUMBER = re.compile(r"[\d,.]+")


def read_words(path: PathLike) -> list[str]:
    """One word a line, in order and without repeats."""
    lines = read_lines(path)
    words: dict[str, None] = {}
    for number, line in lines.items():
        cells = split_cells(line if len(line) == 1 else line.rstrip("\t;, "), "\t")
        if len(cells) > 1:
            raise _not_one_word(path, number, len(cells))
        words.update(dict.fromkeys(cells))
    # One line with a space or a comma is a word such as `red fox`; if all have one, they are columns.
    for separator in SEPARATORS:
        if all(
            len(split_cells(line, separator)) > 1 and not _NUMBER.fullmatch(line) for line in lines.values()
        ):
            number, line = next(iter(lines.items()))
            raise _not_one_word(path, number, len(split_cells(line, separator)))
    return list(words)


def read_pairs(path: PathLike) -> list[tuple[str, str]]:
    """Two words a line, with a tab, a semicolon, a comma or spaces between them."""
    lines = {number: line for number, line in read_lines(path).items() if line.strip('\t;, "')}
    # What splits every line in two comes first, so that `1,000 many` is read like its neighbours.
    shared = next(
        (s for s in SEPARATORS if all(len(split_cells(line, s)) == 2 for line in lines.values())), ""
    )
    pairs = []
    for number, line in lines.items():
        splits = (split_cells(line, separator) for separator in shared or SEPARATORS)
        cells = next((cells for cells in splits if len(cells) == 2), None)
        if cells is None:
            raise WordvecError(
                f"{input_name(path)}: line {number}: expected 2 words, found {len(_all_cells(line))}; "
                "give one pair a line"
            )
        pairs.append((cells[0], cells[1]))
    if not pairs:
        raise WordvecError(f"{input_name(path)}: holds no pairs; give one pair a line")
    return pairs


def read_named_sets(path: PathLike) -> list[tuple[str, list[str]]]:
    """One set a line: its name, a colon, then its words."""
    sets = []
    for number, line in read_lines(path).items():
        name, colon, rest = line.replace("：", ":", 1).partition(":")
        if name.count('"') % 2:  # a spreadsheet quoted the name with its colon
            rest = rest.replace('"', "", 1)
        if words := _all_cells(rest):
            sets.append((name.strip('\t;, "'), list(dict.fromkeys(words))))
        elif colon or _all_cells(line):
            raise WordvecError(
                f"{input_name(path)}: line {number}: expected a name, a colon and words, "
                "as in 'Family: home parents children'"
            )
    return sets


def read_lines(path: PathLike) -> dict[int, str]:
    """The lines that hold anything, by their numbers."""
    name = input_name(path)
    with open_input(path) as stream:
        data = stream.read(MAX_LIST_BYTES + 1)
    if len(data) > MAX_LIST_BYTES:
        raise WordvecError(f"{name}: larger than {MAX_LIST_BYTES >> 20} MB; is it really a word list?")
    lines = {}
    for number, raw in enumerate(data.splitlines(), 1):
        try:
            line = raw.decode("utf-8-sig").strip(" \t\v\f")
        except UnicodeDecodeError:
            line = None
        if line is None or "\0" in line:
            raise WordvecError(f"{name}: line {number}: not UTF-8 text; save the list as UTF-8")
        if len(line) > MAX_LINE_CHARACTERS:
            raise WordvecError(f"{name}: line {number}: too long for a word list; give one entry a line")
        if line and not (number == 1 and _SPREADSHEET_HINT.fullmatch(line)):
            lines[number] = line
    if not lines:
        raise WordvecError(f"{name}: holds no words; give one entry a line")
    return lines


def split_cells(line: str, separator: str) -> list[str]:
    """The line's filled cells. A quote that does not close is part of a word."""
    if '"' in line:
        try:
            return _filled(next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)))
        except csv.Error:
            if line.count('"') % 2 == 0:  # the quotes are sound, so another separator follows them
                return [line]
    return _filled(line.split(separator))


def _filled(cells: Iterable[str]) -> list[str]:
    return [word for cell in cells if (word := cell.strip(" \t"))]


def _all_cells(line: str) -> list[str]:
    """Split at every separator outside quotes."""
    found = re.findall(f'"([^"]*)"|([^{SEPARATORS}]+)', line)
    return _filled(quoted or bare for quoted, bare in found)


def _not_one_word(path: PathLike, number: int, found: int) -> WordvecError:
    return WordvecError(
        f"{input_name(path)}: line {number}: expected 1 word, found {found}; give one word a line, "
        "in quotes if it holds a space or a comma"
    )
