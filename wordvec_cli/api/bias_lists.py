"""Gather an axis's lists, from the built-in ones and the user's files or values."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import WordvecError, wrong_type
from wordvec_cli.core.options.fairness import AxisOptions, ListOption
from wordvec_cli.core.quoting import quoted_list
from wordvec_cli.core.report import log
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.fairness.axis import AxisLists, Pair
from wordvec_cli.fairness.weat import WeatTest
from wordvec_cli.formats.axes import BUILT_IN, list_of
from wordvec_cli.formats.lists import source_name
from wordvec_cli.formats.word_lists import read_groups, read_named_sets, read_pairs, read_scores, read_words
from wordvec_cli.streams import STANDARD, input_name, is_path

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
_WORDS_THAT_TELL = 2_000


def read_axis_lists(options: AxisOptions, equalize: ListOption = None) -> tuple[AxisLists, str | None]:
    """The lists, and the built-in axis that contributes to them, if one does."""
    axis: str | None
    if options.pairs is None and options.groups is None:
        axis = options.axis or _ENGLISH
        lists = _built_in(axis)
    else:
        name, groups, pairs = _own_pairs(options)
        axis = options.axis or _axis_holding(pairs)
        lent = _built_in(axis) if axis else AxisLists(name=name, pairs=pairs)
        implied = [*(pairs if equalize is None else ()), *lent.equalize]
        lists = replace(lent, name=name, groups=groups, pairs=pairs, equalize=implied)
    return replace(
        lists,
        own_equalize=() if equalize is None else _own_equalize(equalize, lists.groups),
        own_keep=() if options.keep is None else read_words(options.keep),
        own_words=() if options.words is None else read_words(options.words),
        own_words_name=source_name(options.words, "words to measure"),
    ), axis


def in_language_of(
    vectors: Vectors, lists: AxisLists, axis: str | None, options: AxisOptions
) -> tuple[AxisLists, str | None]:
    """The Japanese lists in place of the default ones, if the vectors are Japanese."""
    if options.axis or options.pairs is not None or options.groups is not None or not _is_japanese(vectors):
        return lists, axis
    log.info(f"{vectors.name}: the words are Japanese, so --axis {_JAPANESE} applies")
    own = {name: value for name, value in vars(lists).items() if name.startswith("own_")}
    return replace(_built_in(_JAPANESE), **own), _JAPANESE


def read_stereotypes(axis: str | None) -> list[list[str]]:
    path = list_of(axis, "stereotypes")
    return [words for _, words in read_named_sets(path)] if path else []


def built_in_scores(axis: str | None) -> dict[str, float]:
    """For `bias` alone. They are kept out of `AxisLists`, so that no method can read them."""
    path = list_of(axis, "scores")
    return read_scores(path) if path else {}


def listed_tests(weat: Any) -> list[Any]:
    """One test, in any of its forms, is a list of one."""
    if is_path(weat) or isinstance(weat, Mapping) or hasattr(weat, "read"):
        return [weat]
    if not isinstance(weat, Iterable):
        raise wrong_type(
            "weat", "a test's name, its file, a mapping of its four sets, or a list of these", weat
        )
    tests = list(weat)
    is_a_set = [isinstance(one, tuple | list) and len(one) == 2 and isinstance(one[0], str) for one in tests]
    return [tests] if tests and all(is_a_set) else tests


def read_own_tests(sources: Sequence[Any]) -> list[WeatTest]:
    built_in = sorted(path.stem for path in (BUILT_IN / "weat").glob("*.txt"))
    tests = []
    for number, source in enumerate(sources, 1):
        name = input_name(source) if is_path(source) else f"test {number}"
        if is_path(source) and os.fspath(source) != STANDARD and not os.path.isfile(source):
            if name in built_in:
                source = BUILT_IN / f"weat/{name}.txt"
            elif not os.path.exists(source):
                raise WordvecError(
                    f"{name}: no such file; give a file or a built-in test: {', '.join(built_in)}"
                )
        tests.append(_read_test(source, name))
    return tests


def read_weat_tests(axis: str | None, own: Sequence[WeatTest]) -> list[WeatTest]:
    """The user's tests, then the axis's. Gender and an axis of one's own get all of Caliskan et al.'s."""
    belonging = _TESTS_OF.get(axis or "", ())
    names = sorted(_CALISKAN, key="{}.txt".format) if axis in (None, _ENGLISH) else belonging
    built_in = [_read_test(BUILT_IN / f"weat/{name}.txt", name, name in belonging) for name in names]
    asked = {test.name for test in own}
    return [*own, *(test for test in built_in if test.name not in asked)]


def _read_test(source: Any, name: str, of_axis: bool = True) -> WeatTest:
    sets = read_named_sets(source)
    if len(sets) != 4:
        raise WordvecError(
            f"{name}: expected 4 sets, found {len(sets)}; "
            "give two lines of targets, then two lines of attributes"
        )
    return WeatTest(name, sets, of_axis)


def _built_in(axis: str) -> AxisLists:
    def pairs(name: str) -> list[tuple[str, str]]:
        return read_pairs(path) if (path := list_of(axis, name)) else []

    table = list_of(axis, "groups")
    groups, defining = read_groups(table) if table else ((), pairs("pairs"))
    return AxisLists(
        name=f"--axis {axis}",
        groups=groups,
        pairs=defining,
        equalize=read_groups(BUILT_IN / axis / "equalize.txt")[1] if table else pairs("equalize"),
        forms=pairs("forms"),
        keep=read_words(BUILT_IN / axis / "keep.txt"),
        words=read_words(list_of(axis, "professions") or BUILT_IN / _ENGLISH / "professions.txt"),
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
    names, pairs = read_groups(source)
    if sorted(names) != sorted(groups):
        raise WordvecError(
            f"{source_name(source, 'words to equalize')}: "
            f"its header must name the groups {quoted_list(groups)}"
        )
    return [tuple(pair[names.index(group)] for group in groups) for pair in pairs]


def _axis_holding(pairs: Sequence[Pair]) -> str | None:
    """Whoever gives `she he` still wants `queen` left alone; whoever gives `old young` does not.

    Most pairs decide, so that one odd row, such as a header, does not switch the lists off.
    """
    for axis in (_ENGLISH, _JAPANESE):
        lists = _built_in(axis)
        words = set(map(lower_case, (*lists.keep, *(word for pair in lists.pairs for word in pair))))
        held = sum(words.issuperset(map(lower_case, pair)) for pair in pairs)
        if held > len(pairs) / 2:
            share = "all" if held == len(pairs) else "mostly"
            log.info(f"the pairs are {share} words of --axis {axis}, so its other lists apply")
            return axis
    return None


def _is_japanese(vectors: Vectors) -> bool:
    """Kana tell Japanese from Chinese, which shares most words of the pairs."""
    first = vectors.words[:_WORDS_THAT_TELL]
    she, kanojo = (vectors.index.get(word, len(vectors)) for word in ("she", "彼女"))
    return kanojo < she or (
        kanojo == she and sum(bool(_KANA.search(word)) for word in first) > len(first) / 10
    )
