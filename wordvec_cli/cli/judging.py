"""The commands that score and draw vectors."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from wordvec_cli import api
from wordvec_cli.cli.building import flag, options, output_option, subcommand, table_options, vectors_options
from wordvec_cli.cli.querying import as_word, query_command
from wordvec_cli.core.messages import log, one_line
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.queries import ANALOGY_SETS, SIMILARITY_SETS, EvaluationOptions, PlotOptions
from wordvec_cli.core.options.vector_files import ReadOptions

if TYPE_CHECKING:
    from wordvec_cli.analysis.evaluation import Evaluation, Score

_JSON_VERSION = 1
_SHARED = ("set", "section", "measure", "case", "top")
_COUNTS = ("coverage", "right", "answered", "skipped")
_NEXT_TO_NO_COVERAGE = 0.01


@subcommand(
    "wordvec evaluate sgns.txt glove.txt",
    "wordvec evaluate vectors.bin --analogies google --similarity my-pairs.csv --top 0 --json",
    "wordvec evaluate items.safetensors --held-out new-orders.csv --field product --group-by order",
)
@click.argument("vectors", nargs=-1, required=True)
@flag(
    "--analogies FILE",
    f"Questions, four words a line, or the built-in {', '.join(ANALOGY_SETS)}. May be repeated.",
    multiple=True,
)
@flag(
    "--similarity FILE",
    f"Two words and a score a line, or the built-in {', '.join(SIMILARITY_SETS)}. May be repeated.",
    multiple=True,
)
@flag(
    "--held-out CORPUS",
    "Lines that training did not see: hide a token of each, and see if it is among ten guesses.",
    multiple=True,
)
@options("rules", EvaluationOptions)
@table_options()
@options("text", TextOptions, unused=("swap", "swap_seed"))
@vectors_options(spaced_words=True)
@options("run", RunOptions)
def evaluate(
    vectors: tuple[str, ...], rules: EvaluationOptions, output: str, format: str, **given: Any
) -> None:
    """Score vectors on analogy and similarity sets or on held-out lines, several files side by side.

    Analogies get their accuracy, and similarity sets Spearman's correlation, both by section and with the
    share of items that could be answered. With no set named, all the built-in ones are used.
    The options for tables and tokens apply to --held-out, which follows the vectors' tokeniser.
    Without --held-out, --encoding and --errors apply to VECTORS.
    """
    from wordvec_cli.api.vectors import vector_inputs
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import check_output

    sets, held_out = [*given["analogies"], *given["similarity"]], given.pop("held_out")
    check_output(output, inputs=[*vector_inputs(*vectors), *sets, *held_out, *given["text"].files])
    results = api.evaluate_each(vectors, held_out=held_out or None, options=rules, **given)
    coverage = max(row.coverage for result in results for row in result if row.section == "all")
    if coverage < _NEXT_TO_NO_COVERAGE and not (sets or held_out):
        log.warning("the vectors lack most words of the built-in sets; score them with --held-out CORPUS")
    with open_table(output, format) as table:
        if format == "json":
            scores = list(map(dataclasses.asdict, results))
            table.write_json({"version": _JSON_VERSION, **vars(rules), "vectors": scores}, indent=2)
            return
        if sets or not held_out:
            log.info(_in_words(rules))
        # Several files fit a terminal only without their counts.
        counts = _COUNTS[:1] if table.for_a_person and len(results) > 1 else _COUNTS
        columns = ("low", "high", *counts) if held_out else counts
        rows = [list(map(one_line, row)) for row in _table(results, rules, columns)]
        table.write(rows, numbers=range(len(_SHARED), len(rows[0])))


def _in_words(rules: EvaluationOptions) -> str:
    words = f"the first {rules.top:,} words" if rules.top else "all the words"
    return (
        f"Every set is scored within {words} of each file, "
        f"{'folding' if rules.case == 'fold' else 'matching'} letter case. "
        f"Items with other words {'are left out' if rules.unknown == 'skip' else 'count as wrong'}. "
        f"Analogies use 3Cos{rules.method.title()}, "
        f"with query words {'allowed' if rules.keep_query_words else 'excluded'}."
    )


def _table(
    results: list["Evaluation"], rules: EvaluationOptions, columns: Sequence[str]
) -> Iterator[list[str]]:
    """Yield a row for each set and section. Each file has its score, under its name, and then `columns`."""
    yield [*_SHARED, *(title for result in results for title in (result.name, *columns))]
    answered = {row.set for result in results for row in result if row.answered}
    for scores in zip(*results, strict=True):
        _, name, section, measure, *_ = scores[0]
        case, top = ("-", rules.held_out_top) if name == "held-out" else (rules.case, rules.top)
        if section == "all" or name in answered:
            cells = [_cell(score, column) for score in scores for column in ("score", *columns)]
            yield [name, section, measure, case, str(top or "all"), *cells]


def _cell(score: "Score", column: str) -> str:
    if (value := getattr(score, column)) is None:
        return "-"
    return f"{value:.1%}" if column == "coverage" else str(value) if column in _COUNTS else f"{value:.4f}"


@query_command(
    "[WORD]...",
    "wordvec plot vectors.txt cat piano france -o words.png",
    "wordvec plot vectors.txt --pair man woman --pair king queen -o pairs.svg",
)
@flag("--words FILE", "More words, one a line.", "word_file")
@flag("--pair A B", "Draw an arrow from A to B. May be repeated.", multiple=True, type=(as_word, as_word))
@flag("--pairs FILE", "More pairs, one a line.", "pair_file")
@options("options", PlotOptions)
@output_option
@options("read", ReadOptions)
def plot(words: tuple[str, ...], word_file: str | None, pair_file: str | None, **arguments: Any) -> None:
    """Draw words and their neighbours in two dimensions, with arrows for pairs, as PNG or SVG.

    Needs the 'plot' extra.
    """
    from wordvec_cli.formats.word_lists import read_pairs, read_words
    from wordvec_cli.streams import check_files

    check_files([arguments["vectors"], word_file, pair_file], {"-o": arguments["output"]})
    chosen = [*words, *(read_words(word_file) if word_file else ())]
    pairs = [*arguments.pop("pair"), *(read_pairs(pair_file) if pair_file else ())]
    api.plot_words(words=chosen, pairs=pairs, **arguments)
