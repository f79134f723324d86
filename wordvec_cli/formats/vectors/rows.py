"""What every reader does with its rows: gather them, check them, and drop repeated words."""

from collections.abc import Sequence
from itertools import chain, islice
from threading import Thread

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.limits import MAX_TOKEN_BYTES, MAX_WORDS
from wordvec_cli.core.report import log
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.formats.vectors.source import Source

MAX_NGRAM = 255
_BLOCK_VALUES = 1 << 18


def quoted(word: str) -> str:
    return f"'{word}'" if len(word) <= 60 else f"'{word[:57]}...'"


def row_ranges(rows: int, dim: int) -> list[slice]:
    """Runs of rows small enough to stay in a core's cache."""
    step = max(_BLOCK_VALUES // dim, 1)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def first_non_finite(matrix: Floats) -> int | None:
    for rows in row_ranges(*matrix.shape):
        if not (finite := np.isfinite(matrix[rows])).all():
            return rows.start + int(finite.all(axis=1).argmin())
    return None


class _SquareSum(Thread):
    """Proves a matrix finite in one call that frees the GIL, and so beside the indexing of its words."""

    def __init__(self, matrix: Floats) -> None:
        super().__init__()
        self._matrix, self.finite = matrix, False
        self.start()

    def run(self) -> None:
        with np.errstate(all="ignore"):
            self.finite = bool(np.isfinite(np.vecdot(self._matrix, self._matrix).sum()))


class StoredSubwords(Subwords):
    """N-grams are too many to check on loading, so damage is caught as they are used."""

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
    matrix: Floats,
    *,
    ngrams: tuple[int, int, Floats] | None = None,
    unit: str = "row",
    places: Sequence[Sequence[int]] = (),
) -> Vectors:
    """Finite rows under distinct words. `places` gives the rows' line numbers, a block at a time."""

    def place(row: int) -> str:
        return f"{unit} {next(islice(chain(*places), row, None), row + 1)}"

    subwords = StoredSubwords(*ngrams) if ngrams else None
    if subwords:
        subwords.label = source.label
    squares = _SquareSum(matrix)
    vectors = Vectors(words, matrix, subwords, source.label)
    distinct = len(vectors.index) == len(words) and "" not in vectors.index
    squares.join()
    if not squares.finite and (bad := first_non_finite(matrix)) is not None:
        raise source.error(
            f"{place(bad)}: a value of {quoted(words[bad])} is not a finite float32; correct or remove it"
        )
    if distinct:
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
    if "" in vectors.index:
        log.warning(f"{source.label}: {place(words.index(''))}: no word; rows without one are left out")
    return Vectors(list(first_rows), _keep(matrix, list(first_rows.values())), subwords, source.label)


def _keep(matrix: Floats, kept: list[int]) -> Floats:
    """Close the gaps in place where possible: one repeated word must not double the memory."""
    if not matrix.flags.writeable:
        return matrix[kept]
    for rows in row_ranges(len(kept), matrix.shape[1]):
        matrix[rows] = matrix[kept[rows]]
    return matrix[: len(kept)]


class Rows:
    """Rows as they arrive. Memory follows the data, never a header's claim."""

    def __init__(self, source: Source, dim: int, unit: str, top: int | None) -> None:
        self._source, self._dim, self._unit, self._top = source, dim, unit, top
        self._words: list[str] = []
        self._values = bytearray()  # grows by remapping its pages, with no second copy
        self._places: list[Sequence[int]] = []

    def __len__(self) -> int:
        return len(self._words)

    @property
    def full(self) -> bool:
        return len(self) == self._top

    def add(self, keys: Sequence[bytes], values: Floats, places: Sequence[int]) -> None:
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
        self._words += self._source.decode(keys, places, self._unit)
        self._values += values[: len(keys)].data
        self._places.append(places)

    def check_count(self, claimed: int) -> None:
        if len(self) != claimed and not self.full:
            remedy = (
                "it may be cut short; get a whole copy, or" if len(self) < claimed else "check the file, and"
            )
            raise self._source.error(
                f"the header says {claimed:,} rows but {len(self):,} were found; {remedy} correct the header"
            )

    def vectors(self) -> Vectors:
        self._source.check_shape(len(self), self._dim)
        matrix = np.frombuffer(self._values, np.float32).reshape(-1, self._dim)
        return checked_vectors(self._source, self._words, matrix, unit=self._unit, places=self._places)
