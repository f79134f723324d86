"""`wordvec cooccur`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.counting import CooccurOptions
from wordvec_cli.core.options.run import ClusterOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand("cooccur", "wordvec cooccur corpus.txt --vocab vocab.txt --window 15 -o cooccur.bin")
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--vocab",
    "vocabulary_path",
    required=True,
    metavar="FILE",
    help="The words to count, as `vocab` writes them.",
)
@output_option
@options("options", CooccurOptions)
@options("text", TextOptions)
@options("run", ClusterOptions)
def command(**arguments: Any) -> None:
    """Count how often words occur near each other, for train-glove and train-svd.

    Words outside the vocabulary are dropped before distances are measured, and no window crosses a line end.
    The tokeniser is the one in the vocabulary's .meta.json, if it has one.
    """
    from wordvec_cli.api.counting import count_cooccurrences

    count_cooccurrences(**arguments)
