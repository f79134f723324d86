"""`wordvec phrases`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.phrases import PhraseOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand("phrases", "wordvec phrases corpus.txt --tokenizer words --lowercase --passes 2 -o phrased.txt")
@click.argument("corpus", nargs=-1, required=True)
@output_option
@click.option("--list", "listing", metavar="FILE", help="Also write each phrase with its count and score.")
@options("phrases", PhraseOptions)
@options("text", TextOptions)
@options("run", RunOptions)
def command(
    corpus: tuple[str, ...],
    output: str,
    listing: str | None,
    phrases: PhraseOptions,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Join collocations, such as new_york, and write the tokenised text, a line for a line.

    Pairs join from the left and never across a line end. A joined pair can join again in the next pass.
    """
    from wordvec_cli.api.text import join_phrases

    join_phrases(corpus, output, listing=listing, options=phrases, text=text, run=run)
