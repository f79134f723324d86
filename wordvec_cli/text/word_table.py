"""A growing table of distinct words with their counts, and the spelling of ids as lines of text."""

from collections.abc import Iterable, Iterator

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Bytes, Int32s, Int64s, slices
from wordvec_cli.core.limits import MAX_WORDS
from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.core.options.corpus import TextOptions, VocabOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.interning import GAP, HEAD_BYTES, Spaced, WordIndex, find_spaces, intern_tokens
from wordvec_cli.kernels.text.rewriting import spell_out

_UNWEIGHTED = np.empty(0, np.int64)
_PADDING = b" " * (1 + HEAD_BYTES)
_SLOTS_PER_WORD = 4
_BYTES_PER_WORD = 16
_WORDS_AT_ONCE = 1 << 14  # keeps a text's offsets within 32 bits, even if every word is of the longest
# Whitespace inside a word is held as bytes that UTF-8 never has. Other tools' words may have a form feed.
_WHITESPACE, _STAND_INS = b" \t\v\f\r\n", bytes(range(GAP, GAP - 6, -1))
_HIDE_WHITESPACE = bytes.maketrans(_WHITESPACE + b"\0", _STAND_INS + b" ")
_SHOW_WHITESPACE = bytes.maketrans(_STAND_INS + b" ", _WHITESPACE + b"\0")


def spelled_words(words: list[str]) -> bytes:
    """Words as a `WordTable` holds them, with a space between each two."""
    return "\0".join(words).encode().translate(_HIDE_WHITESPACE)


def split_words(spelled: bytes) -> list[str]:
    """The reverse of `spelled_words`."""
    return spelled.translate(_SHOW_WHITESPACE).decode().split("\0")


class WordTable:
    """Gives words ids in the order of their first appearance. One thread at a time may use it."""

    def __init__(self, capacity: int = 1 << 15) -> None:
        self._allocate(1 << max(capacity - 1, 1).bit_length())
        self._pool = np.empty(capacity * _BYTES_PER_WORD, np.uint8)

    def _allocate(self, capacity: int) -> None:
        self._size = 0
        self._slots = np.zeros(capacity * _SLOTS_PER_WORD, np.uint32)
        self._heads = np.empty((capacity, 2), np.uint64)
        self._counts = np.empty(capacity, np.int64)
        self._starts = np.zeros(capacity + 1, np.int64)

    def __len__(self) -> int:
        return self._size

    @property
    def counts(self) -> Int64s:
        return self._counts[: self._size]

    @property
    def distinct(self) -> int:
        """The number of words whose count is not zero."""
        return int(np.count_nonzero(self.counts))

    def spelled(self) -> bytes:
        """The words in the order of their ids, each followed by a space."""
        return self._pool[: self._starts[self._size]].tobytes()

    def add(self, tokens: bytes, weights: Int64s = _UNWEIGHTED, *, new_words: bool = True) -> Int32s:
        """Count whitespace-separated tokens, and return their ids, with LINE_END for each line end.

        `weights` go with single-spaced tokens. Without `new_words`, one not in the table is UNKNOWN.
        """
        text = np.frombuffer(tokens + _PADDING, np.uint8)[:-HEAD_BYTES]
        spaces = np.empty(len(text), np.uint32)
        spaces = spaces[: find_spaces(text, spaces)]
        ids = np.empty(min(2 * len(spaces), len(text)), np.int32)
        done, written, spaced = 0, 0, Spaced(text, spaces, weights)
        while True:
            index = WordIndex(self._slots, self._heads, self._counts, self._starts, self._pool)
            progress = done, written, self._size
            done, written, self._size = intern_tokens(spaced, index, new_words, ids, progress)
            if done == len(spaces):
                return ids[:written]
            self._grow()

    def find(self, spelled: bytes, count: int) -> Int32s:
        """The ids of `count` single-spaced words, or UNKNOWN. It changes nothing, so threads may share it."""
        return self.add(spelled, np.zeros(count, np.int64), new_words=False)

    def add_words(self, words: list[str]) -> Int32s:
        """Give an id to each of `words`, without counting them."""
        ids, nothing = np.empty(len(words), np.int32), np.zeros(_WORDS_AT_ONCE, np.int64)
        for part in slices(len(words), _WORDS_AT_ONCE):
            ids[part] = self.add(spelled_words(words[part]), nothing)
        return ids

    def merge(self, other: "WordTable") -> Int32s:
        """Add another table's words and counts. Return this table's id for each."""
        return self._add_pool(other._pool, other._starts, other.counts)

    def _add_pool(self, pool: Bytes, starts: Int64s, counts: Int64s) -> Int32s:
        ids = np.empty(len(counts), np.int32)
        for part in slices(len(counts), _WORDS_AT_ONCE):
            ids[part] = self.add(pool[starts[part.start] : starts[part.stop]].tobytes(), counts[part])
        return ids

    def _grow(self) -> None:
        if self._size < len(self._counts):
            self._pool = np.concatenate([self._pool, np.empty_like(self._pool)])
            return
        starts, counts = self._starts, self._counts
        self._allocate(2 * self._size)
        self._add_pool(self._pool, starts, counts)

    def sizes(self) -> Int64s:
        """Each word's length in bytes."""
        return np.diff(self._starts[: self._size + 1]) - 1

    def words(self, ids: AnyArray) -> list[str]:
        out = np.empty(self.sizes()[ids].sum() + len(ids), np.uint8)
        spell_out(ids.astype(np.int32), self._pool, self._starts, out)
        return split_words(out.tobytes())[1:]

    def most_frequent(self, limits: VocabOptions, label: str) -> tuple[Vocabulary, Int64s]:
        """The vocabulary, by falling count and then by bytes, and this table's id for each of its words."""
        counts, least = self.counts, limits.min_count
        if (highest := int(counts.max())) < least:
            raise WordvecError(
                f"{label}: no word reaches the minimum count of {least:,}; the highest count is {highest:,}; "
                "lower --min-count or give more text"
            )
        most_words = limits.max_vocab or len(counts)
        if most_words < len(counts):
            least = max(least, int(np.partition(counts, -most_words)[-most_words]))
        ids = np.flatnonzero(counts >= least)
        if min(len(ids), most_words) > MAX_WORDS:
            raise WordvecError(f"{label}: more than {MAX_WORDS:,} words, the limit; raise --min-count")
        words = self.words(ids)
        order = np.array(sorted(range(len(words)), key=words.__getitem__))  # code points sort as UTF-8 does
        order = order[np.argsort(-counts[ids[order]], kind="stable")][:most_words]
        return Vocabulary(np.array(words, object)[order].tolist(), counts[ids[order]]), ids[order]


class Detokenizer:
    """Turns ids into a piece of text for `join_text`. In `spelled`, a space follows each word."""

    def __init__(self, spelled: bytes) -> None:
        self._pool = np.frombuffer(bytearray(spelled), np.uint8)  # writable, as every other pool is
        self._starts = np.append(0, np.flatnonzero(self._pool == ord(" ")) + 1)
        self._sizes = np.append(np.diff(self._starts), 1)  # the last is a line end's

    def __call__(self, ids: Int32s) -> bytes:
        out = np.empty(self._sizes[ids].sum(), np.uint8)
        return out[: spell_out(ids, self._pool, self._starts, out)].tobytes()


def join_text(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Drop the leading space of each piece that turns out to start a line."""
    at_line_start = True
    for piece in filter(None, pieces):
        yield piece.removeprefix(b" ") if at_line_start else piece
        at_line_start = piece.endswith(b"\n")


def as_written(pieces: Iterable[bytes], text: TextOptions) -> Iterator[bytes]:
    """Text from `join_text`, in a form that gives the same tokens when it is read with the same delimiter."""
    gap, may_warn = bytes([GAP]), True
    for piece in pieces:
        if text.delimiter:
            piece = piece.replace(b" ", text.delimiter.encode())
        if gap in piece and text.delimiter in (None, " ") and may_warn:
            log.warning("spaces inside tokens are written as _; to keep them, give a delimiter")
            may_warn = False
        yield piece.replace(gap, b"_" if text.delimiter in (None, " ") else b" ")
