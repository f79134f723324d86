"""`wordvec predict`."""

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import Replies, among_option, as_word, taking_words
from wordvec_cli.core.options.queries import PredictOptions


@taking_words
@subcommand(
    "predict",
    "wordvec predict items.safetensors flour sugar",
    "wordvec predict items.safetensors --popularity 0.5 --among in-stock.txt < baskets.tsv",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[WORD]...")
@among_option
@options("query", PredictOptions)
@table_options()
def command(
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
