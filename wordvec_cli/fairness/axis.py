"""An axis of bias: from lists of words to a direction, and to the rows that should be neutral on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.fairness import AxisOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.fairness.lexicon import Lexicon, some
from wordvec_cli.fairness.rows import NEGLIGIBLE, cosines, filled

Pair = tuple[str, str]

_CLEAR_DIRECTION = 0.3


@dataclass(frozen=True, kw_only=True)
class AxisLists:
    """`name` is what messages call the pairs. The `own` lists are the user's, so their gaps are reported."""

    name: str
    pairs: Sequence[Pair]
    equalize: Sequence[Pair] = ()
    keep: Sequence[str] = ()
    words: Sequence[str] = ()
    own_equalize: Sequence[Pair] = ()
    own_keep: Sequence[str] = ()
    own_words: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Direction:
    """`variance_explained` is the share of the pairs' squared differences that lies in the bias subspace."""

    method: str
    positive: str
    negative: str
    pairs_used: int
    pairs_given: int
    missing: list[str]
    variance_explained: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Axis:
    """`basis` has orthonormal rows, the direction first. `frequent` is the part of `neutral` within `--top`.

    `leans` adds the first pair's difference to the basis. Audits label words by one pair (she - he), and it
    strays far enough from the direction for a probe to find what lies between the two.
    """

    summary: Direction
    basis: Doubles
    leans: Doubles
    pairs: list[tuple[int, int]]
    equalize: list[tuple[int, int]]
    neutral: Int64s
    frequent: Int64s
    measured: Int64s
    unmeasured: list[str]

    @property
    def direction(self) -> Doubles:
        first: Doubles = self.basis[0]
        return first

    def direct_bias(self, matrix: Floats) -> float | None:
        """The mean absolute cosine with the direction, over the measured words or else the frequent ones."""
        rows = self.measured if len(self.measured) else self.frequent
        return float(np.abs(cosines(matrix, rows, self.direction)).mean()) if len(rows) else None


def find_axis(vectors: Vectors, lists: AxisLists, options: AxisOptions, components: int = 1) -> Axis:
    if components >= vectors.dim:
        raise WordvecError(
            f"{vectors.name}: a bias of {components} dimensions would take all {vectors.dim}; "
            "give wider vectors, or lower --components"
        )
    lexicon = Lexicon(vectors)
    pairs, missing = _defining_pairs(lexicon, lists, vectors.name)
    differences = pair_differences(vectors.matrix, pairs)
    basis = _subspace(differences, options.direction, components, lists.name)
    explained = float(np.square(differences @ basis.T).sum() / np.square(differences).sum())
    if explained < _CLEAR_DIRECTION:
        log.warning(
            f"{lists.name}: the direction explains only {explained:.0%} of the pairs' variance, "
            "so it may capture the axis poorly; try other pairs, or vectors from more text"
        )
    sizes = np.linalg.norm(differences, axis=1)
    first = np.argmax(sizes > NEGLIGIBLE)
    leans = np.vstack([basis, differences[first] / sizes[first]])

    kept = _found(lexicon, lists.own_keep, "--keep")
    equalize = _pairs_to_equalize(lexicon, lists, set(kept.tolist()))
    is_neutral = filled(vectors.matrix)
    is_neutral[kept] = False
    is_neutral[[row for word in lists.keep if (row := lexicon.exact(word)) is not None]] = False
    paired = (*lists.pairs, *lists.equalize, *lists.own_equalize)
    is_neutral[lexicon.find_all(word for pair in paired for word in pair)[0]] = False
    is_neutral[[row for pair in equalize for row in pair]] = False
    neutral = np.flatnonzero(is_neutral)

    measured, unmeasured = lexicon.find_all(lists.own_words or lists.words)
    if not lists.own_words:
        measured = measured[is_neutral[measured]]
    elif not len(_found(lexicon, lists.own_words, "--words")):
        raise WordvecError(f"{options.words}: {vectors.name} has none of these words; give words that it has")
    return Axis(
        summary=Direction(
            method=options.direction,
            positive=vectors.words[pairs[first][0]],
            negative=vectors.words[pairs[first][1]],
            pairs_used=len(pairs),
            pairs_given=len(lists.pairs),
            missing=missing,
            variance_explained=explained,
        ),
        basis=basis,
        leans=leans if len(pairs) > components and vectors.dim > 2 * len(leans) else basis,
        pairs=pairs,
        equalize=equalize,
        neutral=neutral,
        frequent=neutral[neutral < (options.top or len(vectors))],
        measured=measured,
        unmeasured=unmeasured,
    )


def pair_differences(matrix: Floats, pairs: Sequence[tuple[int, int]]) -> Doubles:
    units = unit_rows(matrix[np.array(pairs)]).astype(np.float64)
    differences: Doubles = units[:, 0] - units[:, 1]
    return differences


def _defining_pairs(
    lexicon: Lexicon, lists: AxisLists, source: str
) -> tuple[list[tuple[int, int]], list[str]]:
    pairs, missing = lexicon.find_pairs(lists.pairs)
    if not pairs:
        raise WordvecError(
            f"{lists.name}: no pair has both words in {source} (missing: {some(missing)}); "
            "give --pairs of words that it has, or the --axis of its language"
        )
    if missing:
        log.warning(f"{lists.name}: {len(pairs)} of {len(lists.pairs)} pairs used; missing: {some(missing)}")
    return pairs, missing


def _subspace(differences: Doubles, method: str, components: int, name: str) -> Doubles:
    # The differences are not centred: their mean is the very direction wanted.
    mean = differences.mean(axis=0)
    _, sizes, principal = np.linalg.svd(mean[None] if method == "mean" else differences, full_matrices=False)
    rank = int((sizes > NEGLIGIBLE).sum())
    if rank == 0:
        raise WordvecError(
            f"{name}: the pairs give no direction; pair words that differ, each side in its own column"
        )
    if rank < components:
        raise WordvecError(f"{name}: the pairs span {rank} dimensions; lower --components, or add pairs")
    basis: Doubles = principal[:components] * np.where(principal[:components] @ mean < 0, -1, 1)[:, None]
    return basis


def _found(lexicon: Lexicon, words: Sequence[str], flag: str) -> Int64s:
    rows, missing = lexicon.find_all(words)
    if missing:
        log.warning(
            f"{flag}: {len(words) - len(missing):,} of {len(words):,} words found; missing: {some(missing)}"
        )
    return rows


def _pairs_to_equalize(lexicon: Lexicon, lists: AxisLists, kept: set[int]) -> list[tuple[int, int]]:
    """The user's pairs, then the axis's in three letter cases. `--keep` overrules only the axis's."""
    asked, missing = lexicon.find_pairs(lists.own_equalize)
    if missing:
        log.warning(
            f"--equalize: {len(asked)} of {len(lists.own_equalize)} pairs used; missing: {some(missing)}"
        )
    cases = (str, str.lower, str.title, str.upper)
    implied, _ = lexicon.find_pairs((case(a), case(b)) for case in cases for a, b in lists.equalize)
    partners: dict[int, int] = {}
    pairs, clashes = [], []
    for place, (a, b) in enumerate(asked + [pair for pair in implied if kept.isdisjoint(pair)]):
        if a != b and a not in partners and b not in partners:
            partners |= {a: b, b: a}
            pairs.append((a, b))
        elif place < len(asked) and partners.get(a) != b:
            clashes.append(place)
    if clashes:
        log.warning(f"--equalize: left out {len(clashes)} pairs that repeat a word; a word has one partner")
    return pairs
