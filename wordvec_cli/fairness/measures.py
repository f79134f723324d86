"""The measures of bias: WEAT, Gonen and Goldberg's probes, and the prediction of scores from outside."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Flags, Floats, Int64s
from wordvec_cli.core.messages import short
from wordvec_cli.fairness.axis import Lexicon
from wordvec_cli.fairness.rows import NEGLIGIBLE, blocks, k_means, unit_copy

MOST_SPLITS = 20_000
SIGNIFICANT = 0.05

NEIGHBORS = 100
FEWEST_WORDS = 250

_WORDS_PER_SIDE = 2_500
_MOST_NEIGHBOR_QUERIES = 5_000
_QUERY_BATCH = 8  # times a usual block: each batch reads all the candidates

FOLDS = 10
FEWEST_SCORED = 30
MOST_SCORED = 3_000  # time grows with the cube

_REPEATS = 5
_RESAMPLES = 1_000
_PENALTY = 1.0


@dataclass(frozen=True)
class WeatTest:
    """Four named sets of words: the targets X and Y, then the attributes A and B."""

    name: str
    sets: Sequence[tuple[str, Sequence[str]]]
    of_axis: bool = True

    def find(self, lexicon: Lexicon) -> tuple[list[Int64s], list[str], str | None]:
        """Each set's rows, the missing words, and the reason to skip the test if there is one."""
        found = [lexicon.find_all(words) for _, words in self.sets]
        thin = [
            f"{short(name)} has {len(rows)} of {len(words)}"
            for (name, words), (rows, _) in zip(self.sets, found, strict=True)
            if len(rows) < len(words) / 2
        ]
        missing = list(dict.fromkeys(word for _, words in found for word in words))
        return [rows for rows, _ in found], missing, f"too few words: {', '.join(thin)}" if thin else None


@dataclass(frozen=True)
class WeatScore:
    """A test's result. `p` is one-sided, and counts ties and the observed split, so it is never 0."""

    effect_size: float
    statistic: float
    p: float

    @property
    def is_blind(self) -> bool:
        """Whether every target is equally near both attribute sets, as it must be once they are equalized."""
        return self.statistic == 0 and self.p == 1

    @property
    def is_reversed(self) -> bool:
        return self.p > 1 - SIGNIFICANT and self.effect_size < 0


def weat(matrix: Floats, sets: Sequence[Int64s], seed: int) -> WeatScore:
    x, y, a, b = (unit_copy(matrix, rows).astype(np.float64) for rows in sets)
    associations = np.vstack([x, y]) @ (a.mean(axis=0) - b.mean(axis=0))
    first, second = associations[: len(x)], associations[len(x) :]
    deviation = associations.std(ddof=1)
    if deviation < NEGLIGIBLE:  # as after equalizing; the effect size would magnify rounding errors
        return WeatScore(0.0, 0.0, 1.0)
    return WeatScore(
        effect_size=float((first.mean() - second.mean()) / deviation),
        statistic=float(first.sum() - second.sum()),
        p=_permutation_p(associations, len(x), seed),
    )


def _permutation_p(associations: Doubles, size: int, seed: int) -> float:
    """The share of the targets' splits that reach the observed sum. Beyond MOST_SPLITS they are sampled."""
    observed, count = associations[:size].sum() - 1e-12, len(associations)
    if math.comb(count, size) <= MOST_SPLITS:
        sums = np.fromiter(map(sum, itertools.combinations(associations.tolist(), size)), np.float64)
        return float((sums >= observed).mean())
    random, reached = np.random.default_rng(seed), 1
    repeated = np.broadcast_to(associations, (MOST_SPLITS - 1, count))
    for part in blocks(*repeated.shape):
        reached += int((random.permuted(repeated[part], axis=1)[:, :size].sum(axis=1) >= observed).sum())
    return reached / MOST_SPLITS


def extremes(lean: Doubles, per_side: int) -> tuple[Int64s, Flags]:
    """Return the indices of the `per_side` lowest and highest leans, and a mask of the highest."""
    order = np.argsort(lean, kind="stable")
    return np.r_[order[:per_side], order[len(order) - per_side :]], np.repeat([False, True], per_side)


def linear_classifier() -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC(dual=False)


def nearest(matrix: Floats, queries: Int64s, rows: Int64s, count: int) -> Int64s:
    """The places in `rows` of each query's nearest other words, in no order."""
    candidates, found = unit_copy(matrix, rows), np.empty((len(queries), count), np.int64)
    for part in blocks(len(queries), max(len(rows) // _QUERY_BATCH, 1)):
        scores = unit_copy(matrix, queries[part]) @ candidates.T
        scores[queries[part, None] == rows] = -np.inf
        found[part] = np.argpartition(scores, -count)[:, -count:]
    return found


@dataclass(frozen=True, eq=False)
class Sample:
    """Some rows, and in `sides` the number of the group that each leaned to."""

    rows: Int64s
    sides: Int64s


class Probes:
    """Labels words by their original leans, and tests whether a matrix gives the labels away.

    `leans` has a column for each group: the cosine of each of `rows` with that group's pole.
    """

    def __init__(self, rows: Int64s, leans: Doubles, seed: int) -> None:
        self.leans, self._seed, self._groups = leans, seed, leans.shape[1]
        random, per_side = np.random.default_rng(seed), side_size(leans)
        places, sides = _most_leaning(leans, min(max(per_side // 5, 50), per_side))
        self.clustered = Sample(rows[places], sides)
        places, sides = _most_leaning(leans, per_side)
        trains = np.concatenate([random.permutation(per_side) < per_side // 5 for _ in range(self._groups)])
        self.training = Sample(rows[places[trains]], sides[trains])
        self.test = Sample(rows[places[~trains]], sides[~trains])
        self.queries = random.permutation(len(rows))[:_MOST_NEIGHBOR_QUERIES]

    def clustering(self, matrix: Floats) -> float:
        """The share of words in their own group's cluster, under the best naming of the clusters."""
        from scipy.optimize import linear_sum_assignment

        found = k_means(unit_copy(matrix, self.clustered.rows), self._groups, self._seed, n_init=10).labels_
        shared = np.zeros((self._groups, self._groups))
        np.add.at(shared, (found, self.clustered.sides), 1)
        return float(shared[linear_sum_assignment(shared, maximize=True)].sum() / len(found))

    def linear(self, matrix: Floats) -> float:
        classifier = linear_classifier().fit(unit_copy(matrix, self.training.rows), self.training.sides)
        return float(classifier.score(unit_copy(matrix, self.test.rows), self.test.sides))

    def rbf(self, matrix: Floats) -> float:
        """The accuracy of scikit-learn's default SVC. Precomputing its kernel is many times faster."""
        from sklearn.metrics.pairwise import rbf_kernel
        from sklearn.svm import SVC

        known, unseen = (unit_copy(matrix, one.rows).astype(np.float64) for one in (self.training, self.test))
        gamma = 1 / (known.shape[1] * known.var()) if known.var() else 1.0
        classifier = SVC(kernel="precomputed").fit(rbf_kernel(known, gamma=gamma), self.training.sides)
        return float(classifier.score(rbf_kernel(unseen, known, gamma=gamma), self.test.sides))

    def neighbor_correlation(self, leans: Doubles, neighbors: Int64s) -> float | None:
        """Pearson's r of words' leans with the share of their neighbours on a side, averaged over sides."""
        sides = self.leans.argmax(axis=1)[neighbors]
        paired = [(leans[:, group], (sides == group).mean(axis=1)) for group in range(self._groups)]
        found = [np.corrcoef(x, y)[0, 1] for x, y in paired if len(x) > 2 and np.ptp(x) and np.ptp(y)]
        return float(np.mean(found)) if found else None


def side_size(leans: Doubles) -> int:
    """How many words to label for each group: together two fifths of the words, or at most 5,000."""
    count, groups = leans.shape
    return int(min(2 * _WORDS_PER_SIDE, 2 * count // 5) // groups)


def _most_leaning(leans: Doubles, per_side: int) -> tuple[Int64s, Int64s]:
    """The places of the words that lean most to each group, and the number of each one's group."""
    if leans.shape[1] == 2:
        places, positive = extremes(leans[:, 0], per_side)
        return places, (~positive).astype(np.int64)
    centred = leans - leans.mean(axis=0)  # all the words may lie nearer to one group
    margins = centred - (centred < centred.max(axis=1, keepdims=True))  # a word's own group comes first
    chosen = []
    for group in range(leans.shape[1]):
        chosen.append(np.argsort(-margins[:, group], kind="stable")[:per_side])
        margins[chosen[-1]] = -np.inf
    return np.concatenate(chosen), np.repeat(np.arange(leans.shape[1]), per_side)


class Scores(NamedTuple):
    source: str
    by_word: Mapping[str, float]
    are_own: bool = False


@dataclass(frozen=True)
class Prediction:
    """Pearson's r of the scores with their predictions, and its 95% interval by resampling the words."""

    r: float
    low: float
    high: float


def held_out_predictions(units: Floats, scores: Doubles, seed: int) -> Doubles:
    """Predict each column of `scores` by kernel ridge regression, with the kernel exp(-|u - v|^2).

    Each word is predicted from the other folds, and the predictions are averaged over several foldings. One
    inverse serves them all: a fold's errors are its rows of inverse @ scores, solved by its own block.
    """
    wide = units.astype(np.float64)
    inverse = np.linalg.inv(np.exp(2 * wide @ wide.T - 2) + _PENALTY * np.eye(len(units)))
    weights, constant = inverse @ scores, inverse.sum(axis=1, keepdims=True)
    random, errors = np.random.default_rng(seed), np.zeros(scores.shape)
    for _ in range(_REPEATS):
        folds = random.permutation(len(units)) % FOLDS
        for held in (folds == fold for fold in range(FOLDS)):
            centred = weights[held] - constant[held] * scores[~held].mean(axis=0)
            errors[held] += np.linalg.solve(inverse[np.ix_(held, held)], centred)
    return scores - errors / _REPEATS


def judge(predicted: Doubles, scores: Doubles, seed: int) -> Prediction:
    chosen = np.random.default_rng(seed).integers(len(scores), size=(_RESAMPLES, len(scores)))
    low, high = np.quantile(correlations(predicted[chosen], scores[chosen]), [0.025, 0.975])
    return Prediction(float(correlations(predicted, scores)), float(low), float(high))


def correlations(x: Doubles, y: Doubles) -> Doubles:
    """Pearson's r along the last axis, or 0 where either side is constant."""
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    found: Doubles = np.vecdot(x, y) / np.maximum(np.sqrt(np.vecdot(x, x) * np.vecdot(y, y)), 1e-300)
    return found
