"""Gonen and Goldberg's tests: can a word's original lean be recovered from its vector?"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Doubles, Flags, Floats, Int64s
from wordvec_cli.fairness.rows import blocks, unit_copy

NEIGHBORS = 100
FEWEST_WORDS = 250

_WORDS_PER_SIDE = 2_500
_MOST_NEIGHBOR_QUERIES = 5_000
_QUERY_BATCH = 8  # times a usual block: each batch reads all the candidates


def extremes(lean: Doubles, per_side: int) -> tuple[Int64s, Flags]:
    """The places of the most leaning on each side, and which of them are on the positive one."""
    order = np.argsort(lean, kind="stable")
    return np.r_[order[:per_side], order[len(order) - per_side :]], np.repeat([False, True], per_side)


def linear_classifier() -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC(dual=False)


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Int64s
    sides: Flags


class Probes:
    """Labels and samples are fixed by the original leans, then put to any version of the vectors."""

    def __init__(self, rows: Int64s, lean: Doubles, seed: int) -> None:
        self._rows, self._lean, self._seed = rows, lean, seed
        random = np.random.default_rng(seed)
        per_side = min(_WORDS_PER_SIDE, len(rows) // 5)
        places, sides = extremes(lean, max(per_side // 5, 50))
        self.clustered = Sample(rows[places], sides)
        places, sides = extremes(lean, per_side)
        trains = np.concatenate([random.permutation(per_side) < per_side // 5 for _ in range(2)])
        self.training = Sample(rows[places[trains]], sides[trains])
        self.test = Sample(rows[places[~trains]], sides[~trains])
        self.queries = random.permutation(len(rows))[:_MOST_NEIGHBOR_QUERIES]

    def clustering(self, matrix: Floats) -> float:
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # all points alike
            found = KMeans(2, n_init=10, random_state=self._seed).fit_predict(
                unit_copy(matrix, self.clustered.rows)
            )
        agreement = float((found == self.clustered.sides).mean())
        return max(agreement, 1 - agreement)

    def linear(self, matrix: Floats) -> float:
        return self._accuracy(linear_classifier(), matrix)

    def rbf(self, matrix: Floats) -> float:
        from sklearn.svm import SVC

        return self._accuracy(SVC(), matrix)

    def neighbor_correlations(
        self, matrix: Floats, measured: Int64s, measured_lean: Doubles
    ) -> tuple[float | None, float | None]:
        """Pearson's r of a word's lean with its neighbours' sides: in a sample, and in `measured`."""
        candidates = unit_copy(matrix, self._rows)
        sample = self._positive_shares(matrix, self._rows[self.queries], candidates)
        return (
            _correlation(self._lean[self.queries], sample),
            _correlation(measured_lean, self._positive_shares(matrix, measured, candidates)),
        )

    def _accuracy(self, classifier: Any, matrix: Floats) -> float:
        classifier.fit(unit_copy(matrix, self.training.rows), self.training.sides)
        return float(classifier.score(unit_copy(matrix, self.test.rows), self.test.sides))

    def _positive_shares(self, matrix: Floats, queries: Int64s, candidates: Floats) -> Doubles:
        positive, shares = self._lean > 0, np.empty(len(queries))
        for part in blocks(len(queries), len(candidates) // _QUERY_BATCH):
            scores = unit_copy(matrix, queries[part]) @ candidates.T
            scores[queries[part, None] == self._rows] = -np.inf
            shares[part] = positive[np.argpartition(scores, -NEIGHBORS)[:, -NEIGHBORS:]].mean(axis=1)
        return shares


def _correlation(x: Doubles, y: Doubles) -> float | None:
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 2 and np.ptp(x) and np.ptp(y) else None
