"""`wordvec search`."""

import sys
from collections.abc import Iterator

import click

from wordvec_cli.cli.building import options, subcommand
from wordvec_cli.cli.querying import Replies, as_word, replying, taking_words
from wordvec_cli.core.errors import QueryError
from wordvec_cli.core.options.documents import SearchOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.report import log


@taking_words
@subcommand(
    "search",
    'wordvec search vectors.bin sentences.txt "the price of bread" -n 3',
    "wordvec search vectors.bin reviews.csv --field text --embedded reviews.npy < queries.txt",
)
@click.argument("vectors")
@click.argument("corpus")
@click.argument("words", nargs=-1, type=as_word, metavar="[QUERY]")
@options("search", SearchOptions)
@click.option("--embedded", metavar="FILE", help="What 'wordvec embed' wrote for CORPUS, to spare that work.")
@replying(by_suffix=True)
@options("text", TextOptions)
@options("run", RunOptions)
def command(
    vectors: str,
    corpus: str,
    words: tuple[str, ...],
    search: SearchOptions,
    embedded: str | None,
    replies: Replies,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """List the lines or rows of CORPUS nearest to a query: the number or id, the cosine, and the text.

    With no QUERY, each line of standard input is one, and each answer starts with its query.
    """
    from wordvec_cli.api.documents import document_searcher
    from wordvec_cli.api.vector_files import vector_inputs
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import STANDARD, check_one_standard_input, check_output

    queries = None if words else STANDARD
    check_one_standard_input(vectors, corpus, embedded, queries)
    check_output(replies.output, inputs=[*vector_inputs(vectors, embedded), corpus, queries, *text.files])
    failed = False
    with (
        document_searcher(vectors, corpus, embedded=embedded, options=search, text=text, run=run) as searcher,
        open_table(replies.output, replies.table_format, by_suffix=True) as table,
    ):
        for number, query in [(0, " ".join(words))] if words else _typed_queries():
            try:
                hits = searcher.search(query, search.count)
            except QueryError as error:
                if words:
                    raise
                log.error("standard input: line %d: %s", number, str(error))
                failed = True
                continue
            if replies.as_json:
                found = [hit._replace(score=round(hit.score, 6))._asdict() for hit in hits]
                table.write_json({"version": 1, "query": query, "answers": found})
            else:
                prefix = [] if words else [query]
                table.write([*prefix, hit.id, f"{hit.score:z.4f}", hit.text] for hit in hits)
    if failed:
        raise click.exceptions.Exit(1)


def _typed_queries() -> Iterator[tuple[int, str]]:
    from wordvec_cli.formats.queries import read_query_lines
    from wordvec_cli.streams import STANDARD

    if sys.stdin is not None and sys.stdin.isatty():
        log.info("Type one query a line, and end with Ctrl-D.")
    for lines in read_query_lines(STANDARD):
        yield from ((number, line.strip()) for number, line in lines if line.strip())
