"""Reads the word lists of an axis of bias: the built-in ones in resources/bias, and the user's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordvec_cli.core.messages import WordvecError, log, quoted_list
from wordvec_cli.core.options.fairness import AxisOptions, ListOption
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness.axis import AxisLists, Pair
from wordvec_cli.fairness.measures import Scores, WeatTest
from wordvec_cli.formats.lists import file_or_built_in, one_or_several, source_name
from wordvec_cli.formats.word_lists import read_groups, read_named_sets, read_pairs, read_scores, read_words
from wordvec_cli.streams import input_name, is_path

BUILT_IN = Path(__file__).parents[1] / "resources" / "bias"

_ENGLISH, _JAPANESE = "gender", "gender-ja"
_TESTS_OF = {
    "gender": ("career", "math", "science"),
    "gender-ja": ("career-ja", "math-ja", "science-ja"),
    "race": ("race-names", "race-resumes", "race-resumes-short"),
    "religion": ("religion", "religion-violence"),
    "age": ("age",),
}
_CALISKAN = (*_TESTS_OF["gender"], *_TESTS_OF["race"], "age", "disease", "flowers", "instruments")
_KANA = re.compile("[ぁ-ヿ]")
_WORDS_SAMPLED = 2_000


def swap_pairs(axis: str) -> list[tuple[str, str]]:
    """The words, and then the first names, that `--swap` exchanges. A word goes by its first pair."""
    return [*(_pairs(axis, "swap") or _pairs(axis, "equalize")), *_pairs(axis, "names")]


def read_axis_lists(options: AxisOptions, equalize: ListOption = None) -> list[AxisLists]:
    """The lists of each axis. The user's words to keep and to measure join all, and the rest the first."""
    axis = next(iter(options.axes), None)
    if options.pairs is None and options.groups is None:
        first = _built_in(axis or _ENGLISH)
    else:
        name, groups, pairs = _own_pairs(options)
        axis = axis or _gender_axis_of(pairs)
        first = _built_in(axis) if axis else AxisLists(name=name, pairs=pairs)
        implied = [*(pairs if equalize is None else ()), *first.equalize]
        first = replace(first, name=name, groups=groups, pairs=pairs, equalize=implied, names=())
    first = replace(first, own_equalize=() if equalize is None else _own_equalize(equalize, first.groups))
    keep, words = (() if source is None else read_words(source) for source in (options.keep, options.words))
    name = source_name(options.words, "words to measure")
    every = [first, *map(_built_in, options.axes[1:])]
    return [replace(lists, own_keep=keep, own_words=words, own_words_name=name) for lists in every]


def in_language_of(vectors: WordVectors, lists: list[AxisLists], options: AxisOptions) -> list[AxisLists]:
    """The Japanese lists in place of the default ones, if the vectors are Japanese."""
    if options.axis or options.pairs is not None or options.groups is not None or not _is_japanese(vectors):
        return lists
    log.info(f"{vectors.name}: the words are Japanese, so --axis {_JAPANESE} applies")
    own = {name: value for name, value in vars(lists[0]).items() if name.startswith("own_")}
    return [replace(_built_in(_JAPANESE), **own)]


def credits(axes: Sequence[str | None]) -> list[list[str]]:
    """The rows of CREDITS.md for these axes and the tests: the files, credit, licence and changes."""
    table = re.sub(r"[`]|\*\*", "", (BUILT_IN / "CREDITS.md").read_text("utf-8")).partition("| Changes |")[2]
    rows = [line.strip("| ").split(" | ") for line in table.splitlines() if line]
    return [row for row in rows if any(f"{folder}/" in row[0] for folder in (*axes, "weat"))]


def read_outside_scores(source: ListOption) -> Scores | None:
    return None if source is None else Scores(source_name(source, "scores"), read_scores(source), True)


def built_in_scores(axis: str | None) -> Scores:
    """The crowd's scores, if the axis has any. They are not in `AxisLists`, so no method can read them."""
    path = _path(axis, "scores")
    return Scores("the crowd's scores of professions", read_scores(path) if path else {})


def listed_tests(weat: Any) -> list[Any]:
    """The `weat` argument as a list of tests, whether it holds one test or several."""

    def is_named_set(item: object) -> bool:
        return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], str)

    accepted = "a test's name, its file, a mapping of its sets, or a list of these"
    return one_or_several(weat, is_named_set, "weat", accepted)


def read_own_tests(sources: Sequence[Any]) -> list[WeatTest]:
    built_in = dict(sorted((path.stem, path) for path in (BUILT_IN / "weat").glob("*.txt")))
    return [
        _read_test(file_or_built_in(one, built_in, "test"), input_name(one) if is_path(one) else f"test {at}")
        for at, one in enumerate(sources, 1)
    ]


def read_weat_tests(axis: str | None, own: Sequence[WeatTest]) -> list[WeatTest]:
    """The user's tests, then the axis's. Gender, and a user's own axis, get all of Caliskan et al.'s."""
    belonging, asked = _TESTS_OF.get(axis or "", ()), {test.name for test in own}
    names = sorted(_CALISKAN, key="{}.txt".format) if axis in (None, _ENGLISH) else belonging
    unasked = (name for name in names if name not in asked)
    return [*own, *(_read_test(_path("weat", name), name, name in belonging) for name in unasked)]


def _read_test(source: Any, name: str, of_axis: bool = True) -> WeatTest:
    sets = read_named_sets(source)
    if len(sets) != 4:
        raise WordvecError(
            f"{name}: expected 4 sets, found {len(sets)}; "
            "give two lines of targets, then two lines of attributes"
        )
    return WeatTest(name, sets, of_axis)


def _path(folder: str | None, name: str) -> Path | None:
    path = BUILT_IN / f"{folder}/{name}.txt"
    return path if path.exists() else None


def _pairs(axis: str, name: str) -> list[tuple[str, str]]:
    return read_pairs(path) if (path := _path(axis, name)) else []


def _sets(axis: str, name: str) -> list[list[str]]:
    return [words for _, words in read_named_sets(path)] if (path := _path(axis, name)) else []


def _built_in(axis: str) -> AxisLists:
    table = _path(axis, "groups")
    groups, pairs = read_groups(table) if table else ((), _pairs(axis, "pairs"))
    equalize = read_groups(BUILT_IN / axis / "equalize.txt")[1] if table else _pairs(axis, "equalize")
    return AxisLists(
        name=f"--axis {axis}",
        built_in=axis,
        groups=groups,
        pairs=pairs,
        names=_sets(axis, "group-names"),
        all_pairs=equalize if table else _pairs(axis, "swap") or equalize,
        equalize=equalize,
        forms=_pairs(axis, "forms"),
        keep=read_words(BUILT_IN / axis / "keep.txt"),
        words=read_words(_path(axis, "professions") or BUILT_IN / _ENGLISH / "professions.txt"),
        stereotypes=_sets(axis, "stereotypes"),
    )


def _own_pairs(options: AxisOptions) -> tuple[str, Sequence[str], Sequence[Pair]]:
    if options.groups is None:
        assert options.pairs is not None
        return source_name(options.pairs, "pairs"), (), read_pairs(options.pairs)
    name, (groups, pairs) = source_name(options.groups, "groups"), read_groups(options.groups)
    log.info(f"{name}: its header names the groups {quoted_list(groups)}")  # shows if it had no header
    return name, groups if len(groups) > 2 else (), pairs


def _own_equalize(source: Any, groups: Sequence[str]) -> Sequence[Pair]:
    if not groups:
        return read_pairs(source)
    name, (names, pairs) = source_name(source, "words to equalize"), read_groups(source)
    if sorted(names) != sorted(groups):
        raise WordvecError(f"{name}: its header must name the groups {quoted_list(groups)}")
    return [tuple(pair[names.index(group)] for group in groups) for pair in pairs]


def _gender_axis_of(pairs: Sequence[Pair]) -> str | None:
    """The gender axis that most of the user's pairs belong to: whoever gives `she he` wants `queen` kept."""
    for axis in (_ENGLISH, _JAPANESE):
        lists = _built_in(axis)
        words = set(map(lower_case, (*lists.keep, *(word for pair in lists.pairs for word in pair))))
        held = sum(words.issuperset(map(lower_case, pair)) for pair in pairs)
        if held > len(pairs) / 2:
            share = "all" if held == len(pairs) else "mostly"
            log.info(f"the pairs are {share} words of --axis {axis}, so its other lists apply")
            return axis
    return None


def _is_japanese(vectors: WordVectors) -> bool:
    """Whether 彼女 ranks above `she` or, with neither, kana are common (Chinese shares most pairs)."""
    first = vectors.words[:_WORDS_SAMPLED]
    she, kanojo = (vectors.index.get(word, len(vectors)) for word in ("she", "彼女"))
    has_kana = sum(bool(_KANA.search(word)) for word in first) > len(first) / 10
    return kanojo < she or (kanojo == she and has_kana)
