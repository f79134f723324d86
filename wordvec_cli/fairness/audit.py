"""Every measure of bias, on one set of vectors or on two side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from wordvec_cli.core.arrays import Floats, Int64s
from wordvec_cli.core.report import progress
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.fairness.axis import Axis, Direction
from wordvec_cli.fairness.lexicon import Lexicon
from wordvec_cli.fairness.probes import FEWEST_WORDS, NEIGHBORS, Probes
from wordvec_cli.fairness.rows import cosines
from wordvec_cli.fairness.weat import WeatScore, WeatTest, weat

Value = TypeVar("Value")

# Text with six digits leaves a neutralized word a lean of about 1e-7, and three digits about 1e-4.
_NO_LEAN = 1e-3


@dataclass(frozen=True)
class Change(Generic[Value]):
    """A figure for the first vectors, and for the debiased ones if those were given."""

    before: Value
    after: Value | None = None


@dataclass(frozen=True)
class Leaning:
    """The most leaning words on each side, with their cosines to the direction."""

    positive: dict[str, Change[float]]
    negative: dict[str, Change[float]]


@dataclass(frozen=True, kw_only=True)
class WeatResult:
    name: str
    sets: list[str]
    missing: list[str]
    score: Change[WeatScore] | None


@dataclass(frozen=True, kw_only=True)
class ProbeResults:
    """Accuracies run from 0 to 1, with chance at 0.5. The counts are of words."""

    clustering: Change[float]
    linear: Change[float]
    rbf: Change[float]
    neighbors: Change[float | None]
    measured_neighbors: Change[float | None]
    clustered: int
    trained: int
    tested: int
    queried: int
    neighbors_each: int = NEIGHBORS


@dataclass(frozen=True, kw_only=True)
class BiasReport:
    """`measured` words are the neutral professions, or the user's list. `skipped` gives reasons, by test."""

    before: str
    after: str | None
    direction: Direction
    neutral_words: int
    measured_words: int
    measured_are: str
    measured_missing: list[str]
    leaning_words: Leaning
    leaning_measured: Leaning
    direct_bias: Change[float | None]
    weat: list[WeatResult]
    probes: ProbeResults | None
    quality: dict[str, Change[float | None]]
    skipped: dict[str, str]
    verdict: str


class Auditor:
    """The direction, the labels and the samples all come from `vectors`. `after` has the same rows."""

    def __init__(self, vectors: Vectors, after: Floats | None, axis: Axis, seed: int) -> None:
        self.vectors, self.axis, self._seed = vectors, axis, seed
        self.matrices = [vectors.matrix] if after is None else [vectors.matrix, after]
        self.skipped: dict[str, str] = {}
        self.probes: Probes | None = None
        lean = cosines(vectors.matrix, axis.frequent, axis.direction)
        if len(lean) < FEWEST_WORDS:
            self.skipped["probes"] = f"too few words: {len(lean)} are neutral, and {FEWEST_WORDS} are needed"
        elif lean.std() < _NO_LEAN:
            self.skipped["probes"] = (
                "no word leans, so none can be labelled; give the original vectors, with these as --after"
            )
        else:
            self.probes = Probes(axis.frequent, lean, seed)

    def leaning(self, rows: Int64s, count: int) -> Leaning:
        leans = [cosines(matrix, rows, self.axis.direction) for matrix in self.matrices]

        def side(sign: int) -> dict[str, Change[float]]:
            return {
                self.vectors.words[rows[place]]: Change(*(float(lean[place]) for lean in leans))
                for place in np.argsort(-sign * leans[0], kind="stable")[:count]
                if sign * leans[0][place] > _NO_LEAN
            }

        return Leaning(side(1), side(-1))

    def direct_bias(self) -> Change[float | None]:
        return Change(*map(self.axis.direct_bias, self.matrices))

    def weat(self, tests: Sequence[WeatTest]) -> list[WeatResult]:
        lexicon, results = Lexicon(self.vectors), []
        for test in tests:
            sets, missing, reason = test.find(lexicon)
            if reason:
                self.skipped[f"weat {test.name}"] = reason
            score = None if reason else Change(*(weat(matrix, sets, self._seed) for matrix in self.matrices))
            names = [name for name, _ in test.sets]
            results.append(WeatResult(name=test.name, sets=names, missing=missing, score=score))
        return results

    def run_probes(self) -> ProbeResults | None:
        if (probes := self.probes) is None:
            return None
        measured = self.axis.measured
        lean = cosines(self.vectors.matrix, measured, self.axis.direction)
        accuracies, correlations = [], []
        with progress("probes", len(self.matrices), "files") as advance:
            for matrix in self.matrices:
                accuracies.append((probes.clustering(matrix), probes.linear(matrix), probes.rbf(matrix)))
                correlations.append(probes.neighbor_correlations(matrix, measured, lean))
                advance(1)
        clustering, linear, rbf = (Change(*values) for values in zip(*accuracies, strict=True))
        neighbors, measured_neighbors = (Change(*values) for values in zip(*correlations, strict=True))
        return ProbeResults(
            clustering=clustering,
            linear=linear,
            rbf=rbf,
            neighbors=neighbors,
            measured_neighbors=measured_neighbors,
            clustered=len(probes.clustered.rows),
            trained=len(probes.training.rows),
            tested=len(probes.test.rows),
            queried=len(probes.queries),
        )
