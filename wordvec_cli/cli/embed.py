"""`wordvec embed`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.documents import DocumentOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand(
    "embed",
    "wordvec embed vectors.bin sentences.txt -o sentences.npy",
    "wordvec embed vectors.bin reviews.csv --field text --id review_id -o reviews.safetensors",
)
@click.argument("vectors")
@click.argument("corpus", nargs=-1, required=True)
@output_option
@options("options", DocumentOptions)
@options("text", TextOptions)
@options("write", WriteOptions)
@options("run", RunOptions)
def command(**arguments: Any) -> None:
    """Write a vector for each line of a corpus, or for each row of a table, in order.

    It is the mean of the words' vectors, in which common words count for less, or zeros if no word is known.
    The tokeniser is the one that made VECTORS, where they record it and you give no other.
    """
    from wordvec_cli.api.documents import write_document_vectors

    write_document_vectors(**arguments)
