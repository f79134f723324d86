"""Count words and co-occurrences. Kernels load only once counting starts."""

from wordvec_cli.backends.choice import cpu_backend
from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.counting import CooccurOptions, VocabOptions
from wordvec_cli.core.options.run import ClusterOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.count.cooccurrences import CooccurJob
from wordvec_cli.formats.cooccurrences import wants_tsv
from wordvec_cli.formats.meta import meta_path
from wordvec_cli.formats.vocabulary import read_vocabulary, read_vocabulary_meta, write_vocabulary
from wordvec_cli.streams import STANDARD, PathLike, check_output
from wordvec_cli.text.sources import Corpus, find_sources


def load_vocabulary(path: PathLike, text: TextOptions | None = None) -> tuple[Vocabulary, TextOptions]:
    """Read a vocabulary, and complete `text` with the tokeniser that its `.meta.json` records."""
    text = TextOptions.given(text).inherit(read_vocabulary_meta(path).get("tokenizer"), meta_path(path))
    return read_vocabulary(path), text


def count_words(
    corpus: Corpus,
    output: PathLike | None = None,
    *,
    options: VocabOptions | None = None,
    text: TextOptions | None = None,
    run: ClusterOptions | None = None,
) -> Vocabulary:
    """Build a corpus's vocabulary, the most frequent word first, and write it to `output` if given."""
    text = TextOptions.given(text).resolved()
    if output is not None:
        check_output(output)
    sources = find_sources(corpus)
    backend = cpu_backend(ClusterOptions.given(run))
    vocabulary, tokens, distinct = backend.count_words(sources, VocabOptions.given(options), text)
    if output is not None:
        write_vocabulary(output, vocabulary, text.settings())
    log.info(
        f"{tokens:,} tokens, {distinct:,} distinct; kept {len(vocabulary):,} words, "
        f"which cover {vocabulary.counts.sum() / tokens:.1%} of the text"
    )
    return vocabulary


def count_cooccurrences(
    corpus: Corpus,
    vocabulary_path: PathLike,
    output: PathLike,
    *,
    options: CooccurOptions | None = None,
    text: TextOptions | None = None,
    run: ClusterOptions | None = None,
) -> int:
    """Write how often the vocabulary's words occur near each other, and return the number of cells."""
    options, run = CooccurOptions.given(options), ClusterOptions.given(run)
    check_output(output, binary=not wants_tsv(output, options))
    if STANDARD in find_sources(corpus).files and vocabulary_path == STANDARD:
        raise OptionError("the corpus and --vocab cannot both be standard input")
    vocabulary, text = load_vocabulary(vocabulary_path, text)
    tokens, cells = cpu_backend(run).write_cooccurrences(
        CooccurJob(corpus, vocabulary, text, options, output)
    )
    log.info(f"{tokens:,} tokens, {len(vocabulary):,} words, {cells:,} cells")
    return cells
