"""`wordvec train-svd`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.training import counted_vocab_option, train_and_save
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.training import SvdOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand(
    "train-svd",
    "wordvec cooccur corpus.txt --vocab vocab.txt --window 5 -o cooccur.bin",
    "wordvec train-svd cooccur.bin --vocab vocab.txt -o svd.txt",
)
@click.argument("cooccurrences", metavar="COOCCUR")
@counted_vocab_option
@output_option
@options("options", SvdOptions)
@options("writing", WriteOptions)
@options("run", ThreadOptions)
def command(**arguments: Any) -> None:
    """Factorise the positive PMI of co-occurrences.

    COOCCUR comes from 'wordvec cooccur'; a small window suits this method. The vectors have length 1.
    """
    from wordvec_cli.api.training import train_svd

    train_and_save(train_svd, [arguments["cooccurrences"]], **arguments)
