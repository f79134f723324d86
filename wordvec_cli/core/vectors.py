"""Words with their vectors, and the character n-grams that give one to an unseen word."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, Int32s, Int64s, slices
from wordvec_cli.core.messages import OptionError, UnknownWordError, quoted, quoted_list, wrong_type
from wordvec_cli.core.storage import CompactRows, MatrixField, Rows, stored_values

END_OF_LINE = "</s>"  # fastText's word for it, which has no n-grams
_FNV_START, _FNV_PRIME = 2166136261, 16777619
_HASHED_AT_ONCE = 1 << 12  # words

Point = str | AnyArray
Terms = Point | Iterable[Point | tuple[Point, float]]


def fnv1a(data: bytes) -> int:
    """32-bit FNV-1a with fastText's sign-extended bytes, on which its released models depend."""
    state = _FNV_START
    for byte in data:
        state = ((state ^ (byte | 0xFFFFFF00 if byte >= 0x80 else byte)) * _FNV_PRIME) & 0xFFFFFFFF
    return state


def ngram_buckets(word: str, shortest: int, longest: int, buckets: int) -> list[int]:
    """The bucket of each n-gram of `<word>`, repeats kept."""
    marked = "" if word == END_OF_LINE else f"<{word}>"
    return [
        fnv1a(marked[start : start + size].encode(errors="surrogateescape")) % buckets
        for start in range(len(marked))
        for size in range(shortest, min(longest, len(marked) - start) + 1)
        if size > 1 or 0 < start < len(marked) - 1
    ]


def all_ngram_buckets(words: list[bytes], shortest: int, longest: int, buckets: int) -> tuple[Int64s, Int32s]:
    """`ngram_buckets` for many words: where each word's buckets start, with the end last, and the buckets."""
    runs = slices(len(words) or 1, _HASHED_AT_ONCE)
    parts = [_hash_ngrams(words[run], shortest, longest) for run in runs]
    counts, hashes = map(np.concatenate, zip(*parts, strict=True))
    return np.append(0, counts.cumsum()), np.remainder(hashes, buckets, out=hashes).view(np.int32)


def _hash_ngrams(words: list[bytes], shortest: int, longest: int) -> tuple[Int64s, AnyArray]:
    """Return the number of each word's n-grams, and their hashes."""
    data = np.frombuffer(b"><".join([b"", *words, b""])[1:], np.int8)  # with a spare `<` as a sentinel
    is_inner, wide = data < -64, data.astype(np.uint32)  # an inner byte continues a character
    characters, lengths = np.flatnonzero(~is_inner)[:-1], np.fromiter(map(len, words), np.int64) + 2
    edges = characters.searchsorted(np.append(0, lengths.cumsum()))  # of the words, in characters
    ends = edges[1:] * np.fromiter(map(END_OF_LINE.encode().__ne__, words), bool)
    left = np.repeat(ends, np.diff(edges)) - np.arange(len(characters))  # from here to the word's end

    # Column c has the n-grams that start at character c. Each row adds a character to the one before.
    sizes = np.arange(1, min(longest, left.max(initial=1)) + 1)[:, None]
    state, hashes = np.full(len(left), _FNV_START, np.uint32), np.empty((len(sizes), len(left)), np.uint32)
    first_bytes, long = wide[characters], np.flatnonzero(is_inner[characters + 1])
    for row in range(len(sizes)):
        state = (state[: len(left) - row] ^ first_bytes[row:]) * _FNV_PRIME
        columns, at = long[long >= row] - row, characters[long[long >= row]] + 1
        while len(at):  # the further bytes of long characters
            state[columns] = (state[columns] ^ wide[at]) * _FNV_PRIME
            columns, at = columns[goes_on := is_inner[at + 1]], at[goes_on] + 1
        hashes[row, : len(state)] = state
    exists = np.where(sizes >= shortest, sizes, len(data)) <= left
    exists[0, edges[:-1]] = exists[0, edges[1:] - 1] = False  # `<` or `>` alone
    return np.diff(np.append(0, exists.sum(axis=0).cumsum())[edges]), hashes.T[exists.T]


@dataclass(frozen=True, eq=False, repr=False)
class Subwords:
    """A row per hash bucket, from which a word outside the vocabulary gets a vector."""

    shortest: int
    longest: int
    matrix: MatrixField = MatrixField()  # noqa: RUF009

    if TYPE_CHECKING:
        stored: Rows = field(init=False)

    def __repr__(self) -> str:
        return f"<Subwords: {self.shortest} to {self.longest} characters, in {len(self.stored):,} buckets>"

    def compose(self, word: str) -> Floats:
        """The mean of the word's n-gram rows; zero if it has none."""
        rows = ngram_buckets(word, self.shortest, self.longest, len(stored_values(self.stored)))
        total: Floats = self.stored[rows].sum(axis=0, dtype=np.float32)
        return total / np.float32(max(len(rows), 1))


class Answer(NamedTuple):
    word: str
    score: float


class Contexts(NamedTuple):
    """The trained model behind some vectors, with a row for each word.

    A word's score is its row of `outputs` (its context vector) times the mean of the query's `inputs`, plus a
    bias. `biases` has two columns: the bias at popularity 0 and at 1, where the score is a log probability.
    """

    inputs: Rows
    outputs: Rows
    biases: Floats

    def taking(self, rows: Int64s) -> "Contexts":
        return Contexts(_taking(self.inputs, rows), _taking(self.outputs, rows), self.biases[rows])


class RepeatedWordError(OptionError):
    pass


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors:
    """Distinct words and a float32 row for each. The matrix may be a read-only map of a file.

    `name` is what messages call these vectors. `meta` says how they were made, and is saved with them.
    `counts` says how often each word occurred in training, where that is known.
    `contexts` has the input and context vectors, if they were kept.
    """

    words: list[str]
    matrix: MatrixField = MatrixField()  # noqa: RUF009
    subwords: Subwords | None = None
    name: str = "the vectors"
    meta: Mapping[str, Any] = field(default_factory=dict)
    counts: Int64s | None = None
    contexts: Contexts | None = None
    # `dataclasses.replace` passes the old counts and contexts with new words. This says whose they were.
    _before: tuple[list[str], object, object] | None = field(default=None, kw_only=True)

    if TYPE_CHECKING:  # the rows as `MatrixField` holds them, which may be as float16 or int8
        stored: Rows = field(init=False)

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
        counts, contexts = self._following(words)
        if counts is not None:
            counts = _checked_counts(counts, len(words), self.name)
        if contexts and [part.shape for part in contexts] != [rows.shape, rows.shape, (len(words), 2)]:
            raise OptionError(f"{self.name}: the contexts do not have the matrix's shape; give contexts=None")
        before = words, counts, contexts
        vars(self).update(words=words, stored=rows, counts=counts, contexts=contexts, _before=before)

    def _following(self, words: list[str]) -> tuple[Int64s | None, Contexts | None]:
        """Reorder the counts and contexts that were copied for other words. A new word makes them None."""
        counts, contexts = self.counts, self.contexts
        if self._before is None or self._before[0] is words:
            return counts, contexts
        index = {word: row for row, word in enumerate(self._before[0])}
        rows = np.array([index.get(word, -1) for word in words], np.int64)
        if counts is not None and counts is self._before[1]:
            counts = None if -1 in rows else counts[rows]
        if contexts is not None and contexts is self._before[2]:
            contexts = None if -1 in rows else contexts.taking(rows)
        return counts, contexts

    def __repr__(self) -> str:
        ngrams = "" if self.subwords is None else ", with n-grams"
        first = quoted_list(self.words, 3)
        return f"<Vectors: {len(self):,} words of {self.dim} dimensions{ngrams}: {first}>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """Return a copy of a word's row, or a matrix for several words. N-grams answer for unseen words."""
        stored_values(self.stored)
        if isinstance(words, str):
            return self._vector(words).copy()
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
        return self.changed(meta=meta)

    def changed(self, **fields: Any) -> Self:
        """Return a copy with other fields. Unlike `dataclasses.replace`, it checks and expands nothing."""
        other = copy.copy(self)
        vars(other).update(fields)
        vars(other)["_before"] = other.words, other.counts, other.contexts
        return other

    def taking(self, rows: Sequence[int] | Int64s) -> Self:
        """Return only these rows, with their words, counts and contexts."""
        stored_values(self.stored)
        chosen = np.asarray(rows, np.int64)
        words, matrix = [self.words[row] for row in chosen.tolist()], _taking(self.stored, chosen)
        counts = None if self.counts is None else self.counts[chosen]
        contexts = None if self.contexts is None else self.contexts.taking(chosen)
        return type(self)(words, matrix, self.subwords, self.name, self.meta, counts, contexts)


def _taking(matrix: Rows, rows: Int64s) -> Rows:
    return matrix.taking(rows) if isinstance(matrix, CompactRows) else matrix[rows]


def word_list(words: object, name: str) -> list[str]:
    """Turn a word, or any collection of words, into a list of words."""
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
    """Refuse a repeated word. Sorting the hashes takes a third of the time of building a dictionary."""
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
