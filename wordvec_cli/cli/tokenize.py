"""`wordvec tokenize`."""

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions


@subcommand(
    "tokenize",
    "wordvec tokenize corpus.txt --tokenizer words --lowercase | head",
    "wordvec tokenize novels/ --encoding cp932 --tokenizer ja --dictionary-forms -o tokens.txt",
)
@click.argument("corpus", nargs=-1, required=True)
@output_option
@options("text", TextOptions)
@options("run", RunOptions)
def command(corpus: tuple[str, ...], output: str, text: TextOptions, run: RunOptions) -> None:
    """Show the tokens that the trainers will see: UTF-8, single-spaced, a line for a line."""
    from wordvec_cli.api.text import tokenize

    tokenize(corpus, output, text=text, run=run)
