"""Build a search index: read the documents once, train vectors for their stems, and write the postings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import Stemmer
from scipy.sparse import csr_array

from wordvec_cli.core.arrays import AnyArray, Floats, Int32s, Int64s, row_ranges, unit_rows
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted
from wordvec_cli.core.options.corpus import TextOptions, VocabOptions
from wordvec_cli.core.options.documents import IndexOptions
from wordvec_cli.core.spelling import fold
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.vocabulary import Vocabulary, estimated_counts, smooth_inverse_frequency
from wordvec_cli.documents.collection import Documents
from wordvec_cli.documents.embedding import document_ids
from wordvec_cli.documents.index import inverse_document_frequency, stems
from wordvec_cli.documents.learning import document_options, prose_options, train_on_documents
from wordvec_cli.formats.index import UNIT_LENGTH, Strings, write_index
from wordvec_cli.formats.tensors import Sliceable
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import PathLike, Scratch
from wordvec_cli.streams.temporary import StoredArray
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import Tokens, WordCounter, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, TokenIds, read_ids

_SEGMENTERS = {"japanese": "ja", "ja": "ja", "chinese": "zh", "zh": "zh"}
_TOKENS_TO_TRAIN = 6_000_000  # Fewer than for labels, because BM25 does most of the work here.
_WORDS_BEYOND_COLLECTION = 100_000  # So many of the given vectors' first words can be asked for.


def index_documents(
    sources: Sources, output: PathLike, vectors: WordVectors | None, options: IndexOptions
) -> int:
    """Write the index, and return the number of documents."""
    (stemmer, text), run = _language(options.language, sources.text), sources.run
    with Scratch(run.temp_dir) as texts, Scratch(run.temp_dir) as ids, Scratch(run.temp_dir) as rows:
        documents = Documents(options.id or text.group_by, texts, list(dict.fromkeys(options.show or ())))
        sources = documents.reading(sources.read_as(_prose(text, vectors)), options.per_file)
        text = _prose(text, vectors, sources.sample)
        corpus, stops, forms = _read_terms(sources.read_as(text), documents, ids, stemmer)
        arrays, terms = documents.packed() | forms, corpus.vocabulary.words
        holders = np.zeros(len(terms), np.int64)
        for _, counts in _term_counts(corpus, stops):
            holders += np.bincount(counts.indices, minlength=len(terms))
        if vectors is None:
            epochs = document_options(corpus.tokens, _TOKENS_TO_TRAIN).epochs
            table = train_on_documents(corpus, run, None, epochs=epochs).matrix
            weights = inverse_document_frequency(holders[: len(table)], len(documents))
        else:
            terms, table, weights = _given_vectors(vectors, terms, stemmer, text)
        table = _weighted(table, weights, corpus.occurrences)
        beyond = (0, len(terms) - len(holders))
        arrays |= _invert(corpus, stops, np.pad(holders, beyond), table, rows)
        arrays |= Strings().extend(terms).arrays("terms") | {
            "alphabetical": np.array(sorted(range(len(terms)), key=terms.__getitem__), np.int32),
            "term_counts": np.pad(corpus.occurrences, beyond),
            "term_vectors": table.astype(np.float16),
            "lengths": (np.diff(stops) - 1).astype(np.int32),
            "vectors": StoredArray(rows, np.dtype(np.int8), table.shape[1:]),
            "texts": StoredArray(texts, np.dtype(np.uint8)),
        }
        meta = {"documents": len(documents), "terms": len(terms), "dim": table.shape[1], "stemmer": stemmer}
        settings = replace(text, user_dict=None).settings()
        write_index(output, arrays, meta | {"columns": documents.shown, "tokenizer": settings})
    how = f"--tokenizer {text.tokenizer}, " + (f"{stemmer} stems" if stemmer else "no stems")
    empty = np.count_nonzero(np.diff(stops) == 1)
    log.info(f"indexed {len(documents):,} documents ({empty:,} with no word); {how}")
    return len(documents)


def _language(language: str | None, text: TextOptions) -> tuple[str | None, TextOptions]:
    """The name of the stemmer, and `text` with the segmenter that the language needs."""
    name = (language or ("none" if text.delimiter else "english")).lower()
    if name in _SEGMENTERS:  # Such texts often have English words in them.
        return "english", replace(text, tokenizer=text.tokenizer or _SEGMENTERS[name])  # type: ignore[arg-type]
    try:
        stems([], stemmer := None if name == "none" else name)
    except (KeyError, UnicodeError):
        known = ", ".join(sorted(["chinese", "japanese", *Stemmer.algorithms()]))
        raise OptionError(f"--language must be none, or one of {known}; not {quoted(language)}") from None
    return stemmer, text


def _prose(text: TextOptions, vectors: WordVectors | None, sample: bytes = b"") -> TextOptions:
    """As `prose_options`, but a search ignores case, widths and inflections unless it is told otherwise."""
    prose = prose_options(replace(text, lowercase=text.lowercase is not False), vectors, sample)
    if prose.tokenizer in ("ja", "zh") and vectors is None:
        forms = prose.tokenizer == "ja" and text.dictionary_forms is not False
        return replace(prose, normalize="nfkc", dictionary_forms=forms)
    return prose


def _read_terms(
    sources: Sources, documents: Documents, store: Scratch, stemmer: str | None
) -> tuple[TokenIds, Int64s, dict[str, Sliceable]]:
    """Read the corpus as ids of stems, with LINE_END after each document.

    Also return where each document stops, and the index's arrays for the rare forms.
    """
    counter, stops = WordCounter(), [np.zeros(1, np.int64)]

    def encode(tokens: Tokens) -> tuple[Block, Int32s]:
        return tokens.block, counter.count(tokens)[document_ids(tokens)]

    for block, ids in scan(sources, encode):
        documents.add(block)
        stops.append(np.flatnonzero(ids == LINE_END) + 1 + store.write(ids) // ID_BYTES)
    words, word_ids = counter.table.most_frequent(VocabOptions(min_count=1), sources.label)
    numbers: dict[str, int] = {}
    stem_of = [numbers.setdefault(stem, len(numbers)) for stem in stems(words.words, stemmer)]
    counts = np.bincount(stem_of, words.counts).astype(np.int64)
    order = np.argsort(-counts, kind="stable")
    new_ids = np.full(len(counter.table) + 1, LINE_END, np.int32)
    new_ids[word_ids] = np.argsort(order)[stem_of]
    is_rare, rare, places = np.zeros(len(new_ids), bool), Strings(), []
    is_rare[word_ids] = (words.counts == 1) & (counts[stem_of] > 1)
    for start in range(0, store.size // ID_BYTES, IDS_AT_ONCE):
        ids = read_ids(store, start, IDS_AT_ONCE)
        rare.extend(counter.table.words(ids[is_rare[ids]]))
        places.append(start + np.flatnonzero(is_rare[ids]))
        store.write(new_ids[ids], start * ID_BYTES)
    ends = np.concatenate(stops)
    forms = rare.arrays("forms") | {"form_documents": ends.searchsorted(np.concatenate(places), "right") - 1}
    terms = Vocabulary(np.array(list(numbers), object)[order].tolist(), counts[order])
    return TokenIds(terms, store, terms.counts, sources.label), ends, forms


def _term_counts(corpus: TokenIds, stops: Int64s) -> Iterator[tuple[int, csr_array]]:
    """Yield matrices of counts, with a row for each document, each with the number of its first document."""
    edges = np.searchsorted(stops, np.arange(0, stops[-1], IDS_AT_ONCE))
    for first, last in pairwise(np.unique([*edges, len(stops) - 1]).tolist()):
        ids = read_ids(corpus.store, stops[first], stops[last] - stops[first])
        ids = ids[ids != LINE_END]
        starts = stops[first : last + 1] - stops[first] - np.arange(last - first + 1)
        shape = last - first, len(corpus.vocabulary)
        counts = csr_array((np.ones(len(ids), np.float32), ids, starts), shape)
        counts.sum_duplicates()
        yield first, counts


def _given_vectors(
    vectors: WordVectors, terms: list[str], stemmer: str | None, text: TextOptions
) -> tuple[list[str], Floats, AnyArray]:
    """Return `terms` plus other stems in `vectors`, each stem's mean word vector, and its weight."""
    numbers, settings = {term: number for number, term in enumerate(terms)}, text.settings()
    spelled = stems([fold(word, settings) for word in vectors.words], stemmer)
    for term in spelled[:_WORDS_BEYOND_COLLECTION]:
        numbers.setdefault(term, len(numbers))
    rows = np.array([numbers.get(term, -1) for term in spelled])
    if not ((rows >= 0) & (rows < len(terms))).any():
        raise WordvecError(
            f"{vectors.name}: has none of the corpus's words; leave out --vectors to train some"
        )
    used = np.flatnonzero(rows >= 0)
    counts = np.maximum(estimated_counts(vectors)[used], 1)
    totals = np.bincount(rows[used], counts, len(numbers))
    shares = (counts / totals[rows[used]]).astype(np.float32)
    table = csr_array((shares, (rows[used], used)), (len(numbers), len(vectors))) @ vectors.matrix
    if not np.isfinite(table).all():
        raise WordvecError(f"{vectors.name}: has values that are not finite; get a whole copy")
    return list(numbers), table, smooth_inverse_frequency(totals) * (totals > 0)


def _weighted(table: Floats, weights: AnyArray, counts: Int64s) -> Floats:
    """Centre the terms' vectors on the collection, weigh them, and round them as the index stores them."""
    size = min(len(table), len(counts))
    shares = (weights[:size] * counts[:size]).astype(np.float32)
    table /= max(table.max(), -table.min()) or 1
    table -= np.einsum("i,ij->j", shares / shares.sum(), table[:size])
    table *= weights[:, None]
    for part in row_ranges(*table.shape):
        table[part] = table[part].astype(np.float16)
    return table


def _invert(
    corpus: TokenIds, stops: Int64s, holders: Int64s, table: Floats, rows: Scratch
) -> dict[str, Sliceable]:
    """Return the postings, and write the documents' vectors to `rows`."""
    starts = np.append(0, holders.cumsum())
    postings, frequencies = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint8)
    cursors = starts[: len(corpus.vocabulary)].copy()
    for first, counts in _term_counts(corpus, stops):
        by_term = counts.tocsc()
        sizes = np.diff(by_term.indptr)
        places = np.repeat(cursors - by_term.indptr[:-1], sizes) + np.arange(by_term.nnz)
        postings[places], frequencies[places] = by_term.indices + first, by_term.data.clip(max=255)
        cursors += sizes
        counts.data = 1 + np.log(counts.data)
        counts.resize(counts.shape[0], len(table))
        for part in row_ranges(counts.shape[0], table.shape[1]):
            rows.write(np.rint(unit_rows(counts[part] @ table) * UNIT_LENGTH).astype(np.int8))
    return {"postings_stops": starts, "postings": postings, "frequencies": frequencies}
