"""`wordvec analogy`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.querying import answer, as_word, check_sources, json_option, taking_words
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
@json_option
@output_option
@options("read", ReadOptions)
def command(
    vectors: str, words: tuple[str, ...], query: AnalogyOptions, as_json: bool, output: str, read: ReadOptions
) -> None:
    """A is to B as C is to what? Lists words and scores, best first.

    With no words, each line of standard input is a query, and each answer starts with its query's words.
    """
    if len(words) not in (0, 3):
        raise click.UsageError(f"expected the three words A B C, or none, but got: {' '.join(words)}")
    check_sources(vectors, words, output)
    from wordvec_cli.api.queries import searcher

    search = searcher(vectors, options=query, read=read)
    answer(lambda asked: search.analogy(*asked), words, output, as_json, width=3)
