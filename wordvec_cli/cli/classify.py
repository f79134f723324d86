"""`wordvec classify`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.core.options.documents import DocumentOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand(
    "classify",
    "wordvec classify tickets.csv --field text --label topic --id ticket --save topics.model",
    "wordvec classify new.txt --model topics.model --check gender",
)
@click.argument("corpus", nargs=-1, required=True)
@click.option("--label", metavar="FIELD", help="The field of the labels.  [default: fastText's __label__]")
@click.option("--vectors", metavar="FILE", help="Word vectors to use.  [default: trained on every row]")
@click.option("--save", metavar="MODEL", help="Keep the model in this file.")
@click.option("--model", metavar="MODEL", help="Label every row with a model that --save kept.")
@click.option(
    "--check",
    metavar="PAIRS",
    help="Count the labels that flip when paired words are exchanged: an axis such as gender, or a file.",
)
@table_options()
@options("options", DocumentOptions)
@options("text", TextOptions)
@options("run", RunOptions)
def command(**arguments: Any) -> None:
    """Learn from the rows that have a label, and print a label and its probability for the others.

    Word vectors are trained on every row, so a few labels go far. The cross-validated accuracy is reported
    on standard error, beside that of words alone and of the commonest label. Here the tokeniser's defaults
    are --tokenizer words and --lowercase.
    """
    from wordvec_cli.api.classification import classify

    classify(**arguments)
