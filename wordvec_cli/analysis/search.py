"""Nearest words and analogies, one query at a time or many at once, with the same answers either way."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from wordvec_cli.analysis.cosines import Candidates
from wordvec_cli.analysis.geometry import COSMUL_EPSILON, best_first, shifted, unit_rows
from wordvec_cli.analysis.lookup import Lookup, weighted_terms
from wordvec_cli.core.arrays import Floats, Int64s
from wordvec_cli.core.errors import OptionError, QueryError, wrong_type
from wordvec_cli.core.options.queries import AnalogyOptions, QueryOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import progress
from wordvec_cli.core.vectors import Answer, Point, Terms, WordVectors, word_list

Item = TypeVar("Item")

_CANCELLED = 1e-6
_FEWEST_FOR_A_PRODUCT = 4
_COSINES_AT_ONCE = 16 << 20
_ROUNDING = 1e-4  # far more than two ways of summing a cosine can differ by


class Query(NamedTuple):
    """A query's unit vector, or three for 3CosMul, and the rows that may not be its answers."""

    targets: Floats
    excluded: list[int]


class Searcher:
    """Answers queries about one set of vectors. Keep it for many queries: it remembers the rows' lengths.

    Analogies use 3CosAdd, unless `options` are `AnalogyOptions` that say otherwise. With `other`, the answers
    come from those vectors, where a query's own words are answers like any other. `among` has the rows that
    may be answers, in order.
    """

    def __init__(
        self,
        lookup: Lookup,
        options: QueryOptions,
        other: WordVectors | None = None,
        among: list[int] | None = None,
    ) -> None:
        self.lookup, self.vectors, self._options = lookup, lookup.vectors, options
        pool = lookup.vectors if other is None else other
        self._rows: Sequence[int] = range(len(pool))[: options.top]
        if among is not None:
            self._rows = [row for row in among if row in self._rows]
            pool = pool.taking(self._rows)
        self._candidates = Candidates(pool, options.top, options.threads)
        self._excludes = other is None and not options.keep_query_words

    def neighbors(self, words: Terms, minus: Terms | None = ()) -> list[Answer]:
        """List the words nearest to the sum of the unit vectors of `words`, less those of `minus`."""
        return next(self.answers([self.sum_query(words, minus)]))

    def analogy(self, a: str, b: str, c: str) -> list[Answer]:
        """A is to B as C is to what?"""
        return next(self.answers([self.analogy_query((a, b, c))]))

    def neighbors_each(self, queries: Iterable[Terms], minus: Terms | None = ()) -> list[list[Answer]]:
        """`neighbors` for each word, list of words or row of a matrix, by one matrix product."""
        return list(self.answers([self.sum_query(words, minus) for words in several(queries)]))

    def analogy_each(self, queries: Iterable[Sequence[str]]) -> list[list[Answer]]:
        """`analogy` for each `(a, b, c)`, by one matrix product."""
        return list(self.answers([self.analogy_query(words) for words in several(queries)]))

    def similarity(self, a: Point, b: Point) -> float:
        return self.lookup.similarity(a, b)

    def cosines(self, words: Terms, minus: Terms | None = ()) -> Floats:
        """Return the query's cosine with every candidate, in the order of their rows."""
        return _scores(self._candidates.exact(self.sum_query(words, minus).targets))

    def unit_vectors(self, words: Sequence[str]) -> Floats:
        return self.lookup.find(word_list(words, "words"))[0]

    def sum_query(self, words: Terms, minus: Terms | None = ()) -> Query:
        taken, added = weighted_terms(minus, "what is subtracted"), weighted_terms(words, "the query")
        terms = [*taken, *added]
        if not terms:
            raise QueryError(f"{self.vectors.name}: the query is empty; give a word or a vector")
        vectors, rows = self.lookup.find([point for point, _ in terms])
        vectors *= np.array([weight for _, weight in terms], np.float32)[:, None]
        total = vectors[len(taken) :].sum(axis=0) - vectors[: len(taken)].sum(axis=0)
        if not np.abs(total).max() > _CANCELLED * np.abs(vectors).max():
            raise QueryError(f"{self.vectors.name}: the query's words cancel out; change one of them")
        return self._query(unit_rows(total[None]), rows)

    def analogy_query(self, words: Sequence[str]) -> Query:
        asked = word_list(words, "an analogy")
        if len(asked) != 3:
            raise OptionError(f"an analogy must be three words (a, b, c), not {quoted(words)}")
        if isinstance(self._options, AnalogyOptions) and self._options.method == "mul":
            return self._query(*self.lookup.find(asked))
        return self.sum_query(asked[1:], asked[:1])

    def _query(self, targets: Floats, rows: list[int]) -> Query:
        return Query(targets, [self._rows.index(row) for row in rows if self._excludes and row in self._rows])

    def answers(self, queries: Sequence[Query]) -> Iterator[list[Answer]]:
        """Answer queries in order. For many, a matrix product picks the rows, which are scored exactly."""
        if len(queries) < _FEWEST_FOR_A_PRODUCT:
            for query in queries:
                scores = _scores(self._candidates.exact(query.targets))
                rows = self._shortlist(scores, query, margin=0)
                yield self._ranked(rows, scores[rows])
            return
        width = len(queries[0].targets) * max(len(self._candidates), 1)
        step = max(_COSINES_AT_ONCE // width, _FEWEST_FOR_A_PRODUCT)
        with progress("queries", len(queries), "queries") as advance:
            for start in range(0, len(queries), step):
                batch = queries[start : start + step]
                yield from self._answers_by_product(batch)
                advance(len(batch))

    def _answers_by_product(self, batch: Sequence[Query]) -> Iterator[list[Answer]]:
        rough = self._candidates.rough(np.concatenate([query.targets for query in batch]))
        for query, cosines in zip(batch, np.split(rough, len(batch)), strict=True):
            rows = self._shortlist(_scores(cosines), query, _ROUNDING)
            yield self._ranked(rows, _scores(self._candidates.exact_at(query.targets, rows)))

    def _shortlist(self, scores: Floats, query: Query, margin: float) -> Int64s:
        """Find the rows of the highest scores, and all that come within `margin` of the last of them."""
        scores[query.excluded] = -np.inf
        count = min(self._options.count, len(scores) - len(query.excluded))
        if count == 0:
            return np.zeros(0, np.int64)
        last = np.partition(scores, -count)[-count]
        return np.flatnonzero(scores >= last - margin * max(abs(last), 1) ** 2)

    def _ranked(self, rows: Int64s, scores: Floats) -> list[Answer]:
        best = best_first(scores, np.arange(len(rows)), self._options.count)
        return [Answer(self._candidates.vectors.words[rows[place]], float(scores[place])) for place in best]


def _scores(cosines: Floats) -> Floats:
    if len(cosines) == 1:
        only: Floats = cosines[0]
        return only
    to_a, to_b, to_c = shifted(cosines)
    scores: Floats = to_b * to_c / (to_a + COSMUL_EPSILON)
    return scores


def several(queries: Iterable[Item]) -> Iterable[Item]:
    if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
        raise wrong_type("queries", "a list with an entry for each query", queries)
    return queries
