"""`wordvec bias`."""

import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterator

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.main import one_line
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions


@subcommand(
    "bias",
    "wordvec bias vectors.txt --after fair.txt --plot bias.png",
    "wordvec bias vectors.bin --pairs age-pairs.csv --words jobs.txt --weat my-test.txt --json",
)
@click.argument("vectors")
@click.option("--after", metavar="VECTORS", help="The same vectors debiased, to show side by side.")
@options("how", BiasOptions)
@click.option(
    "--weat",
    multiple=True,
    metavar="FILE",
    help="A further association test: four lines of 'Name: words', targets first. May be repeated.",
)
@click.option("--plot", metavar="FILE", help="Draw the leans and the clusters, as PNG or SVG.")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object in place of the table.")
@output_option
@options("read", ReadOptions)
def command(
    vectors: str,
    after: str | None,
    how: BiasOptions,
    weat: tuple[str, ...],
    plot: str | None,
    as_json: bool,
    output: str,
    read: ReadOptions,
) -> None:
    """Measure the social bias in vectors: by default gender bias, in English.

    Reports the most leaning words, DirectBias, WEAT, and probes that try to recover each word's lean, for
    which 50% is chance. The direction and the labels always come from VECTORS.
    """
    from wordvec_cli.api.bias import measure_bias
    from wordvec_cli.figures.bias_report import report_json, report_rows
    from wordvec_cli.streams import STANDARD, check_output, open_output

    if plot == output:
        raise click.UsageError("--plot and the report need separate outputs")
    check_output(output)
    report = measure_bias(vectors, after, weat=weat, plot=plot, options=how, read=read)
    rows = [[one_line(cell) for cell in row] for row in report_rows(report)]
    sentence = one_line(report.verdict)
    if as_json:
        lines = [report_json(report)]
    elif output == STANDARD and sys.stdout.isatty():
        lines = [*_aligned(rows), "", *textwrap.wrap(sentence, min(shutil.get_terminal_size().columns, 100))]
    else:
        lines = ["\t".join(row) for row in (*rows, ["verdict", *[""] * (len(rows[0]) - 2), sentence])]
    with open_output(output) as stream:
        stream.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    """For a person: padded columns, and each section named once."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    section = None
    for row in rows:
        cells = [row[0] if row[0] != section else "", *row[1:-1]]
        section = row[0]
        gaps = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=False)]
        padded = [
            cell + gap if i < 2 else gap + cell for i, (cell, gap) in enumerate(zip(cells, gaps, strict=True))
        ]
        yield "  ".join([*padded, row[-1]]).rstrip()


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
