"""The kinds of list: words, pairs, groups, scores, named sets, analogy questions, rated pairs and queries.

Only questions and rated pairs have `: name` sections and `# ` comments. Elsewhere `#tag` is a word.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import zip_longest
from statistics import fmean
from typing import Any

from wordvec_cli.analysis.evaluation import Questions, RatedPairs
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted_list
from wordvec_cli.formats import lists
from wordvec_cli.formats.lists import Shape
from wordvec_cli.streams import STANDARD, is_path, open_input
from wordvec_cli.streams.inputs import decoded, whole_lines

NamedSets = list[tuple[str, list[str]]]

_WORDS = Shape("words", "one word a line, in quotes if it holds a comma", "['abbess', 'abbot']", words=1)
_PAIRS = Shape("pairs", "2 words a line, as in 'she he'", "[('she', 'he')]", words=2)
_SCORES = Shape("scores", "a word and a score, as in 'nurse 0.9'", "{'nurse': 0.9}", words=1, scored=True)
_GROUPS = Shape(
    "groups",
    "a word for each group that the header names",
    "{'jewish': ['rabbi'], 'christian': ['priest'], 'muslim': ['imam']}",
    words=2,
    headed=True,
)

_QUESTIONS = Shape(
    "questions",
    "four words, as in 'man king woman queen'",
    "[('man', 'king', 'woman', 'queen')]",
    words=4,
    sectioned=True,
)
_RATED_PAIRS = Shape(
    "rated pairs",
    "two words and then a score, as in 'tiger cat 7.35'",
    "[('tiger', 'cat', 7.35)]",
    words=2,
    scored=True,
    sectioned=True,
)

_MAX_LINE_BYTES = 1 << 20
_READ_BYTES = 1 << 16


def read_words(source: lists.ListSource) -> list[str]:
    """Return a list's words, in order and without repeats."""
    return list(dict.fromkeys(entry.words[0] for entry in lists.ListReader(source, _WORDS).entries))


def read_pairs(source: lists.ListSource) -> list[tuple[str, str]]:
    return [(first, second) for (first, second), _, _ in lists.ListReader(source, _PAIRS).entries]


def read_groups(source: lists.ListSource) -> tuple[list[str], list[tuple[str, ...]]]:
    """Return the groups' names, from the header, and the rows of matching words."""
    groups, name = lists.ListReader(source, _GROUPS), lists.source_name(source, "groups")
    if not all(groups.names) or len(set(groups.names)) < len(groups.names):
        raise WordvecError(f"{name}: the header must give each column a name of its own")
    if not (is_path(source) or groups.names_are_keys):
        log.warning(
            f"{name}: the first row, {quoted_list(groups.names)}, is read as group names, not as words; "
            f"to make that explicit, give {_GROUPS.example}"
        )
    return groups.names, [entry.words for entry in groups.entries]


def read_scores(source: lists.ListSource) -> dict[str, float]:
    """Return each word's score. A word in several rows, as for several years, gets their mean."""
    scores: dict[str, list[float]] = {}
    for (word,), score, _ in lists.ListReader(source, _SCORES).entries:
        scores.setdefault(word, []).append(score)
    return {word: fmean(values) for word, values in scores.items()}


def read_named_sets(source: lists.ListSource) -> NamedSets:
    """Return named sets of words, from lines of `name: words`, a column for each set, or a mapping."""
    name = lists.source_name(source, "sets")
    content = lists.load(source, name)
    if not isinstance(content, lists.Lines):
        try:
            named = content.items() if isinstance(content, Mapping) else lists.items_of(content)
            return [(str(title), read_words(lists.items_of(words))) for title, words in named]
        except (TypeError, ValueError, WordvecError):
            raise (WordvecError if is_path(source) else OptionError)(
                f"{name}: expected a file's path or names with their words, as in {{'Family': ['home']}}"
            ) from None
    separator = lists.choose_separator(content.values(), 2)
    if len(content) > 1 and separator != " " and not re.search("[:：]", "".join(content.values())):
        rows = [lists.split_cells(line, separator) for line in content.values()]
        columns = zip_longest(*rows, fillvalue="")
        return [(title, read_words(words)) for title, *words in columns if any(words)]
    sets = []
    for number, line in content.items():
        title, _, rest = line.replace("：", ":", 1).partition(":")
        rest = rest.replace('"', "", title.count('"') % 2)  # a spreadsheet quoted the name with its colon
        cells = re.findall(f'"([^"]*)"|([^{lists.SEPARATORS}\u3000]+)', rest)
        if words := [word for in_quotes, bare in cells if (word := (in_quotes or bare).strip(" \t"))]:
            sets.append((title.strip('\t;, "'), list(dict.fromkeys(words))))
        elif line.strip('\t;, "'):
            raise WordvecError(
                f"{name}: line {number}: expected a name, a colon and words, as in 'Family: home parents'"
            )
    return sets


def read_questions(source: lists.ListSource) -> Questions:
    """Return each section's questions. In a row `a b c d`, A is to B as C is to D."""
    return _by_section(source, _QUESTIONS)


def read_rated_pairs(source: lists.ListSource) -> RatedPairs:
    """Return each section's pairs of words with their scores. Other columns are ignored."""
    return _by_section(source, _RATED_PAIRS)


def _by_section(source: lists.ListSource, shape: Shape) -> dict[str, list[Any]]:
    sections: dict[str, list[Any]] = {}
    for words, score, section in lists.ListReader(source, shape).entries:
        sections.setdefault(section, []).append((*words, score) if shape.scored else words)
    return sections


def read_query_lines() -> Iterator[list[tuple[int, str]]]:
    """Yield the numbered lines that standard input has so far. It waits only when there are none."""
    with open_input(STANDARD) as stream:
        # A bad byte makes an unknown word, so that the other queries are still answered.
        arrived = iter(lambda: stream.read1(_READ_BYTES), b"")
        chunks = decoded(arrived, stream.label, errors="backslashreplace")
        for data, numbers in whole_lines(chunks, stream.label, _MAX_LINE_BYTES, "give one query a line"):
            yield list(zip(numbers, data.decode().split("\n"), strict=False))


def split_query(
    line: str, width: int | None, delimiter: str = " ", is_word: Callable[[str], bool] = lambda text: False
) -> list[str]:
    """Split a line at tabs or, if it has none, at delimiters. A whole line may be one known word.

    If queries are known to have `width` words, a spreadsheet's separators and quotes are understood too.
    """
    cells = (cell.strip(" ") for cell in line.split("\t" if "\t" in line else delimiter))
    words = [cell for cell in cells if cell]
    if width is None:
        return [line.strip(" ")] if len(words) > 1 and is_word(line.strip(" ")) else words
    if words and len(words) != width:
        splits = (list(filter(None, lists.split_cells(line, separator))) for separator in lists.SEPARATORS)
        return next((split for split in splits if len(split) == width), words)
    return words
