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
from wordvec_cli.documents.embedding import DocumentSearcher, EmbeddedCorpus, Hit
from wordvec_cli.documents.labelling import SwapCheck, SwapChecker, learn, open_labelled, predict
from wordvec_cli.documents.learning import prose_options
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.tables import open_table, table_format
from wordvec_cli.formats.vectors.saving import write_vectors
from wordvec_cli.streams import PathLike, Scratch, check_output
from wordvec_cli.text.sources import Corpus, find_sources_for
from wordvec_cli.text.swapping import swap_partners
from wordvec_cli.text.tokenizers import Tokenizer


def embed_documents(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    *,
    options: DocumentOptions = DocumentOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
) -> Vectors:
    """A vector for each line, row of a table or list of tokens, in order. The `words` are numbers or ids."""
    sources = find_sources_for(corpus, text, run, {}, vectors)
    with EmbeddedCorpus(_load_beside_corpus(vectors, run), sources, options, None).stored() as stored:
        return Vectors.of(stored.whole())


def write_document_vectors(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    output: PathLike,
    *,
    options: DocumentOptions = DocumentOptions(),
    text: TextOptions = TextOptions(),
    write: WriteOptions = WriteOptions(),
    run: RunOptions = RunOptions(),
) -> int:
    """Write what `embed_documents` would give, without holding it. Returns the number of documents."""
    sources = find_sources_for(corpus, text, run, {}, vectors)
    check_vector_output(output, write, inputs=[*vector_inputs(vectors), *sources.given, *text.files])
    with EmbeddedCorpus(_load_beside_corpus(vectors, run), sources, options, None).stored() as stored:
        write_vectors(stored, output, write, thread_count(run.threads))
        return stored.stored.shape[0]


@contextmanager
def document_searcher(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    *,
    embedded: Vectors | PathLike | None = None,
    options: DocumentOptions = DocumentOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
) -> Iterator[DocumentSearcher]:
    """Open a corpus for many queries, in a `with` block, which keeps its text in a temporary file.

    `embedded` are the corpus's document vectors, if they have been made before from these `vectors`.
    """
    sources = find_sources_for(corpus, text, run, {}, vectors, embedded)
    with Scratch(run.temp_dir) as texts:
        documents = EmbeddedCorpus(_load_beside_corpus(vectors, run), sources, options, texts)
        with Tokenizer(documents.text) as tokenizer:
            saved = None if embedded is None else _load_beside_corpus(embedded, run)
            yield DocumentSearcher(documents, tokenizer, saved)


def search_documents(
    vectors: Vectors | PathLike,
    corpus: Corpus,
    query: str,
    *,
    embedded: Vectors | PathLike | None = None,
    options: SearchOptions = SearchOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
) -> list[Hit]:
    """The lines or rows nearest to `query`, as `(id, score, text)` tuples, best first."""
    with document_searcher(vectors, corpus, embedded=embedded, options=options, text=text, run=run) as found:
        return found.search(query, options.count)


def build_index(
    corpus: Corpus,
    output: PathLike,
    *,
    vectors: Vectors | PathLike | None = None,
    options: IndexOptions = IndexOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
) -> int:
    """Write a search index of raw documents, for `Index(path)` to open. Returns the number of documents.

    Word vectors are trained on the corpus, unless `vectors` has some.
    """
    from wordvec_cli.documents.indexing import index_documents

    sources = find_sources_for(corpus, text, run, {"-o": output}, *vector_inputs(vectors))
    check_output(output, binary=True)
    given = None if vectors is None else _load_beside_corpus(vectors, run)
    return index_documents(sources, output, given, options)


def _load_beside_corpus(vectors: Vectors | PathLike, run: RunOptions) -> Vectors:
    """Load vectors as UTF-8, since `--encoding` and `--errors` belong to the corpus here."""
    try:
        return as_vectors(vectors, threads=run.threads)
    except WordvecError as error:
        if "--encoding" not in error.args[0]:
            raise
        fault = error.args[0].rpartition("; ")[0]
        remedy = "make a UTF-8 copy with: wordvec convert FILE --encoding NAME, or --errors replace"
        raise WordvecError(f"{fault}; {remedy}") from None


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
    options: DocumentOptions = DocumentOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
) -> Classification:
    """Learn from the rows that have the field `label`, and label the others. With `model`, label every row.

    `check` names pairs of words, or an axis such as "gender": they are exchanged, and the flips counted.
    """
    if model is not None and any(value is not None for value in (label, vectors, save, text.swap)):
        raise OptionError("--model is already trained; leave out --label, --vectors, --save and --swap")
    format = table_format(output, format)
    named = {"-o": output, "--save": save}
    sources = find_sources_for(corpus, text, run, named, model, check, *vector_inputs(vectors))
    if save is not None:
        check_output(save, binary=True)
    loaded = None if vectors is None else _load_beside_corpus(vectors, run)
    documents, saved = open_labelled(sources, label, options), None
    if model is None:
        text = prose_options(text, loaded, documents.sample)
        documents = replace(documents, opened=list(documents.opened))
    else:
        saved = model if isinstance(model, Classifier) else read_classifier(model)
        text = text.inherit(saved.tokenizer, source_name(model, "model"))
    checker = None if check is None else SwapChecker(swap_partners(replace(text, swap=check), "--check"))
    classifier = saved or learn(documents.read_as(text), loaded)
    if save is not None:
        classifier.save(save)
    batches = predict(documents.read_as(replace(text, swap=None)), classifier, saved is None, checker)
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
