"""Rewrite a corpus as text: tokenised, or with its phrases joined."""

import os

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.phrases import PhraseOptions
from wordvec_cli.core.options.run import RunOptions, ThreadOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.count.phrases import Phrase, join_collocations
from wordvec_cli.streams import PathLike, check_output, open_output
from wordvec_cli.text.lines import tokenized_text
from wordvec_cli.text.sources import Corpus


def tokenize(
    corpus: Corpus, output: PathLike, *, text: TextOptions | None = None, run: ThreadOptions | None = None
) -> None:
    """Write the tokens that the trainers would see, with a line for each line of the corpus."""
    pieces = tokenized_text(corpus, TextOptions.given(text), ThreadOptions.given(run).threads)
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
) -> list[Phrase]:
    """Write the tokenised corpus with its collocations joined, and return those, best first in each pass.

    `listing` names a file for them, as lines of phrase, count and score.
    """
    check_output(output)
    if listing is not None:
        check_output(listing)
        if os.path.realpath(listing) == os.path.realpath(output):
            raise OptionError("--list and -o name the same output; give each its own")
    settings = PhraseOptions.given(options), TextOptions.given(text), RunOptions.given(run)
    with join_collocations(corpus, *settings) as joined, open_output(output) as stream:
        stream.writelines(joined.text)
        stream.flush()
        if listing is not None:
            with open_output(listing) as table:
                table.writelines("{}\t{}\t{:.6g}\n".format(*phrase).encode() for phrase in joined.phrases)
    return joined.phrases
