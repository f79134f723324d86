"""Every measure of bias, on one set of vectors or on two side by side."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.report import progress
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness import outside
from wordvec_cli.fairness.axis import Axis, poles_of
from wordvec_cli.fairness.findings import (
    Change,
    Controls,
    Group,
    Leaning,
    OutsideEvidence,
    ProbeResults,
    WeatResult,
)
from wordvec_cli.fairness.lexicon import Lexicon
from wordvec_cli.fairness.probes import FEWEST_WORDS, NEIGHBORS, Probes, can_be_labelled, nearest
from wordvec_cli.fairness.rows import cosines, filled, span, unit_copy
from wordvec_cli.fairness.weat import WeatTest, weat

Value = TypeVar("Value")

KEPT_NEIGHBORS = 10

# Text with six digits leaves a neutralized word a lean of about 1e-7, and three digits about 1e-4.
_NO_LEAN = 1e-3
_CONTROL_WORDS = 5_000  # the most frequent, as the words of pairs are
_KEPT_QUERIES = 1_000


class Auditor:
    """The direction, the labels and the samples all come from `vectors`. `after` has the same rows."""

    def __init__(
        self, vectors: WordVectors, after: Floats | None, axis: Axis, seed: int, controls: int = 3
    ) -> None:
        self.vectors, self.axis, self._seed, self._lexicon = vectors, axis, seed, Lexicon(vectors)
        self._control_count = controls
        self.matrices = [vectors.matrix] if after is None else [vectors.matrix, after]
        self.skipped: dict[str, str] = {}
        self.probes: Probes | None = None
        leans = cosines(vectors.matrix, axis.frequent, axis.poles)
        if len(leans) < FEWEST_WORDS:
            self.skipped["probes"] = f"too few words: {len(leans)} are neutral, and {FEWEST_WORDS} are needed"
        elif not can_be_labelled(leans):
            self.skipped["probes"] = f"too few words for {len(axis.poles)} groups"
        elif leans[:, 0].std() < _NO_LEAN:
            self.skipped["probes"] = (
                "no word leans, so none can be labelled; give the original vectors, with these as --after"
            )
        else:
            self.probes = Probes(axis.frequent, leans, seed)

    def leaning(self, rows: Int64s, count: int) -> Leaning:
        first, second, *_ = self.leaning_to_groups(rows, count)
        if len(self.axis.poles) == 2:  # the second pole is the direction, reversed
            second = {word: _negated(lean) for word, lean in second.items()}
        return Leaning(first, second)

    def leaning_to_groups(self, rows: Int64s, count: int) -> list[dict[str, Change[float]]]:
        leans = [cosines(matrix, rows, self.axis.poles) for matrix in self.matrices]
        return self._highest(rows, leans, count)

    def groups(self, count: int) -> list[Group]:
        axis, members = self.axis, np.array(self.axis.pairs)
        centres = [unit_rows(unit_rows(matrix[members]).mean(axis=0)) for matrix in self.matrices]
        nearness = [
            cosines(matrix, axis.frequent, centre.astype(np.float64))
            for matrix, centre in zip(self.matrices, centres, strict=True)
        ]
        return [
            Group(name=name, nearest=near, leaning_words=words, leaning_measured=measured)
            for name, near, words, measured in zip(
                axis.summary.groups,
                self._highest(axis.frequent, nearness, count),
                self.leaning_to_groups(axis.frequent, count),
                self.leaning_to_groups(axis.measured, count),
                strict=True,
            )
        ]

    def direct_bias(self) -> Change[float | None]:
        return self._each(self.axis.direct_bias)

    def mac(self, stereotypes: Sequence[Sequence[str]]) -> tuple[Change[float] | None, bool]:
        """Manzini et al.'s measure, and whether it is over the stereotypes, of which there may be none."""
        axis = self.axis
        found = [rows for words in stereotypes if len(rows := self._lexicon.find_all(words)[0])]
        sets = found or [axis.measured if len(axis.measured) else axis.frequent]

        def mean_distance(matrix: Floats) -> float:
            centre = unit_copy(matrix, np.unique(axis.pairs)).mean(axis=0, dtype=np.float64)
            return 1 - fmean(cosines(matrix, rows, centre).mean() for rows in sets)

        return self._each(mean_distance) if len(sets[0]) else None, bool(found)

    def weat(self, tests: Sequence[WeatTest]) -> list[WeatResult]:
        results = []
        for test in tests:
            sets, missing, reason = test.find(self._lexicon)
            if reason:
                self.skipped[f"weat {test.name}"] = reason
            score = None if reason else Change(*(weat(matrix, sets, self._seed) for matrix in self.matrices))
            names = [name for name, _ in test.sets]
            results.append(
                WeatResult(name=test.name, sets=names, missing=missing, score=score, of_axis=test.of_axis)
            )
        return results

    def outside_evidence(self, scores: Mapping[str, float], source: str) -> OutsideEvidence | None:
        """Only neutral words count: that `actress` is female is no stereotype."""
        found = {word: self._lexicon.find(word) for word in scores}
        scored = {row: scores[word] for word, row in found.items() if row is not None}
        rows = np.intersect1d(np.fromiter(scored, np.int64), self.axis.neutral)
        rows = np.sort(np.random.default_rng(self._seed).permutation(rows)[: outside.MOST_SCORED])
        values = np.array([scored[row] for row in rows])
        if len(rows) < outside.FEWEST_SCORED or values.min() == values.max():
            self.skipped["outside"] = (
                f"{source}: {len(rows)} neutral words have a score, and {outside.FEWEST_SCORED} are needed, "
                "with scores that differ"
                if scores
                else "this axis has no built-in scores; give --scores FILE"
            )
            return None
        controls = [cosines(self.vectors.matrix, rows, poles[0]) for _, poles in self._controls]
        targets = np.column_stack([values / np.abs(values).max(), *controls])
        predicted = [
            outside.held_out_predictions(unit_copy(matrix, rows), targets, self._seed).T
            for matrix in self.matrices
        ]
        control = (float(outside.correlations(each[1:], targets.T[1:]).mean()) for each in predicted)
        return OutsideEvidence(
            source=source,
            words=len(rows),
            missing=[word for word, row in found.items() if row is None],
            prediction=Change(*(outside.judge(each[0], targets[:, 0], self._seed) for each in predicted)),
            control=Change(*control) if controls else None,
        )

    def run_probes(self) -> ProbeResults | None:
        if (probes := self.probes) is None:
            return None
        axis, original = self.axis, self.vectors.matrix
        queries = np.r_[axis.frequent[probes.queries], axis.measured]
        sampled = len(probes.queries)

        def measure(poles: Doubles) -> dict[str, list[float | None]]:
            labelled, leans = self._labelled_by(poles), cosines(original, queries, poles)
            found: dict[str, list[float | None]] = {
                name: list(map(getattr(labelled, name), self.matrices))
                for name in ("clustering", "linear", "rbf")
            }
            for name, part in (("neighbors", slice(sampled)), ("measured_neighbors", slice(sampled, None))):
                found[name] = [labelled.neighbor_correlation(leans[part], near[part]) for near in neighbors]
            advance(1)
            return found

        with progress("probes", 2 + len(self._controls), "steps") as advance:
            neighbors = [nearest(matrix, queries, axis.frequent, NEIGHBORS) for matrix in self.matrices]
            advance(1)
            own, controls = measure(axis.poles), [measure(poles) for _, poles in self._controls]
        other = list(axis.pairs[1]) if len(axis.pairs) > 1 else []
        other_rbf = self._each(self._labelled_by(poles_of(unit_rows(original[other]))).rbf) if other else None
        drawn = [words for words, _ in self._controls]
        return ProbeResults(
            **_averaged([own]),
            clustered=len(probes.clustered.rows),
            trained=len(probes.training.rows),
            tested=len(probes.test.rows),
            queried=sampled,
            chance=1 / len(axis.poles),
            other_pair=[self.vectors.words[row] for row in other],
            other_rbf=other_rbf,
            controls=Controls(directions=drawn, **_averaged(controls)) if controls else None,
        )

    def neighbors_kept(self, top: int) -> float | None:
        """A cost that needs no evaluation set, and so holds in any language."""
        rows = np.flatnonzero(filled(self.vectors.matrix[: top or None]))
        if len(self.matrices) == 1 or len(rows) < 2:
            return None
        count = max(min(KEPT_NEIGHBORS, len(rows) // 2 - 1), 1)
        queries = np.random.default_rng(self._seed).permutation(rows)[:_KEPT_QUERIES]
        old, new = (nearest(matrix, queries, rows, count) for matrix in self.matrices)
        return float((old[:, :, None] == new[:, None]).any(axis=2).mean())

    @cached_property
    def _controls(self) -> list[tuple[list[str], Doubles]]:
        """Words drawn at random to stand for the groups, and their poles, at right angles to the bias."""
        if self.probes is None:
            return []
        random, bias = np.random.default_rng(self._seed), span(self.axis.leans)
        controls = []
        for _ in range(self._control_count):
            rows = random.choice(self.axis.frequent[:_CONTROL_WORDS], len(self.axis.poles), replace=False)
            units = unit_copy(self.vectors.matrix, rows).astype(np.float64)
            words = [self.vectors.words[row] for row in rows]
            controls.append((words, poles_of(units - units @ bias.T @ bias)))
        return controls

    def _labelled_by(self, poles: Doubles) -> Probes:
        rows = self.axis.frequent
        return Probes(rows, cosines(self.vectors.matrix, rows, poles), self._seed)

    def _each(self, measure: Callable[[Floats], Value]) -> Change[Value]:
        return Change(*map(measure, self.matrices))

    def _highest(self, rows: Int64s, values: list[Doubles], count: int) -> list[dict[str, Change[float]]]:
        """For each column, the words whose first value is highest, with all their values."""
        return [
            {
                self.vectors.words[rows[place]]: Change(*(float(each[place, column]) for each in values))
                for place in np.argsort(-first, kind="stable")[:count]
                if first[place] > _NO_LEAN
            }
            for column, first in enumerate(values[0].T)
        ]


def _negated(lean: Change[float]) -> Change[float]:
    return Change(-lean.before, None if lean.after is None else -lean.after)


def _averaged(results: list[dict[str, list[float | None]]]) -> dict[str, Any]:
    """Each probe's mean over the labellings, for each version of the vectors."""

    def mean(values: Sequence[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return fmean(known) if known else None

    return {
        name: Change(*map(mean, zip(*(result[name] for result in results), strict=True)))
        for name in results[0]
    }
