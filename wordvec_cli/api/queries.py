"""Analogies, nearest words and cosines."""

from itertools import islice

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.analysis.search import Searcher
from wordvec_cli.api.vector_files import as_vectors
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.queries import AnalogyOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Answer, Point, Terms
from wordvec_cli.streams import PathLike, check_one_standard_input
from wordvec_cli.text.query_words import word_lookup

_WORDS_COMPARED, _FEWEST_SHARED = 2_000, 20
_UNRELATED_COSINE = 0.15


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
        _check_same_space(vectors, among)
    return Searcher(word_lookup(vectors), options, among)


def _check_same_space(vectors: Vectors, other: Vectors) -> None:
    remedy = "rotate one onto the other with wordvec align"
    if vectors.dim != other.dim:
        raise WordvecError(
            f"{other.name} has {other.dim} dimensions and {vectors.name} {vectors.dim}; "
            f"cut the wider with convert --dim, and {remedy}"
        )
    theirs = {word: row for row, word in enumerate(islice(other, _WORDS_COMPARED))}
    shared = {
        row: theirs[word] for row, word in enumerate(islice(vectors, _WORDS_COMPARED)) if word in theirs
    }
    if len(shared) >= _FEWEST_SHARED:
        here, there = vectors.stored[list(shared)], other.stored[list(shared.values())]
        cosine = np.vecdot(unit_rows(here - here.mean(axis=0)), unit_rows(there - there.mean(axis=0))).mean()
        if cosine < _UNRELATED_COSINE:
            log.warning(
                f"{other.name}: its words lie elsewhere than in {vectors.name} (mean cosine {cosine:z.2f}), "
                f"so the answers mean little; {remedy}"
            )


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
    """The words nearest to a word, a vector or a sum of them, as `(word, cosine)` tuples, best first.

    `among` gives the answers from other vectors, which must be aligned with these.
    """
    return searcher(vectors, among=among, options=options, read=read).neighbors(words, minus)


def similarity(vectors: Vectors | PathLike, a: Point, b: Point, *, read: ReadOptions | None = None) -> float:
    """The cosine of two words or vectors."""
    return word_lookup(as_vectors(vectors, read)).similarity(a, b)
