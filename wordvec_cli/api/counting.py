"""Count words and co-occurrences. Kernels load only once counting starts."""

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.counting import CooccurOptions, VocabOptions
from wordvec_cli.core.options.run import RunOptions, ThreadOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.cooccurrences import create_cooccurrences, wants_tsv
from wordvec_cli.formats.meta import meta_path
from wordvec_cli.formats.vocabulary import read_vocabulary, read_vocabulary_meta, write_vocabulary
from wordvec_cli.streams import STANDARD, PathLike, check_output
from wordvec_cli.text.sources import Corpus, find_sources


def load_vocabulary(path: PathLike, text: TextOptions | None = None) -> tuple[Vocabulary, TextOptions]:
    """Read a vocabulary, and complete `text` with the tokeniser that its `.meta.json` records."""
    text = (text or TextOptions()).inherit(read_vocabulary_meta(path).get("tokenizer"), meta_path(path))
    return read_vocabulary(path), text


def count_words(
    corpus: Corpus,
    output: PathLike | None = None,
    *,
    options: VocabOptions | None = None,
    text: TextOptions | None = None,
    run: ThreadOptions | None = None,
) -> Vocabulary:
    """Build a corpus's vocabulary, the most frequent word first, and write it to `output` if given."""
    text = (text or TextOptions()).resolved()
    if output is not None:
        check_output(output)
    sources = find_sources(corpus)

    from wordvec_cli.text.scanning import Tally, scan

    tally = Tally()
    for _ in scan(sources, text, thread_count((run or ThreadOptions()).threads), tally.count):
        pass
    vocabulary, _ = tally.table.most_frequent(options or VocabOptions(), sources.label)
    if output is not None:
        write_vocabulary(output, vocabulary, text.settings())
    log.info(
        f"{tally.tokens:,} tokens, {len(tally.table):,} distinct; kept {len(vocabulary):,} words, "
        f"which cover {vocabulary.counts.sum() / tally.tokens:.1%} of the text"
    )
    return vocabulary


def count_cooccurrences(
    corpus: Corpus,
    vocabulary_path: PathLike,
    output: PathLike,
    *,
    options: CooccurOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> int:
    """Write how often the vocabulary's words occur near each other, and return the number of cells."""
    options, run = options or CooccurOptions(), run or RunOptions()
    check_output(output, binary=not wants_tsv(output, options))
    if STANDARD in find_sources(corpus).files and vocabulary_path == STANDARD:
        raise OptionError("the corpus and --vocab cannot both be standard input")
    vocabulary, text = load_vocabulary(vocabulary_path, text)

    from wordvec_cli.learn import cooccur
    from wordvec_cli.text.token_ids import read_token_ids

    with (
        read_token_ids(corpus, vocabulary, text, VocabOptions(), run) as ids,
        create_cooccurrences(output, vocabulary, options, text.settings()) as writer,
    ):
        for encoded in cooccur.count_cooccurrences(ids.store, ids.occurrences, options, run, writer.encode):
            writer.write(encoded)
        if not writer.records:
            raise WordvecError(
                f"{ids.label}: no line has two of the vocabulary's words, and windows stop at line ends; "
                "put a sentence or a paragraph on each line"
            )
    log.info(f"{ids.occurrences.sum():,} tokens, {len(vocabulary):,} words, {writer.records:,} cells")
    return writer.records
