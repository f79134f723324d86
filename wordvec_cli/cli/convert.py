"""`wordvec convert`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions


@subcommand(
    "convert",
    "wordvec convert glove.6B.50d.txt -o glove.safetensors",
    "wordvec convert cc.en.300.bin.gz --top 10000 -o projector.tsv",
    "wordvec convert vectors.bin --words vocab.txt --dim 100 --dtype int8 -o small.safetensors",
)
@click.argument("vectors")
@output_option
@click.option("--top", type=int, metavar="N", help="Read only the first N rows.  [default: all]")
@click.option("--words", metavar="FILE", help="Keep only the words of a list or of a vocabulary.")
@click.option("--dim", type=int, metavar="N", help="Shrink to N dimensions, by PCA.  [default: all]")
@click.option(
    "--part",
    type=click.Choice(["inputs", "contexts"]),
    help="Write only the input or the context vectors that --keep-contexts stored.",
)
@options("writing", WriteOptions)
@options("reading", ReadOptions)
@options("run", ThreadOptions)
def command(vectors: str, run: ThreadOptions, **arguments: Any) -> None:
    """Write vectors in another format, or with fewer words, dimensions or bits.

    VECTORS is word2vec text or binary, GloVe text, safetensors or a fastText model, compressed or not.
    A .safetensors output opens at once, and is the only one that keeps n-grams and context vectors.
    Beside NAME.npy go the words in NAME.words.txt, and beside NAME.tsv the projector's labels in
    NAME.words.tsv. Add .gz, .bz2, .xz or .zst to compress.
    """
    from wordvec_cli.api.shrinking import convert_vectors

    convert_vectors(vectors, threads=run.threads, **arguments)
