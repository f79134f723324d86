"""`wordvec debias`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions


@subcommand(
    "debias",
    "wordvec debias vectors.txt -o fair.txt",
    "wordvec debias vectors.bin --method transport --axis gender --axis race -o fair.bin",
    "wordvec debias vectors.bin --groups regions.csv --keep places.txt -o fair.bin",
)
@click.argument("vectors")
@output_option
@options("how", DebiasOptions)
@options("write", WriteOptions)
@options("read", ReadOptions)
def command(vectors: str, output: str, how: DebiasOptions, write: WriteOptions, read: ReadOptions) -> None:
    """Remove a bias from vectors: by default gender bias, with the lists of Bolukbasi et al.

    Every word is debiased but those of the pairs and the keep-lists. The words keep their order and get
    length 1. To see what is left, run: wordvec bias VECTORS --after OUTPUT
    """
    from wordvec_cli.api.debiasing import debias

    debias(vectors, output, options=how, read=read, write=write)
