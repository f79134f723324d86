"""Vectors for documents."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wordvec_cli.api.vector_files import as_vectors, check_vector_output, vector_inputs
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.documents import DocumentOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.formats.vectors.stored_rows import StoredRows, write_stored_rows
from wordvec_cli.streams import PathLike, Scratch, check_one_standard_input
from wordvec_cli.text.document_vectors import Embedder, SummedBlock
from wordvec_cli.text.documents import Documents
from wordvec_cli.text.scanning import scan
from wordvec_cli.text.sources import Corpus, Sources, find_sources

CHECKSUM_KEY = "documents_crc32"

_SPLITTING = ("tokenizer", "delimiter", "dictionary_forms", "user_dict")
_SPELLING = ("lowercase", "normalize")


def embed_documents(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    *,
    options: DocumentOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> Vectors:
    """A vector for each line, row of a table or list of tokens, in order. The `words` are numbers or ids."""
    options, run, sources = DocumentOptions.given(options), RunOptions.given(run), find_sources(corpus)
    embedder, text = load_embedder(vectors, sources, TextOptions.given(text), run)
    with stored_vectors(embedder, sources, Documents(), options, text, run) as stored:
        return Vectors.of(stored.whole())


def write_document_vectors(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    output: PathLike,
    *,
    options: DocumentOptions | None = None,
    text: TextOptions | None = None,
    write: WriteOptions | None = None,
    run: RunOptions | None = None,
) -> int:
    """Write what `embed_documents` would give, without holding it. Returns the number of documents."""
    options, run, sources = DocumentOptions.given(options), RunOptions.given(run), find_sources(corpus)
    text, write = TextOptions.given(text), WriteOptions.given(write)
    check_vector_output(output, write, inputs=[*vector_inputs(vectors), *sources.given, *text.files])
    embedder, text = load_embedder(vectors, sources, text, run)
    with stored_vectors(embedder, sources, Documents(), options, text, run) as stored:
        write_stored_rows(stored, output, write, thread_count(run.threads))
        return len(stored)


def load_embedder(
    vectors: Vectors | PathLike, sources: Sources, text: TextOptions, run: RunOptions
) -> tuple[Embedder, TextOptions]:
    """The embedder, and `text` completed by the tokeniser that made the vectors."""
    check_one_standard_input(vectors, *sources.files, *text.files)
    loaded = load_for_documents(vectors, run)
    recorded = loaded.meta.get("tokenizer")
    if isinstance(recorded, dict):
        # Unlike a trainer, this may be told otherwise: vectors made from cleaned text often meet raw prose.
        asked = {
            name: getattr(text, name) for name in _SPLITTING + _SPELLING if getattr(text, name) is not None
        }
        if any(
            asked.get(name, recorded.get(name)) != recorded.get(name) for name in ("tokenizer", "delimiter")
        ):
            recorded = {name: value for name, value in recorded.items() if name not in _SPLITTING}
        recorded = recorded | asked
    return Embedder(loaded), text.inherit(recorded, loaded.name)


def load_for_documents(vectors: Vectors | PathLike, run: RunOptions) -> Vectors:
    """As UTF-8, since `--encoding` and `--errors` belong to the corpus here."""
    try:
        return as_vectors(vectors, None, threads=run.threads)
    except WordvecError as error:
        if "--encoding" not in str(error) and "--errors" not in str(error):
            raise
        raise WordvecError(f"{error} to 'wordvec convert' first; here they apply to the corpus") from error


@contextmanager
def stored_vectors(
    embedder: Embedder,
    sources: Sources,
    documents: Documents,
    options: DocumentOptions,
    text: TextOptions,
    run: RunOptions,
) -> Iterator[StoredRows]:
    """Read the corpus once, into `documents` and a temporary file of its vectors."""
    tokens = unknown = empty = 0

    def summed_blocks() -> Iterator[SummedBlock]:
        nonlocal tokens, unknown
        for summed in scan(sources, text, thread_count(run.threads), embedder.sum_block, options.id):
            documents.add(summed.block)
            tokens, unknown = tokens + summed.tokens, unknown + summed.unknown_tokens
            yield summed

    with Scratch(run.temp_dir) as store:
        for rows in embedder.means(summed_blocks()):
            empty += len(rows) - int(np.count_nonzero(rows.any(axis=1)))
            store.write(rows)
        stored = StoredRows(store, embedder.dim, documents.keys(), {CHECKSUM_KEY: documents.checksum})
        log.info(
            f"embedded {len(stored):,} documents; {unknown / tokens:.1%} of {tokens:,} tokens are unknown"
        )
        if 2 * unknown > tokens:
            log.warning(f"{sources.label}: most tokens are unknown; check --tokenizer and --lowercase")
        if empty:
            log.warning(
                f"{sources.label}: no known word in {empty:,} of {len(stored):,} documents, "
                "whose vectors are zeros"
            )
        yield stored
