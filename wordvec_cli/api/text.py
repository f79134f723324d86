"""Rewrite a corpus as text: tokenised, or with its phrases joined."""

from typing import Literal

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.phrases import PhraseOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.count.phrases import Phrase, join_collocations
from wordvec_cli.formats.tables import open_table
from wordvec_cli.streams import PathLike, choose_format, open_output
from wordvec_cli.text.lines import tokenized_text
from wordvec_cli.text.sources import Corpus, find_sources_for


def tokenize(
    corpus: Corpus, output: PathLike, *, text: TextOptions | None = None, run: RunOptions | None = None
) -> None:
    """Write the tokens that the trainers would see, with a line for each line of the corpus."""
    text = TextOptions.given(text).resolved()
    choose_format(output, None, {}, "text")
    pieces = tokenized_text(find_sources_for(corpus, text, {"-o": output}), text, RunOptions.given(run))
    with open_output(output) as stream:
        stream.writelines(pieces)


def join_phrases(
    corpus: Corpus,
    output: PathLike,
    *,
    listing: PathLike | None = None,
    options: PhraseOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
    format: Literal["tsv", "csv"] | None = None,
) -> list[Phrase]:
    """Write the tokenised corpus with its collocations joined, and return those, best first in each pass.

    `listing` names a file for them, as lines of phrase, count and score, in `format`.
    """
    options, run = PhraseOptions.given(options), RunOptions.given(run)
    text = TextOptions.given(text).resolved()
    if format not in (None, "tsv", "csv") or (format and listing is None):
        raise OptionError("--format must be tsv or csv, and is that of --list FILE")
    if text.delimiter and text.delimiter in options.delimiter:
        raise OptionError("--delimiter holds the --token-delimiter, so phrases would fall apart; change it")
    sources = find_sources_for(corpus, text, {"-o": output, "--list": listing})
    choose_format(output, None, {}, "text")
    with join_collocations(sources, options, text, run) as (phrases, pieces), open_output(output) as stream:
        stream.writelines(pieces)
        stream.flush()
        if listing is not None:
            with open_table(listing, format) as table:
                table.write((one.text, str(one.occurrences), f"{one.score:.6g}") for one in phrases)
    return phrases
