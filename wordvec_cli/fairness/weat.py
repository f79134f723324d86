"""The Word Embedding Association Test of Caliskan et al."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.fairness.lexicon import Lexicon, short
from wordvec_cli.fairness.rows import NEGLIGIBLE, blocks, unit_copy

MOST_SPLITS = 20_000
SIGNIFICANT = 0.05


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
