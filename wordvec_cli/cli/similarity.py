"""`wordvec similarity`."""

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import Replies, as_word, check_words, taking_words
from wordvec_cli.core.options.vector_files import ReadOptions


@taking_words
@subcommand(
    "similarity",
    "wordvec similarity vectors.txt coffee tea",
    "wordvec similarity vectors.safetensors < pairs.txt",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[A B]")
@table_options()
@options("read", ReadOptions)
def command(vectors: str, words: tuple[str, ...], output: str, format: str, read: ReadOptions) -> None:
    """Print the cosine of two words, from -1 to 1.

    With no words, each line of standard input is a pair, and each cosine follows its pair's words.
    """
    check_words(words, "A B")
    replies = Replies(output, format)
    replies.check_sources(words, vectors)
    from wordvec_cli.api.vector_files import load_vectors
    from wordvec_cli.text.query_words import word_lookup

    lookup = word_lookup(load_vectors(vectors, read))
    replies.answer(lookup, words, lambda pair: lookup.similarity(*pair), list, width=2)
