"""Lays out a picture of words: projects them to two dimensions, and keeps their labels apart."""

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats

_DIRECTIONS = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
_RINGS = 14
_FEWEST_FOR_TSNE = 5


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
