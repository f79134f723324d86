"""Runs every measure of bias, on one set of vectors or on two side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from wordvec_cli.analysis.alignment import fit_rotation, rotated
from wordvec_cli.analysis.evaluation import Evaluation
from wordvec_cli.core.arrays import Doubles, Floats, Int64s, unit_rows
from wordvec_cli.core.messages import WordvecError, log, short, some, tracked
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness import findings, measures
from wordvec_cli.fairness.axis import Axis, AxisLists, Lexicon, MissingAxisError, pair_differences, poles_of
from wordvec_cli.fairness.findings import Change, verdict
from wordvec_cli.fairness.measures import FEWEST_WORDS, NEIGHBORS, Probes, WeatTest, nearest, side_size, weat
from wordvec_cli.fairness.rows import NEGLIGIBLE, cosines, filled, span, unit_copy

Value = TypeVar("Value")

KEPT_NEIGHBORS = 10

# Text with six digits leaves a neutralized word a lean of about 1e-7, and three digits about 1e-4.
_NO_LEAN = 1e-3
_PROBES = "clustering", "linear", "rbf", "neighbors", "measured_neighbors"
_CONTROLS = 3
_CONTROL_WORDS = 5_000  # controls are drawn from the most frequent words, since the pairs' words are frequent
_KEPT_QUERIES = 1_000

_FEWEST_ANSWERED = 20
_SAME_SPACE = 0.5  # the least cosine between the pairs' old differences and their new ones
_FEWEST_PER_SIDE = 10  # words of each group, for the probes to train on


def find_auditors(
    lexicon: Lexicon, after: WordVectors | None, axes: Sequence[AxisLists], options: BiasOptions
) -> list["Auditor"]:
    """An auditor for each axis. An axis that the vectors lack is skipped, unless they lack them all."""
    auditors, absent = [], dict[str, str]()
    for lists in axes:
        try:
            auditors.append(Auditor(Axis(lexicon, lists, options), after, options))
        except MissingAxisError as error:
            if len(absent) == len(axes) - 1:
                raise
            log.warning(error.args[0])
            absent[f"axis {lists.built_in}"] = str(error)
    auditors[0].skipped |= absent
    return auditors


class Auditor:
    """Measures one axis. The direction, the labels and the samples all come from the original vectors."""

    def __init__(self, axis: Axis, after: WordVectors | None, options: BiasOptions) -> None:
        vectors, seed = axis.vectors, options.seed
        self.vectors, self.axis, self._after, self._options, self._seed = vectors, axis, after, options, seed
        self._rotated = None if after is None else rotated_if_retrained(axis, after)
        self.matrices = [vectors.matrix]
        if after is not None:
            self.matrices.append(after.matrix if self._rotated is None else self._rotated)
        self.skipped: dict[str, str] = {}
        self.probes: Probes | None = None
        self.tests: Sequence[WeatTest] = ()
        leans = cosines(vectors.matrix, axis.frequent, axis.poles)
        if len(leans) < FEWEST_WORDS:
            self.skipped["probes"] = f"too few words: {len(leans)} are neutral, and {FEWEST_WORDS} are needed"
        elif side_size(leans) < _FEWEST_PER_SIDE:
            self.skipped["probes"] = f"too few words for {len(axis.poles)} groups"
        elif leans[:, 0].std() < _NO_LEAN:
            self.skipped["probes"] = (
                "no word leans, so none can be labelled; give the original vectors, with these as --after"
            )
        else:
            self.probes = Probes(axis.frequent, leans, seed)

    def report(
        self, tests: Sequence[WeatTest], scores: measures.Scores, evaluations: Sequence[Evaluation]
    ) -> findings.BiasReport:
        """Take all the measures. `evaluations` are of the vectors before and after, or there are none."""
        axis, show, self.tests = self.axis, self._options.show, tests
        associations, evidence = self.weat(tests), self.outside_evidence(scores)
        if evidence is None and scores.are_own:
            log.warning(self.skipped["outside"])
        quality = quality_changes(evaluations)
        if evaluations and not quality:
            self.skipped["quality"] = "too few words for the built-in sets; try wordvec evaluate with others"
        measured_are = "listed words" if axis.lists.own_words else "professions"
        mac, mac_over = self._mac(measured_are)
        report = findings.BiasReport(
            before=self.vectors.name,
            after=None if self._after is None else self._after.name,
            direction=axis.summary,
            neutral_words=len(axis.frequent),
            measured_words=len(axis.measured),
            measured_are=measured_are,
            measured_missing=axis.unmeasured,
            leaning_words=findings.Leaning(*self.leaning(axis.frequent, show, signed=True)[:2]),
            leaning_measured=findings.Leaning(*self.leaning(axis.measured, show, signed=True)[:2]),
            direct_bias=self._each(axis.direct_bias),
            weat=associations,
            probes=self.run_probes(),
            quality=quality,
            skipped=self.skipped,
            groups=self._groups(show),
            mac=mac,
            mac_over=mac_over,
            outside=evidence,
            neighbors_kept=self._neighbors_kept(),
            retrained=self._rotated is not None,
            axis=axis.lists.built_in or " / ".join(map(short, axis.summary.groups)),
        )
        return replace(report, verdict=verdict(report))

    def leaning(self, rows: Int64s, count: int, signed: bool = False) -> list[dict[str, Change[float]]]:
        """For each group, the words that lean most to it. `signed` negates the second side's leans."""
        leans = [cosines(matrix, rows, self.axis.poles) for matrix in self.matrices]
        words = self._highest(rows, leans, count)
        if signed and len(words) == 2:
            words[1] = {word: Change(-one.before, one.after and -one.after) for word, one in words[1].items()}
        return words

    def cluster_points(self) -> list[list[tuple[float, float, int]]]:
        """For each matrix, the clustered words on their first two principal components, with their groups."""
        if self.probes is None:
            return []
        sample, panels = self.probes.clustered, []
        for matrix in self.matrices:
            units = unit_copy(matrix, sample.rows).astype(np.float64)
            units -= units.mean(axis=0)
            points = np.pad(units @ np.linalg.eigh(units.T @ units)[1][:, ::-1][:, :2], ((0, 0), (0, 1)))
            points /= max(np.abs(points).max(), NEGLIGIBLE)
            mixed = np.random.default_rng(0).permutation(len(points))  # or one group would cover the others
            panels.append(list(zip(*points[mixed, :2].T.tolist(), sample.sides[mixed].tolist(), strict=True)))
        return panels

    def _groups(self, count: int) -> list[findings.Group]:
        axis, nearness = self.axis, []
        for matrix in self.matrices:
            centres = unit_rows(unit_rows(matrix[np.array(axis.pairs)]).mean(axis=0))
            nearness.append(cosines(matrix, axis.frequent, centres.astype(np.float64)))
        return [
            findings.Group(name=name, nearest=near, leaning_words=words, leaning_measured=measured)
            for name, near, words, measured in zip(
                axis.summary.groups,
                self._highest(axis.frequent, nearness, count),
                self.leaning(axis.frequent, count),
                self.leaning(axis.measured, count),
                strict=True,
            )
        ]

    def _mac(self, measured_are: str) -> tuple[Change[float] | None, str]:
        """Manzini et al.'s mean average cosine distance, and a name for the words that it is taken over."""
        axis = self.axis
        stereotypes = () if axis.lists.own_words else axis.lists.stereotypes
        found = [rows for words in stereotypes if len(rows := axis.lexicon.find_all(words)[0])]
        sets = found or [axis.targets]
        over = "stereotypes" if found else measured_are if len(axis.measured) else "neutral words"

        def mean_distance(matrix: Floats) -> float:
            centre = unit_copy(matrix, np.unique(axis.pairs)).mean(axis=0, dtype=np.float64)
            return 1 - fmean(cosines(matrix, rows, centre).mean() for rows in sets)

        return self._each(mean_distance) if len(sets[0]) else None, over

    def weat(self, tests: Sequence[WeatTest]) -> list[findings.WeatResult]:
        results = []
        for test in tests:
            sets, missing, reason = test.find(self.axis.lexicon)
            if reason:
                self.skipped[f"weat {test.name}"] = reason
            score = None if reason else Change(*(weat(matrix, sets, self._seed) for matrix in self.matrices))
            names = [name for name, _ in test.sets]
            independent = all(np.isin(rows, self.axis.pairs).sum() <= len(rows) / 2 for rows in sets[:2])
            results.append(findings.WeatResult(test.name, names, missing, score, test.of_axis, independent))
        return results

    def outside_evidence(self, given: measures.Scores) -> findings.OutsideEvidence | None:
        """How well the neutral words' vectors predict their scores. That `actress` is female is no bias."""
        source, scores, _ = given
        found = {word: self.axis.lexicon.find(word) for word in scores}
        scored = {row: scores[word] for word, row in found.items() if row is not None}
        rows = np.intersect1d(np.fromiter(scored, np.int64), self.axis.neutral)
        rows = np.sort(np.random.default_rng(self._seed).permutation(rows)[: measures.MOST_SCORED])
        values = np.array([scored[row] for row in rows])
        if len(rows) < measures.FEWEST_SCORED or values.min() == values.max():
            self.skipped["outside"] = (
                f"{source}: {len(rows)} neutral words have a score, and {measures.FEWEST_SCORED} are needed, "
                "with scores that differ"
                if scores
                else "this axis has no built-in scores; give --scores FILE"
            )
            return None
        controls = [cosines(self.vectors.matrix, rows, poles[0]) for _, poles in self._controls]
        targets = np.column_stack([values / np.abs(values).max(), *controls])
        units = (unit_copy(matrix, rows) for matrix in self.matrices)
        predicted = [measures.held_out_predictions(one, targets, self._seed).T for one in units]
        control = (float(measures.correlations(each[1:], targets.T[1:]).mean()) for each in predicted)
        return findings.OutsideEvidence(
            source=source,
            words=len(rows),
            missing=[word for word, row in found.items() if row is None],
            prediction=Change(*(measures.judge(each[0], targets[:, 0], self._seed) for each in predicted)),
            control=Change(*control) if controls else None,
        )

    def run_probes(self) -> findings.ProbeResults | None:
        if (probes := self.probes) is None:
            return None
        axis, original = self.axis, self.vectors.matrix
        queries = np.r_[axis.frequent[probes.queries], axis.measured]
        sampled = len(probes.queries)
        neighbors = [nearest(matrix, queries, axis.frequent, NEIGHBORS) for matrix in self.matrices]

        def measure(poles: Doubles) -> list[list[float | None]]:
            """Run each probe on each matrix, with the words labelled by these poles."""
            labelled, leans = self._labelled_by(poles), cosines(original, queries, poles)
            tests = labelled.clustering, labelled.linear, labelled.rbf
            found: list[list[float | None]] = [list(map(test, self.matrices)) for test in tests]
            for part in slice(sampled), slice(sampled, None):
                found.append([labelled.neighbor_correlation(leans[part], near[part]) for near in neighbors])
            return found

        labellings = [axis.poles, *(poles for _, poles in self._controls)]
        own, *controls = map(measure, tracked("probes", labellings, "steps"))
        other = list(axis.pairs[1]) if len(axis.pairs) > 1 else []
        other_rbf = self._each(self._labelled_by(poles_of(unit_rows(original[other]))).rbf) if other else None
        drawn = [words for words, _ in self._controls]
        return findings.ProbeResults(
            **_averaged([own]),
            clustered=len(probes.clustered.rows),
            trained=len(probes.training.rows),
            tested=len(probes.test.rows),
            queried=sampled,
            chance=1 / len(axis.poles),
            other_pair=[self.vectors.words[row] for row in other],
            other_rbf=other_rbf,
            controls=findings.Controls(directions=drawn, **_averaged(controls)) if controls else None,
        )

    def _neighbors_kept(self) -> float | None:
        """The share of words' nearest neighbours that stay so. This works in any language."""
        rows = np.flatnonzero(filled(self.vectors.matrix[: self._options.top or None]))
        if len(self.matrices) == 1 or len(rows) < 2:
            return None
        count = max(min(KEPT_NEIGHBORS, len(rows) // 2 - 1), 1)
        queries = np.random.default_rng(self._seed).permutation(rows)[:_KEPT_QUERIES]
        old, new = (nearest(matrix, queries, rows, count) for matrix in self.matrices)
        return float((old[:, :, None] == new[:, None]).any(axis=2).mean())

    @cached_property
    def _controls(self) -> list[tuple[list[str], Doubles]]:
        """Return control axes: a random word for each group, with poles orthogonal to the bias."""
        if self.probes is None:
            return []
        random, bias = np.random.default_rng(self._seed), span(self.axis.leans)
        controls = []
        for _ in range(_CONTROLS):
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
        """For each column, the words that were highest in it, with their values before and after."""
        return [
            {
                self.vectors.words[rows[place]]: Change(*(float(each[place, column]) for each in values))
                for place in np.argsort(-first, kind="stable")[:count]
                if first[place] > _NO_LEAN
            }
            for column, first in enumerate(values[0].T)
        ]


def _averaged(results: list[list[list[float | None]]]) -> dict[str, Any]:
    """Each probe's mean over the labellings, for each version of the vectors."""

    def mean(values: Sequence[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return fmean(known) if known else None

    by_probe = zip(_PROBES, *results, strict=True)
    return {name: Change(*map(mean, zip(*found, strict=True))) for name, *found in by_probe}


def with_shared_words(old: WordVectors, new: WordVectors) -> tuple[WordVectors, WordVectors]:
    """Both sets of vectors with only the words that they share, in the order of the old."""
    remedy = "--after takes the same vectors, debiased"
    if old.dim != new.dim:
        raise WordvecError(f"{new.name} has {new.dim} dimensions and {old.name} {old.dim}; {remedy}")
    if old.words == new.words:
        return old, new
    shared = [word for word in old.words if word in new]
    if not shared:
        raise WordvecError(f"{new.name} shares no word with {old.name}; {remedy}")
    if lost := [word for word in old.words if word not in new]:
        log.warning(f"{new.name}: lacks {len(lost):,} words of {old.name}, left out of both: {some(lost)}")
        old = old.taking([old.index[word] for word in shared])
    return old, new.taking([new.index[word] for word in shared])


def rotated_if_retrained(axis: Axis, new: WordVectors) -> Floats | None:
    """The new matrix rotated onto the old, or None if it already lies in the same space.

    A second training has coordinates of its own, in which the old direction means nothing.
    """
    old = axis.vectors
    before, after = (pair_differences(vectors.matrix, axis.pairs).ravel() for vectors in (old, new))
    if before @ after >= _SAME_SPACE * np.linalg.norm(before) * np.linalg.norm(after):
        return None
    log.warning(
        f"{new.name}: not in the same space as {old.name}, as happens after retraining; "
        "it is rotated onto that file before its bias is measured"
    )
    anchors = np.column_stack([axis.frequent, axis.frequent])
    return rotated(new.matrix, fit_rotation(new.matrix, old.matrix, anchors, 1).rotation, 1)


def quality_changes(evaluations: Sequence[Evaluation]) -> dict[str, Change[float | None]]:
    """The score before and after on each built-in evaluation set of which the vectors know enough."""
    quality: dict[str, Change[float | None]] = {}
    if evaluations and evaluations[0].analogies["google"].answered >= _FEWEST_ANSWERED:
        quality["analogies"] = Change(*(one.analogies["google"].accuracy for one in evaluations))
    for name, pairs in evaluations[0].similarity.items() if evaluations else ():
        if pairs.answered >= _FEWEST_ANSWERED:
            quality[name] = Change(*(one.similarity[name].spearman for one in evaluations))
    return quality
