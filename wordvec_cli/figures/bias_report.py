"""Shows a report on bias: as a page, as rows of cells, as JSON, or as a picture."""

import os
import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordvec_cli.core.messages import one_line, short, some
from wordvec_cli.fairness import findings, measures
from wordvec_cli.fairness.audit import KEPT_NEIGHBORS, Auditor
from wordvec_cli.fairness.findings import BiasReport, Change, caveat, headline, summary
from wordvec_cli.figures.drawing import drawing, label
from wordvec_cli.figures.page import render_page
from wordvec_cli.formats.axes import credits
from wordvec_cli.formats.tables import open_table
from wordvec_cli.streams import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

JSON_VERSION = 1

Row = tuple[str, str, str, str, str]

_WORDS = 36
# Told apart with any colour vision.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")


def report_page(
    report: BiasReport, auditors: Sequence[Auditor], command: str, digests: Mapping[str, str | None]
) -> str:
    def section(one: BiasReport, auditor: Auditor) -> dict[str, Any]:
        drawn = (group.leaning_measured or group.leaning_words for group in one.groups)
        leans = (lean for words in drawn for lean in words.values())
        return {
            "report": one,
            "headline": headline(one),
            "summary": summary(one),
            "caveat": caveat(one),
            "reach": max((max(lean.before, lean.after or 0) for lean in leans), default=1),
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
        absent={key.partition(" ")[2]: why for key, why in report.skipped.items() if key.startswith("axis ")},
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
                table.write_lines([one_line(headline(one)), ""])
                for question, sentences in summary(one).items():
                    text = one_line(" ".join(sentences))
                    table.write_lines([question, textwrap.indent(textwrap.fill(text, width - 2), "  "), ""])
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


def _weat(test: findings.WeatResult) -> Iterator[Row]:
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


def _probes(probes: findings.ProbeResults, report: BiasReport) -> Iterator[Row]:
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


def _outside(evidence: findings.OutsideEvidence) -> Iterator[Row]:
    versions = [found for found in (evidence.prediction.before, evidence.prediction.after) if found]
    method = f"kernel ridge, {measures.FOLDS} folds, {evidence.words:,} words{_missing(evidence.missing)}"
    for figure, item, note in (
        ("r", "r", f"with {evidence.source}"),
        ("low", "95% interval, low", method),
        ("high", "95% interval, high", ""),
    ):
        yield _row("outside", item, Change(*(getattr(found, figure) for found in versions)), "z.3f", note)
    if evidence.control:
        note = "with those words' leans on the control directions"
        yield _row("control", "r", evidence.control, "z.3f", note)


def _row(section: str, item: str, change: Change[Any], style: str, note: str = "") -> Row:
    before, after = ("" if value is None else format(value, style) for value in (change.before, change.after))
    return section, item, before, after, note


def _missing(words: list[str]) -> str:
    return f"; missing: {some(words)}" if words else ""


class _Mark(NamedTuple):
    word: str
    lean: Change[float]
    group: int


def draw_bias(path: PathLike | None, reports: Sequence[BiasReport], auditors: Sequence[Auditor]) -> "Figure":
    """Draw the axes one below another, each under its caveat."""
    marks, first = list(map(_marks, auditors)), reports[0]
    groups = [[label(name, 20) for name in report.direction.groups] for report in reports]
    files = [label(os.path.basename(name)) for name in (first.before, first.after) if name is not None]
    titles = files if len(files) == 1 else [f"Before: {files[0]}", f"After: {files[1]}"]
    labels = [*(mark.word for mark in chain(*marks)), *chain(*groups), *files]
    width = 12 if any(report.probes for report in reports) else 7
    with drawing(path, labels, (width, 9 * len(reports))) as figure:
        figure.set_layout_engine("constrained")
        parts = figure.subfigures(len(reports), squeeze=False)[:, 0]
        for part, report, auditor, words, names in zip(parts, reports, auditors, marks, groups, strict=True):
            unsound = "" if report.direction.is_measurable else "This bias cannot be measured. "
            part.suptitle(textwrap.fill(unsound + caveat(report), 10 * width), fontsize=11, color="#7A4B00")
            grid = part.add_gridspec(len(files), 2 if report.probes else 1)
            along = part.add_subplot(grid[:, 0])
            _draw_leans(along, words, names)
            along.set_title(f"The most leaning {report.measured_are if report.measured_words else 'words'}")
            for place, points in enumerate(auditor.cluster_points()):
                assert report.probes is not None
                accuracy = (report.probes.clustering.before, report.probes.clustering.after)[place]
                panel = part.add_subplot(grid[place, 1])
                _draw_clusters(panel, points, names)
                found = f"finds the sides of {accuracy:.0%} (chance: {report.probes.chance:.0%})"
                panel.set_title(f"{titles[place]}\n{len(names)}-means {found}")
    return figure


def _marks(auditor: Auditor) -> list[_Mark]:
    """The words to draw, from the bottom of the picture up."""
    axis = auditor.axis
    leaning = auditor.leaning(axis.targets, max(_WORDS // len(axis.poles), 1), signed=True)
    sides = [list(words.items()) for words in leaning]
    if len(sides) == 2:
        sides[1].reverse()
    marks = [_Mark(label(word, 28), lean, group) for group, side in enumerate(sides) for word, lean in side]
    return marks[::-1]


def _colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def _draw_leans(panel: "Axes", marks: list[_Mark], groups: list[str]) -> None:
    places, before = np.arange(len(marks)), [mark.lean.before for mark in marks]
    after = [mark.lean.after for mark in marks if mark.lean.after is not None]
    colours = [_colour(mark.group) for mark in marks]
    reach = 1.1 * max(map(abs, before + after), default=1)
    panel.axvline(0, color="0.5", linewidth=0.8)
    panel.hlines(places, after or 0, before, colors=colours, linewidth=1, alpha=0.5)
    panel.scatter(before, places, c=colours, zorder=3)
    if len(groups) == 2:
        panel.set_xlabel(f"← {groups[1]}      cosine with the direction      {groups[0]} →")
    else:
        panel.set_xlabel("cosine with the group's direction")
        for group, name in enumerate(groups):
            panel.scatter([], [], color=_colour(group), label=name)
    if after:
        panel.scatter([], [], color="0.3", label="before")
        panel.scatter(after, places, facecolors="white", edgecolors="0.3", zorder=4, label="after")
    if after or len(groups) > 2:
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=5, frameon=False, fontsize=9)
    panel.set_yticks(places, [mark.word for mark in marks], fontsize=9)
    panel.set(xlim=(-reach if len(groups) == 2 else -reach / 2, reach), ylim=(-1, len(marks)))
    panel.spines[["top", "right"]].set_visible(False)


def _draw_clusters(panel: "Axes", points: list[tuple[float, float, int]], groups: list[str]) -> None:
    x, y, sides = zip(*points, strict=True)
    panel.scatter(x, y, c=list(map(_colour, sides)), s=11, alpha=0.7, linewidths=0)
    for group, name in enumerate(groups):
        caption = f"{len(points) // len(groups)} that leaned most to {name}"
        panel.scatter([], [], color=_colour(group), s=20, label=caption)
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=2, frameon=False, fontsize=9)
    panel.set(xticks=[], yticks=[], xlabel="first principal component", ylabel="second")
