"""`wordvec bias`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@subcommand(
    "bias",
    "wordvec bias vectors.txt --after fair.txt --axis gender --axis race -o report.html",
    "wordvec bias vectors.bin --axis religion --weat flowers --json",
    "wordvec bias vectors.bin --groups regions.csv --keep places.txt --scores census.csv",
)
@click.argument("vectors")
@click.option("--after", metavar="VECTORS", help="The same vectors debiased, to show side by side.")
@options("options", BiasOptions)
@click.option(
    "--weat",
    multiple=True,
    metavar="NAME|FILE",
    help="A further association test: a built-in one, such as flowers, or four lines of 'Name: words', "
    "targets first. May be repeated.",
)
@click.option("--plot", metavar="FILE", help="Draw the leans and the clusters, as PNG or SVG.")
@table_options("html")
@options("read", ReadOptions)
def command(**arguments: Any) -> None:
    """Measure the social bias in vectors: by default gender bias.

    Reports the most leaning words, DirectBias, WEAT, probes that try to recover each word's lean, and how
    well the vectors predict scores from outside. The direction and the labels always come from VECTORS.
    With -o FILE.html it writes a page that opens with a verdict in plain words.
    """
    from wordvec_cli.api.bias import measure_bias

    measure_bias(**arguments)
