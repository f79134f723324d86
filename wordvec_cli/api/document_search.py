"""Find the documents nearest to a query."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.cosines import Candidates
from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.api.documents import CHECKSUM_KEY, load_embedder, load_for_documents, stored_vectors
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.errors import QueryError, WordvecError, wrong_type
from wordvec_cli.core.options.documents import DocumentOptions, SearchOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.streams import PathLike, Scratch, check_one_standard_input
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.document_vectors import Embedder
from wordvec_cli.text.documents import Documents
from wordvec_cli.text.scanning import tokenize_block
from wordvec_cli.text.sources import Corpus, find_sources
from wordvec_cli.text.tokenizers import Tokenizer

_CHECKED_DOCUMENTS = 100
_SAME_DIRECTION = 0.999  # int8 and three digits keep this cosine


class Hit(NamedTuple):
    """`id` is the document's number, counted from 1, unless it has an id of its own."""

    id: str
    score: float
    text: str


class DocumentSearcher:
    """Answers queries about one corpus."""

    def __init__(
        self, embedder: Embedder, tokenizer: Tokenizer, documents: Documents, rows: Vectors, run: RunOptions
    ) -> None:
        self._embedder, self._tokenizer, self._documents = embedder, tokenizer, documents
        self._rows, self._ids = rows, documents.keys() or rows.words
        self._candidates = Candidates(rows, None, run.threads)
        parts = row_ranges(*rows.stored.shape)
        self._with_words = np.flatnonzero(np.concatenate([rows.stored[part].any(axis=1) for part in parts]))

    def search(self, query: str, count: int = 10) -> list[Hit]:
        """The nearest documents by cosine, best first. Of equal ones the earlier wins."""
        if not isinstance(query, str):
            raise wrong_type("the query", "a string", query)
        count = min(SearchOptions(count=count).count, len(self._with_words))
        target = self._embed(query.replace("\0", " ").encode(errors="backslashreplace") + b"\n")
        if not target.any():
            raise QueryError(f"{self._embedder.name}: has none of the words of {quoted(query)}; try others")
        if not count:
            return []
        scores = self._candidates.exact(target[None])[0][self._with_words]
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        places = places[np.argsort(-scores[places], kind="stable")[:count]]
        found = zip(self._with_words[places].tolist(), scores[places].clip(-1, 1).tolist(), strict=True)
        return [Hit(self._ids[row], score, self._documents.text(row)) for row, score in found]

    def _embed(self, data: bytes) -> Floats:
        block = Block(data, "the query", 1, row_ends=np.array([data.count(b"\n")]))
        (rows,) = self._embedder.means([self._embedder.sum_block(tokenize_block(block, self._tokenizer))])
        unit: Floats = unit_rows(rows)[0]
        return unit

    def _check_saved(self, corpus: str) -> None:
        """Make some of the vectors again. Unlike a recorded hash, this holds through rounding and copies."""
        saved, documents, remedy = self._rows, self._documents, "run 'wordvec embed' again"
        if len(saved) != len(documents):
            raise WordvecError(
                f"{saved.name}: has {len(saved):,} vectors, but {corpus} has {len(documents):,} "
                f"documents; {remedy}"
            )
        if saved.meta.get(CHECKSUM_KEY, documents.checksum) != documents.checksum:
            raise WordvecError(f"{saved.name}: made from other text than {corpus} now has; {remedy}")
        among = self._with_words if len(self._with_words) else np.arange(len(saved))
        for row in among[:: -(-len(among) // _CHECKED_DOCUMENTS)].tolist():
            again, kept = self._embed(documents.data(row)), unit_rows(saved.stored[row])
            if again.shape != kept.shape or np.sum((again - kept) ** 2) > 2 * (1 - _SAME_DIRECTION):
                raise WordvecError(
                    f"{saved.name}: made from other word vectors than {self._embedder.name}, or with other "
                    f"word counts or another tokeniser (document {row + 1:,} differs); {remedy}"
                )


@contextmanager
def document_searcher(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    *,
    embedded: Vectors | PathLike | None = None,
    options: DocumentOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> Iterator[DocumentSearcher]:
    """Prepare for many queries, in a `with` block. The corpus's text waits in a temporary file until it ends.

    `embedded` are the corpus's document vectors, if they have been made before from these `vectors`.
    """
    options, run, sources = DocumentOptions.given(options), RunOptions.given(run), find_sources(corpus)
    check_one_standard_input(vectors, embedded, *sources.files)
    embedder, text = load_embedder(vectors, sources, TextOptions.given(text), run)
    with Scratch(run.temp_dir) as store, Tokenizer(text) as tokenizer:
        documents = Documents(store)
        if embedded is None:
            with stored_vectors(embedder, sources, documents, options, text, run) as stored:
                rows = Vectors.of(stored.whole())
        else:
            rows = load_for_documents(embedded, run)
            for block in sources.blocks(text, options.id):
                documents.add(block)
        searcher = DocumentSearcher(embedder, tokenizer, documents, rows, run)
        if embedded is not None:
            searcher._check_saved(sources.label)
        yield searcher


def search_documents(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    query: str,
    *,
    embedded: Vectors | PathLike | None = None,
    options: SearchOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> list[Hit]:
    """The lines or rows nearest to `query`, as `(id, score, text)` tuples, best first."""
    options = SearchOptions.given(options)
    with document_searcher(
        vectors, corpus, embedded=embedded, options=options, text=text, run=run
    ) as searcher:
        return searcher.search(query, options.count)
