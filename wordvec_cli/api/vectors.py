"""The vectors that users hold, with the methods that query them and the functions that load and save them."""

import os
from collections.abc import Iterable
from typing import Self, overload

from wordvec_cli.analysis.lookup import Lookup, weighted_terms
from wordvec_cli.analysis.search import Searcher
from wordvec_cli.core.arrays import Floats, unit_rows
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted_list, wrong_type
from wordvec_cli.core.options.base import ThreadOptions, whole_number
from wordvec_cli.core.options.queries import QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import Answer, Point, Terms, WordVectors, word_list
from wordvec_cli.formats.vectors.loading import read_source
from wordvec_cli.formats.vectors.source import open_source, word_lists_beside
from wordvec_cli.streams import PathLike, check_output, check_path, is_path, is_regular_file
from wordvec_cli.text.query_words import word_lookup


class Vectors(WordVectors):
    """Distinct words and a float32 row for each, as in `Vectors(["cat", "dog"], matrix)`."""

    @classmethod
    def of(cls, data: WordVectors) -> Self:
        """Give the methods to vectors that a lower layer made. Nothing is copied or checked again."""
        vectors = cls.__new__(cls)
        vars(vectors).update(vars(data))
        return vectors

    # gensim's names for the fields.
    @property
    def index_to_key(self) -> list[str]:
        return self.words

    @property
    def key_to_index(self) -> dict[str, int]:
        return self.index

    @property
    def vectors(self) -> Floats:
        return self.matrix

    @property
    def vector_size(self) -> int:
        return self.dim

    def n_similarity(self, ws1: Iterable[str], ws2: Iterable[str]) -> float:
        """Return the cosine of the means of two lists of words. As in gensim, long vectors weigh more."""
        return self.similarity(self[self._known(ws1)].mean(axis=0), self[self._known(ws2)].mean(axis=0))

    def doesnt_match(self, words: Iterable[str]) -> str:
        """Return the word that is farthest from the mean of the words' unit vectors."""
        units = unit_rows(self[known := self._known(words)])
        return min(zip((units @ units.mean(axis=0)).tolist(), known, strict=True))[1]

    def _known(self, words: Iterable[str]) -> list[str]:
        """Leave out the words that have no vector, as gensim does, but with a warning."""
        words = word_list(words, "words")
        known = [one for one in words if one in self or (self.subwords and self.subwords.compose(one).any())]
        if not known:
            given = quoted_list(words) or "none"
            raise OptionError(f"{self.name}: give at least one known word, not {given}")
        if missing := sorted({*words} - {*known}):
            log.warning(f"{self.name}: left out {quoted_list(missing)}, missing from the vocabulary")
        return known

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
        never answers. A weight is used as it is, even in `negative`. `restrict_vocab` takes answers from the
        first rows only. `topn=None` gives all cosines.
        """
        options = QueryOptions(count=1 if topn is None else topn, top=restrict_vocab)
        search, added = Searcher(self._lookup(), options), () if positive is None else positive
        minus = [(point, -weight) for point, weight in weighted_terms(negative, "negative", default=-1.0)]
        return search.cosines(added, minus) if topn is None else search.neighbors(added, minus)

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


def load_vectors(
    path: PathLike,
    options: ReadOptions = ReadOptions(),
    *,
    top: int | None = None,
    threads: int | None = None,
) -> Vectors:
    """Read vectors from a file, a pipe or `-`, compressed or not. The content decides the format.

    `top` reads only that many rows from the start, which are the most frequent words in most files.
    """
    check_path(path, "path")
    top, threads = whole_number(top, "top"), ThreadOptions(threads=threads).threads
    with open_source(path, options, threads) as source:
        return Vectors.of(read_source(source, top))


def as_vectors(
    source: Vectors | PathLike,
    read: ReadOptions = ReadOptions(),
    top: int | None = None,
    threads: int | None = None,
) -> Vectors:
    if isinstance(source, Vectors):
        return source
    if not is_path(source):
        raise wrong_type("vectors", "a file's path or Vectors(words, matrix)", source)
    return load_vectors(source, read, top=top, threads=threads)


def save_vectors(
    vectors: Vectors, path: PathLike, options: WriteOptions = WriteOptions(), *, threads: int | None = None
) -> None:
    """Write vectors whole or not at all. The suffix picks the format and the compression.

    Only `.safetensors` keeps counts and n-grams. The other formats keep `vectors.meta` in `PATH.meta.json`.
    """
    if not isinstance(vectors, Vectors):
        raise wrong_type("vectors", "Vectors(words, matrix)", vectors)
    vectors.save(path, options, threads=threads)


def vector_inputs(*sources: object) -> list[object]:
    """For `check_output`: the files that these vectors are read from, word lists included."""
    paths = [source for source in sources if is_path(source)]
    return [*paths, *(beside for path in paths for beside in word_lists_beside(path))]


def check_vector_output(
    path: PathLike,
    options: WriteOptions,
    inputs: Iterable[object],
    source: object = None,
    same_words: bool = True,
) -> None:
    """Fail now, before any work, if `save_vectors` could not write there, or would harm one of `inputs`.

    `source` is the vectors being rewritten, which `path` may replace. With `same_words`, the two may also
    share a word list, as `v.npy` and `v.npy.gz` do.
    """
    from wordvec_cli.formats.vectors.saving import check_destination

    check_path(path, "the output")
    inputs, sources = list(inputs), vector_inputs(source)
    matrix, *lists = check_destination(path, options)
    if is_path(source) and is_regular_file(source) and is_regular_file(path):
        sources = [] if os.path.samefile(source, path) else sources
    check_output(matrix, inputs=[*inputs, *sources])
    for beside in lists:
        check_output(beside, inputs=[*inputs, *(sources[:1] if same_words else sources)])
