"""`wordvec neighbors`."""

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import Replies, among_option, as_word, taking_words
from wordvec_cli.core.options.queries import QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@taking_words
@subcommand(
    "neighbors",
    "wordvec neighbors vectors.txt frog",
    "wordvec neighbors vectors.txt apple --minus fruit -n 5",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[WORD]...")
@click.option(
    "--minus", multiple=True, type=as_word, metavar="WORD", help="A word to subtract. May be repeated."
)
@among_option
@click.option(
    "--in", "other", metavar="OTHER", help="Take the answers from other vectors, aligned with VECTORS."
)
@options("query", QueryOptions)
@table_options()
@options("read", ReadOptions)
def command(
    vectors: str,
    words: tuple[str, ...],
    minus: tuple[str, ...],
    among: str | None,
    other: str | None,
    query: QueryOptions,
    output: str,
    format: str,
    read: ReadOptions,
) -> None:
    """List the words nearest to a word, or to the sum of several, with their cosines.

    With no WORD, each line of standard input is a query, and each answer starts with its query's words.
    """
    replies = Replies(output, format)
    replies.check_sources(words, vectors, among, other)
    from wordvec_cli.api.queries import searcher_among

    search = searcher_among(vectors, among, other, query, read)
    if not words:
        search.unit_vectors(minus)  # an unknown one would fail every line
    replies.answer(search.lookup, words, lambda asked: search.sum_query(asked, minus), search.answers)
