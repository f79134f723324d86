"""`wordvec search`."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import Replies, as_word, taking_words
from wordvec_cli.core.options.documents import RankOptions, SearchOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.report import log


@taking_words
@subcommand(
    "search",
    'wordvec search speeches.index "the price of bread" -n 3',
    "wordvec search speeches.index --like speeches/1862-Lincoln-1.txt",
    "wordvec search vectors.bin reviews.csv --field text --embedded reviews.npy < queries.txt",
)
@click.argument("file", metavar="(INDEX | VECTORS CORPUS)")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--like", metavar="ID", help="List an index's documents that are like this one.")
@options("ranking", RankOptions)
@options("search", SearchOptions)
@click.option("--embedded", metavar="FILE", help="What 'wordvec embed' wrote for CORPUS, to spare that work.")
@table_options()
@options("text", TextOptions, unused=("swap", "swap_seed"))
@options("run", RunOptions)
def command(
    file: str,
    words: tuple[str, ...],
    like: str | None,
    ranking: RankOptions,
    output: str,
    format: str,
    **direct: Any,
) -> None:
    """List the documents that best match a query: the id, the score, any kept fields, and a passage.

    INDEX is what 'wordvec index' wrote. With VECTORS and CORPUS instead, lines or rows are ranked by their
    vectors alone, which finds less, and each is printed whole.

    With no QUERY, each line of standard input is one, and each answer starts with its query.
    """
    from wordvec_cli.documents.index import Index
    from wordvec_cli.formats.tensors import container_kind
    from wordvec_cli.streams import STANDARD, is_regular_file

    replies = Replies(output, format)
    count, text, embedded = direct["search"].count, direct["text"], direct["embedded"]
    is_pipe = file == STANDARD or (os.path.exists(file) and not is_regular_file(file))
    is_index = not is_pipe and container_kind(file) == "index"
    for word in filter(os.path.isfile, words if is_index else words[1:]):
        log.warning(f"{word}: taken for a word of the query; to search several files, use 'wordvec index'")
    if is_index:
        if like is not None and words:
            raise click.UsageError("give a QUERY or --like, not both")
        fixed = [
            *text.explicit,
            *sorted(direct["search"].explicit.keys() - {"count"}),
            embedded and "embedded",
        ]
        for name in filter(None, fixed):
            log.warning(f"--{name.replace('_', '-')} means nothing to the search of an index, and is ignored")
        replies.check_sources(words if like is None else [like], file)
        index = Index(file)
        find = partial(index.search if like is None else index.like, count=count, rank=ranking.rank)
        _answer(words if like is None else [like], find, index.fields, replies)
        return
    if not words or like is not None or ranking.explicit.get("rank", "vectors") != "vectors":
        needs = "--like and --rank need one" if words or like else "vectors need a CORPUS too"
        raise click.UsageError(f"{file}: not an index, and {needs}; make one with 'wordvec index'")
    from wordvec_cli.api.documents import document_searcher

    corpus, words = words[0], words[1:]
    replies.check_sources(words, file, embedded, corpus, *text.files)
    with document_searcher(file, corpus, options=direct.pop("search"), **direct) as searcher:
        log.info("ranking by vectors alone; 'wordvec index' matches words too, and finds more")
        _answer(words, partial(searcher.search, count=count), ("id", "score", "text"), replies)


def _answer(
    words: Sequence[str], find: Callable[[str], list[Any]], fields: Sequence[str], replies: Replies
) -> None:
    def hits(query: str) -> tuple[str, list[Any]]:
        return query.strip(), find(query.strip())

    batches = [[hits(as_word(" ".join(words)))]] if words else replies.batches(hits)
    with replies.writing() as write:
        for query, found in chain.from_iterable(batches):
            write(query, [] if words else [query], [dict(zip(fields, hit, strict=True)) for hit in found])
