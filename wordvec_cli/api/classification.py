"""Labels for documents."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wordvec_cli.api.documents import load_beside_corpus
from wordvec_cli.api.vector_files import vector_inputs
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.documents import DocumentOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.documents.classifier import Classifier, read_classifier
from wordvec_cli.documents.labelling import SwapCheck, SwapChecker, learn, open_labelled, predict
from wordvec_cli.documents.learning import prose_options
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.tables import open_table, table_format
from wordvec_cli.streams import PathLike, check_output
from wordvec_cli.text.sources import Corpus, find_sources_for
from wordvec_cli.text.swapping import swap_partners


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
