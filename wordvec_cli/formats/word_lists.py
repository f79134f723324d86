"""Lists of words, pairs, groups and scores, from a file or a Python value.

There are no comments: `#tag` is a word. Quotes protect a word that holds a space or a separator.
"""

import re
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.formats.list_table import read_table
from wordvec_cli.formats.lists import (
    SEPARATORS,
    Lines,
    ListSource,
    Shape,
    items_of,
    load,
    source_name,
    split_lines,
)
from wordvec_cli.streams import is_path

NamedSets = list[tuple[str, list[str]]]

_WORDS = Shape(
    plural="words",
    expected="one word a line, in quotes if it holds a space or a comma",
    example="['abbess', 'abbot']",
    words=1,
)
_PAIRS = Shape(plural="pairs", expected="one pair a line", example="[('she', 'he')]", words=2)
_GROUPS = Shape(
    plural="groups",
    expected="a word for each group that the header names",
    example="{'jewish': ['rabbi'], 'christian': ['priest'], 'muslim': ['imam']}",
    words=2,
    headed=True,
)
_SCORES = Shape(
    plural="scores",
    expected="a word and then a score, as in 'nurse 0.9'",
    example="{'nurse': 0.9}",
    words=1,
    scored=True,
)


def read_words(source: ListSource) -> list[str]:
    """One word a row, in order and without repeats."""
    return list(dict.fromkeys(entry.words[0] for entry in read_table(source, _WORDS).entries))


def read_pairs(source: ListSource) -> list[tuple[str, str]]:
    return [(first, second) for (first, second), _, _ in read_table(source, _PAIRS).entries]


def read_groups(source: ListSource) -> tuple[list[str], list[tuple[str, ...]]]:
    """The groups' names, from the header, and the rows of matching words."""
    names, entries = read_table(source, _GROUPS)
    if not all(names) or len(set(names)) < len(names):
        raise WordvecError(
            f"{source_name(source, 'groups')}: the header must give each column a name of its own"
        )
    return names, [entry.words for entry in entries]


def read_scores(source: ListSource) -> dict[str, float]:
    """A word and a number a row. A word in several rows, as for several years, gets their mean."""
    scores: dict[str, list[float]] = {}
    for (word,), score, _ in read_table(source, _SCORES).entries:
        scores.setdefault(word, []).append(score)
    return {word: fmean(values) for word, values in scores.items()}


def read_named_sets(source: ListSource) -> NamedSets:
    """Lines of a name, a colon and words; a column for each set, under its name; or a mapping."""
    name = source_name(source, "sets")
    content = load(source, name)
    if not isinstance(content, Lines):
        return _sets_of_value(content, name, is_path(source))
    if len(content) > 1 and not any(":" in line or "：" in line for line in content.values()):
        sheet = split_lines(content, name, _GROUPS)
        if sheet.separator.strip(" \u3000"):
            header, *rows = (row.cells for row in sheet.rows)
            columns = ([word for row in rows for word in row[i : i + 1] if word] for i in range(len(header)))
            return [(title, read_words(words)) for title, words in zip(header, columns, strict=True) if words]
    sets = []
    for number, line in content.items():
        title, colon, rest = line.replace("：", ":", 1).partition(":")
        if title.count('"') % 2:  # a spreadsheet quoted the name with its colon
            rest = rest.replace('"', "", 1)
        if words := _all_cells(rest):
            sets.append((title.strip('\t;, "'), list(dict.fromkeys(words))))
        elif colon or _all_cells(line):
            raise WordvecError(
                f"{name}: line {number}: expected a name, a colon and words, "
                "as in 'Family: home parents children'"
            )
    return sets


def _sets_of_value(value: Any, name: str, from_file: bool) -> NamedSets:
    try:
        named = value.items() if isinstance(value, Mapping) else items_of(value)
        return [(str(title), read_words(items_of(words))) for title, words in named]
    except (TypeError, ValueError, WordvecError):
        raise (WordvecError if from_file else OptionError)(
            f"{name}: expected a file's path or names with their words, as in {{'Family': ['home']}}"
        ) from None


def _all_cells(line: str) -> list[str]:
    """Split at every separator outside quotes."""
    found = re.findall(f'"([^"]*)"|([^{SEPARATORS}]+)', line)
    return [word for quoted, bare in found if (word := (quoted or bare).strip(" \t"))]
