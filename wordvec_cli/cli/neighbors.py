"""`wordvec neighbors`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.querying import answer, as_word, check_sources, json_option, taking_words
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
@options("query", QueryOptions)
@json_option
@output_option
@options("read", ReadOptions)
def command(
    vectors: str,
    words: tuple[str, ...],
    minus: tuple[str, ...],
    query: QueryOptions,
    as_json: bool,
    output: str,
    read: ReadOptions,
) -> None:
    """List the words nearest to a word, or to the sum of several, with their cosines.

    With no WORD, each line of standard input is a query, and each answer starts with its query's words.
    """
    check_sources(vectors, words, output)
    from wordvec_cli.api.queries import searcher

    search = searcher(vectors, options=query, read=read)
    if not words:
        search.unit_vectors(minus)  # an unknown one would fail every line
    answer(lambda asked: search.neighbors(asked, minus), words, output, as_json)
