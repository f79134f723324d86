"""The permutation test: are a word's means further apart between the eras than between shuffled eras?

A word's `sums` have a row for each group of documents. It holds the sum of the word's uses there, as vectors,
and last their weight. For a test of frequency it holds the word's count and the group's length.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc

from wordvec_cli.core.arrays import Doubles, Flags, Floats, Int64s, aligned_zeros
from wordvec_cli.kernels.text.contexts import STRIP, sum_by_era
from wordvec_cli.train.protocol import seeded

SHUFFLES = 1000
SIGNIFICANT = 0.05  # the false discovery rate below which a word is said to differ

_ENOUGH_TO_COUNT = 10  # shuffles as extreme as the truth; with fewer, a fitted tail gives p
_MARGIN = 4  # standard deviations of the null: among thousands of words, chance alone gives a few as much
_ROUNDING = 1e-4  # statistics are of order 1
_LEAST_VARIANCE = 1e-9  # uses are of length 1, so this matters only where all are the same
_LEAST_SHARE = 1e-5  # of a word's weight; an era with less holds only rounding errors
_SMALLEST_P = 1e-300


class Outcome(NamedTuple):
    """One word's test. `remainder` is the share of the distance between eras that chance cannot explain.

    `spread` is the standard deviation of the statistic among the shuffles, whose mean is about 1.
    """

    remainder: float
    p: float
    spread: float = 0.0


NO_EVIDENCE = Outcome(0.0, 1.0)


class Shuffles:
    """Random deals of the groups to the eras, the same for every word. Shuffle 0 is the truth.

    `membership` is eras x groups, with 1 where a group truly is.
    """

    def __init__(self, group_eras: Int64s, seed: int) -> None:
        self.group_eras = group_eras
        self.membership = (group_eras == np.arange(group_eras[-1] + 1)[:, None]).astype(np.float32)
        self.starts = np.append(0, np.bincount(group_eras).cumsum())
        self.orders = np.tile(np.arange(len(group_eras), dtype=np.int32), (SHUFFLES + 1, 1))
        self.orders[1:] = seeded(seed, "shuffles").permuted(self.orders[1:], axis=1)
        self._in_second = np.ascontiguousarray(group_eras[self.orders.argsort()].T == 1, np.float32)

    def totals(self, deviations: Floats, scalars: Doubles) -> Doubles:
        """Sum each era's groups in each shuffle, into an array of 3 x eras x shuffles.

        First comes the squared length of the sum of `deviations`, then the sums of the two `scalars`.
        """
        totals, width = np.empty((3, len(self.starts) - 1, SHUFFLES + 1)), deviations.shape[1]
        if len(self.starts) == 3:  # one product is faster, since one era's sum is minus the other's
            present = np.flatnonzero(scalars[:, 0])
            second = np.hstack([deviations, scalars], dtype=np.float32)[present].T @ self._in_second[present]
            totals[0], totals[1:, 1] = np.einsum("cs,cs->s", second[:-2], second[:-2]), second[-2:]
            totals[1:, 0] = scalars.sum(axis=0)[:, None] - totals[1:, 1]
        else:
            rows = aligned_zeros((len(deviations), math.ceil(width / STRIP) * STRIP))
            rows[:, :width] = deviations
            sum_by_era(rows, scalars, self.orders, self.starts, np.empty_like(self.orders[0]), totals)
        return totals


def _deviations(sums: Floats) -> tuple[Floats, Doubles]:
    """Return each group's deviation from its expected sum, and rows of (weight, squared deviation)."""
    weights = sums[:, -1]
    deviations = sums[:, :-1] - np.outer(weights, sums[:, :-1].sum(axis=0) / weights.sum())
    return deviations, np.column_stack([weights, np.vecdot(deviations, deviations)]).astype(np.float64)


def separations(sums: Floats, shuffles: Shuffles) -> tuple[Doubles, Doubles]:
    """For each shuffle, return the squared distance between eras' means, and what sampling alone would give.

    Each is a mean over the pairs of eras, by their weights. NaN is for a shuffle with all uses in one era.
    """
    deviations, scalars = _deviations(sums)
    (lengths, weights, squares), (whole, all_squares) = shuffles.totals(deviations, scalars), scalars.sum(0)
    has_uses = weights > _LEAST_SHARE * whole
    inverse = has_uses / np.maximum(weights, _LEAST_SHARE * whole)
    pairs = (whole - np.einsum("es,es->s", weights, weights) / whole) / 2
    pairs[has_uses.sum(axis=0) < 2] = np.nan
    variances = np.einsum("es,es->s", squares, inverse) - all_squares / whole
    return np.einsum("es,es->s", lengths, inverse) / pairs, variances / pairs + _LEAST_VARIANCE


def permutation_test(sums: Floats, shuffles: Shuffles) -> Outcome:
    """Test one word, given its sums by group."""
    if np.count_nonzero(sums[:, -1]) < 2:
        return NO_EVIDENCE
    distances, variances = separations(sums, shuffles)
    # Without this division, a word that is only commoner in one era would seem to have changed.
    ratios = distances / variances
    truth, null = float(ratios[0]), ratios[1:][~np.isnan(ratios[1:])]
    if math.isnan(truth) or len(null) < _ENOUGH_TO_COUNT or (spread := float(null.std())) < _ROUNDING:
        return NO_EVIDENCE
    as_extreme = int(np.count_nonzero(null >= truth - _ROUNDING))
    p = (as_extreme + 1) / (len(null) + 1)
    if as_extreme < _ENOUGH_TO_COUNT:
        same_split = chance_of_same_split(shuffles.group_eras, np.flatnonzero(sums[:, :-1].any(axis=1)))
        p = max(gamma_tail(truth, null), as_extreme / len(null), same_split, _SMALLEST_P)
    excess = truth - float(null.mean()) - _MARGIN * spread
    return Outcome(math.sqrt(excess / truth) if excess > 0 else 0.0, float(p), spread)


def gamma_tail(value: float, sample: Doubles) -> float:
    """Return the chance of `value` or more under a shifted gamma of the sample's mean, variance and skew."""
    mean, spread = sample.mean(), sample.std()
    standard = (sample - mean) / spread
    # No sum of squared normals is less skewed than a plain gamma.
    skew = max(np.mean(standard * standard * standard), 2 * spread / mean)
    shape = 4 / skew**2
    return float(gammaincc(shape, max(shape + math.sqrt(shape) * (value - mean) / spread, 0)))


def chance_of_same_split(group_eras: Int64s, groups: Int64s) -> float:
    """Return the chance that a shuffle leaves all of `groups` in their eras. No true p is smaller."""
    ways = map(math.perm, np.bincount(group_eras).tolist(), np.bincount(group_eras[groups]).tolist())
    return math.prod(ways) / math.perm(len(group_eras), len(groups))


def false_discovery_rates(p: Doubles) -> Doubles:
    """Return Benjamini and Hochberg's q for each p."""
    order = np.argsort(p, kind="stable")
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate((p[order] * len(p) / np.arange(1, len(p) + 1))[::-1])[::-1]
    return q


class Course(NamedTuple):
    """A word's path in the eras. Its largest shift starts in the era `when`, and has the length `shift`.

    `distances` go from its mean use in the era `first` to that in each era, and are NaN where it has no use.
    Without a change, a distance stays below its entry of `chance` about 19 times in 20.
    """

    when: int
    shift: float
    first: int
    distances: Doubles
    chance: Doubles


def course(sums: Floats, membership: Floats, is_frequent: Flags, spread: float) -> Course:
    """Follow one word through the eras, from the first that `is_frequent` marks."""
    distances, chance = np.full((2, len(is_frequent)), np.nan)
    if not sums[:, -1].any():
        return Course(0, 0.0, 0, distances, chance)
    by_era = [(membership @ values).astype(np.float64) for values in _deviations(sums)]
    present = np.flatnonzero(by_era[1][:, 0])
    deviations, (weights, squares) = by_era[0][present], by_era[1][present].T
    first = int(is_frequent[present].argmax())
    means, variances = deviations / weights[:, None], squares / weights**2
    distances[present] = np.linalg.norm(means - means[first], axis=1)
    chance[present] = np.sqrt((variances + variances[first]) * (1 + 2 * spread * math.sqrt(len(present) - 1)))
    when, shift = _largest_shift(deviations, weights, squares) if len(present) > 1 else (0, 0.0)
    return Course(int(present[when]), shift, int(present[first]), distances, chance)


def _largest_shift(deviations: Doubles, weights: Doubles, squares: Doubles) -> tuple[int, float]:
    """Find the consecutive eras that differ most from the rest. Return the first, and the distance."""
    before, last = np.triu_indices(len(weights), 1)
    running = np.cumsum(deviations, axis=0)
    products = running @ running.T
    lengths = products[last, last] + products[before, before] - 2 * products[before, last]
    inside, own = (np.cumsum(values)[last] - np.cumsum(values)[before] for values in (weights, squares))
    odds = inside / (weights.sum() - inside)
    between = lengths * (1 + odds) / inside
    sampling = (own / odds + (squares.sum() - own) * odds) / weights.sum()
    best = np.argmax(between - sampling)
    return int(before[best]) + 1, math.sqrt(max(lengths[best], 0)) * (1 + odds[best]) / inside[best]
