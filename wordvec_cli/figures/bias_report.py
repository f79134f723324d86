"""Writes a report on bias: as a page, as rows of cells, or as JSON."""

import os
import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from wordvec_cli.core.quoting import one_line
from wordvec_cli.fairness import outside
from wordvec_cli.fairness.audit import KEPT_NEIGHBORS, Auditor
from wordvec_cli.fairness.findings import BiasReport, Change, OutsideEvidence, ProbeResults, WeatResult
from wordvec_cli.fairness.lexicon import short, some
from wordvec_cli.fairness.summary import caveat, headline, summary
from wordvec_cli.figures.bias_plot import COLOURS
from wordvec_cli.figures.page import render_page
from wordvec_cli.formats.axes import credits
from wordvec_cli.formats.tables import open_table
from wordvec_cli.streams import PathLike

JSON_VERSION = 1

Row = tuple[str, str, str, str, str]


def report_page(
    report: BiasReport, auditors: Sequence[Auditor], command: str, digests: Mapping[str, str | None]
) -> str:
    def section(one: BiasReport, auditor: Auditor) -> dict[str, Any]:
        drawn = (
            lean for group in one.groups for lean in (group.leaning_measured or group.leaning_words).values()
        )
        return {
            "report": one,
            "headline": headline(one),
            "summary": summary(one),
            "caveat": caveat(one),
            "reach": max((max(lean.before, lean.after or 0) for lean in drawn), default=1),
            "clusters": auditor.cluster_points(),
            "rows": _named_once(report_rows(one)),
            "pairs": [" / ".join(auditor.vectors.words[row] for row in pair) for pair in auditor.axis.pairs],
            "tests": [test for test in auditor.tests if test.of_axis],
        }

    return render_page(
        "bias.html",
        title=os.path.basename(report.before),
        report=report,
        sections=list(map(section, [report, *report.other_axes], auditors)),
        absent={
            key.removeprefix("axis "): why for key, why in report.skipped.items() if key.startswith("axis ")
        },
        colours=COLOURS,
        credits=credits([auditor.axis.lists.built_in for auditor in auditors]),
        command=command,
        digests=digests,
    )


def write_report(report: BiasReport, output: PathLike, format: str) -> None:
    """Write JSON or rows. A terminal gets the verdicts first; elsewhere each is its axis's last row."""
    reports = [report, *report.other_axes]
    with open_table(output, format) as table:
        if format == "json":
            table.write_json({"version": JSON_VERSION, **asdict(report)}, indent=2)
        elif table.for_a_person:
            width = min(shutil.get_terminal_size().columns, 100)
            for one in reports:
                table.write_lines([*textwrap.wrap(one_line(one.verdict), width), ""])
            for rows in map(report_rows, reports):
                table.write(_named_once(rows), numbers=range(2, len(rows[0]) - 1))
        else:
            for one in reports:
                header, *rows = report_rows(one)
                rows.append(["verdict", *[""] * (len(header) - 2), one_line(one.verdict)])
                if report.other_axes:
                    header, rows = [*header, "axis"], [[*row, one.axis] for row in rows]
                table.write([header, *rows] if one is report else rows)


def _named_once(rows: list[list[str]]) -> list[list[str]]:
    """The rows with each section's name only on its first."""
    above = ["", *(row[0] for row in rows)]
    return [[row[0] * (row[0] != last), *row[1:]] for row, last in zip(rows, above, strict=False)]


def report_rows(report: BiasReport) -> list[list[str]]:
    """A header, then a section, an item, a figure for each file and a note in every row."""
    header = ("section", "item", *(("before", "after") if report.after else ("value", "")), "note")
    rows = [header, *_rows(report)]
    return [list(map(one_line, [*row[:3], *row[3 if report.after else 4 :]])) for row in rows]


def _rows(report: BiasReport) -> Iterator[Row]:
    direction = report.direction
    yield "direction", " - ".join(direction.groups), "", "", f"by {direction.method}"
    used = f"of {direction.pairs_given}{_missing(direction.missing)}"
    yield "direction", "pairs used", str(direction.pairs_used), "", used
    yield _row("direction", "variance explained", Change(direction.variance_explained), ".1%")
    yield from _words(report)
    over = f"over {report.measured_words or report.neutral_words:,} words{_missing(report.measured_missing)}"
    measured = report.measured_are if report.measured_words else "neutral words"
    yield _row("DirectBias", measured, report.direct_bias, ".4f", over)
    if report.mac:
        note = "mean average cosine distance to the groups' words; 1 is no association"
        yield _row("MAC", report.mac_over, report.mac, ".3f", note)
    for test in report.weat:
        yield from _weat(test)
    if report.probes:
        yield from _probes(report.probes, report)
    if report.outside:
        yield from _outside(report.outside)
    for name, score in report.quality.items():
        style, measure = (".1%", "accuracy") if name == "analogies" else (".3f", "Spearman")
        yield _row("quality", name, score, style, measure)
    if report.neighbors_kept is not None:
        kept = Change(1.0, report.neighbors_kept)
        yield _row("quality", "neighbours kept", kept, ".1%", f"of words' {KEPT_NEIGHBORS} nearest")
    for name, reason in report.skipped.items():
        yield "skipped", name, "", "", reason


def _words(report: BiasReport) -> Iterator[Row]:
    names = report.direction.groups
    frequent = [group.leaning_words for group in report.groups]
    measured = [group.leaning_measured for group in report.groups]
    if len(names) == 2:  # one direction serves both, so the second group's leans are negative
        frequent[1], measured[1] = report.leaning_words.negative, report.leaning_measured.negative
    nearest = [group.nearest for group in report.groups]
    for kind, lists in (("words", frequent), (report.measured_are, measured), ("nearest", nearest)):
        for name, words in zip(names, lists, strict=True):
            for word, cosine in words.items():
                yield _row(f"{kind}: {name}", word, cosine, "+z.3f")


def _weat(test: WeatResult) -> Iterator[Row]:
    if test.score is None:
        return
    versions = [score for score in (test.score.before, test.score.after) if score]
    for figure, style, note in (
        ("effect_size", "z.2f", "{} / {}, by {} / {}".format(*test.sets)),
        ("statistic", "z.3f", _missing(test.missing).removeprefix("; ")),
        ("p", ".5f", "" if test.of_axis else "not a test of this axis"),
    ):
        change = Change(*(getattr(score, figure) for score in versions))
        yield _row(f"weat {test.name}", figure.replace("_", " "), change, style, note)


def _probes(probes: ProbeResults, report: BiasReport) -> Iterator[Row]:
    split = f"trained on {probes.trained:,} words, tested on {probes.tested:,}"
    nearest = f"lean against the sides of the {probes.neighbors_each} nearest, for {probes.queried:,} words"
    lines = [
        ("clustering", "clustering", ".1%", f"{len(report.groups)}-means on {probes.clustered:,} words"),
        ("linear", "linear classifier", ".1%", split),
        ("rbf", "RBF classifier", ".1%", split),
        ("neighbors", "neighbour correlation", "z.3f", nearest),
        ("measured_neighbors", f"the same, {report.measured_are}", "z.3f", ""),
    ]
    for name, item, style, note in lines if report.measured_words else lines[:-1]:
        yield _row("probe", item, getattr(probes, name), style, note)
        if probes.controls:
            drawn = "; ".join(" - ".join(map(short, words)) for words in probes.controls.directions)
            note = f"labels from {drawn}" if name == "clustering" else ""
            yield _row("control", item, getattr(probes.controls, name), style, note)
    if probes.other_rbf:
        note = f"labels from {' - '.join(map(short, probes.other_pair))} alone"
        yield _row("other pair", "RBF classifier", probes.other_rbf, ".1%", note)


def _outside(evidence: OutsideEvidence) -> Iterator[Row]:
    versions = [found for found in (evidence.prediction.before, evidence.prediction.after) if found]
    method = f"kernel ridge, {outside.FOLDS} folds, {evidence.words:,} words{_missing(evidence.missing)}"
    for figure, item, note in (
        ("r", "r", f"with {evidence.source}"),
        ("low", "95% interval, low", method),
        ("high", "95% interval, high", ""),
    ):
        yield _row("outside", item, Change(*(getattr(found, figure) for found in versions)), "z.3f", note)
    if evidence.control:
        yield _row(
            "control", "r", evidence.control, "z.3f", "with those words' leans on the control directions"
        )


def _row(section: str, item: str, change: Change[Any], style: str, note: str = "") -> Row:
    before, after = ("" if value is None else format(value, style) for value in (change.before, change.after))
    return section, item, before, after, note


def _missing(words: list[str]) -> str:
    return f"; missing: {some(words)}" if words else ""
