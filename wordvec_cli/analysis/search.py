"""Nearest words, analogies and predictions, one query at a time or many, with the same answers either way."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.lookup import Lookup, weighted_terms
from wordvec_cli.core.arrays import AnyArray, Floats, Int64s, best_first, row_ranges, slices, unit_rows
from wordvec_cli.core.messages import OptionError, QueryError, WordvecError, quoted, tracked, wrong_type
from wordvec_cli.core.options.queries import AnalogyOptions, PredictOptions, QueryOptions
from wordvec_cli.core.parallel import Item, ordered_map
from wordvec_cli.core.storage import check_unchanged, stored_values
from wordvec_cli.core.vectors import Answer, Contexts, Point, Terms, WordVectors, word_list

COSMUL_EPSILON = 1e-6  # gensim's, so that scores agree

_BLOCK_VALUES = 128 << 10  # stays in a core's cache between its lengths and its dot products
_PRODUCT_VALUES = 1 << 20
_SHARE_VALUES = 4 << 20  # the least that is worth a thread
_SAFE_SQUARES = 1e-30, 1e30  # outside these, float32 sums lose digits or overflow


_CANCELLED = 1e-6
_FEWEST_FOR_A_PRODUCT = 4
_COSINES_AT_ONCE = 16 << 20
_ROUNDING = 1e-4  # far more than two ways of summing a cosine can differ by

SCORES_AT_ONCE = 4 << 20


class Candidates:
    """The rows that may be answers: the first `top` of some vectors. `targets` are unit vectors."""

    def __init__(self, vectors: WordVectors, top: int | None, threads: int | None) -> None:
        self.vectors, self._threads = vectors, threads
        self._matrix = stored_values(vectors.stored)[:top]
        self._squares: Floats | None = None

    def __len__(self) -> int:
        return len(self._matrix)

    def exact(self, targets: Floats) -> Floats:
        """Return each target's cosine with every row. BLAS would round differently at each thread count."""
        matrix, measured = self._matrix, self._squares is not None
        squares = np.empty(len(matrix), np.float32) if self._squares is None else self._squares
        cosines = np.empty((len(targets), len(matrix)), np.float32)
        blocks = row_ranges(len(matrix), self.vectors.dim, _BLOCK_VALUES)
        # Looking up a container's quota, as `thread_count` does, would take longer than one query's scan.
        threads = min(self._threads or os.cpu_count() or 1, 1 + matrix.size // _SHARE_VALUES)

        def scan(share: int) -> None:
            first, last = (len(blocks) * edge // threads for edge in (share, share + 1))
            with np.errstate(all="ignore"):
                for block in blocks[first:last]:
                    rows = _wide(matrix[block])
                    if not measured:
                        np.vecdot(rows, rows, out=squares[block])
                    np.vecdot(targets[:, None], rows, out=cosines[:, block])

        check_unchanged(matrix)
        list(ordered_map(scan, range(threads), threads) if threads > 1 else map(scan, [0]))
        self._squares = squares
        return self._divided(cosines, targets)

    def exact_at(self, targets: Floats, chosen: Int64s) -> Floats:
        """After `rough`, return the cosines with the `chosen` rows, equal to the bit to those of `exact`."""
        cosines = np.empty((len(targets), len(chosen)), np.float32)
        with np.errstate(all="ignore"):
            for block in row_ranges(len(chosen), self.vectors.dim):
                np.vecdot(targets[:, None], _wide(self._matrix[chosen[block]]), out=cosines[:, block])
        return self._divided(cosines, targets, chosen)

    def rough(self, targets: Floats) -> Floats:
        """Return the cosines by a matrix product, which is far quicker but whose last digits may vary."""
        from threadpoolctl import threadpool_limits

        if self._squares is None:
            self.exact(targets[:0])
        check_unchanged(self._matrix)
        cosines = np.empty((len(targets), len(self)), np.float32)
        with threadpool_limits(self._threads), np.errstate(all="ignore"):
            for block in row_ranges(len(self), self.vectors.dim, _PRODUCT_VALUES):
                np.matmul(targets, _wide(self._matrix[block]).T, out=cosines[:, block])
        return self._divided(cosines, targets)

    def _divided(self, dots: Floats, targets: Floats, chosen: Int64s | None = None) -> Floats:
        """Turn dot products into cosines. Very long and very short rows are computed again, in float64."""
        check_unchanged(self._matrix)
        assert self._squares is not None
        squares = self._squares if chosen is None else self._squares[chosen]
        safe = (squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])
        dots /= np.sqrt(np.where(safe, squares, np.float32(1)))
        unsafe = np.flatnonzero(~safe)
        for block in row_ranges(len(unsafe), self.vectors.dim):
            places = unsafe[block] if chosen is None else chosen[unsafe[block]]
            rows = _wide(self._matrix[places])
            if not (finite := np.isfinite(rows).all(axis=1)).all():
                word = self.vectors.words[places[finite.argmin()]]
                raise WordvecError(f"{self.vectors.name}: a value of {quoted(word)} is not a finite float32")
            dots[:, unsafe[block]] = np.vecdot(targets[:, None], unit_rows(rows))
        return dots


def _wide(rows: AnyArray) -> Floats:
    return np.ascontiguousarray(rows, np.float32)


def shifted(cosines: Floats) -> Floats:
    """Map cosines to the range 0 to 1, as 3CosMul needs them."""
    return np.maximum((cosines + 1) / 2, 0)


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
        """List the best answers to "a is to b as c is to what?", best first."""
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
        for part in tracked("queries", slices(len(queries), step), "batches"):
            rough = self._candidates.rough(np.concatenate([query.targets for query in queries[part]]))
            for query, cosines in zip(queries[part], np.split(rough, part.stop - part.start), strict=True):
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


def require_contexts(vectors: WordVectors) -> Contexts:
    if vectors.contexts is None:
        raise WordvecError(
            f"{vectors.name}: has no context vectors; train with --keep-contexts or --preset items, "
            "and write a .safetensors file"
        )
    return vectors.contexts


def logits(vectors: WordVectors, queries: Sequence[list[int] | Int64s], popularity: float) -> Floats:
    """Score every word for each query of rows. The softmax of a query's scores gives its probabilities.

    The product is in float64, so that the batch's size and BLAS's threads do not show in float32.
    """
    inputs, outputs, biases = require_contexts(vectors)
    stored_values(inputs)
    scores = np.empty((len(queries), len(vectors)), np.float32)
    with np.errstate(all="ignore"):
        means = np.array([inputs[np.asarray(rows)].mean(axis=0, dtype=np.float64) for rows in queries])
        for block in row_ranges(len(vectors), vectors.dim):
            scores[:, block] = means @ outputs[block].T + biases[block] @ [1 - popularity, popularity]
    if not np.isfinite(scores).all():
        raise WordvecError(f"{vectors.name}: its context vectors are damaged; get a whole copy")
    return scores


class Predictor:
    """Lists the words most likely to occur with a query's. `among` has the rows that may be answers."""

    def __init__(self, lookup: Lookup, options: PredictOptions, among: list[int] | None = None) -> None:
        require_contexts(lookup.vectors)
        self.lookup, self.vectors, self._options = lookup, lookup.vectors, options
        self._allowed = np.zeros(len(self.vectors), np.bool_)
        self._allowed[slice(None) if among is None else among] = True
        self._allowed[options.top or len(self.vectors) :] = False

    def predict(self, words: str | Iterable[str]) -> list[Answer]:
        """Return the words most likely to occur with `words`, as `(word, probability)`, likeliest first."""
        return self.predict_each([words])[0]

    def predict_each(self, queries: Iterable[str | Iterable[str]]) -> list[list[Answer]]:
        """Return the words most likely to occur with each query. It is faster than `predict` in a loop."""
        return list(self.answers([self.query(words) for words in several(queries)]))

    def query(self, words: str | Iterable[str]) -> list[int]:
        """Return the distinct rows of a query's words. N-grams cannot stand in, as they have no inputs."""
        spelled = {word: self.lookup.spelled(word) for word in word_list(words, "the query")}
        if missing := [word for word, tokens in spelled.items() if None in tokens.values()]:
            raise self.lookup.error(dict.fromkeys(missing, False))
        if not spelled:
            raise QueryError(f"{self.vectors.name}: the query is empty; give a word")
        for word, tokens in spelled.items():
            self.lookup.note(word, tokens)
        return sorted({row for tokens in spelled.values() for row in tokens.values() if row is not None})

    def answers(self, queries: Sequence[list[int]]) -> Iterator[list[Answer]]:
        from threadpoolctl import threadpool_limits

        for batch in row_ranges(len(queries), len(self.vectors), SCORES_AT_ONCE):
            with threadpool_limits(self._options.threads):
                scores = logits(self.vectors, queries[batch], self._options.popularity)
            for rows, own in zip(queries[batch], scores, strict=True):
                allowed = self._allowed.copy()
                allowed[rows] &= self._options.keep_query_words
                chances = np.exp(own - own.max(), dtype=np.float64)
                chances /= chances.sum()
                best = best_first(chances, np.flatnonzero(allowed), self._options.count)
                yield [Answer(self.vectors.words[row], float(chances[row])) for row in best]
