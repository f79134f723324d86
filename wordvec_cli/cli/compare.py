"""`wordvec compare`."""

from typing import TYPE_CHECKING, Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.cli.querying import as_word
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions

if TYPE_CHECKING:
    from wordvec_cli.compare.comparison import WordChange

_NUMBER_COLUMNS = range(1, 6)


@subcommand(
    "compare",
    "wordvec compare before/ after/ --tokenizer words --lowercase -o changes.tsv",
    "wordvec compare 2019.csv 2024.csv --field text --plot remote.png --plot-word remote",
)
@click.argument("corpus_a")
@click.argument("corpus_b")
@click.option("--words", metavar="FILE", help="Test only these words, one a line.")
@options("options", CompareOptions)
@click.option("--plot", metavar="FILE", help="Draw a word among both sets of neighbours, as PNG or SVG.")
@click.option(
    "--plot-word", type=as_word, metavar="WORD", help="The word to draw.  [default: the most changed]"
)
@table_options()
@options("text", TextOptions)
@options("run", RunOptions)
def command(output: str, format: str, **arguments: Any) -> None:
    """List the words that two corpora use differently, the most changed first, with p-values.

    change is how far a word's contexts moved, less all that chance might explain. p comes from shuffling
    documents between the corpora, and q is the false discovery rate. The documents are the files of a
    folder or the rows of a table. One file of text has only lines, for which p may be too small.
    """
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import check_output
    from wordvec_cli.streams.clashes import check_apart

    if arguments["plot"] is not None:
        check_apart(output, arguments["plot"], "--plot")
    inputs = [arguments[name] for name in ("corpus_a", "corpus_b", "words")]
    check_output(output, inputs=[*inputs, *arguments["text"].files])
    from wordvec_cli.api.comparison import compare_corpora

    found = compare_corpora(**arguments)
    with open_table(output, format) as table:
        if format == "json":
            table.write_json(found.report())
        else:
            table.write([found.rows[0]._fields, *map(_cells, found)], numbers=_NUMBER_COLUMNS)


def _cells(row: "WordChange") -> list[str]:
    figures = f"{row.change:.4f}", f"{row.p:.3g}", f"{row.q:.3g}", str(row.count_a), str(row.count_b)
    return [row.word, *figures, " ".join(row.neighbors_a), " ".join(row.neighbors_b)]
