"""`wordvec vocab`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import ClusterOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand(
    "vocab",
    "wordvec vocab corpus.txt --tokenizer words --lowercase -o vocab.txt",
    "wordvec vocab news.csv --field title --field body --tokenizer words",
)
@click.argument("corpus", nargs=-1, required=True)
@output_option
@click.option(
    "--format",
    type=click.Choice(["text", "csv"]),
    help="Stanford's lines, or CSV that is safe to open in a spreadsheet.  [default: by suffix, else text]",
)
@options("options", VocabOptions)
@options("text", TextOptions)
@options("run", ClusterOptions)
def command(**arguments: Any) -> None:
    """Count the words of a corpus, and write `word count` lines, the most frequent first.

    CORPUS is any mix of files, folders, zip or tar archives, pipes and - for standard input,
    compressed or not.
    With -o, the commands that take this vocabulary repeat its tokeniser by themselves.
    """
    from wordvec_cli.api.counting import count_words

    count_words(**arguments)
