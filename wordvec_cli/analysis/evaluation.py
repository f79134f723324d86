"""Analogy accuracy, and correlation with people's similarity scores, by gensim's rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.search import COSMUL_EPSILON, shifted
from wordvec_cli.core.arrays import Doubles, Flags, Floats, Int64s, slices, unit_rows
from wordvec_cli.core.messages import tracked
from wordvec_cli.core.options.queries import EvaluationOptions
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.core.storage import stored_values
from wordvec_cli.core.vectors import WordVectors

Question = tuple[str, str, str, str]
RatedPair = tuple[str, str, float]
# A set holds its items by section. Those outside any section are under "".
Questions = Mapping[str, Sequence[Question]]
RatedPairs = Mapping[str, Sequence[RatedPair]]

# Candidates by questions: sized so that a table of cosines stays small, and a tile of scores in cache.
_CANDIDATES = 2048
_BATCH = 4096
_TILE = 32


@dataclass(frozen=True, kw_only=True)
class _Counts:
    answered: int
    skipped: int
    coverage: float


@dataclass(frozen=True, kw_only=True)
class AnalogyScore(_Counts):
    """The score on analogies. `accuracy` runs from 0 to 1, and is None if no question counts."""

    accuracy: float | None
    right: int
    sections: dict[str, "AnalogyScore"] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SimilarityScore(_Counts):
    """Correlations with people's ratings. They are None with under two pairs, or with all values equal."""

    spearman: float | None
    pearson: float | None
    sections: dict[str, "SimilarityScore"] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class HitRate(_Counts):
    """How often a line's hidden token was among ten guesses, with a 95% interval; None if no line counts."""

    hit_rate: float | None
    low: float | None
    high: float | None
    right: int


class Score(NamedTuple):
    """One row of an `Evaluation` as a table."""

    vectors: str
    set: str
    section: str
    measure: str
    score: float | None
    low: float | None
    high: float | None
    coverage: float
    right: int | None
    answered: int
    skipped: int


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The scores of one set of vectors, by the name of each set. Iterating gives them as `Score` rows.

    `words` is how many took part. With held-out lines, `held_out` has the vectors' hit rates and `commonest`
    the baseline's, each under "all" and under "rare", which is outside the 100 commonest words.
    """

    name: str
    words: int
    dim: int
    analogies: dict[str, AnalogyScore]
    similarity: dict[str, SimilarityScore]
    held_out: dict[str, HitRate] = field(default_factory=dict)
    commonest: dict[str, HitRate] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Score]:
        def row(name: str, section: str, measure: str, value: float | None, score: _Counts) -> Score:
            return Score(self.name, name, section, measure, value, *map(vars(score).get, Score._fields[5:]))  # type: ignore[arg-type]

        for sets, measure in (self.analogies, "accuracy"), (self.similarity, "spearman"):
            for name, total in sets.items():
                for section, score in ("all", total), *total.sections.items():
                    yield row(name, section, measure, getattr(score, measure), score)
        for section, rate in self.held_out.items():
            for measure, own in ("hit_rate", rate), ("commonest", self.commonest[section]):
                yield row("held-out", section, measure, own.hit_rate, own)


class Evaluator:
    """Scores the first `options.top` words of some vectors on analogy and similarity sets."""

    def __init__(self, vectors: WordVectors, options: EvaluationOptions) -> None:
        self._options = options
        self._key: Callable[[str], str] = lower_case if options.case == "fold" else str
        keys = list(map(self._key, vectors.words[: options.top or None]))
        self.matrix = stored_values(vectors.stored)[: len(keys)]  # cosines need no scales
        self._rows = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        self._first_spelling = np.array([self._rows[key] for key in keys], np.int64)

    def analogies(self, questions: Questions) -> AnalogyScore:
        rows = self._find([question for section in questions.values() for question in section], 4)
        known: Flags = rows.min(axis=1) >= 0
        asked = np.flatnonzero(known)
        right = np.zeros(len(rows), np.bool_)
        for part in tracked("analogies", slices(len(asked), _BATCH), "batches"):
            right[asked[part]] = self._solve(rows[asked[part], :3]) == rows[asked[part], 3]

        def score(part: slice | Flags) -> AnalogyScore:
            hits, counted = int(right[part].sum()), int(self._counted(known[part]).sum())
            accuracy = hits / counted if counted else None
            return AnalogyScore(accuracy=accuracy, right=hits, **vars(count_answered(known[part])))

        parts = _halves(questions) | _sections(questions)
        return replace(score(slice(None)), sections={name: score(part) for name, part in parts.items()})

    def similarity(self, pairs: RatedPairs) -> SimilarityScore:
        items = [pair for section in pairs.values() for pair in section]
        rows = self._find([pair[:2] for pair in items], 2)
        known: Flags = rows.min(axis=1) >= 0
        ratings, cosines = np.array([pair[2] for pair in items]), np.zeros(len(items))
        asked = np.flatnonzero(known)
        for batch in (asked[part] for part in slices(len(asked), _BATCH)):
            units = unit_rows(self.matrix[rows[batch]])
            cosines[batch] = np.vecdot(units[:, 0], units[:, 1])

        def score(part: slice) -> SimilarityScore:
            counted = self._counted(known[part])
            theirs, ours = ratings[part][counted], cosines[part][counted]
            return SimilarityScore(
                spearman=_correlation(_ranks(theirs), _ranks(ours)),
                pearson=_correlation(theirs, ours),
                **vars(count_answered(known[part])),
            )

        sections = {name: score(part) for name, part in _sections(pairs).items()}
        return replace(score(slice(None)), sections=sections)

    def _find(self, items: Sequence[Sequence[str]], width: int) -> Int64s:
        """Return the row of each word, or -1 if it is unknown."""
        rows = [self._rows.get(self._key(word), -1) for item in items for word in item]
        return np.array(rows, np.int64).reshape(-1, width)

    def _counted(self, known: Flags) -> Flags:
        return known | (self._options.unknown == "wrong")

    def _solve(self, questions: Int64s) -> Int64s:
        """Return the best answer to each row of A, B and C, or -1 if no word may be one.

        Questions reuse few words, so each word's cosines are computed once, and a question adds three rows.
        """
        words, places = np.unique(questions, return_inverse=True)
        a, b, c = places.reshape(-1, 3).T
        units = unit_rows(self.matrix[words])
        best = np.full(len(questions), -np.inf, np.float32)
        answers = np.full(len(questions), -1, np.int64)
        for part in slices(len(self.matrix), _CANDIDATES):
            candidates = self._first_spelling[part]
            toward, away = self._terms(units @ unit_rows(self.matrix[part]).T)
            if not self._options.keep_query_words:
                own = words[:, None] == candidates
                toward[own] = away[own] = -np.inf
            for tile in slices(len(questions), _TILE):
                scores = toward[b[tile]]
                scores += toward[c[tile]]
                scores += away[a[tile]]
                winners = scores.argmax(axis=1)
                highest = scores[np.arange(len(winners)), winners]
                np.copyto(answers[tile], candidates[winners], where=highest > best[tile])
                np.maximum(best[tile], highest, out=best[tile])
        return answers

    def _terms(self, cosines: Floats) -> tuple[Floats, Floats]:
        """Return what a word adds to each score as B or C, and as A. Logarithms make 3CosMul a sum too."""
        if self._options.method == "add":
            return cosines, -cosines
        factors = shifted(cosines)
        with np.errstate(divide="ignore"):
            return np.log(factors), -np.log(factors + COSMUL_EPSILON)


def count_answered(known: Flags) -> _Counts:
    answered = int(known.sum())
    return _Counts(answered=answered, skipped=len(known) - answered, coverage=answered / max(len(known), 1))


def _sections(items: Questions | RatedPairs) -> dict[str, slice]:
    parts, start = {}, 0
    for name, section in items.items():
        if name:
            parts[name] = slice(start, start + len(section))
        start += len(section)
    return parts


def _halves(questions: Questions) -> dict[str, slice | Flags]:
    """Split a set into semantic and syntactic if, like Google's, it has sections named `gram1` and so on."""
    marked = [name.startswith("gram") and name[4:5].isdigit() for name in questions]
    syntactic = np.repeat(marked, [len(section) for section in questions.values()])
    return {"semantic": ~syntactic, "syntactic": syntactic} if any(marked) and not all(marked) else {}


def _ranks(values: Doubles) -> Doubles:
    """Rank values, with the mean rank for ties. Importing SciPy's would outlast a whole evaluation."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[places]


def _correlation(x: Doubles, y: Doubles) -> float | None:
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return None
    return float(np.corrcoef(x / np.abs(x).max(), y)[0, 1])
