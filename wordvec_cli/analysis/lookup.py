"""Turns the terms of a query into vectors, and suggests known words for one that is missing."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Floats, unit_rows
from wordvec_cli.core.messages import (
    OptionError,
    QueryError,
    UnknownWordError,
    WordvecError,
    log,
    quoted,
    quoted_list,
    wrong_type,
)
from wordvec_cli.core.spelling import WordIndex
from wordvec_cli.core.storage import stored_values
from wordvec_cli.core.vectors import Point, Terms, WordVectors, float32_array

_SUGGESTIONS = 3
_LONGEST_TYPED = 64

_FAULTS_NAMED = 4
_TERMS = "a word, a vector, or a list of words, vectors and (word, weight) pairs"


class Suggester:
    """Suggests known words: other letter cases, else the word with a tag, else near spellings."""

    def __init__(self, words: list[str]) -> None:
        self._words = words

    @cached_property
    def _plain_words(self) -> list[str]:
        return list(map(_plain, self._words))

    def suggest(self, word: str) -> list[str]:
        from rapidfuzz.distance import OSA  # only a missing word pays for these imports
        from rapidfuzz.process import extract_iter

        wanted = _plain(word)
        edits = 0 if not 1 < len(wanted) <= _LONGEST_TYPED else 1 if len(wanted) < 7 else 2
        # An edit adds, drops or changes a letter, or swaps two. The first letter is seldom the wrong one.
        found = extract_iter(wanted, self._plain_words, scorer=OSA.distance, score_cutoff=edits)
        near = sorted((apart, known[:1] != wanted[:1], row) for known, apart, row in found)
        nearest = [self._words[row] for apart, _, row in near[:_SUGGESTIONS] if apart == near[0][0]]
        return nearest if near and near[0][0] == 0 else self._tagged(wanted)[:_SUGGESTIONS] or nearest

    def _tagged(self, wanted: str) -> list[str]:
        """Find keys such as `cat_NOUN`, `cat|NN`, `cat.n.01`, `/c/en/cat` and `en:cat`."""
        key = re.compile(rf"(.*[/:])?(?i:{re.escape(wanted)})(_[A-Z]+|[|/#].+|[-._][nvarj](\.\d+)?)?")
        pairs = zip(self._words, self._plain_words, strict=True)
        return [word for word, plain in pairs if wanted in plain and key.fullmatch(word)]


def _plain(word: str) -> str:
    """Fold what is easily typed another way: case, width, composed accents, and a space for `_`."""
    return unicodedata.normalize("NFKC", word).casefold().replace(" ", "_")


def weighted_terms(terms: Terms | None, name: str, default: float = 1.0) -> list[tuple[Point, float]]:
    """List each word or vector with its weight, which is `default` unless the term has its own."""
    if terms is None:
        return []
    if isinstance(terms, str) or _is_vector(terms):
        return [(terms, default)]  # type: ignore[list-item]
    if isinstance(terms, bytes) or not isinstance(terms, Iterable):
        raise wrong_type(name, _TERMS, terms)
    return [_weighted(term, name, default) for term in terms]


def _weighted(term: Any, name: str, default: float) -> tuple[Point, float]:
    point: Any
    point, weight = term if isinstance(term, tuple | list) and len(term) == 2 else (term, default)
    if not ((isinstance(point, str) or _is_vector(point)) and isinstance(weight, numbers.Real)):
        raise OptionError(f"{name} must be {_TERMS}; found {quoted(term)}")
    return point, float(weight)


def _is_vector(value: object) -> bool:
    return getattr(value, "ndim", None) == 1 and np.asarray(value).dtype.kind in "fiu"


class Lookup:
    """Turns the words of queries into unit vectors, and explains those that have none."""

    def __init__(self, vectors: WordVectors, index: WordIndex) -> None:
        self.vectors, self.index = vectors, index
        self._suggester, self._noted = Suggester(vectors.words), set[str]()

    def spelled(self, word: str) -> dict[str, int | None]:
        try:
            return self.index.tokens(word)
        except WordvecError as error:
            raise QueryError(
                f"{self.vectors.name}: {quoted(word)} is missing as typed, and {error.args[0]}"
            ) from None

    def find(self, points: Sequence[Point]) -> tuple[Floats, list[int]]:
        """Return a vector for each point, at length 1 for a word, and the words' rows."""
        stored_values(self.vectors.stored)
        found = np.empty((len(points), self.vectors.dim), np.float32)
        rows: list[int] = []
        faults: dict[str, bool] = {}  # whether the word has a row
        for place, point in enumerate(points):
            if not isinstance(point, str):
                found[place] = self._checked(point)
                continue
            tokens = self.spelled(point)
            parts = np.array([self._vector(token, row) for token, row in tokens.items()])
            if not parts.any(axis=1).all():
                faults[point] = None not in tokens.values()
                continue
            self.note(point, tokens)
            units = unit_rows(self._checked(parts, point))
            found[place] = units[0] if len(units) == 1 else unit_rows(units.sum(axis=0))
            rows += [row for row in tokens.values() if row is not None]
        if faults:
            raise self.error(faults)
        return found, list(dict.fromkeys(rows))

    def similarity(self, a: Point, b: Point) -> float:
        for name, point in (("a", a), ("b", b)):
            if not (isinstance(point, str) or _is_vector(point)):
                raise wrong_type(name, "a word or a vector", point)
        first, second = unit_rows(self.find([a, b])[0])
        if not (first.any() and second.any()):
            raise QueryError(f"{self.vectors.name}: a zero vector has no direction")
        return float(np.clip(np.vecdot(first, second), -1, 1))

    def _checked(self, values: object, word: str | None = None) -> Floats:
        vector, dim = float32_array(values, "a vector"), self.vectors.dim
        if vector.shape[-1] != dim:
            raise OptionError(f"{self.vectors.name}: a vector needs {dim} values, not {vector.shape[-1]:,}")
        if not np.isfinite(vector).all():
            whose = "the query" if word is None else quoted(word)
            raise QueryError(f"{self.vectors.name}: a value of {whose} is not a finite float32")
        return vector

    def _vector(self, token: str, row: int | None) -> Floats:
        if row is not None:
            return self.vectors.stored[row]
        if self.vectors.subwords is None:
            return np.zeros(self.vectors.dim, np.float32)
        return self.vectors.subwords.compose(token)

    def note(self, word: str, tokens: dict[str, int | None]) -> None:
        """Say, once for each word, what stands in for it if it was not found as typed."""
        if tokens.get(word) is not None or word in self._noted:
            return
        self._noted.add(word)
        if word not in tokens:
            used = quoted_list(tokens) if len(tokens) == 1 else f"the sum of {quoted_list(tokens)}"
            log.info(f"{quoted(word)} is not in the vocabulary; using {used}, as the tokeniser has it")
        if composed := [token for token, row in tokens.items() if row is None]:
            log.info(f"{quoted_list(composed)} is not in the vocabulary; using its character n-grams")

    def error(self, faults: dict[str, bool]) -> QueryError:
        """Make the error for words that cannot be used. `faults` says whether each one has a row."""
        if all(faults.values()):
            return QueryError(self._describe(faults, suggest=False))
        return UnknownWordError(self._describe(faults, False), lambda: self._describe(faults, True))

    def _describe(self, faults: dict[str, bool], suggest: bool) -> str:
        named = [
            f"{quoted(word)} is a zero vector, which has no direction"
            if has_row
            else f"{quoted(word)} is missing from the vocabulary{self._suggestion(word) if suggest else ''}"
            for word, has_row in list(faults.items())[:_FAULTS_NAMED]
        ]
        more = f"; {len(faults) - len(named):,} more words fail too" if len(faults) > len(named) else ""
        return f"{self.vectors.name}: {'; '.join(named)}{more}"

    def _suggestion(self, word: str) -> str:
        near = " or ".join(map(quoted, self._suggester.suggest(word)))
        return f" (did you mean {near}?)" if near else ""
