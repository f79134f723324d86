"""The commands that measure and remove bias."""

from typing import Any

import click

from wordvec_cli import api
from wordvec_cli.cli.building import flag, options, output_option, subcommand, table_options
from wordvec_cli.core.options.fairness import BiasOptions, DebiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions


@subcommand(
    "wordvec bias vectors.txt --after fair.txt --axis gender --axis race -o report.html",
    "wordvec bias vectors.bin --axis religion --weat flowers --json",
    "wordvec bias vectors.bin --groups regions.csv --keep places.txt --scores census.csv",
)
@click.argument("vectors")
@flag("--after VECTORS", "The same vectors debiased, to show side by side.")
@options("options", BiasOptions)
@flag(
    "--weat NAME|FILE",
    "A further association test: a built-in one, such as flowers, or four lines of 'Name: words', "
    "targets first. May be repeated.",
    multiple=True,
)
@flag("--plot FILE", "Draw the leans and the clusters, as PNG or SVG.")
@table_options("html")
@options("read", ReadOptions)
def bias(**arguments: Any) -> None:
    """Measure the social bias in vectors: by default gender bias.

    Reports the most leaning words, DirectBias, WEAT, probes that try to recover each word's lean, and how
    well the vectors predict scores from outside. The direction and the labels always come from VECTORS.
    With -o FILE.html it writes a page that opens with a verdict in plain words.
    """
    api.measure_bias(**arguments)


@subcommand(
    "wordvec debias vectors.txt -o fair.txt",
    "wordvec debias vectors.bin --method transport --axis gender --axis race -o fair.bin",
    "wordvec debias vectors.bin --groups regions.csv --keep places.txt -o fair.bin",
)
@click.argument("vectors")
@output_option
@options("options", DebiasOptions)
@options("write", WriteOptions)
@options("read", ReadOptions)
def debias(**arguments: Any) -> None:
    """Remove a bias from vectors: by default gender bias, with the lists of Bolukbasi et al.

    Every word is debiased but those of the pairs and the keep-lists. The words keep their order and get
    length 1. To see what is left, run: wordvec bias VECTORS --after OUTPUT
    """
    api.debias(**arguments)
