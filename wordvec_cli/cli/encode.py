"""`wordvec encode`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand, vectors_options
from wordvec_cli.core.options.encode import EncodeOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand(
    "encode",
    "wordvec encode reviews.txt --vocab vocab.txt --length 50",
    "wordvec encode reviews.txt --vectors vectors.bin --length 200 -o ids.npy --matrix embedding.npy",
)
@click.argument("corpus", nargs=-1, required=True)
@click.option("--vocab", metavar="FILE", help="Take the words from a vocabulary.")
@click.option("--vectors", metavar="FILE", help="Take the words from vectors.")
@click.option("--length", type=int, required=True, metavar="N", help="Ids in each row.")
@click.option("--matrix", metavar="FILE", help="Also write the embedding matrix, a row for each id, as .npy.")
@options("options", EncodeOptions)
@output_option
@options("text", TextOptions)
@vectors_options(spaced_words=False)
@options("run", RunOptions)
def command(**arguments: Any) -> None:
    """Turn each line of text into a row of ids: 0 is padding, 1 an unknown word, and words start at 2.

    The tokeniser is the one that made the vocabulary or the vectors, where they record it.
    """
    from wordvec_cli.api.encode import encode_text

    encode_text(**arguments)
