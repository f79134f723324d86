"""Search with no index: the documents whose vectors are nearest to a query's."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.cosines import Candidates
from wordvec_cli.analysis.geometry import best_first, unit_rows
from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.errors import QueryError, WordvecError, wrong_type
from wordvec_cli.core.options.documents import SearchOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted, quoted_list
from wordvec_cli.core.report import log
from wordvec_cli.core.spelling import lower_case, prose_words
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.documents.collection import Documents
from wordvec_cli.documents.embedding import CHECKSUM_KEY, VECTORS_KEY, Embedder
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import Tokens, tokenize_block
from wordvec_cli.text.tokenizers import Tokenizer
from wordvec_cli.text.word_table import split_words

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
        count, tokens = SearchOptions(count=count).count, self._tokens(query.replace("\0", " "))
        target, unknown = self._embed(tokens), self._unknown_words(tokens)
        if not target.any():
            raise QueryError(f"{self._embedder.name}: {unknown or f'{quoted(query)} has no vector'}")
        if unknown:
            log.warning(f"{self._embedder.name}: {unknown}")
        scores = self._candidates.exact(target[None])[0].clip(-1, 1)
        return [
            Hit(self._ids[row], float(scores[row]), self._documents.text(row).replace("\0", " "))
            for row in best_first(scores, self._with_words, count).tolist()
        ]

    def _unknown_words(self, tokens: Tokens) -> str:
        """A message that names the query's unknown words, if any, and the flags that would find them."""
        words = split_words(tokens.spelled)[:-1]
        unknown = list(dict.fromkeys(compress(words, ~self._embedder.knows(words))))
        bare = [(prose_words(word) or [word])[0] for word in unknown]
        cured = {"--lowercase": map(lower_case, unknown), "--tokenizer words": iter(bare)}
        cured["--lowercase --tokenizer words"] = map(lower_case, bare)
        found = {flags: self._embedder.knows(list(some)).sum() for flags, some in cured.items()}
        best = max(found, key=found.__getitem__)
        if not unknown or (self._embedder.has_ngrams and not found[best]):
            return ""
        return f"does not have {quoted_list(unknown)}; " + (
            f"give {best}" if found[best] else "try other words"
        )

    def _tokens(self, text: str) -> Tokens:
        data = text.encode(errors="backslashreplace") + b"\n"
        return tokenize_block(
            Block(data, "the query", 1, row_ends=np.array([data.count(b"\n")])), self._tokenizer
        )

    def _embed(self, tokens: Tokens) -> Floats:
        (rows,) = self._embedder.means([self._embedder.sum_block(tokens)])
        unit: Floats = unit_rows(rows)[0]
        return unit

    def check_saved(self, corpus: str, text: TextOptions) -> None:
        """Refuse saved document vectors that came from another text or from other word vectors."""
        saved, documents, remedy = self._rows, self._documents, "run 'wordvec embed' again"
        other = (
            f"{saved.name}: made from other word vectors than {self._embedder.name}, or with other word "
            f"counts or another tokeniser; {remedy}"
        )
        if len(saved) != len(documents):
            raise WordvecError(
                f"{saved.name}: has {len(saved):,} vectors, but {corpus} has {len(documents):,} "
                f"documents; {remedy}"
            )
        if saved.meta.get(CHECKSUM_KEY, documents.checksum) != documents.checksum:
            raise WordvecError(f"{saved.name}: made from other text than {corpus} now has; {remedy}")
        if VECTORS_KEY not in saved.meta:
            log.warning(
                f"{saved.name}: has no checksum of what it was made from, so the check is partial; "
                f"to be sure, {remedy}, and keep the metadata file"
            )
        elif saved.meta[VECTORS_KEY] != self._embedder.checksum(text):
            raise WordvecError(other)
        among = self._with_words if len(self._with_words) else np.arange(len(saved))
        for row in among[:: -(-len(among) // _CHECKED_DOCUMENTS)].tolist():
            again, kept = self._embed(self._tokens(documents.text(row))), unit_rows(saved.stored[row])
            if again.shape != kept.shape or np.sum((again - kept) ** 2) > 2 * (1 - _SAME_DIRECTION):
                raise WordvecError(other)
