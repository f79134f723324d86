"""`wordvec train-svd`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.training import check_outputs, counted_vocab_option
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.training import SvdOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand(
    "train-svd",
    "wordvec cooccur corpus.txt --vocab vocab.txt --window 5 -o cooccur.bin",
    "wordvec train-svd cooccur.bin --vocab vocab.txt -o svd.txt",
)
@click.argument("cooccur")
@counted_vocab_option
@output_option
@options("model", SvdOptions)
@options("writing", WriteOptions)
@options("run", ThreadOptions)
def command(
    cooccur: str, vocab: str, output: str, model: SvdOptions, writing: WriteOptions, run: ThreadOptions
) -> None:
    """Factorise the positive PMI of co-occurrences.

    COOCCUR comes from 'wordvec cooccur'; a small window suits this method. The vectors have length 1.
    """
    check_outputs(output, writing, [cooccur, vocab])
    from wordvec_cli.api.training import train_svd
    from wordvec_cli.api.vector_files import save_vectors

    save_vectors(train_svd(cooccur, vocab, model, run=run), output, writing, threads=run.threads)
