"""`wordvec index`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.documents import IndexOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand(
    "index",
    "wordvec index speeches/ -o speeches.index",
    "wordvec index articles.csv --field title --field body --id slug --show title -o articles.index",
)
@click.argument("corpus", nargs=-1, required=True)
@output_option
@click.option(
    "--vectors", metavar="FILE", help="Use these word vectors.  [default: train some on the corpus]"
)
@options("options", IndexOptions)
@options("text", TextOptions, unused=("swap", "swap_seed"))
@options("run", RunOptions)
def command(**arguments: Any) -> None:
    """Build an index of documents for 'wordvec search'. It needs neither the corpus nor the vectors again.

    A document is a line of a file, a row of a table, or a file in a folder. The text is taken for raw prose:
    its words are put in lower case and stemmed, and Japanese and Chinese are segmented.
    """
    from wordvec_cli.api.documents import build_index

    build_index(**arguments)
