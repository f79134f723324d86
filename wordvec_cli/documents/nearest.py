"""Search with no index: the documents whose vectors are nearest to a query's."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.cosines import Candidates
from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.errors import QueryError, WordvecError, wrong_type
from wordvec_cli.core.options.documents import SearchOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.documents.collection import Documents
from wordvec_cli.documents.embedding import CHECKSUM_KEY, Embedder
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import tokenize_block
from wordvec_cli.text.tokenizers import Tokenizer

_CHECKED_DOCUMENTS = 100
_SAME_DIRECTION = 0.999  # Rounding to int8 or to three digits keeps this cosine.


class Hit(NamedTuple):
    """A document that was found. Its `id` is its number, counted from 1, unless it was given one."""

    id: str
    score: float
    text: str


class DocumentSearcher:
    """Answers queries about one corpus."""

    def __init__(
        self,
        embedder: Embedder,
        tokenizer: Tokenizer,
        documents: Documents,
        rows: WordVectors,
        run: RunOptions,
    ) -> None:
        self._embedder, self._tokenizer, self._documents = embedder, tokenizer, documents
        self._rows, self._ids = rows, documents.ids() or rows.words
        self._candidates = Candidates(rows, None, run.threads)
        parts = row_ranges(*rows.stored.shape)
        self._with_words = np.flatnonzero(np.concatenate([rows.stored[part].any(axis=1) for part in parts]))

    def search(self, query: str, count: int = 10) -> list[Hit]:
        """The nearest documents by cosine, best first. Ties go to the earlier document."""
        if not isinstance(query, str):
            raise wrong_type("the query", "a string", query)
        count = min(SearchOptions(count=count).count, len(self._with_words))
        target = self._embed(query.replace("\0", " "))
        if not target.any():
            raise QueryError(f"{self._embedder.name}: has none of the words of {quoted(query)}; try others")
        if not count:
            return []
        scores = self._candidates.exact(target[None])[0][self._with_words]
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        places = places[np.argsort(-scores[places], kind="stable")[:count]]
        found = zip(self._with_words[places].tolist(), scores[places].clip(-1, 1).tolist(), strict=True)
        return [
            Hit(self._ids[row], score, self._documents.text(row).replace("\0", " ")) for row, score in found
        ]

    def _embed(self, text: str) -> Floats:
        data = text.encode(errors="backslashreplace") + b"\n"
        block = Block(data, "the query", 1, row_ends=np.array([data.count(b"\n")]))
        (rows,) = self._embedder.means([self._embedder.sum_block(tokenize_block(block, self._tokenizer))])
        unit: Floats = unit_rows(rows)[0]
        return unit

    def check_saved(self, corpus: str) -> None:
        """Refuse saved document vectors that came from another text or from other word vectors."""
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
            again, kept = self._embed(documents.text(row)), unit_rows(saved.stored[row])
            if again.shape != kept.shape or np.sum((again - kept) ** 2) > 2 * (1 - _SAME_DIRECTION):
                raise WordvecError(
                    f"{saved.name}: made from other word vectors than {self._embedder.name}, or with other "
                    f"word counts or another tokeniser (document {row + 1:,} differs); {remedy}"
                )
