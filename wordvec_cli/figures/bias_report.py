"""A report on bias as rows of cells, or as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from wordvec_cli.fairness.audit import BiasReport, Change, Leaning, ProbeResults, WeatResult
from wordvec_cli.fairness.lexicon import some

JSON_VERSION = 1

Row = tuple[str, str, str, str, str]


def report_json(report: BiasReport) -> str:
    return json.dumps({"version": JSON_VERSION, **asdict(report)}, indent=2, ensure_ascii=False)


def report_rows(report: BiasReport) -> list[list[str]]:
    """A header, then a section, an item, a figure for each file and a note in every row."""
    header = ("section", "item", *(("before", "after") if report.after else ("value", "")), "note")
    rows = [header, *_rows(report)]
    return [[*row[:3], *row[3 if report.after else 4 :]] for row in rows]


def _rows(report: BiasReport) -> Iterator[Row]:
    direction = report.direction
    yield "direction", f"{direction.positive} - {direction.negative}", "", "", f"by {direction.method}"
    used = f"of {direction.pairs_given}{_missing(direction.missing)}"
    yield "direction", "pairs used", str(direction.pairs_used), "", used
    yield _row("direction", "variance explained", Change(direction.variance_explained), ".1%")
    yield from _leaning("words", report.leaning_words, report)
    yield from _leaning(report.measured_are, report.leaning_measured, report)
    over = f"over {report.measured_words or report.neutral_words:,} words{_missing(report.measured_missing)}"
    measured = report.measured_are if report.measured_words else "neutral words"
    yield _row("DirectBias", measured, report.direct_bias, ".4f", over)
    for test in report.weat:
        yield from _weat(test)
    if report.probes:
        yield from _probes(report.probes, report)
    for name, score in report.quality.items():
        style, measure = (".1%", "accuracy") if name == "analogies" else (".3f", "Spearman")
        yield _row("quality", name, score, style, measure)
    for name, reason in report.skipped.items():
        yield "skipped", name, "", "", reason


def _leaning(kind: str, leaning: Leaning, report: BiasReport) -> Iterator[Row]:
    direction = report.direction
    for pole, words in ((direction.positive, leaning.positive), (direction.negative, leaning.negative)):
        for word, lean in words.items():
            yield _row(f"{kind}: {pole}", word, lean, "+z.3f")


def _weat(test: WeatResult) -> Iterator[Row]:
    if test.score is None:
        return
    versions = [score for score in (test.score.before, test.score.after) if score]
    for figure, style, note in (
        ("effect_size", "z.2f", "{} / {}, by {} / {}".format(*test.sets)),
        ("statistic", "z.3f", _missing(test.missing).removeprefix("; ")),
        ("p", ".5f", ""),
    ):
        change = Change(*(getattr(score, figure) for score in versions))
        yield _row(f"weat {test.name}", figure.replace("_", " "), change, style, note)


def _probes(probes: ProbeResults, report: BiasReport) -> Iterator[Row]:
    split = f"trained on {probes.trained:,} words, tested on {probes.tested:,}"
    yield _row("probe", "clustering", probes.clustering, ".1%", f"2-means on {probes.clustered:,} words")
    yield _row("probe", "linear classifier", probes.linear, ".1%", split)
    yield _row("probe", "RBF classifier", probes.rbf, ".1%", split)
    nearest = f"lean against the sides of the {probes.neighbors_each} nearest, for {probes.queried:,} words"
    yield _row("probe", "neighbour correlation", probes.neighbors, "z.3f", nearest)
    if report.measured_words:
        yield _row("probe", f"the same, {report.measured_are}", probes.measured_neighbors, "z.3f")


def _row(section: str, item: str, change: Change[Any], style: str, note: str = "") -> Row:
    before, after = ("" if value is None else format(value, style) for value in (change.before, change.after))
    return section, item, before, after, note


def _missing(words: list[str]) -> str:
    return f"; missing: {some(words)}" if words else ""
