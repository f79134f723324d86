"""`wordvec analogy`."""

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import Replies, as_word, check_words, taking_words
from wordvec_cli.core.options.queries import AnalogyOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@taking_words
@subcommand(
    "analogy",
    "wordvec analogy vectors.txt man king woman",
    "wordvec analogy vectors.safetensors -n 1 --method mul < queries.txt",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[A B C]")
@options("query", AnalogyOptions)
@table_options()
@options("read", ReadOptions)
def command(
    vectors: str, words: tuple[str, ...], query: AnalogyOptions, output: str, format: str, read: ReadOptions
) -> None:
    """A is to B as C is to what? Lists words and scores, best first.

    With no words, each line of standard input is a query, and each answer starts with its query's words.
    """
    check_words(words, "A B C")
    replies = Replies(output, format)
    replies.check_sources(words, vectors)
    from wordvec_cli.api.queries import searcher

    search = searcher(vectors, options=query, read=read)
    replies.answer(search.lookup, words, search.analogy_query, search.answers, width=3)
