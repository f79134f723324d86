"""`wordvec train-glove`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.training import counted_vocab_option, init_option, train_and_save
from wordvec_cli.core.options.run import GloveRunOptions
from wordvec_cli.core.options.training import CheckpointOptions, GloveOptions, InitOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand("train-glove", "wordvec train-glove cooccur.bin --vocab vocab.txt --dim 50 -o glove.txt")
@click.argument("cooccurrences", metavar="COOCCUR")
@counted_vocab_option
@output_option
@options("options", GloveOptions)
@init_option
@options("moving", InitOptions)
@options("writing", WriteOptions)
@options("checkpoints", CheckpointOptions)
@options("run", GloveRunOptions)
def command(**arguments: Any) -> None:
    """Train GloVe vectors on co-occurrences.

    COOCCUR comes from 'wordvec cooccur' or from Stanford's tools, and needs no shuffling. The output has
    the same bytes at any thread count and any --memory.
    """
    from wordvec_cli.api.training import train_glove

    train_and_save(train_glove, [arguments["cooccurrences"]], **arguments)
