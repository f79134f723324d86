"""`wordvec bias`."""

import shutil
import textwrap
from typing import Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@subcommand(
    "bias",
    "wordvec bias vectors.txt --after fair.txt --plot bias.png",
    "wordvec bias vectors.bin --axis religion --weat flowers --json",
    "wordvec bias vectors.bin --groups regions.csv --keep places.txt --scores census.csv",
)
@click.argument("vectors")
@click.option("--after", metavar="VECTORS", help="The same vectors debiased, to show side by side.")
@options("options", BiasOptions)
@click.option(
    "--weat",
    multiple=True,
    metavar="NAME|FILE",
    help="A further association test: a built-in one, such as flowers, or four lines of 'Name: words', "
    "targets first. May be repeated.",
)
@click.option("--plot", metavar="FILE", help="Draw the leans and the clusters, as PNG or SVG.")
@table_options()
@options("read", ReadOptions)
def command(output: str, format: str, **arguments: Any) -> None:
    """Measure the social bias in vectors: by default gender bias.

    Reports the most leaning words, DirectBias, WEAT, probes that try to recover each word's lean, and how
    well the vectors predict scores from outside. The direction and the labels always come from VECTORS.
    """
    from wordvec_cli.api.bias import measure_bias
    from wordvec_cli.api.vector_files import vector_inputs
    from wordvec_cli.core.quoting import one_line
    from wordvec_cli.figures.bias_report import report_json, report_rows
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import check_output
    from wordvec_cli.streams.clashes import check_apart

    if arguments["plot"] is not None:
        check_apart(output, arguments["plot"], "--plot")
    inputs = [*vector_inputs(arguments["vectors"], arguments["after"]), *arguments["weat"]]
    check_output(output, inputs=[*inputs, *arguments["options"].lists().values()])
    report = measure_bias(**arguments)
    rows = [[one_line(cell) for cell in row] for row in report_rows(report)]
    sentences = one_line(report.verdict)
    with open_table(output, format) as table:
        if format == "json":
            table.write_json(report_json(report), indent=2)
        elif table.for_a_person:
            above = ["", *(row[0] for row in rows)]
            named_once = [
                [row[0] * (row[0] != last), *row[1:]] for row, last in zip(rows, above, strict=False)
            ]
            table.write(named_once, numbers=range(2, len(rows[0]) - 1))
            table.write_lines(["", *textwrap.wrap(sentences, min(shutil.get_terminal_size().columns, 100))])
        else:
            table.write([*rows, ["verdict", *[""] * (len(rows[0]) - 2), sentences]])
