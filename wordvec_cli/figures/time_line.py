"""A picture of one word through the eras: how far its use has moved, how common it is, and its neighbours."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordvec_cli.figures.drawing import Picture, drawing, label
from wordvec_cli.streams import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LINE, _BAND, _BARS = "#0060a8", "#dddddd", "#7fa9cc"


class Stage(NamedTuple):
    """A word in one era. `distance` is from its first use, and is NaN if it has none here.

    Chance alone seldom gives more than `chance`. `rate` is per million tokens.
    """

    era: str
    distance: float
    chance: float
    uses: int
    rate: float
    neighbors: list[str]


@dataclass(frozen=True, eq=False)
class TimeLine(Picture):
    """A word's `stages`, and the Matplotlib `figure` of them. A notebook shows it as the picture."""

    stages: list[Stage]
    figure: "Figure" = field(repr=False)


def draw_time_line(path: PathLike | None, title: str, stages: list[Stage], first: int) -> TimeLine:
    """Draw an era in each row, so that fifty fit. The distances are from the era `first`."""
    names, rows = [label(stage.era, 24) for stage in stages], np.arange(len(stages))
    neighbors = ["  ".join(label(word, 16) for word in stage.neighbors) for stage in stages]
    _, distances, chance, uses, rates, _ = zip(*stages, strict=True)
    with drawing(path, [title, *names, *neighbors], (10, 1.3 + 0.36 * len(stages))) as figure:
        figure.set_layout_engine("constrained")
        figure.suptitle(title, x=0.01, ha="left", weight="bold")
        moved, used, near = figure.subplots(1, 3, sharey=True, width_ratios=(3, 2.2, 4.5))
        moved.barh(rows, np.where(rows == first, 0, np.nan_to_num(chance)), height=1, color=_BAND)
        moved.plot(distances, rows, "o-", color=_LINE, clip_on=False)
        moved.set(xlim=(0, None), ylim=(len(stages) - 0.5, -0.5), yticks=rows, yticklabels=names)
        moved.set_xlabel("Grey: what chance alone would give", size=9)
        used.bar_label(used.barh(rows, rates, 0.6, color=_BARS), [f"{n:,}" for n in uses], padding=3, size=9)
        used.set_xlim(0, 1.35 * max(rates))
        used.set_xlabel("Beside each bar: the count", size=9)
        for row, words in enumerate(neighbors):
            near.text(0, row, words, va="center")
        near.axis("off")
        headings = f"Distance from {names[first]}", "Uses per million tokens", "Neighbours"
        for axes, heading in zip((moved, used, near), headings, strict=True):
            axes.set_title(heading, loc="left", size=10)
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(axis="y", length=0, pad=7)
    return TimeLine(stages, figure)
