"""A picture of a bias: words along the axis, and the most leaning words as clusters, before and after."""

import os
from typing import TYPE_CHECKING

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.fairness.audit import Auditor, BiasReport, Change
from wordvec_cli.fairness.probes import Sample
from wordvec_cli.fairness.rows import unit_copy
from wordvec_cli.figures.drawing import drawing, label
from wordvec_cli.streams import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WORDS_PER_SIDE = 18
_POSITIVE, _NEGATIVE = "#D55E00", "#0072B2"  # told apart with any colour vision


def write_bias_plot(path: PathLike, report: BiasReport, auditor: Auditor) -> None:
    axis, probes = auditor.axis, auditor.probes
    leaning = auditor.leaning(axis.measured if len(axis.measured) else axis.frequent, _WORDS_PER_SIDE)
    leans = [*leaning.negative.items(), *reversed(leaning.positive.items())]
    words = [label(word, 28) for word, _ in leans]
    poles = label(report.direction.negative), label(report.direction.positive)
    files = [label(os.path.basename(name)) for name in (report.before, report.after) if name is not None]
    titles = files if len(files) == 1 else [f"Before: {files[0]}", f"After: {files[1]}"]

    with drawing(path, [*words, *poles, *files], (12 if probes else 7, 8.5)) as figure:
        figure.set_layout_engine("constrained")
        grid = figure.add_gridspec(len(files), 2 if probes else 1)
        along = figure.add_subplot(grid[:, 0])
        _draw_leans(along, words, [lean for _, lean in leans], poles)
        along.set_title(f"The most leaning {report.measured_are if report.measured_words else 'words'}")
        if probes and report.probes:
            accuracies = report.probes.clustering.before, report.probes.clustering.after
            for place, matrix in enumerate(auditor.matrices):
                panel = figure.add_subplot(grid[place, 1])
                _draw_clusters(panel, matrix, probes.clustered, poles)
                panel.set_title(
                    f"{titles[place]}\n2-means finds the sides of {accuracies[place]:.0%} (chance: 50%)"
                )


def _draw_leans(panel: "Axes", words: list[str], leans: list[Change[float]], poles: tuple[str, str]) -> None:
    places, before = np.arange(len(words)), [lean.before for lean in leans]
    after = [lean.after for lean in leans if lean.after is not None]
    colours = [_POSITIVE if lean > 0 else _NEGATIVE for lean in before]
    panel.axvline(0, color="0.5", linewidth=0.8)
    panel.hlines(places, after or 0, before, colors=colours, linewidth=1, alpha=0.5)
    panel.scatter(before, places, c=colours, zorder=3)
    if after:
        panel.scatter([], [], color="0.3", label="before")
        panel.scatter(after, places, facecolors="white", edgecolors="0.3", zorder=4, label="after")
        panel.legend(loc="lower right")
    reach = 1.1 * max(map(abs, before + after), default=1)
    panel.set_yticks(places, words, fontsize=9)
    panel.set(xlim=(-reach, reach), ylim=(-1, len(words)))
    panel.set_xlabel(f"← {poles[0]}      cosine with the direction      {poles[1]} →")
    panel.spines[["top", "right"]].set_visible(False)


def _draw_clusters(panel: "Axes", matrix: Floats, sample: Sample, poles: tuple[str, str]) -> None:
    """The plane is that of most variance, chosen without the labels, as the clustering is."""
    units = unit_copy(matrix, sample.rows).astype(np.float64)
    units -= units.mean(axis=0)
    scores, sizes, _ = np.linalg.svd(units, full_matrices=False)
    points = np.pad(scores * sizes, ((0, 0), (0, 1)))
    mixed = np.random.default_rng(0).permutation(len(points))  # or one side would cover the other
    colours = np.where(sample.sides, _POSITIVE, _NEGATIVE)
    panel.scatter(
        points[mixed, 0], points[mixed, 1], c=colours[mixed].tolist(), s=11, alpha=0.7, linewidths=0
    )
    for pole, colour in zip(poles, (_NEGATIVE, _POSITIVE), strict=True):
        panel.scatter([], [], color=colour, s=20, label=f"{len(points) // 2} that leaned most to {pole}")
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=2, frameon=False, fontsize=9)
    panel.set(xticks=[], yticks=[], xlabel="first principal component", ylabel="second")
