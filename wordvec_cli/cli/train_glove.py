"""`wordvec train-glove`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.training import check_outputs, counted_vocab_option, init_option
from wordvec_cli.core.options.run import GloveRunOptions
from wordvec_cli.core.options.training import CheckpointOptions, GloveOptions, InitOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand("train-glove", "wordvec train-glove cooccur.bin --vocab vocab.txt --dim 50 -o glove.txt")
@click.argument("cooccur")
@counted_vocab_option
@output_option
@options("model", GloveOptions)
@init_option
@options("moving", InitOptions)
@options("writing", WriteOptions)
@options("checkpoints", CheckpointOptions)
@options("run", GloveRunOptions)
def command(
    cooccur: str,
    vocab: str,
    output: str,
    model: GloveOptions,
    init: str | None,
    moving: InitOptions,
    writing: WriteOptions,
    checkpoints: CheckpointOptions,
    run: GloveRunOptions,
) -> None:
    """Train GloVe vectors on co-occurrences.

    COOCCUR comes from 'wordvec cooccur' or from Stanford's tools, and needs no shuffling. The output has
    the same bytes at any thread count and any --memory.
    """
    check_outputs(output, writing, [vocab, cooccur], checkpoints.checkpoint, init)
    from wordvec_cli.api.training import train_glove
    from wordvec_cli.api.vector_files import save_vectors

    vectors = train_glove(cooccur, vocab, model, checkpoints=checkpoints, run=run, init=init, moving=moving)
    save_vectors(vectors, output, writing, threads=run.threads)
