"""Document vectors, the weighted means of their words' vectors, and the search for the nearest of them."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, compress, islice
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.search import Candidates
from wordvec_cli.core.arrays import Doubles, Flags, Floats, Int32s, Int64s, best_first, row_ranges, unit_rows
from wordvec_cli.core.messages import QueryError, WordvecError, log, quoted, quoted_list, wrong_type
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.options.documents import DocumentOptions, SearchOptions
from wordvec_cli.core.spelling import lower_case, prose_words
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.vocabulary import estimated_counts, smooth_inverse_frequency
from wordvec_cli.documents.collection import Documents, document_ends
from wordvec_cli.formats.vectors.saving import StoredRows
from wordvec_cli.kernels.text.bags import Bags, add_bags
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.streams import Scratch
from wordvec_cli.streams.temporary import StoredArray
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import Tokens, WordCounter, scan, tokenize_block
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.tokenizers import Tokenizer
from wordvec_cli.text.word_table import spelled_words, split_words
from wordvec_cli.train.word2vec.word_rows import composed

CHECKSUM_KEY, VECTORS_KEY = "documents_crc32", "word_vectors_crc32"

_VALUES_AT_ONCE = 1 << 22  # A block of very short lines is summed in pieces.
_CAPITALS_TO_WARN = 0.02  # A share of the tokens. In English prose about a tenth have a capital.
_SPLITTING = ("tokenizer", "delimiter", "dictionary_forms", "user_dict")
_IN_NO_TOKEN = re.compile("[\0\t\n\v\f\r\ud800-\udfff]")

_CHECKED_DOCUMENTS = 100
_SAME_DIRECTION = 0.999  # Rounding to int8 or to three digits keeps this cosine.


class Sums(NamedTuple):
    sums: Floats
    totals: Doubles


class SummedBlock(NamedTuple):
    """The sums of the documents that end in `block`, and in `rest` that of an unfinished last one."""

    block: Block
    pieces: Iterator[Sums]
    rest: Sums
    totals: Int64s  # for `warn_of_unknown_tokens`


def document_ids(tokens: Tokens) -> Int32s:
    """A block's token ids, with LINE_END only at the end of each document."""
    kept = tokens.ids != LINE_END
    kept[document_ends(tokens.block, ~kept)] = True
    ids: Int32s = tokens.ids[kept]
    return ids


class Embedder:
    """Turns tokenised blocks into document vectors. Threads may share one."""

    def __init__(self, vectors: WordVectors) -> None:
        self.name, self.dim, self.has_ngrams = vectors.name, vectors.dim, vectors.subwords is not None
        self._matrix, self._subwords = np.ascontiguousarray(vectors.matrix), vectors.subwords
        words, rows = vectors.words, np.arange(len(vectors), dtype=np.int32)
        if not all(words) or _IN_NO_TOKEN.search("".join(words)):
            rows = rows[[bool(word) and not _IN_NO_TOKEN.search(word) for word in words]]
            words = [words[row] for row in rows]
        self._counter = WordCounter(words)
        # The last two entries are reached by the negative ids UNKNOWN and LINE_END.
        self._rows = np.append(rows, np.array([UNKNOWN, LINE_END], np.int32))
        weights = smooth_inverse_frequency(estimated_counts(vectors))
        self._weights = np.append(weights[rows], np.zeros(2, np.float32))

    def knows(self, words: list[str]) -> Flags:
        """Whether each word is in the vocabulary."""
        return self._counter.table.find(spelled_words(words), len(words)) >= 0

    def checksum(self, text: TextOptions) -> int:
        """A CRC of what decides a text's vector: the tokeniser, the words, their weights and rows."""
        settings = json.dumps(replace(text, user_dict=None).settings(), sort_keys=True)
        small = settings.encode() + self._counter.table.spelled() + self._weights.tobytes()
        return zlib.crc32(self._matrix.data, zlib.crc32(small))

    def sum_block(self, tokens: Tokens) -> SummedBlock:
        ids = self._counter.count(tokens)
        unknown = np.flatnonzero(ids == UNKNOWN)
        lowered = lower_case(tokens.spelled.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        capitals = unknown[self._counter.table.find(lowered, len(ids))[unknown] >= 0]
        ends = document_ends(tokens.block, tokens.ids == LINE_END)
        starts = np.concatenate([[0], ends, [len(tokens.ids)]])
        terms = [(Bags(starts, self._rows[ids][tokens.ids], self._weights[ids][tokens.ids]), self._matrix)]
        if self._subwords is not None and len(unknown):
            words = split_words(tokens.spelled)
            spelt = composed(self._subwords, [words[at] for at in unknown.tolist()])
            rows, has_vector = np.full(len(ids), UNKNOWN, np.int32), spelt.any(axis=1)
            rows[unknown[has_vector]], unknown = np.flatnonzero(has_vector), unknown[~has_vector]
            rarest = np.ones(len(tokens.ids), np.float32)
            terms.append((Bags(starts, rows[tokens.ids], rarest), spelt))

        def summed(part: slice) -> Sums:
            sums = np.zeros((part.stop - part.start, self.dim), np.float32)
            return Sums(sums, np.sum([add_bags(bags.part(part), matrix, sums) for bags, matrix in terms], 0))

        pieces = (summed(part) for part in row_ranges(len(ends), self.dim, _VALUES_AT_ONCE))
        first = list(islice(pieces, 1))  # This thread sums the first piece, usually the only one.
        rest, counts = summed(slice(len(ends), len(ends) + 1)), tokens.counts
        totals = np.array([counts.sum(), counts[unknown].sum(), counts[capitals].sum()])
        return SummedBlock(tokens.block, chain(first, pieces), rest, totals)

    def means(self, blocks: Iterable[SummedBlock]) -> Iterator[Floats]:
        """Yield the documents' vectors as matrices. A document with no known word gets zeros."""
        begun, begun_total = np.zeros(self.dim), 0.0
        for summed in blocks:
            for piece in summed.pieces:
                piece.sums[0] += begun
                piece.totals[0] += begun_total
                begun, begun_total = np.zeros(self.dim), 0.0
                if not np.isfinite(piece.sums).all():
                    raise WordvecError(
                        f"{self.name}: values too large to add up, or not finite; rescale them"
                    )
                yield piece.sums / np.where(piece.totals > 0, piece.totals, 1).astype(np.float32)[:, None]
            begun, begun_total = begun + summed.rest.sums[0], begun_total + summed.rest.totals[0]


def document_text_options(text: TextOptions, vectors: WordVectors) -> TextOptions:
    """Complete `text` with the tokeniser that made the vectors.

    What the user asked for wins, because vectors made from cleaned text often meet raw prose.
    """
    recorded = vectors.meta.get("tokenizer")
    if isinstance(recorded, dict):
        asked = {name: getattr(text, name) for name in (*_SPLITTING, "lowercase", "normalize")}
        asked = {name: value for name, value in asked.items() if value is not None}
        if any(asked[name] != recorded.get(name) for name in asked.keys() & {"tokenizer", "delimiter"}):
            recorded = {name: value for name, value in recorded.items() if name not in _SPLITTING}
        recorded = recorded | asked
    return text.inherit(recorded, vectors.name)


def warn_of_unknown_tokens(label: str, totals: Int64s) -> None:
    """Warn if many tokens lack a vector. `totals` counts all, the unknown, and those known in lower case."""
    tokens, unknown, capitals = totals
    if capitals > _CAPITALS_TO_WARN * tokens:
        log.warning(
            f"{label}: {capitals / tokens:.1%} of the tokens are known only in lower case; give --lowercase"
        )
    if 2 * unknown > tokens:
        log.warning(f"{label}: most tokens are unknown; check --tokenizer and --lowercase")


class EmbeddedCorpus:
    """A corpus's documents, opened to be read once with the vectors' tokeniser. `texts` gets their text."""

    def __init__(
        self, vectors: WordVectors, sources: Sources, options: DocumentOptions, texts: Scratch | None
    ) -> None:
        self.embedder, self.text = Embedder(vectors), document_text_options(sources.text, vectors)
        self.documents = Documents(options.id or self.text.group_by, texts)
        self.sources = self.documents.reading(sources.read_as(self.text), bool(options.per_file))

    @contextmanager
    def stored(self) -> Iterator[StoredRows]:
        """Read the corpus, into `documents` and a temporary file of its vectors."""
        embedder, documents, label = self.embedder, self.documents, self.sources.label
        totals, empty = np.zeros(3, np.int64), 0

        def noted(summed: SummedBlock) -> SummedBlock:
            documents.add(summed.block)
            totals[:] += summed.totals
            return summed

        with Scratch(self.sources.run.temp_dir) as store:
            for rows in embedder.means(map(noted, scan(self.sources, embedder.sum_block))):
                empty += len(rows) - int(np.count_nonzero(rows.any(axis=1)))
                store.write(rows)
            matrix = StoredArray(store, np.dtype(np.float32), (embedder.dim,))
            size, (tokens, unknown, _) = matrix.shape[0], totals
            log.info(f"embedded {size:,} documents; {unknown / tokens:.1%} of {tokens:,} tokens are unknown")
            warn_of_unknown_tokens(label, totals)
            if empty:
                log.warning(
                    f"{label}: no known word in {empty:,} of {size:,} documents, whose vectors are zeros"
                )
            meta = {CHECKSUM_KEY: documents.checksum, VECTORS_KEY: embedder.checksum(self.text)}
            yield StoredRows(matrix, documents.ids(), meta)


class Hit(NamedTuple):
    """A document that was found. Its `id` is its number, counted from 1, unless it was given one."""

    id: str
    score: float
    text: str


class DocumentSearcher:
    """Answers queries about one corpus. `saved` are its documents' vectors, if they were made before."""

    def __init__(self, corpus: EmbeddedCorpus, tokenizer: Tokenizer, saved: WordVectors | None) -> None:
        self._embedder, self._tokenizer, self._documents = corpus.embedder, tokenizer, corpus.documents
        if saved is None:
            with corpus.stored() as stored:
                rows = stored.whole()
        else:
            rows = saved
            for block in corpus.sources.blocks():
                corpus.documents.add(block)
        self._ids = corpus.documents.ids() or rows.words
        self._candidates = Candidates(rows, None, corpus.sources.run.threads)
        parts = row_ranges(*rows.stored.shape)
        self._with_words = np.flatnonzero(np.concatenate([rows.stored[part].any(axis=1) for part in parts]))
        if saved is not None:
            self._check_saved(saved, corpus.sources.label, corpus.text)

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
        remedy = f"give {best}" if found[best] else "try other words"
        return f"does not have {quoted_list(unknown)}; {remedy}"

    def _tokens(self, text: str) -> Tokens:
        data = text.encode(errors="backslashreplace") + b"\n"
        block = Block(data, "the query", 1, row_ends=np.array([data.count(b"\n")]))
        return tokenize_block(block, self._tokenizer)

    def _embed(self, tokens: Tokens) -> Floats:
        (rows,) = self._embedder.means([self._embedder.sum_block(tokens)])
        unit: Floats = unit_rows(rows)[0]
        return unit

    def _check_saved(self, saved: WordVectors, corpus: str, text: TextOptions) -> None:
        """Refuse saved document vectors that came from another text or from other word vectors."""
        documents, remedy = self._documents, "run 'wordvec embed' again"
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
            raise WordvecError(f"{saved.name}: was not made from the current text of {corpus}; {remedy}")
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
