"""`wordvec align`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions


@subcommand(
    "align",
    "wordvec align last-year.bin this-year.bin -o aligned.bin",
    "wordvec align french.vec english.vec --pairs fr-en.txt -o french-in-english.safetensors",
)
@click.argument("source")
@click.argument("target")
@output_option
@click.option(
    "--pairs",
    metavar="FILE",
    help="A dictionary: a source word and a target word a line.  [default: the shared words]",
)
@options("write", WriteOptions)
@options("read", ReadOptions)
@options("run", ThreadOptions)
def command(**arguments: Any) -> None:
    """Rotate the vectors of SOURCE into the space of TARGET. No cosine within SOURCE changes.

    It reports the precision at 1: how often a word that was held out lands nearest to its partner.
    """
    from wordvec_cli.api.alignment import align_vectors

    align_vectors(**arguments)
