"""Finds an axis of bias in a set of vectors: its words, its direction, and the words that should be neutral.

A word's *lean* is its cosine with a direction. A group's *pole* is the direction towards that group, and a
word's *side* is the group whose pole it is nearest to: with two groups, the sign of its lean.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s, unit_rows
from wordvec_cli.core.messages import MOST_NAMED, WordvecError, log, some
from wordvec_cli.core.options.fairness import AxisOptions
from wordvec_cli.core.spelling import WordIndex, lower_case
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness.rows import NEGLIGIBLE, cosines, filled, span

# Matching words, one for each group. With more than two groups it is still called a pair.
Pair = tuple[str, ...]
PairRows = tuple[int, ...]

_CLEAR_DIRECTION = 0.3
_FEWEST_PAIRS = 3
_FEWEST_NAMES = 8


class Lexicon:
    """Finds the rows of the words in bias lists, as `WordIndex` does but with two more rules.

    A zero vector counts as missing, since it has no direction. And `Bill` finds `bill` if the vectors are
    all in lower case, since the published lists give names with capitals.
    """

    def __init__(self, vectors: WordVectors, index: WordIndex) -> None:
        self.vectors, self._index = vectors, index

    @cached_property
    def _lower_cased(self) -> bool:
        # Markers such as `<UNK>` and `UNK` do not count as capitals.
        return not any(word[:1].isupper() and not word.isupper() for word in self.vectors.words)

    def find(self, word: str) -> int | None:
        row = self._index.row(word)
        if row is None and word != lower_case(word) and self._lower_cased:
            row = self._index.row(lower_case(word))
        return row if row is not None and self.vectors.matrix[row].any() else None

    def find_all(self, words: Iterable[str]) -> tuple[Int64s, list[str]]:
        """The distinct rows found, and the words not found."""
        rows = {word: self.find(word) for word in words}
        found = dict.fromkeys(row for row in rows.values() if row is not None)
        return np.fromiter(found, np.int64), [word for word, row in rows.items() if row is None]

    def find_pairs(self, pairs: Iterable[Sequence[str]]) -> tuple[list[tuple[int, ...]], list[str]]:
        """The rows of each whole pair, and the words not found."""
        pairs = list(pairs)
        found = (tuple(row for word in pair if (row := self.find(word)) is not None) for pair in pairs)
        whole = [rows for rows, pair in zip(found, pairs, strict=True) if len(rows) == len(pair)]
        return whole, self.find_all(word for pair in pairs for word in pair)[1]


class MissingAxisError(WordvecError):
    """The vectors have no pair of an axis."""


@dataclass(frozen=True, kw_only=True)
class AxisLists:
    """The word lists of an axis. The `own` lists are the user's, so words missing from them are reported.

    `name` is what messages call the pairs. `groups` names their columns, where there are more than two.
    `forms` ties a word to one that is equalized, as `him` to `his`. `names` has a set of men's
    names for each group, then one of women's. `all_pairs` is the axis's longest list of pairs.
    """

    name: str
    pairs: Sequence[Pair]
    built_in: str | None = None
    groups: Sequence[str] = ()
    names: Sequence[Sequence[str]] = ()
    all_pairs: Sequence[Pair] = ()
    equalize: Sequence[Pair] = ()
    forms: Sequence[tuple[str, str]] = ()
    keep: Sequence[str] = ()
    words: Sequence[str] = ()
    stereotypes: Sequence[Sequence[str]] = ()
    own_equalize: Sequence[Pair] = ()
    own_keep: Sequence[str] = ()
    own_words: Sequence[str] = ()
    own_words_name: str = ""


@dataclass(frozen=True, kw_only=True)
class Direction:
    """How the bias direction was found. `positive` and `negative` are the first two of the `groups`.

    `variance_explained` is the share of the pairs' squared differences that lies in the bias subspace.
    """

    method: str
    positive: str
    negative: str
    pairs_used: int
    pairs_given: int
    missing: list[str]
    variance_explained: float
    groups: list[str] = field(default_factory=list)
    from_names: bool = False

    @property
    def rows_are(self) -> str:
        return "rows of names" if self.from_names else "rows" if len(self.groups) > 2 else "pairs"

    @property
    def used(self) -> str:
        """How much of the list was found, as in "8 of 10 pairs"."""
        return f"{self.pairs_used} of {self.pairs_given} {self.rows_are}"

    @property
    def is_measurable(self) -> bool:
        """False if most pairs are missing and under three are left. `black white` alone measures colour."""
        return self.pairs_used >= _FEWEST_PAIRS or self.pairs_used > self.pairs_given / 2


class Axis:
    """An axis as found in one set of vectors. Words are given by their rows.

    `basis` spans the bias subspace with orthonormal rows, and `poles` has a unit row in it for each group.
    `leans` are the directions that words are labelled by. For two groups they add the first pair's difference
    to the basis, since published audits use that pair (she - he) alone. `erased` spans these and the mean
    direction of all the pairs. `transport` equalizes the `further_pairs` too. `clashes` cannot be equalized.
    `frequent` is the part of `neutral` within `--top`. `unmeasured` are missing words to measure.
    """

    def __init__(
        self, lexicon: Lexicon, lists: AxisLists, options: AxisOptions, components: int | None = None
    ) -> None:
        self.lexicon, self.lists, self.vectors = lexicon, lists, lexicon.vectors
        columns, names = _matched_names(lexicon, lists)
        columns = columns if names else _present_groups(lexicon, lists)
        # Names are matched at random, so only their mean difference says anything about the groups.
        prefers_mean = names and not components and "direction" not in options.explicit
        method = "mean" if prefers_mean else options.direction
        self._find_direction(columns, names, method, components or len(columns) - 1)
        further = (pair for pair in _narrowed(lists.all_pairs, lists, columns) if len(pair) == len(columns))
        all_pairs, self.erased = lexicon.find_pairs(further)[0], span(self.leans)
        has_room = self.vectors.dim > 2 * (len(self.erased) + len(columns) - 1)
        if has_room and not set(all_pairs) <= set(self.pairs):
            mean_direction = pair_differences(self.vectors.matrix, all_pairs).mean(axis=0)
            self.erased = span(np.vstack([self.leans, mean_direction]))
        self._sort_words(columns, all_pairs, options.top or len(self.vectors))
        if not lists.keep and not lists.own_keep:
            _warn_of_words_at_risk(self)

    def _find_direction(
        self, columns: list[int], names: list[PairRows], method: str, components: int
    ) -> None:
        """Set `pairs`, `basis`, `poles`, `leans` and `summary`, from matched `names` or else the pairs."""
        lists, vectors = self.lists, self.vectors
        if components >= vectors.dim:
            raise WordvecError(
                f"{vectors.name}: a bias of {components} dimensions would take all {vectors.dim}; "
                "give wider vectors, or lower --components"
            )
        listed = _narrowed(lists.pairs, lists, columns)
        self.pairs, missing = (names, []) if names else _defining_pairs(self.lexicon, listed, lists.name)
        differences = pair_differences(vectors.matrix, self.pairs)
        self.basis = basis = _subspace(differences, method, components, lists.name)
        explained = float(np.square(differences @ basis.T).sum() / np.square(differences).sum())
        if explained < _CLEAR_DIRECTION and not names:
            log.warning(
                f"{lists.name}: the direction explains only {explained:.0%} of the pairs' variance, "
                "so it may capture the axis poorly; try other pairs, or vectors from more text"
            )
        if len(columns) == 2 and not names:
            sizes = np.linalg.norm(differences[:, 0], axis=1)
            first = np.argmax(sizes > NEGLIGIBLE)
            groups = [vectors.words[row] for row in self.pairs[first]]
            self.poles = np.array([basis[0], -basis[0]])
            leans = np.vstack([basis, differences[first] / sizes[first]])
            self.leans = leans if len(self.pairs) > components and vectors.dim > 2 * len(leans) else basis
        else:
            groups = [lists.groups[column] for column in columns]
            members = vectors.matrix[np.array(self.pairs)]
            self.poles = poles_of(unit_rows(members).mean(axis=0) @ basis.T @ basis)
            self.leans = np.vstack([self.poles, basis[len(columns) - 1 :]])
        self.summary = Direction(
            method=method,
            positive=groups[0],
            negative=groups[1],
            pairs_used=len(self.pairs),
            pairs_given=len(names or lists.pairs),
            missing=missing,
            variance_explained=explained,
            groups=groups,
            from_names=bool(names),
        )

    def _sort_words(self, columns: list[int], all_pairs: list[PairRows], top: int) -> None:
        """Decide which words are neutral, which are equalized, and which are measured."""
        lexicon, lists, vectors = self.lexicon, self.lists, self.vectors
        kept = set(_found(lexicon, lists.own_keep, "--keep").tolist())
        self.equalize, self.clashes = _pairs_to_equalize(lexicon, lists, columns, kept)
        taken, is_neutral = kept.union(*self.equalize), filled(vectors.matrix)
        is_neutral[[*taken, *(vectors.index[word] for word in lists.keep if word in vectors)]] = False
        paired = (*lists.pairs, *lists.equalize, *lists.own_equalize)
        is_neutral[lexicon.find_all(word for pair in paired for word in pair)[0]] = False
        self.neutral, self.frequent = np.flatnonzero(is_neutral), np.flatnonzero(is_neutral[:top])
        untaken = filter(taken.isdisjoint, all_pairs)
        self.further_pairs = [pair for pair in untaken if not is_neutral[list(pair)].any()]
        self.forms = {word: form for word, form in lexicon.find_pairs(lists.forms)[0] if form not in taken}
        self.measured, self.unmeasured = lexicon.find_all(lists.own_words or lists.words)
        if not lists.own_words:
            self.measured = self.measured[is_neutral[self.measured]]
        elif not len(_found(lexicon, lists.own_words, "--words")):
            raise WordvecError(
                f"{lists.own_words_name}: {vectors.name} has none of these words; give words that it has"
            )

    @property
    def targets(self) -> Int64s:
        """The words that DirectBias is taken over: the measured ones, or else the frequent ones."""
        return self.measured if len(self.measured) else self.frequent

    def direct_bias(self, matrix: Floats) -> float | None:
        """The targets' mean cosine with the space between the groups: for two, their mean absolute lean."""
        leans = cosines(matrix, self.targets, self.basis[: len(self.poles) - 1])
        return float(np.linalg.norm(leans, axis=1).mean()) if len(leans) else None


def pair_differences(matrix: Floats, pairs: Sequence[PairRows]) -> Doubles:
    """The differences within each pair: one for two groups, and k - 1 Helmert contrasts for k.

    Their principal components are those of the words' offsets from their pair's mean, as in Manzini et al.
    """
    units = unit_rows(matrix[np.array(pairs)]).astype(np.float64)
    contrasts = [
        (units[:, :group].sum(axis=1) - group * units[:, group]) * math.sqrt(2 / (group * (group + 1)))
        for group in range(1, units.shape[1])
    ]
    return np.stack(contrasts, axis=1)


def poles_of(points: Doubles | Floats) -> Doubles:
    """The unit direction from the points' mean to each of them."""
    offsets = points - points.mean(axis=0, dtype=np.float64)
    poles: Doubles = offsets / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), NEGLIGIBLE)
    return poles


def _matched_names(lexicon: Lexicon, lists: AxisLists) -> tuple[list[int], list[PairRows]]:
    """The groups of which the vectors have enough names, and rows of those names, or else no rows.

    Men are matched with men and women with women, so that the direction holds no gender.
    """
    found, groups = [lexicon.find_all(names)[0].tolist() for names in lists.names], len(lists.groups)
    columns = [c for c in range(groups) if len(set().union(*found[c::groups])) >= _FEWEST_NAMES]
    rows = [row for start in (0, groups) for row in zip(*(found[start + c] for c in columns), strict=False)]
    if len(columns) < 2 or len(rows) < _FEWEST_NAMES:
        return [], []
    if absent := [name for column, name in enumerate(lists.groups) if column not in columns]:
        log.warning(f"{lists.name}: left out the groups with too few names in the vectors: {some(absent)}")
    return columns, rows


def _present_groups(lexicon: Lexicon, lists: AxisLists) -> list[int]:
    """The columns to use: all but those of groups of which the vectors have no word."""
    columns = list(range(len(lists.pairs[0])))
    present = [c for c in columns if len(lexicon.find_all(pair[c] for pair in lists.pairs)[0])]
    if not 2 <= len(present) < len(columns):
        return columns
    absent = [lists.groups[column] for column in columns if column not in present]
    log.warning(f"{lists.name}: left out the groups that have no word in the vectors: {some(absent)}")
    return present


def _narrowed(pairs: Sequence[Pair], lists: AxisLists, columns: list[int]) -> list[Pair]:
    """The pairs with only the columns that are in use."""
    if len(columns) == len(lists.pairs[0]):
        return list(pairs)
    return [tuple(pair[c] for c in columns) if len(pair) == len(lists.groups) else pair for pair in pairs]


def _defining_pairs(lexicon: Lexicon, listed: Sequence[Pair], name: str) -> tuple[list[PairRows], list[str]]:
    pairs, missing = lexicon.find_pairs(listed)
    two = len(listed[0]) == 2
    if not pairs:
        raise MissingAxisError(
            f"{name}: no {'pair has both' if two else 'row has all its'} words in {lexicon.vectors.name} "
            f"(missing: {some(missing)}), so its bias cannot be measured; "
            f"give {'--pairs' if two else '--groups'} of words that it has, or the --axis of its language"
        )
    _warn_of_missing(name, f"{len(pairs)} of {len(listed)} {'pairs' if two else 'rows'} used", missing)
    return pairs, missing


def _subspace(differences: Doubles, method: str, components: int, name: str) -> Doubles:
    # The differences are not centred: their mean is the very direction wanted.
    mean = differences.mean(axis=0)
    stacked = mean if method == "mean" else differences.reshape(-1, mean.shape[1])
    _, sizes, principal = np.linalg.svd(stacked, full_matrices=False)
    rank = int((sizes > NEGLIGIBLE).sum())
    if rank == 0:
        raise WordvecError(
            f"{name}: the pairs give no direction; pair words that differ, each side in its own column"
        )
    if rank < components:
        raise WordvecError(f"{name}: the pairs span {rank} dimensions; lower --components, or add pairs")
    basis: Doubles = principal[:components] * np.where(principal[:components] @ mean[0] < 0, -1, 1)[:, None]
    return basis


def _found(lexicon: Lexicon, words: Sequence[str], flag: str) -> Int64s:
    rows, missing = lexicon.find_all(words)
    _warn_of_missing(flag, f"{len(words) - len(missing):,} of {len(words):,} words found", missing)
    return rows


def _warn_of_missing(name: str, used: str, missing: list[str]) -> None:
    if missing:
        log.warning(f"{name}: {used}; missing: {some(missing)}")


def _pairs_to_equalize(
    lexicon: Lexicon, lists: AxisLists, columns: list[int], kept: set[int]
) -> tuple[list[PairRows], list[PairRows]]:
    """The user's pairs, then the axis's in three letter cases; and those that clash with an earlier one."""
    asked, missing = lexicon.find_pairs(_narrowed(lists.own_equalize, lists, columns))
    _warn_of_missing("--equalize", f"{len(asked)} of {len(lists.own_equalize)} pairs used", missing)
    listed, cases = _narrowed(lists.equalize, lists, columns), (str, lower_case, str.title, str.upper)
    implied, _ = lexicon.find_pairs(tuple(map(case, pair)) for case in cases for pair in listed)
    as_listed = {*asked, *lexicon.find_pairs(listed)[0]}
    partners: dict[int, frozenset[int]] = {}
    pairs, clashes = [], []
    for pair in dict.fromkeys(asked + [pair for pair in implied if kept.isdisjoint(pair)]):
        if len(set(pair)) == len(pair) and partners.keys().isdisjoint(pair):
            partners |= dict.fromkeys(pair, frozenset(pair))
            pairs.append(pair)
        elif pair in as_listed and partners.get(pair[0]) != frozenset(pair):
            clashes.append(pair)
    return pairs, clashes


def _warn_of_words_at_risk(axis: Axis) -> None:
    vectors, name = axis.vectors, axis.lists.name
    if len(axis.frequent) <= MOST_NAMED:  # the warning would single out none
        return
    # The groups take turns, or the one whose words lean most would fill the message.
    ranked = np.argsort(-cosines(vectors.matrix, axis.frequent, axis.poles), axis=0, kind="stable")
    farthest = list(dict.fromkeys(ranked[:MOST_NAMED].ravel()))[:MOST_NAMED]
    log.warning(
        f"{name}: with no keep list, words that this axis defines count as biased, and debiasing erases "
        f"that meaning; most at risk: {some([vectors.words[row] for row in axis.frequent[farthest]])}; "
        "list such words in --keep FILE, or add a built-in --axis"
    )
