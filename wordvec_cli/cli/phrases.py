"""`wordvec phrases`."""

from dataclasses import replace
from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.phrases import PhraseOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions

# Here `--delimiter` joins the words of a phrase, so the one that splits tokens has another name.
_SPLITTING = "Split at this character alone, as --delimiter does in other commands."
_TEXT_FLAGS = [
    replace(spec, name="token_delimiter", help=_SPLITTING) if spec.name == "delimiter" else spec
    for spec in TextOptions.specs()
]


@subcommand("phrases", "wordvec phrases corpus.txt --tokenizer words --lowercase --passes 2 -o phrased.txt")
@click.argument("corpus", nargs=-1, required=True)
@output_option
@click.option("--list", "listing", metavar="FILE", help="Also write each phrase with its count and score.")
@click.option(
    "--format",
    type=click.Choice(["tsv", "csv"]),
    help="The format of --list. csv is safe to open in a spreadsheet.  [default: by suffix, else tsv]",
)
@options("options", PhraseOptions)
@options("text", TextOptions, flags=_TEXT_FLAGS)
@options("run", RunOptions)
def command(**arguments: Any) -> None:
    """Join collocations, such as new_york, and write the tokenised text, a line for a line.

    Pairs join from the left and never across a line end. A joined pair can join again in the next pass.
    """
    from wordvec_cli.api.text import join_phrases

    join_phrases(**arguments)
