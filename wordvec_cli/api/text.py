"""Prepare a corpus: tokenise it, join its phrases, and count its words and co-occurrences."""

import dataclasses
from typing import Literal

from wordvec_cli.backends import cluster_backend
from wordvec_cli.core.messages import OptionError, log
from wordvec_cli.core.options.corpus import (
    ClusterOptions,
    CooccurOptions,
    PhraseOptions,
    RunOptions,
    TextOptions,
    VocabOptions,
)
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.count import cooccurrences
from wordvec_cli.count.phrases import Phrase, join_collocations
from wordvec_cli.formats.cooccurrences import CooccurJob, cooccurrence_format
from wordvec_cli.formats.tables import open_table
from wordvec_cli.formats.vocabulary import (
    VocabularySource,
    read_vocabulary,
    read_vocabulary_meta,
    write_vocabulary,
)
from wordvec_cli.streams import PathLike, check_output, choose_format, is_path, meta_path, open_output
from wordvec_cli.text import scanning
from wordvec_cli.text.scanning import tokenized_text
from wordvec_cli.text.sources import Corpus, find_sources_for


def tokenize(
    corpus: Corpus, output: PathLike, *, text: TextOptions = TextOptions(), run: RunOptions = RunOptions()
) -> None:
    """Write the tokens that the trainers would see, with a line for each line of the corpus."""
    choose_format(output, None, {}, "text")
    pieces = tokenized_text(find_sources_for(corpus, text.resolved(), run, {"-o": output}))
    with open_output(output) as stream:
        stream.writelines(pieces)


def join_phrases(
    corpus: Corpus,
    output: PathLike,
    *,
    listing: PathLike | None = None,
    options: PhraseOptions = PhraseOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
    format: Literal["tsv", "csv"] | None = None,
) -> list[Phrase]:
    """Write the tokenised corpus with its collocations joined, and return those, best first in each pass.

    `listing` names a file for them, as lines of phrase, count and score, in `format`.
    """
    text = text.resolved()
    if format not in (None, "tsv", "csv") or (format and listing is None):
        raise OptionError("--format must be tsv or csv, and applies only to --list FILE")
    if text.delimiter and text.delimiter in options.delimiter:
        raise OptionError("--delimiter contains the --token-delimiter, which would split phrases; change it")
    sources = find_sources_for(corpus, text, run, {"-o": output, "--list": listing})
    choose_format(output, None, {}, "text")
    with join_collocations(sources, options) as (phrases, pieces), open_output(output) as stream:
        stream.writelines(pieces)
        stream.flush()
        if listing is not None:
            with open_table(listing, format) as table:
                table.write((one.text, str(one.occurrences), f"{one.score:.6g}") for one in phrases)
    return phrases


def load_vocabulary(
    path: VocabularySource, text: TextOptions = TextOptions()
) -> tuple[Vocabulary, TextOptions]:
    """Read a vocabulary, and complete `text` with the tokeniser that it records.

    In place of a file, it takes a `Vocabulary`, `{word: count}`, pairs of word and count, or words alone.
    """
    if is_path(path):
        recorded = read_vocabulary_meta(path).get("tokenizer")
        text = text.inherit(recorded, meta_path(path))
        return dataclasses.replace(read_vocabulary(path), tokenizer=recorded), text
    vocabulary = read_vocabulary(path)
    return vocabulary, text.preferred_to(vocabulary.tokenizer)


def warn_if_swapped_otherwise(vocabulary: Vocabulary, text: TextOptions) -> None:
    """Warn if the vocabulary was counted with `--swap` and this step has none, since it is not inherited."""
    if (swap := (vocabulary.tokenizer or {}).get("swap")) is not None and text.swap is None:
        log.warning(f"the vocabulary was counted with --swap {swap}; to swap in this step too, give it again")


def count_words(
    corpus: Corpus,
    output: PathLike | None = None,
    *,
    options: VocabOptions = VocabOptions(),
    text: TextOptions = TextOptions(),
    run: ClusterOptions = ClusterOptions(),
    format: Literal["text", "csv"] | None = None,
) -> Vocabulary:
    """Build a corpus's vocabulary, the most frequent word first, and write it to `output` if given."""
    text = text.resolved()
    count = (cluster_backend(run) or scanning).count_words
    if format not in (None, "text", "csv"):
        raise OptionError("--format must be one of text, csv")
    sources = find_sources_for(corpus, text, run, {"-o": output})
    as_csv = output is not None and choose_format(output, format, {".csv": "csv"}, "text") == "csv"
    vocabulary, tokens, distinct = count(sources, options)
    if output is not None:
        write_vocabulary(output, vocabulary, text.settings(), as_csv=as_csv)
    log.info(
        f"{tokens:,} tokens, {distinct:,} distinct; kept {len(vocabulary):,} words, "
        f"which cover {vocabulary.counts.sum() / tokens:.1%} of the text"
    )
    return dataclasses.replace(vocabulary, tokenizer=text.settings())


def count_cooccurrences(
    corpus: Corpus,
    vocabulary_path: VocabularySource,
    output: PathLike,
    *,
    options: CooccurOptions = CooccurOptions(),
    text: TextOptions = TextOptions(),
    run: ClusterOptions = ClusterOptions(),
) -> int:
    """Write how often the vocabulary's words occur near each other, and return the number of cells."""
    check_output(output, binary=cooccurrence_format(output, options) == "binary")
    sources = find_sources_for(corpus, text, run, {"-o": output}, vocabulary_path)
    vocabulary, text = load_vocabulary(vocabulary_path, text)
    check_output(output, inputs=text.files)
    warn_if_swapped_otherwise(vocabulary, text)
    write = (cluster_backend(run) or cooccurrences).write_cooccurrences
    tokens, cells = write(sources.read_as(text), CooccurJob(vocabulary, text, options), output)
    log.info(f"{tokens:,} tokens, {len(vocabulary):,} words, {cells:,} cells")
    return cells
