"""Jobs on whole documents: their vectors, search and labels."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wordvec_cli.api.vectors import Vectors, as_vectors, check_vector_output, vector_inputs
from wordvec_cli.core.messages import OptionError, WordvecError
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.documents import DocumentOptions, IndexOptions, SearchOptions
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.documents.classifier import Classifier, read_classifier
from wordvec_cli.documents.collection import Documents
from wordvec_cli.documents.embedding import (
    DocumentSearcher,
    Embedder,
    Hit,
    document_text_options,
    embed_corpus,
)
from wordvec_cli.documents.labelling import SwapCheck, SwapChecker, learn, open_labelled, predict
from wordvec_cli.documents.learning import prose_options
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.tables import open_table, table_format
from wordvec_cli.formats.vectors.saving import write_vectors
from wordvec_cli.streams import PathLike, Scratch, check_one_standard_input, check_output
from wordvec_cli.text.sources import Corpus, Sources, find_sources, find_sources_for
from wordvec_cli.text.swapping import swap_partners
from wordvec_cli.text.tokenizers import Tokenizer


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
    embedder, text = _embedder(vectors, sources, TextOptions.given(text), run)
    with embed_corpus(embedder, *_documents(sources, options, text, run), text, run) as stored:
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
    embedder, text = _embedder(vectors, sources, text, run)
    with embed_corpus(embedder, *_documents(sources, options, text, run), text, run) as stored:
        write_vectors(stored, output, write, thread_count(run.threads))
        return stored.stored.shape[0]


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
    """Open a corpus for many queries, in a `with` block, which keeps its text in a temporary file.

    `embedded` are the corpus's document vectors, if they have been made before from these `vectors`.
    """
    options, run, sources = DocumentOptions.given(options), RunOptions.given(run), find_sources(corpus)
    check_one_standard_input(vectors, embedded, *sources.files)
    embedder, text = _embedder(vectors, sources, TextOptions.given(text), run)
    with Scratch(run.temp_dir) as store, Tokenizer(text) as tokenizer:
        sources, documents = _documents(sources, options, text, run, store)
        if embedded is None:
            with embed_corpus(embedder, sources, documents, text, run) as stored:
                rows = Vectors.of(stored.whole())
        else:
            rows = load_beside_corpus(embedded, run)
            for block in sources.blocks(text, run):
                documents.add(block)
        searcher = DocumentSearcher(embedder, tokenizer, documents, rows, run)
        if embedded is not None:
            searcher.check_saved(sources.label, text)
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


def build_index(
    corpus: Corpus,
    output: PathLike,
    *,
    vectors: Vectors | PathLike | None = None,
    options: IndexOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> int:
    """Write a search index of raw documents, for `Index(path)` to open. Returns the number of documents.

    Word vectors are trained on the corpus, unless `vectors` has some.
    """
    from wordvec_cli.documents.indexing import index_documents

    options, text, run = IndexOptions.given(options), TextOptions.given(text), RunOptions.given(run)
    sources = find_sources_for(corpus, text, {"-o": output}, *vector_inputs(vectors))
    check_output(output, binary=True)
    given = None if vectors is None else load_beside_corpus(vectors, run)
    return index_documents(sources, output, given, options, text, run)


def _documents(
    sources: Sources,
    options: DocumentOptions,
    text: TextOptions,
    run: RunOptions,
    store: Scratch | None = None,
) -> tuple[Sources, Documents]:
    documents = Documents(options.id or text.group_by, store)
    return documents.reading(sources, text, run, bool(options.per_file)), documents


def _embedder(
    vectors: Vectors | PathLike, sources: Sources, text: TextOptions, run: RunOptions
) -> tuple[Embedder, TextOptions]:
    check_one_standard_input(vectors, *sources.files, *text.files)
    loaded = load_beside_corpus(vectors, run)
    return Embedder(loaded), document_text_options(text, loaded)


def load_beside_corpus(vectors: Vectors | PathLike, run: RunOptions) -> Vectors:
    """Load vectors as UTF-8, since `--encoding` and `--errors` belong to the corpus here."""
    try:
        return as_vectors(vectors, None, threads=run.threads)
    except WordvecError as error:
        if "--encoding" not in (message := error.args[0]) and "--errors" not in message:
            raise
        raise WordvecError(f"{message} to 'wordvec convert' first; here they apply to the corpus") from None


class LabelledRow(NamedTuple):
    id: str
    label: str
    probability: float


@dataclass(frozen=True)
class Classification:
    """What `classify` found. `rows` is empty if they were written to a table instead."""

    rows: list[LabelledRow]
    model: Classifier
    check: SwapCheck | None

    def as_json(self) -> dict[str, Any]:
        """Return what `--json` writes."""
        check = self.check and self.check._asdict() | {"examples": [f._asdict() for f in self.check.examples]}
        validation, rows = ([one._asdict() for one in some] for some in (self.model.validation, self.rows))
        return {"version": 1, "validation": validation, "check": check, "rows": rows}


def classify(
    corpus: Corpus,
    output: PathLike | None = None,
    *,
    label: str | None = None,
    vectors: Vectors | PathLike | None = None,
    model: Classifier | PathLike | None = None,
    save: PathLike | None = None,
    check: ListSource | None = None,
    format: str | None = None,
    options: DocumentOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> Classification:
    """Learn from the rows that have the field `label`, and label the others. With `model`, label every row.

    `check` names pairs of words, or an axis such as "gender": they are exchanged, and the flips counted.
    """
    options, text, run = DocumentOptions.given(options), TextOptions.given(text), RunOptions.given(run)
    if model is not None and any(value is not None for value in (label, vectors, save, text.swap)):
        raise OptionError("--model is already trained; leave out --label, --vectors, --save and --swap")
    format = table_format(output, format)
    named = {"-o": output, "--save": save}
    sources = find_sources_for(corpus, text, named, model, check, *vector_inputs(vectors))
    if save is not None:
        check_output(save, binary=True)
    loaded = None if vectors is None else load_beside_corpus(vectors, run)
    documents, saved = open_labelled(sources, label, options, text, run), None
    if model is None:
        text = prose_options(text, loaded, documents.sample)
        documents = replace(documents, opened=list(documents.opened))
    else:
        saved = model if isinstance(model, Classifier) else read_classifier(model)
        text = text.inherit(saved.tokenizer, source_name(model, "model"))
    checker = None if check is None else SwapChecker(swap_partners(replace(text, swap=check), "--check"))
    classifier = saved or learn(documents, loaded, text, run)
    if save is not None:
        classifier.save(save)
    batches = predict(documents, classifier, replace(text, swap=None), run, saved is None, checker)
    if output is not None and format != "json":
        with open_table(output, format) as table:
            table.write([LabelledRow._fields])
            for batch in batches:
                table.write(batch)
    # The batches are spent if they were written.
    rows = [LabelledRow(id, name, float(number)) for batch in batches for id, name, number in batch]
    result = Classification(rows, classifier, checker.report() if checker else None)
    if output is not None and format == "json":
        with open_table(output, format) as table:
            table.write_json(result.as_json())
    return result
