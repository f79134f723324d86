"""The permutation test: is a word's mean use further apart between the sides than between shuffled sides?"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from wordvec_cli.core.arrays import Doubles, Flags, Floats, Int64s
from wordvec_cli.train.weights import seeded

SHUFFLES = 1000

_ENOUGH_TO_COUNT = 10  # shuffles as extreme as the truth; with fewer, a fitted tail gives p
_MARGIN = 4  # standard deviations of the null: among thousands of words, chance alone gives a few as much
_ROUNDING = 1e-4  # statistics are of order 1
_LEAST_VARIANCE = 1e-9  # uses are of length 1, so this matters only where all are the same
_SMALLEST_P = 1e-300


class Outcome(NamedTuple):
    """One word's test. `change` is the distance between its mean uses, less what chance might explain."""

    change: float
    p: float


NO_EVIDENCE = Outcome(0.0, 1.0)


def shuffled_sides(in_second: Flags, seed: int) -> Floats:
    """Return groups x shuffles, with 1 where a group is on the second side. Column 0 is not shuffled."""
    sides = np.tile(in_second.astype(np.float32), (SHUFFLES + 1, 1))
    sides[1:] = seeded(seed, "shuffles").permuted(sides[1:], axis=1)
    return np.ascontiguousarray(sides.T)


def separations(sums: Floats, sides: Floats) -> tuple[Doubles, Doubles]:
    """For each column of `sides`: the squared distance between the two mean uses, and its sampling variance.

    `sums` has a row for each group, whose last entry is its weight. NaN is for a side with no use.
    """
    weights = sums[:, -1]
    deviations = sums[:, :-1] - np.outer(weights, sums[:, :-1].sum(axis=0) / weights.sum())
    scalars = np.stack([weights, np.einsum("gc,gc->g", deviations, deviations)]).astype(np.float64)
    # The deviations add up to zero, so one side's sum is minus the other's.
    second = deviations.T @ sides
    weight_b, square_b = in_second = scalars @ sides
    weight_a, square_a = scalars.sum(axis=1, keepdims=True) - in_second
    weight_a[np.minimum(weight_a, weight_b) < 0.5] = np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        distances = np.einsum("cs,cs->s", second, second) * (1 / weight_a + 1 / weight_b) ** 2
        return distances, square_a / weight_a**2 + square_b / weight_b**2 + _LEAST_VARIANCE


def permutation_test(sums: Floats, sides: Floats) -> Outcome:
    """Test one word, given its uses' sums by group."""
    present = np.flatnonzero(sums[:, -1])
    if len(present) < 2:
        return NO_EVIDENCE
    distances, variances = separations(sums[present], sides[present])
    # Without this division, a word that is only commoner on one side would seem to have changed.
    ratios = distances / variances
    truth, null = float(ratios[0]), ratios[1:][~np.isnan(ratios[1:])]
    if math.isnan(truth) or len(null) < _ENOUGH_TO_COUNT or (spread := float(null.std())) < _ROUNDING:
        return NO_EVIDENCE
    mean = float(null.mean())
    as_extreme = int(np.count_nonzero(null >= truth - _ROUNDING))
    p = (as_extreme + 1) / (len(null) + 1)
    if as_extreme < _ENOUGH_TO_COUNT:
        same_split = _chance_of_same_split(sides[:, 0], present)
        p = max(gamma_tail(truth, null), as_extreme / len(null), same_split, _SMALLEST_P)
    beyond_chance = max(truth - mean - _MARGIN * spread, 0) * variances[0]
    return Outcome(math.sqrt(beyond_chance), float(p))


def gamma_tail(value: float, sample: Doubles) -> float:
    """The chance of `value` or more under a shifted gamma with the sample's mean, variance and skew."""
    mean, spread = sample.mean(), sample.std()
    standard = (sample - mean) / spread
    # No sum of squared normals is less skewed than a plain gamma.
    skew = max(np.mean(standard * standard * standard), 2 * spread / mean)
    shape = 4 / skew**2
    return float(gammaincc(shape, max(shape + math.sqrt(shape) * (value - mean) / spread, 0)))


def _chance_of_same_split(in_second: Floats, present: Int64s) -> float:
    """Return the chance that a shuffle leaves all of a word's groups in place. No true p is smaller."""
    groups, second, own_second = len(in_second), int(in_second.sum()), int(in_second[present].sum())
    return math.comb(groups - len(present), second - own_second) / math.comb(groups, second)


def false_discovery_rates(p: Doubles) -> Doubles:
    """Benjamini and Hochberg's q for each p."""
    order = np.argsort(p, kind="stable")
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate((p[order] * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return q
