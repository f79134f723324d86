"""Words with their vectors."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, Int64s
from wordvec_cli.core.compact import CompactRows, MatrixField, Rows, stored_values
from wordvec_cli.core.errors import OptionError, UnknownWordError, wrong_type
from wordvec_cli.core.quoting import quoted, quoted_list
from wordvec_cli.core.subwords import Subwords

Point = str | AnyArray
Terms = Point | Iterable[Point | tuple[Point, float]]


class Answer(NamedTuple):
    word: str
    score: float


class RepeatedWordError(OptionError):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors:
    """Distinct words and a float32 row for each. The matrix may be a read-only map of a file.

    `name` is what messages call these vectors. `meta` says how they were made, and is saved with them.
    `counts` says how often each word occurred in training, where that is known.
    """

    words: list[str]
    matrix: MatrixField = MatrixField()  # noqa: RUF009
    subwords: Subwords | None = None
    name: str = "the vectors"
    meta: Mapping[str, Any] = field(default_factory=dict)
    counts: Int64s | None = None
    # `dataclasses.replace` passes the old counts along with new words. This says whose they were.
    _counted: tuple[list[str], Int64s | None] | None = field(default=None, kw_only=True)

    if TYPE_CHECKING:

        @property
        def stored(self) -> Rows:
            """The rows as they are held, which may be as float16 or int8. `MatrixField` sets it."""

    def __post_init__(self) -> None:
        words = self.words if type(self.words) is list else word_list(self.words, "words")
        rows = self.stored if isinstance(self.stored, CompactRows) else float32_array(self.stored, "matrix")
        if len(rows.shape) != 2 or len(rows) != len(words) or not rows.shape[1]:
            raise OptionError(
                f"{self.name}: {len(words):,} words and a matrix of shape {rows.shape}; "
                "give each word one row"
            )
        if set(map(type, words)) - {str}:
            words = word_list(words, "words")
        _check_distinct(words, self.name)
        counts = self._counts_of(words)
        vars(self).update(words=words, stored=rows, counts=counts, _counted=(words, counts))

    def _counts_of(self, words: list[str]) -> Int64s | None:
        if self.counts is None:
            return None
        if self._counted and self._counted[1] is self.counts and self._counted[0] is not words:
            known = dict(zip(self._counted[0], self.counts.tolist(), strict=True))
            return np.array([known[word] for word in words], np.int64) if known.keys() >= set(words) else None
        return _checked_counts(self.counts, len(words), self.name)

    def __repr__(self) -> str:
        ngrams = "" if self.subwords is None else ", with n-grams"
        return (
            f"<Vectors: {len(self):,} words of {self.dim} dimensions{ngrams}: {quoted_list(self.words, 3)}>"
        )

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """A word's row, or a matrix for several words. With subwords, an unseen word's vector is composed."""
        stored_values(self.stored)
        if isinstance(words, str):
            return self._vector(words)
        rows = [self._vector(word) for word in word_list(words, "the key")]
        return np.array(rows, np.float32).reshape(len(rows), self.dim)

    def _vector(self, word: str) -> Floats:
        if word in self.index:
            return self.stored[self.index[word]]
        if self.subwords is not None and (composed := self.subwords.compose(word)).any():
            return composed
        raise UnknownWordError(f"{self.name}: {quoted(word)} is missing from the vocabulary")

    @property
    def dim(self) -> int:
        return int(self.stored.shape[1])

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def described(self, meta: Mapping[str, Any]) -> Self:
        """The same vectors with another `meta`. Unlike `dataclasses.replace`, it expands nothing."""
        other = copy.copy(self)
        vars(other)["meta"] = meta
        return other

    def taking(self, rows: Sequence[int] | Int64s) -> Self:
        """Only these rows, with their words and counts."""
        stored_values(self.stored)
        chosen = np.asarray(rows, np.int64)
        matrix = self.stored.taking(chosen) if isinstance(self.stored, CompactRows) else self.stored[chosen]
        counts = None if self.counts is None else self.counts[chosen]
        words = [self.words[row] for row in chosen.tolist()]
        return type(self)(words, matrix, self.subwords, self.name, self.meta, counts)


def word_list(words: object, name: str) -> list[str]:
    """Several words, however they are held, as a list. A lone word is not a sequence of letters."""
    if isinstance(words, str):
        return [str(words)]
    if isinstance(words, bytes) or not isinstance(words, Iterable):
        raise wrong_type(name, "a word or a list of words", words)
    listed = list(words)
    for word in listed:
        if not isinstance(word, str):
            raise wrong_type(f"each word in {name}", "a string", word)
    return list(map(str, listed))


def float32_array(values: object, name: str) -> Floats:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError):  # rows of different lengths
        array = None
    if array is None or array.dtype.kind not in "fiub":
        raise OptionError(f"{name} must be an array of real numbers, not {quoted(values)}")
    with np.errstate(over="ignore"):  # infinities are reported where they are used, with their word
        return array.astype(np.float32, copy=False)


def _check_distinct(words: list[str], name: str) -> None:
    """Sorting hashes takes a third of the time of indexing the words, which one query does not need."""
    hashes = np.fromiter(map(hash, words), np.int64, len(words))
    hashes.sort()
    if (hashes[1:] == hashes[:-1]).any():
        word, times = Counter(words).most_common(1)[0]
        if times > 1:
            raise RepeatedWordError(f"{name}: {quoted(word)} has {times:,} rows; give each word one row")


def _checked_counts(counts: object, size: int, name: str) -> Int64s:
    array: AnyArray = np.asarray(counts)
    if array.shape != (size,) or (size and (array.dtype.kind not in "iu" or array.min() < 0)):
        raise OptionError(
            f"{name}: counts must be {size:,} whole numbers, one for each word and none negative"
        )
    return array.astype(np.int64, copy=False)
