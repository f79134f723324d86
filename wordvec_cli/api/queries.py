"""Analogies and nearest words."""

from collections.abc import Sequence

from wordvec_cli.analysis.search import Answer, Searcher
from wordvec_cli.api.vector_files import as_vectors
from wordvec_cli.core.options.queries import AnalogyOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.streams import PathLike


def searcher(
    vectors: Vectors | PathLike, *, options: QueryOptions | None = None, read: ReadOptions | None = None
) -> Searcher:
    """Prepare for many queries. The result has `analogy(a, b, c)` and `neighbors(words, minus)`."""
    return Searcher(as_vectors(vectors, read), options)


def analogy(
    vectors: Vectors | PathLike,
    a: str,
    b: str,
    c: str,
    *,
    options: AnalogyOptions | None = None,
    read: ReadOptions | None = None,
) -> list[Answer]:
    """A is to B as C is to what? Gives `(word, score)` tuples, best first."""
    return searcher(vectors, options=options, read=read).analogy(a, b, c)


def neighbors(
    vectors: Vectors | PathLike,
    words: str | Sequence[str],
    *,
    minus: str | Sequence[str] = (),
    options: QueryOptions | None = None,
    read: ReadOptions | None = None,
) -> list[Answer]:
    """The words nearest to one word or to a sum of words, as `(word, cosine)` tuples, best first."""
    return searcher(vectors, options=options, read=read).neighbors(words, minus)
