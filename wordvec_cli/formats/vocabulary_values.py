"""A vocabulary from the Python values that stand for one."""

import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from wordvec_cli.core.errors import OptionError, wrong_type
from wordvec_cli.core.limits import MAX_TOKEN_BYTES, MAX_WORDS
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vocabulary import Vocabulary

_ACCEPTED = "a path, an open file, a Vocabulary, {word: count}, a list of (word, count) or a list of words"
_MOST_COUNT = 10**15 - 1


def vocabulary_of(value: Any) -> Vocabulary:
    """The order given makes the ids. A Counter is ordered as `vocab` would, and a set is sorted."""
    if isinstance(value, Vocabulary):
        if len(value.counts) != len(value.words):
            raise OptionError(f"the vocabulary has {len(value):,} words but {len(value.counts):,} counts")
        _check_words(value.words)
        return value
    if not isinstance(value, Iterable) or isinstance(value, bytes) or hasattr(value, "columns"):
        raise wrong_type("a vocabulary", _ACCEPTED, value)
    if isinstance(value, Mapping):
        entries = list(value.items())
    else:
        entries = (
            sorted(value, key=str)
            if isinstance(value, Set) and not hasattr(value, "mapping")
            else list(value)
        )
    if all(isinstance(entry, str) for entry in entries):
        _check_words(entries)
        return Vocabulary(list(map(str, entries)), np.ones(len(entries), np.int64), is_counted=False)
    for entry in entries:
        if not (isinstance(entry, tuple | list) and len(entry) == 2 and _is_count(entry[1])):
            raise OptionError(f"a vocabulary must be {_ACCEPTED}; found the entry {quoted(entry)}")
    _check_words([word for word, _ in entries])
    if isinstance(value, Counter):
        entries.sort(key=lambda entry: (-entry[1], entry[0]))
    if not any(count for _, count in entries):
        raise OptionError("every count in the vocabulary is 0; give each word's count, or the words alone")
    return Vocabulary([str(word) for word, _ in entries], np.array([count for _, count in entries], np.int64))


def _is_count(value: Any) -> bool:
    return (
        isinstance(value, numbers.Integral) and not isinstance(value, bool) and 0 <= int(value) <= _MOST_COUNT
    )


def _check_words(words: list[Any]) -> None:
    if not 0 < len(words) <= MAX_WORDS:
        raise OptionError(f"a vocabulary must have from 1 to {MAX_WORDS:,} words, not {len(words):,}")
    seen = set()
    for word in words:
        if not _is_word(word):
            raise OptionError(
                f"the vocabulary's {quoted(word)} is not a word: a string of 1 to {MAX_TOKEN_BYTES:,} bytes, "
                "with no line end or NUL"
            )
        if word in seen:
            raise OptionError(f"the vocabulary repeats {quoted(word)}; keep one of the two")
        seen.add(word)


def _is_word(word: Any) -> bool:
    try:
        return 0 < len(str.encode(word)) <= MAX_TOKEN_BYTES and "\n" not in word and "\0" not in word
    except (TypeError, UnicodeError):
        return False
