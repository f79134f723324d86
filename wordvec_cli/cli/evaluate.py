"""`wordvec evaluate`."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.core.options.evaluation import ANALOGY_SETS, SIMILARITY_SETS, EvaluationOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.quoting import one_line
from wordvec_cli.core.report import log

if TYPE_CHECKING:
    from wordvec_cli.analysis.evaluation import Evaluation

_JSON_VERSION = 1
_SHARED = ("set", "section", "measure", "case", "top")
_COUNTS = ("coverage", "right", "answered", "skipped")


@subcommand(
    "evaluate",
    "wordvec evaluate sgns.txt glove.txt",
    "wordvec evaluate vectors.bin --analogies google --similarity my-pairs.csv --top 0 --json",
)
@click.argument("vectors", nargs=-1, required=True)
@click.option(
    "--analogies",
    multiple=True,
    metavar="FILE",
    help=f"Questions, four words a line, or the built-in {', '.join(ANALOGY_SETS)}. May be repeated.",
)
@click.option(
    "--similarity",
    multiple=True,
    metavar="FILE",
    help=f"Two words and a score a line, or the built-in {', '.join(SIMILARITY_SETS)}. May be repeated.",
)
@options("rules", EvaluationOptions)
@table_options()
@options("read", ReadOptions)
def command(
    vectors: tuple[str, ...],
    analogies: tuple[str, ...],
    similarity: tuple[str, ...],
    rules: EvaluationOptions,
    format: str,
    output: str,
    read: ReadOptions,
) -> None:
    """Score vectors on analogy and similarity sets, several files side by side.

    Analogies get their accuracy, and similarity sets Spearman's correlation, both by section and with the
    share of items that could be answered. With no set named, all the built-in ones are used.
    """
    from wordvec_cli.api.evaluation import evaluate_each
    from wordvec_cli.api.vector_files import vector_inputs
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import check_output

    check_output(output, inputs=[*vector_inputs(*vectors), *analogies, *similarity])
    results = evaluate_each(vectors, analogies=analogies, similarity=similarity, options=rules, read=read)
    with open_table(output, format) as table:
        if format == "json":
            scores = list(map(dataclasses.asdict, results))
            table.write_json({"version": _JSON_VERSION, **vars(rules), "vectors": scores}, indent=2)
            return
        log.info(_in_words(rules))
        rows = [list(map(one_line, row)) for row in _table(results, rules)]
        if table.for_a_person and len(results) > 1:
            rows = list(map(_brief, rows))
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


def _table(results: list["Evaluation"], rules: EvaluationOptions) -> Iterator[list[str]]:
    """Yield a row for each set and section. Each file has its score, under its name, and its counts."""
    yield [*_SHARED, *(title for result in results for title in (result.name, *_COUNTS))]
    for kind, measure in (("analogies", "accuracy"), ("similarity", "spearman")):
        for name in getattr(results[0], kind):
            totals = [getattr(result, kind)[name] for result in results]
            sections = totals[0].sections if any(total.answered for total in totals) else ()
            for section, scores in [
                ("all", totals),
                *((section, [total.sections[section] for total in totals]) for section in sections),
            ]:
                cells = [cell for score in scores for cell in _cells(score, measure)]
                yield [name, section, measure, rules.case, str(rules.top or "all"), *cells]


def _cells(score: Any, measure: str) -> list[str]:
    value = getattr(score, measure)
    counts = (getattr(score, "right", "-"), score.answered, score.skipped)
    return ["-" if value is None else f"{value:.4f}", f"{score.coverage:.1%}", *map(str, counts)]


def _brief(row: list[str]) -> list[str]:
    """Keep only each file's score and coverage, so that several files fit a terminal."""
    starts = range(len(_SHARED), len(row), len(_COUNTS) + 1)
    return [*row[: len(_SHARED)], *(cell for start in starts for cell in row[start : start + 2])]
