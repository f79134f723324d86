"""The commands that answer queries about words."""

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import Replies, among_option, as_word, check_words, taking_words
from wordvec_cli.core.options.queries import AnalogyOptions, PredictOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@taking_words
@subcommand("wordvec neighbors vectors.txt frog", "wordvec neighbors vectors.txt apple --minus fruit -n 5")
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
def neighbors(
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


@taking_words
@subcommand(
    "wordvec analogy vectors.txt man king woman",
    "wordvec analogy vectors.safetensors -n 1 --method mul < queries.txt",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[A B C]")
@options("query", AnalogyOptions)
@table_options()
@options("read", ReadOptions)
def analogy(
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


@taking_words
@subcommand("wordvec similarity vectors.txt coffee tea", "wordvec similarity vectors.safetensors < pairs.txt")
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[A B]")
@table_options()
@options("read", ReadOptions)
def similarity(vectors: str, words: tuple[str, ...], output: str, format: str, read: ReadOptions) -> None:
    """Print the cosine of two words, from -1 to 1.

    With no words, each line of standard input is a pair, and each cosine follows its pair's words.
    """
    check_words(words, "A B")
    replies = Replies(output, format)
    replies.check_sources(words, vectors)
    from wordvec_cli.api.vectors import load_vectors
    from wordvec_cli.text.query_words import word_lookup

    lookup = word_lookup(load_vectors(vectors, read))
    replies.answer(lookup, words, lambda pair: lookup.similarity(*pair), list, width=2)


@taking_words
@subcommand(
    "wordvec predict items.safetensors flour sugar",
    "wordvec predict items.safetensors --popularity 0.5 --among in-stock.txt < baskets.tsv",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[WORD]...")
@among_option
@options("query", PredictOptions)
@table_options()
def predict(
    vectors: str, words: tuple[str, ...], among: str | None, query: PredictOptions, output: str, format: str
) -> None:
    """List the words most likely to occur with those given, with their probabilities.

    VECTORS is a .safetensors file trained with --keep-contexts or --preset items. With no WORD, each line of
    standard input is a query, and each answer starts with its query's words.
    """
    replies = Replies(output, format)
    replies.check_sources(words, vectors, among)
    from wordvec_cli.api.queries import predictor

    model = predictor(vectors, among=among, options=query)
    replies.answer(model.lookup, words, model.query, model.answers)
