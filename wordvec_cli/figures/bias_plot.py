"""A picture of a bias: words along the axis, and the most leaning words as clusters, before and after."""

import os
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordvec_cli.fairness.audit import Auditor
from wordvec_cli.fairness.findings import BiasReport, Change
from wordvec_cli.fairness.summary import caveat
from wordvec_cli.figures.drawing import drawing, label
from wordvec_cli.streams import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WORDS = 36
# Told apart with any colour vision.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")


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
    labels = [
        *(mark.word for some in marks for mark in some),
        *(name for one in groups for name in one),
        *files,
    ]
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
