"""Make the mean and the covariance of the neutral words the same at every lean.

First the lean is erased within each topic. Then the words fall into overlapping groups by the rank of their
original lean. Each group's Gaussian is mapped onto that of all the words. A word blends the maps of its two
nearest groups, so that like words move alike. Distance is measured after whitening, as in LEACE.
"""

import math
from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.core.report import progress
from wordvec_cli.fairness.axis import Axis
from wordvec_cli.fairness.linear import neutralize
from wordvec_cli.fairness.rows import blocks, cosines, matrix_function, moments, renormalized, span
from wordvec_cli.fairness.topics import erase_by_topic

_PASSES = 2
_GROUP_SPACING = 0.8  # in standard deviations
_FEWEST_IN_TAIL = 50
_RIDGE = 0.05


@dataclass(frozen=True)
class _Map:
    centre: Floats
    linear: Floats

    def __call__(self, block: Floats) -> Floats:
        return (block - self.centre) @ self.linear


def transport(units: Floats, axis: Axis, options: DebiasOptions) -> None:
    leans = cosines(units, axis.neutral, axis.leans)  # a column for each way to measure the original lean
    erased = span(axis.leans)
    coordinates = cosines(units, axis.neutral, erased)
    neutralize(units, axis.neutral, erased)
    erase_by_topic(units, axis.neutral, coordinates, len(axis.frequent), options.seed)
    # Rare words are spread unlike frequent ones and outnumber them, so the frequent get a turn of their own.
    counts = sorted({len(axis.neutral), len(axis.frequent)}, reverse=True)
    steps = [lean[:count] for count in counts for lean in list(leans.T) * _PASSES]
    with progress("transport", sum(map(len, steps)), "words") as advance:
        for lean in steps:
            _level(units, axis.neutral[: len(lean)][np.argsort(lean, kind="stable")], options.shrinkage)
            advance(len(lean))
    neutralize(units, axis.neutral, erased)


def contraction(whitened: Doubles, tolerance: float) -> Doubles:
    """The optimal-transport map from a Gaussian of this covariance to the standard one, with shrinkage.

    Each principal deviation is first moved towards 1 by `tolerance`, and one within it is left alone.
    """

    def scales(variances: Doubles) -> Doubles:
        excess = np.sqrt(variances) - 1
        inverse: Doubles = 1 / (1 + excess - np.clip(excess, -tolerance, tolerance))
        return inverse

    return matrix_function(whitened, scales)


def _level(units: Floats, ranked: Int64s, shrinkage: float) -> None:
    dim = units.shape[1]
    places = _places(len(ranked), dim)
    mean, covariance = moments(units, ranked)
    ridge = _RIDGE * max(np.trace(covariance), 1e-6) / dim * np.eye(dim)
    colour = matrix_function(covariance + ridge, np.sqrt)
    whiten = np.linalg.inv(colour)

    def fit(group: int) -> _Map:
        weights = 1 - np.abs(places - group)
        members, weights = ranked[weights > 0], weights[weights > 0]
        centre, spread = moments(units, members, weights)
        # In a random group of n words, chance alone moves the deviations by up to sqrt(dim / n).
        noise = math.sqrt(dim * (weights @ weights)) / weights.sum()
        linear = whiten @ contraction(whiten @ (spread + ridge) @ whiten, shrinkage * noise) @ colour
        return _Map(centre.astype(np.float32), linear.astype(np.float32))

    maps = [fit(group) for group in range(round(places[-1]) + 1)]
    lower = np.minimum(places.astype(np.int64), len(maps) - 2)
    for group in range(len(maps) - 1):
        rows, shares = ranked[lower == group], (places[lower == group] - group).astype(np.float32)[:, None]
        for part in blocks(len(rows), dim):
            block, share = units[rows[part]], shares[part]
            moved = (1 - share) * maps[group](block) + share * maps[group + 1](block)
            units[rows[part]] = renormalized(moved + mean.astype(np.float32))


def _places(count: int, dim: int) -> Doubles:
    """Where each rank lies among the groups: 1.5 is halfway between the second and the third.

    Groups are evenly spaced in normal scores, so they are finest in the tails, where the bias is strongest.
    """
    from scipy.special import ndtri

    reach = -ndtri(min(max(dim / 2, _FEWEST_IN_TAIL) / count, 0.25))
    scores = ndtri((np.arange(count) + 0.5) / count)
    places: Doubles = np.interp(scores, [-reach, reach], [0, max(round(2 * reach / _GROUP_SPACING), 1)])
    return places
