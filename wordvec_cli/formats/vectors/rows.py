"""What every reader does with its rows: gather them, check them, and drop repeated words."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from wordvec_cli.core.arrays import Floats, Int64s, row_ranges
from wordvec_cli.core.limits import MAX_TOKEN_BYTES, MAX_WORDS
from wordvec_cli.core.messages import WordvecError, log, quoted
from wordvec_cli.core.storage import CompactRows, Rows
from wordvec_cli.core.vectors import RepeatedWordError, Subwords, WordVectors
from wordvec_cli.formats.vectors.source import Source

# Files may come from fastText, which sets no limit, so this lies above what our trainer allows.
MAX_STORED_NGRAM = 255
_COPIES_AHEAD = 4
_FLOAT16_INFINITY = 0x7C00


def first_non_finite(matrix: Rows) -> int | None:
    for rows in row_ranges(*matrix.shape):
        with np.errstate(all="ignore"):
            finite = np.isfinite(matrix[rows])
        if not finite.all():
            return int(rows.start + finite.all(axis=1).argmin())
    return None


def _surely_finite(matrix: Rows) -> bool:
    """Check quickly, without the GIL, that all values are finite. It also says no if squares overflow."""
    with np.errstate(all="ignore"):
        if not isinstance(matrix, CompactRows):
            return bool(np.isfinite(np.vecdot(matrix, matrix)).all())
        if matrix.scales is not None:
            return bool(np.isfinite(matrix.scales**2).all())
    bits = matrix.values.view(np.uint16)  # NumPy's float16 arithmetic is slow
    return all((bits[rows] & 0x7FFF).max() < _FLOAT16_INFINITY for rows in row_ranges(*bits.shape))


class StoredSubwords(Subwords):
    """N-grams from a file. They are too many to check on loading, so each is checked as it is used."""

    label = ""

    def compose(self, word: str) -> Floats:
        with np.errstate(all="ignore"):
            vector = super().compose(word)
        if not np.isfinite(vector).all():
            raise WordvecError(f"{self.label}: the n-grams of {quoted(word)} are damaged; get a whole copy")
        return vector


def checked_vectors(
    source: Source,
    words: list[str],
    matrix: Rows,
    *,
    ngrams: tuple[int, int, Rows] | None = None,
    counts: Int64s | None = None,
    unit: str = "row",
    places: Sequence[Sequence[int]] = (),
) -> WordVectors:
    """Make vectors, refusing infinite values and dropping repeated words. `places` has line numbers."""

    def place(row: int) -> str:
        return f"{unit} {next(islice(chain(*places), row, None), row + 1)}"

    subwords = StoredSubwords(*ngrams) if ngrams else None
    if subwords:
        subwords.label = source.label
    vectors = None
    with ThreadPoolExecutor(1) as beside, suppress(RepeatedWordError):
        finite = beside.submit(_surely_finite, matrix)
        vectors = WordVectors(words, matrix, subwords, source.label, counts=counts)
    if not finite.result() and (bad := first_non_finite(matrix)) is not None:
        raise source.error(
            f"{place(bad)}: a value of {quoted(words[bad])} is not a finite float32; correct or remove it"
        )
    if vectors is not None and all(words):
        return vectors

    first_rows: dict[str, int] = {}
    repeats = [row for row, word in enumerate(words) if word and first_rows.setdefault(word, row) != row]
    if not first_rows:
        raise source.error("no row has a word; put the word before each row's values")
    if repeats:
        more = f", and {len(repeats) - 1:,} more repeats" if len(repeats) > 1 else ""
        log.warning(
            f"{source.label}: {place(repeats[0])}: repeated word {quoted(words[repeats[0]])}{more}; "
            "the first row of a word is kept"
        )
    if not all(words):
        log.warning(f"{source.label}: {place(words.index(''))}: no word; rows without one are left out")
    kept = list(first_rows.values())
    counts = None if counts is None else counts[kept]
    return WordVectors(list(first_rows), _keep(matrix, kept), subwords, source.label, counts=counts)


def _keep(matrix: Rows, kept: list[int]) -> Rows:
    """Return the kept rows, moved in place if possible: one repeated word must not double the memory."""
    if isinstance(matrix, CompactRows):
        return matrix.taking(kept)
    if not matrix.flags.writeable:
        return matrix[kept]
    for rows in row_ranges(len(kept), matrix.shape[1]):
        matrix[rows] = matrix[kept[rows]]
    return matrix[: len(kept)]


class RowCollector:
    """Gathers rows into one matrix as they are read.

    Room is made at once for `expected` rows, which the caller bounds by the file's size and never by a
    header alone. That gets huge pages, where growing step by step spends most of its time on page faults.
    """

    def __init__(self, source: Source, dim: int, unit: str, top: int | None, expected: int) -> None:
        self._source, self._dim, self._unit, self._top = source, dim, unit, top
        self.words: list[str] = []
        self._matrix = np.empty((min(expected, top or expected), dim), np.float32)
        self._places: list[Sequence[int]] = []
        # The first touch of the matrix's pages costs as much as reading the words, so it runs beside that.
        self._copier = ThreadPoolExecutor(1)
        self._copies: deque[Future[None]] = deque()

    def __len__(self) -> int:
        return len(self.words)

    @property
    def full(self) -> bool:
        return len(self) == self._top

    def add(self, keys: Sequence[bytes], values: Callable[[], Floats], places: Sequence[int]) -> None:
        """Add a block of rows. `values` is called on another thread."""
        if self._top is not None:
            keys = keys[: self._top - len(self)]
        if not keys:
            return
        if len(longest := max(keys, key=len)) > MAX_TOKEN_BYTES:
            raise self._source.error(
                f"{self._unit} {places[keys.index(longest)]}: a word is past the limit of "
                f"{MAX_TOKEN_BYTES:,} bytes; remove it"
            )
        if len(self) + len(keys) > MAX_WORDS:
            raise self._source.error(f"is past the limit of {MAX_WORDS:,} words; cut it with convert --top")
        start = len(self)
        self.words += self._source.decode(keys, places, self._unit)
        if len(self) > len(self._matrix):
            self._await_copies()
            # Resizing remaps the pages, with no second copy.
            self._matrix.resize((len(self) + len(self) // 16, self._dim), refcheck=False)
        self._await_copies(leaving=_COPIES_AHEAD)
        room = self._matrix[start : len(self)]
        self._copies.append(self._copier.submit(lambda: np.copyto(room, values()[: len(room)])))
        self._places.append(places)

    def _await_copies(self, leaving: int = 0) -> None:
        while len(self._copies) > leaving:
            self._copies.popleft().result()

    def check_count(self, claimed: int) -> None:
        if len(self) != claimed and not self.full:
            is_short = len(self) < claimed
            remedy = "it may be cut short; get a whole copy, or" if is_short else "check the file, and"
            raise self._source.error(
                f"the header says {claimed:,} rows but {len(self):,} were found; {remedy} correct the header"
            )

    def vectors(self) -> WordVectors:
        self._source.check_shape(len(self), self._dim)
        self._await_copies()
        self._copier.shutdown()
        matrix = self._matrix[: len(self)]
        return checked_vectors(self._source, self.words, matrix, unit=self._unit, places=self._places)
