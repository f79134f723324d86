"""Analogies, nearest words and cosines."""

from wordvec_cli.analysis.alignment import check_same_space
from wordvec_cli.analysis.search import Searcher
from wordvec_cli.api.vector_files import as_vectors
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.options.queries import AnalogyOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.vectors import Answer, Point, Terms
from wordvec_cli.streams import PathLike, check_one_standard_input
from wordvec_cli.text.query_words import word_lookup


def searcher(
    vectors: Vectors | PathLike,
    *,
    among: Vectors | PathLike | None = None,
    options: QueryOptions | None = None,
    read: ReadOptions | None = None,
) -> Searcher:
    """Prepare for many queries. The answers come from `among`, if that is given."""
    check_one_standard_input(vectors, among)
    options, vectors = QueryOptions.given(options), as_vectors(vectors, read)
    if among is not None:
        among = as_vectors(among, read, options.top)
        check_same_space(vectors, among)
    return Searcher(word_lookup(vectors), options, among)


def analogy(
    vectors: Vectors | PathLike,
    a: str,
    b: str,
    c: str,
    *,
    options: AnalogyOptions | QueryOptions | None = None,
    read: ReadOptions | None = None,
) -> list[Answer]:
    """A is to B as C is to what? Gives `(word, score)` tuples, best first."""
    return searcher(vectors, options=options, read=read).analogy(a, b, c)


def neighbors(
    vectors: Vectors | PathLike,
    words: Terms,
    *,
    minus: Terms = (),
    among: Vectors | PathLike | None = None,
    options: QueryOptions | None = None,
    read: ReadOptions | None = None,
) -> list[Answer]:
    """List the words nearest to a word, a vector or a sum of them, as `(word, cosine)` tuples, best first.

    `among` gives the answers from other vectors, which must be aligned with these.
    """
    return searcher(vectors, among=among, options=options, read=read).neighbors(words, minus)


def similarity(vectors: Vectors | PathLike, a: Point, b: Point, *, read: ReadOptions | None = None) -> float:
    """Return the cosine of two words or vectors."""
    return word_lookup(as_vectors(vectors, read)).similarity(a, b)
