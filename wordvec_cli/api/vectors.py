"""The vectors that users hold: the data, with methods that query and save it."""

from collections.abc import Iterable
from typing import Self, overload

from wordvec_cli.analysis.lookup import Lookup
from wordvec_cli.analysis.search import Searcher
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.queries import QueryOptions
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Answer, Point, Terms, WordVectors
from wordvec_cli.streams import PathLike, check_path
from wordvec_cli.text.query_words import word_lookup


class Vectors(WordVectors):
    """Distinct words and a float32 row for each, as in `Vectors(["cat", "dog"], matrix)`."""

    @classmethod
    def of(cls, data: WordVectors) -> Self:
        """Give the methods to vectors that a lower layer made. Nothing is copied or checked again."""
        vectors = cls.__new__(cls)
        vars(vectors).update(vars(data))
        return vectors

    def similarity(self, a: Point, b: Point) -> float:
        """Return the cosine of two words or vectors."""
        return self._lookup().similarity(a, b)

    @overload
    def most_similar(
        self,
        positive: Terms | None = None,
        negative: Terms | None = None,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> list[Answer]: ...

    @overload
    def most_similar(
        self,
        positive: Terms | None = None,
        negative: Terms | None = None,
        *,
        topn: None,
        restrict_vocab: int | None = None,
    ) -> Floats: ...

    def most_similar(
        self,
        positive: Terms | None = None,
        negative: Terms | None = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> list[Answer] | Floats:
        """List the `(word, cosine)` pairs nearest to a sum, best first, as gensim gives them.

        A term is a word, an array, or either with a weight in a tuple. Words count as unit vectors, and are
        never answers. `restrict_vocab` takes answers from the first rows only. `topn=None` gives all cosines.
        """
        options = QueryOptions(count=1 if topn is None else topn, top=restrict_vocab)
        search, added = Searcher(self._lookup(), options), () if positive is None else positive
        return search.cosines(added, negative) if topn is None else search.neighbors(added, negative)

    def most_similar_each(
        self, queries: Iterable[Terms], topn: int = 10, *, restrict_vocab: int | None = None
    ) -> list[list[Answer]]:
        """`most_similar` for each word, list of terms or row of a matrix, by one matrix product."""
        options = QueryOptions(count=topn, top=restrict_vocab)
        return Searcher(self._lookup(), options).neighbors_each(queries)

    def save(
        self, path: PathLike, options: WriteOptions | None = None, *, threads: int | None = None
    ) -> None:
        """Write the vectors, in the format that the suffix names. `.safetensors` keeps everything."""
        from wordvec_cli.formats.vectors.saving import write_vectors

        check_path(path, "path")
        if not self:
            raise WordvecError(f"{self.name}: no words, so there is nothing to write")
        options, threads = WriteOptions.given(options), ThreadOptions(threads=threads).threads
        write_vectors(storable(self, path, options), path, options, thread_count(threads))

    def _lookup(self) -> Lookup:
        _ = self.index  # methods are called in loops, where an index pays; one shell query scans the words
        return word_lookup(self)


def storable(vectors: WordVectors, path: PathLike, options: WriteOptions) -> WordVectors:
    """Drop what the output's format cannot hold, with a note for each part."""
    from wordvec_cli.formats.vectors.saving import output_format

    if output_format(path, options) == "safetensors":
        return vectors
    if vectors.subwords is not None:
        log.info("left out the n-grams, which answer for unseen words; a .safetensors output keeps them")
    if vectors.contexts is not None:
        log.info("left out the context vectors, which predict needs; a .safetensors output keeps them")
    return vectors.changed(subwords=None, contexts=None)
