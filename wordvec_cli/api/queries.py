"""Analogies, nearest words, predictions and cosines."""

from collections.abc import Iterable
from contextlib import suppress

from wordvec_cli.analysis.search import Predictor, Searcher
from wordvec_cli.api.vectors import Vectors, as_vectors
from wordvec_cli.core.options.queries import AnalogyOptions, PredictOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.vectors import Answer, Point, Terms
from wordvec_cli.formats.vectors.loading import NotVectors
from wordvec_cli.streams import PathLike, check_one_standard_input, is_path
from wordvec_cli.text.query_words import word_lookup

Among = Vectors | PathLike | Iterable[str]


def searcher(
    vectors: Vectors | PathLike,
    *,
    among: Among | None = None,
    other: Vectors | PathLike | None = None,
    options: QueryOptions = QueryOptions(),
    read: ReadOptions = ReadOptions(),
) -> Searcher:
    """Prepare for many queries. `among` and `other` are as in `neighbors`."""
    check_one_standard_input(vectors, among, other)
    if other is None and (isinstance(among, Vectors) or is_path(among)):
        with suppress(NotVectors):  # then it is a file of words
            other, among = as_vectors(among, read, options.top), None
    return searcher_among(vectors, among, other, options, read)


def searcher_among(
    vectors: Vectors | PathLike,
    among: Among | None,
    other: Vectors | PathLike | None,
    options: QueryOptions,
    read: ReadOptions,
) -> Searcher:
    """As `searcher`, where `among` can only be words."""
    vectors = as_vectors(vectors, read)
    if other is not None:
        from wordvec_cli.analysis.alignment import check_same_space

        check_same_space(vectors, other := as_vectors(other, read, options.top))
    return Searcher(word_lookup(vectors), options, other, _rows(vectors if other is None else other, among))


def predictor(
    vectors: Vectors | PathLike,
    *,
    among: Among | None = None,
    options: PredictOptions = PredictOptions(),
    read: ReadOptions = ReadOptions(),
) -> Predictor:
    """Prepare for many predictions, with `.predict(words)` or `.predict_each(queries)`."""
    check_one_standard_input(vectors, among)
    vectors = as_vectors(vectors, read)
    return Predictor(word_lookup(vectors), options, _rows(vectors, among))


def _rows(vectors: Vectors, among: Among | None) -> list[int] | None:
    if among is None:
        return None
    from wordvec_cli.api.transforming import listed_rows, listed_words

    return listed_rows(vectors, listed_words(among) or [], among, "among")


def predict(
    vectors: Vectors | PathLike,
    words: str | Iterable[str],
    *,
    among: Among | None = None,
    options: PredictOptions = PredictOptions(),
    read: ReadOptions = ReadOptions(),
) -> list[Answer]:
    """List the words most likely to occur with `words`, as `(word, probability)` tuples, best first.

    The vectors must have been trained with `keep_contexts`. `among` limits the answers to a list of words.
    """
    return predictor(vectors, among=among, options=options, read=read).predict(words)


def analogy(
    vectors: Vectors | PathLike,
    a: str,
    b: str,
    c: str,
    *,
    options: QueryOptions = AnalogyOptions(),
    read: ReadOptions = ReadOptions(),
) -> list[Answer]:
    """A is to B as C is to what? Gives `(word, score)` tuples, best first."""
    return searcher(vectors, options=options, read=read).analogy(a, b, c)


def neighbors(
    vectors: Vectors | PathLike,
    words: Terms,
    *,
    minus: Terms = (),
    among: Among | None = None,
    other: Vectors | PathLike | None = None,
    options: QueryOptions = QueryOptions(),
    read: ReadOptions = ReadOptions(),
) -> list[Answer]:
    """List the words nearest to a word, a vector or a sum of them, as `(word, cosine)` tuples, best first.

    `among` limits the answers to a list of words, or a file of them. `other` takes the answers from other
    vectors, aligned with these, and so does `among` if it is given vectors.
    """
    return searcher(vectors, among=among, other=other, options=options, read=read).neighbors(words, minus)


def similarity(
    vectors: Vectors | PathLike, a: Point, b: Point, *, read: ReadOptions = ReadOptions()
) -> float:
    """Return the cosine of two words or vectors."""
    return word_lookup(as_vectors(vectors, read)).similarity(a, b)
