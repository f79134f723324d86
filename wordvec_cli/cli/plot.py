"""`wordvec plot`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.querying import as_word, taking_words
from wordvec_cli.core.options.plot import PlotOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@taking_words
@subcommand(
    "plot",
    "wordvec plot vectors.txt cat piano france -o words.png",
    "wordvec plot vectors.txt --pair man woman --pair king queen -o pairs.svg",
)
@click.argument("vectors")
@click.argument("words", nargs=-1, type=as_word, metavar="[WORD]...")
@click.option("--words", "word_file", metavar="FILE", help="More words, one a line.")
@click.option(
    "--pair",
    multiple=True,
    type=(as_word, as_word),
    metavar="A B",
    help="Draw an arrow from A to B. May be repeated.",
)
@click.option("--pairs", "pair_file", metavar="FILE", help="More pairs, one a line.")
@options("options", PlotOptions)
@output_option
@options("read", ReadOptions)
def command(
    words: tuple[str, ...],
    word_file: str | None,
    pair: tuple[tuple[str, str], ...],
    pair_file: str | None,
    output: str,
    **arguments: Any,
) -> None:
    """Draw words and their neighbours in two dimensions, with arrows for pairs, as PNG or SVG.

    Needs the 'plot' extra.
    """
    from wordvec_cli.api.plot import plot_words
    from wordvec_cli.formats.word_lists import read_pairs, read_words
    from wordvec_cli.streams import check_files

    check_files([arguments["vectors"], word_file, pair_file], {"-o": output})
    chosen = [*words, *(read_words(word_file) if word_file else ())]
    pairs = [*pair, *(read_pairs(pair_file) if pair_file else ())]
    plot_words(words=chosen, output=output, pairs=pairs, **arguments)
