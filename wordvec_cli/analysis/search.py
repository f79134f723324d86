"""Nearest words and analogies, in one pass over a matrix that is never copied."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.geometry import COSMUL_EPSILON, shifted, unit_rows
from wordvec_cli.analysis.spelling import Suggester
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.queries import AnalogyOptions, QueryOptions
from wordvec_cli.core.parallel import ordered_map, thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Vectors

_BLOCK_BYTES = 512 << 10  # stays in a core's cache between its lengths and its dot products
_SHARE_BYTES = 16 << 20  # the least that is worth a thread
_SCANS = 12  # scanning the words this often costs about as much as indexing them
_SAFE_SQUARES = 1e-30, 1e30  # outside these, float32 sums lose digits or overflow
_CANCELLED = 1e-6


class QueryError(WordvecError):
    """One query cannot be answered; others still can."""


class Answer(NamedTuple):
    word: str
    score: float


def listed(words: str | Sequence[str]) -> list[str]:
    """A lone word is not a sequence of letters."""
    return [words] if isinstance(words, str) else list(words)


class Searcher:
    """Answers queries about one set of vectors. Keep it for many queries: it remembers the rows' lengths.

    Analogies use 3CosAdd, unless `options` are `AnalogyOptions` that say otherwise.
    """

    def __init__(self, vectors: Vectors, options: QueryOptions | None = None) -> None:
        self._options = options = options or QueryOptions()
        self.vectors = vectors
        self._candidates = np.asarray(vectors.matrix[: options.top])
        self._threads = min(thread_count(options.threads), 1 + self._candidates.nbytes // _SHARE_BYTES)
        self._squares: Floats | None = None
        self._speller = Suggester(vectors.words)
        self._lookups = 0

    def neighbors(self, words: str | Sequence[str], minus: str | Sequence[str] = ()) -> list[Answer]:
        """The words nearest by cosine to the sum of the unit vectors of `words`, less those of `minus`."""
        words, minus = listed(words), listed(minus)
        rows, units = self._look_up([*minus, *words])
        total = units[len(minus) :].sum(axis=0) - units[: len(minus)].sum(axis=0)
        if np.linalg.norm(total) < _CANCELLED:
            raise QueryError(f"{self.vectors.name}: the query's words cancel out; change one of them")
        return self._best(self._cosines(unit_rows(total[None]))[0], rows)

    def analogy(self, a: str, b: str, c: str) -> list[Answer]:
        """A is to B as C is to what?"""
        if not isinstance(self._options, AnalogyOptions) or self._options.method == "add":
            return self.neighbors([b, c], [a])
        rows, units = self._look_up([a, b, c])
        to_a, to_b, to_c = shifted(self._cosines(units))
        scores = to_b * to_c / (to_a + COSMUL_EPSILON)
        return self._best(scores, rows)

    def unit_vectors(self, words: Sequence[str]) -> Floats:
        return self._look_up(words)[1]

    def _look_up(self, words: Sequence[str]) -> tuple[list[int], Floats]:
        """The rows of those words that have one, and a unit vector for every word."""
        rows = {word: self._row(word) for word in words}
        found = {word: self._vector(word, row) for word, row in rows.items()}
        faults = [
            f"'{word}' is a zero vector, which has no direction" if row is not None else self._missing(word)
            for word, row in rows.items()
            if not found[word].any()
        ]
        if faults:
            raise QueryError(f"{self.vectors.name}: {'; '.join(faults)}")
        units = unit_rows(np.reshape([found[word] for word in words], (len(words), self.vectors.dim)))
        return [row for row in rows.values() if row is not None], units

    def _row(self, word: str) -> int | None:
        self._lookups += 1
        if self._lookups > _SCANS:
            return self.vectors.index.get(word)
        try:
            return self.vectors.words.index(word)
        except ValueError:
            return None

    def _vector(self, word: str, row: int | None) -> Floats:
        if row is not None:
            return np.asarray(self.vectors.matrix[row])
        if self.vectors.subwords is None:
            return np.zeros(self.vectors.dim, np.float32)
        composed = self.vectors.subwords.compose(word)
        if composed.any():
            log.info("'%s' is not in the vocabulary; using its character n-grams", word)
        return composed

    def _missing(self, word: str) -> str:
        near = " or ".join(f"'{known}'" for known in self._speller.suggest(word))
        return f"'{word}' is missing from the vocabulary" + (f" (did you mean {near}?)" if near else "")

    def _cosines(self, targets: Floats) -> Floats:
        """A row of cosines with all candidates for each unit vector in `targets`."""
        matrix, measured = self._candidates, self._squares is not None
        squares = np.empty(len(matrix), np.float32) if self._squares is None else self._squares
        cosines = np.empty((len(targets), len(matrix)), np.float32)
        step = max(_BLOCK_BYTES // (4 * self.vectors.dim), 1)
        starts = range(0, len(matrix), step)

        # Not a matrix product: BLAS would start threads of its own, and round by how it splits the rows.
        def scan(share: int) -> None:
            first, last = (len(starts) * edge // self._threads for edge in (share, share + 1))
            with np.errstate(all="ignore"):
                for start in starts[first:last]:
                    block = slice(start, start + step)
                    rows, result = matrix[block], cosines[:, block]
                    if not measured:
                        np.vecdot(rows, rows, out=squares[block])
                    np.vecdot(targets[:, None], rows, out=result)

        shares = range(self._threads)
        list(ordered_map(scan, shares, self._threads) if self._threads > 1 else map(scan, shares))
        self._squares = squares
        safe = (squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])
        np.divide(cosines, np.sqrt(squares), out=cosines, where=safe)
        unsafe = np.flatnonzero(~safe)
        for start in range(0, len(unsafe), step):
            some = unsafe[start : start + step]
            cosines[:, some] = np.vecdot(targets[:, None], unit_rows(matrix[some]))
        return cosines

    def _best(self, scores: Floats, query_rows: list[int]) -> list[Answer]:
        """The highest scores. Of equal ones, the word that stands first in the file wins."""
        options = self._options
        excluded = [] if options.keep_query_words else [row for row in query_rows if row < len(scores)]
        scores[excluded] = -np.inf
        count = min(options.count, len(scores) - len(excluded))
        if count == 0:
            return []
        rows = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        ranked = rows[np.argsort(-scores[rows], kind="stable")[:count]]
        return [Answer(self.vectors.words[row], float(scores[row])) for row in ranked]
