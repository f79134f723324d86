"""The commands that compare corpora."""

from pathlib import Path
from typing import Any

import click

from wordvec_cli import api
from wordvec_cli.cli.building import flag, options, output_option, subcommand, table_options
from wordvec_cli.cli.querying import as_word
from wordvec_cli.core.options.base import ThreadOptions
from wordvec_cli.core.options.compare import WORD_CLASSES, CompareOptions
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions


@subcommand(
    "wordvec compare before/ after/ --tokenizer words --lowercase -o changes.tsv",
    "wordvec compare speeches.csv --field text --by year --cut 1850,1900,1950 -o report.html",
)
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@options("options", CompareOptions)
@flag("--words FILE", "Test only these words, one a line.")
@flag(
    "--skip WHAT",
    "Leave out the words of a file, or numbers, or with --tokenizer ja a part of speech, such as names "
    "or particles. Repeat it for more.",
    multiple=True,
)
@flag("--plot FILE", "Draw a word and its neighbours in each era, as PNG or SVG.")
@flag("--plot-word WORD", "The word to draw.  [default: the most changed]", type=as_word)
@table_options("html")
@options("text", TextOptions)
@options("run", RunOptions)
def compare(corpora: tuple[str, ...], skip: tuple[str, ...], **arguments: Any) -> None:
    """List the words that are used differently in two or more eras, the most changed first, with p-values.

    Give a corpus for each era in order, or one table and --by. Authors or newspapers serve as eras too.

    change is how far a word's contexts moved, less all that chance might explain. It is 0 beside a small q
    if the word surely differs, but by too little to say how much. p comes from shuffling documents (files,
    rows or lines) among the eras, and q is the false discovery rate. Copies of a document count once.
    """
    skipped = [one if one in WORD_CLASSES else Path(one) for one in skip]
    api.compare_corpora(*corpora, skip=skipped, **arguments)


@subcommand(
    "wordvec align last-year.bin this-year.bin -o aligned.bin",
    "wordvec align french.vec english.vec --pairs fr-en.txt -o french-in-english.safetensors",
)
@click.argument("source")
@click.argument("target")
@output_option
@flag("--pairs FILE", "A dictionary: a source word and a target word a line.  [default: the shared words]")
@options("write", WriteOptions)
@options("read", ReadOptions)
@options("run", ThreadOptions)
def align(**arguments: Any) -> None:
    """Rotate the vectors of SOURCE into the space of TARGET. No cosine within SOURCE changes.

    It reports the precision at 1: how often a word that was held out lands nearest to its partner.
    """
    api.align_vectors(**arguments)
