"""`wordvec evaluate`."""

import dataclasses
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.main import one_line
from wordvec_cli.core.options.evaluation import ANALOGY_SETS, SIMILARITY_SETS, EvaluationOptions
from wordvec_cli.core.options.vector_files import ReadOptions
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
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object in place of the table.")
@output_option
@options("read", ReadOptions)
def command(
    vectors: tuple[str, ...],
    analogies: tuple[str, ...],
    similarity: tuple[str, ...],
    rules: EvaluationOptions,
    as_json: bool,
    output: str,
    read: ReadOptions,
) -> None:
    """Score vectors on analogy and similarity sets, several files side by side.

    Analogies get their accuracy, and similarity sets Spearman's correlation, both by section and with the
    share of items that could be answered. With no set named, all the built-in ones are used.
    """
    from wordvec_cli.api.evaluation import evaluate_each
    from wordvec_cli.streams import STANDARD, check_output, open_output

    check_output(output)
    results = evaluate_each(vectors, analogies=analogies, similarity=similarity, options=rules, read=read)
    if as_json:
        report = {"version": _JSON_VERSION, **vars(rules), "vectors": list(map(dataclasses.asdict, results))}
        text = json.dumps(report, indent=2, ensure_ascii=False)
    else:
        log.info(_in_words(rules))
        rows = list(_table(results, rules))
        for_a_person = output == STANDARD and sys.stdout.isatty()
        text = "\n".join(_aligned(rows, len(results) > 1) if for_a_person else map("\t".join, rows))
    with open_output(output) as stream:
        stream.write(f"{text}\n".encode(errors="backslashreplace"))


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
    """A row for each set and section. Each file has its score, headed by its name, and then its counts."""
    yield [*_SHARED, *(title for result in results for title in (one_line(result.name), *_COUNTS))]
    for kind, measure in (("analogies", "accuracy"), ("similarity", "spearman")):
        for name in getattr(results[0], kind):
            totals = [getattr(result, kind)[name] for result in results]
            sections = totals[0].sections if any(total.answered for total in totals) else ()
            for section, scores in [
                ("all", totals),
                *((section, [total.sections[section] for total in totals]) for section in sections),
            ]:
                cells = [cell for score in scores for cell in _cells(score, measure)]
                yield [
                    one_line(name),
                    one_line(section),
                    measure,
                    rules.case,
                    str(rules.top or "all"),
                    *cells,
                ]


def _cells(score: Any, measure: str) -> list[str]:
    value = getattr(score, measure)
    counts = (getattr(score, "right", "-"), score.answered, score.skipped)
    return ["-" if value is None else f"{value:.4f}", f"{score.coverage:.1%}", *map(str, counts)]


def _aligned(rows: list[list[str]], brief: bool) -> Iterator[str]:
    """Pad the columns. Several files fit a terminal only with score and coverage alone."""
    shared = len(_SHARED)
    widths = {
        column: max(len(row[column]) for row in rows)
        for column in range(len(rows[0]))
        if not brief or column < shared or (column - shared) % (len(_COUNTS) + 1) < 2
    }
    for row in rows:
        yield "  ".join(format(row[i], f"{'<' if i < shared else '>'}{width}") for i, width in widths.items())
