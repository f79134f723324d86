"""The commands that answer queries about words."""

from typing import Any

from wordvec_cli import api
from wordvec_cli.cli.building import flag, options, table_options
from wordvec_cli.cli.querying import Replies, among_option, as_word, query_command
from wordvec_cli.core.options.queries import AnalogyOptions, PredictOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@query_command(
    "[WORD]...",
    "wordvec neighbors vectors.txt frog",
    "wordvec neighbors vectors.txt apple --minus fruit -n 5",
)
@flag("--minus WORD", "A word to subtract. May be repeated.", multiple=True, type=as_word)
@among_option
@flag("--in OTHER", "Take the answers from other vectors, aligned with VECTORS.", "other")
@options("options", QueryOptions)
@table_options()
@options("read", ReadOptions)
def neighbors(
    vectors: str, words: tuple[str, ...], minus: tuple[str, ...], output: str, format: str, **given: Any
) -> None:
    """List the words nearest to a word, or to the sum of several, with their cosines.

    With no WORD, each line of standard input is a query, and each answer starts with its query's words.
    """
    replies = Replies(words, vectors, given["among"], given["other"], output=output, format=format)
    from wordvec_cli.api.queries import searcher_among

    search = searcher_among(vectors, **given)
    if not words:
        search.unit_vectors(minus)  # an unknown one would fail every line
    replies.about_words(search.lookup, lambda asked: search.sum_query(asked, minus), search.answers)


@query_command(
    "[A B C]",
    "wordvec analogy vectors.txt man king woman",
    "wordvec analogy vectors.safetensors -n 1 --method mul < queries.txt",
)
@options("options", AnalogyOptions)
@table_options()
@options("read", ReadOptions)
def analogy(vectors: str, words: tuple[str, ...], output: str, format: str, **given: Any) -> None:
    """A is to B as C is to what? Lists words and scores, best first.

    With no words, each line of standard input is a query, and each answer starts with its query's words.
    """
    replies = Replies(words, vectors, output=output, format=format, names="A B C")
    search = api.searcher(vectors, **given)
    replies.about_words(search.lookup, search.analogy_query, search.answers)


@query_command(
    "[A B]", "wordvec similarity vectors.txt coffee tea", "wordvec similarity vectors.safetensors < pairs.txt"
)
@table_options()
@options("read", ReadOptions)
def similarity(vectors: str, words: tuple[str, ...], output: str, format: str, read: ReadOptions) -> None:
    """Print the cosine of two words, from -1 to 1.

    With no words, each line of standard input is a pair, and each cosine follows its pair's words.
    """
    replies = Replies(words, vectors, output=output, format=format, names="A B")
    lookup = api.searcher(vectors, read=read).lookup
    replies.about_words(lookup, lambda pair: lookup.similarity(*pair), list)


@query_command(
    "[WORD]...",
    "wordvec predict items.safetensors flour sugar",
    "wordvec predict items.safetensors --popularity 0.5 --among in-stock.txt < baskets.tsv",
)
@among_option
@options("options", PredictOptions)
@table_options()
def predict(vectors: str, words: tuple[str, ...], output: str, format: str, **given: Any) -> None:
    """List the words most likely to occur with those given, with their probabilities.

    VECTORS is a .safetensors file trained with --keep-contexts or --preset items. With no WORD, each line of
    standard input is a query, and each answer starts with its query's words.
    """
    replies = Replies(words, vectors, given["among"], output=output, format=format)
    model = api.predictor(vectors, **given)
    replies.about_words(model.lookup, model.query, model.answers)
