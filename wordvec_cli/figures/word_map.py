"""A picture of words as labelled points in two dimensions, with arrows between pairs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.core.arrays import Doubles, Floats
from wordvec_cli.core.options.queries import PlotOptions
from wordvec_cli.figures.drawing import DPI, Picture, drawing, label
from wordvec_cli.streams import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Dark enough to read as text on white.
_COLOURS = ("#0060a8", "#c24e00", "#00795a", "#a3337d", "#5b43b5", "#8a6400", "#b3202c", "#007a8a")
_NO_GROUP = "#222222"
_GAP = 4.5 * DPI / 72

_DIRECTIONS = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_RINGS = 14
_FEWEST_FOR_TSNE = 5

Arrows = list[tuple[int, int]]  # each one's tail and head, as indices of marks


@dataclass(frozen=True)
class Mark:
    """A word to draw. Those of one `group` share a colour, and a `chosen` one is bold."""

    word: str
    group: int | None
    chosen: bool


class WordMap(dict[str, tuple[float, float]], Picture):
    """Each drawn word's point, and the Matplotlib `figure`. A notebook shows it as the picture."""


def draw_word_map(
    path: PathLike | None, marks: list[Mark], units: Floats, arrows: Arrows, options: PlotOptions
) -> WordMap:
    """Draw `marks` as labelled points, by a projection of their unit vectors."""
    with threadpool_limits(1):  # BLAS rounds differently at each thread count
        points, captions = project(units, options.projection)
    title = label(options.title or "", longest=200)
    scale = max(1, np.sqrt(len(marks) / 60))  # the same room for each word
    texts = [title, *(label(mark.word) for mark in marks)]
    with drawing(path, texts, (9 * scale, 6.5 * scale), options.format) as figure:
        axes = figure.add_axes((0.05 / scale, 0.07 / scale, 1 - 0.07 / scale, 1 - 0.14 / scale))
        axes.set(xlabel=captions[0], ylabel=captions[1], title=title, xticks=[], yticks=[])
        axes.spines[:].set_color("#bbbbbb")
        sizes = [42 if mark.chosen else 16 for mark in marks]
        axes.scatter(points[:, 0], points[:, 1], sizes, list(map(_colour, marks)), linewidths=0, zorder=3)
        axes.margins(0.12 / scale)
        axes.set_aspect("equal", "datalim")  # distances and angles mean the same in every direction
        axes.apply_aspect()
        style = {"arrowstyle": "-|>", "color": "#999999", "shrinkA": 4, "shrinkB": 4}
        for tail, head in arrows:
            axes.annotate("", tuple(points[head]), tuple(points[tail]), arrowprops=style, zorder=1)
        _draw_labels(axes, marks, points, arrows)
    drawn = WordMap((mark.word, (float(x), float(y))) for mark, (x, y) in zip(marks, points, strict=True))
    drawn.figure = figure
    return drawn


def _colour(mark: Mark) -> str:
    return _NO_GROUP if mark.group is None else _COLOURS[mark.group % len(_COLOURS)]


def _draw_labels(axes: "Axes", marks: list[Mark], points: Doubles, arrows: Arrows) -> None:
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0}  # over arrows and leader lines
    plain: dict[str, Any] = {"size": 9.5, "ha": "center", "va": "center", "bbox": backing, "zorder": 2}
    styles: list[dict[str, Any]] = [plain, plain | {"size": 11, "weight": "bold"}]
    texts = [axes.text(0, 0, label(mark.word), color=_colour(mark), **styles[mark.chosen]) for mark in marks]
    sizes = np.add([text.get_window_extent().size for text in texts], (_GAP / 2, _GAP / 6))
    dots = axes.transData.transform(points)
    obstacles = [dots]
    for tail, head in arrows:  # a label may cross a shaft, but must not hide which way it points
        back = dots[tail] - dots[head]
        obstacles.append(dots[head] + np.outer([1.5, 2.5], back) * _GAP / max(np.hypot(*back), 3 * _GAP))
    centres = place_labels(dots, sizes, np.concatenate(obstacles), axes.bbox.get_points(), _GAP)
    edges = np.clip(dots, centres - sizes / 2, centres + sizes / 2)
    to_data = axes.transData.inverted().transform
    for text, centre, dot, edge in zip(texts, centres, dots, edges, strict=True):
        text.set_position(tuple(to_data(centre)))
        if np.linalg.norm(edge - dot) > 1.5 * _GAP:
            leader = to_data([dot, edge]).T
            axes.plot(*leader, color=text.get_color(), linewidth=0.5, zorder=1, scalex=False, scaley=False)


def project(units: Floats, projection: str) -> tuple[Doubles, list[str]]:
    """Return points in two dimensions, and a caption for each axis."""
    centred = units - units.mean(axis=0, dtype=np.float64)
    left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    components = np.pad(left * strengths, ((0, 0), (0, 2)))
    points = components[:, :2]
    if projection == "tsne" and len(units) >= _FEWEST_FOR_TSNE and points.any():
        from sklearn.manifold import TSNE

        perplexity = min(30, (len(units) - 1) / 3)
        return TSNE(perplexity=perplexity, random_state=1).fit_transform(components), ["t-SNE 1", "t-SNE 2"]
    points *= np.where(points[0] > 0, -1, 1)  # a component's sign is arbitrary: put the first word lower left
    shares = (points**2).sum(axis=0) / ((strengths**2).sum() or 1)
    return points, [f"Component {axis} ({share:.0%} of the variance)" for axis, share in enumerate(shares, 1)]


def place_labels(points: Doubles, sizes: Doubles, obstacles: Doubles, page: Doubles, gap: float) -> Doubles:
    """Return each label's centre: the nearest spot to its point that covers no obstacle or earlier label.

    `page` holds the lower left and upper right corners. `gap` is the room kept round each obstacle.
    """
    headings = np.column_stack([np.cos(_DIRECTIONS), np.sin(_DIRECTIONS)])
    sides = headings / np.abs(headings).max(axis=1, keepdims=True)
    centres = np.concatenate([obstacles, points])
    halves = np.concatenate([np.full(obstacles.shape, gap * 0.7), sizes / 2])
    for index, point in enumerate(points, len(obstacles)):
        half, least = halves[index], np.inf
        for ring in range(_RINGS):
            spots = point + sides * half + headings * (gap + ring * half[1] * 1.5)
            overlaps = np.maximum(half + halves[:index] - np.abs(spots[:, None] - centres[:index]), 0)
            outside = np.maximum(page[0] + half - spots, 0) + np.maximum(spots + half - page[1], 0)
            covered = overlaps.prod(axis=2).sum(axis=1) + 10 * outside @ half[::-1]
            if covered.min() < least:
                centres[index], least = spots[covered.argmin()], covered.min()
            if least == 0:
                break
    return centres[len(obstacles) :]
