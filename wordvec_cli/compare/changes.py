"""Trains one set of vectors on both corpora, and tests each word."""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.compare.permutation import permutation_test, shuffled_sides
from wordvec_cli.compare.uses import group_drift, sum_uses, use_rows
from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.report import progress
from wordvec_cli.kernels.text.contexts import UseRows
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.word2vec.training import train_on_ids

_DIM = 96  # a multiple of LANES
_WORDS_A_PASS = 256  # a thread holds 150 kB for each
# The drift of a whole text is measured on common words. Among too few, one word's change would pass for it.
_COMMON_COUNT = 100
_FEWEST_COMMON = 100


class Changes(NamedTuple):
    """Each tested word's results. `directions` has its mean window on each side: sides x words x dim."""

    change: Doubles
    p: Doubles
    directions: Floats


def train_jointly(joint: JointCorpus, seed: int, team: ThreadTeam) -> Floats:
    """Train skip-gram vectors on all the text. They ignore the sides, so they serve every shuffle."""
    options = SgnsOptions(dim=_DIM, window=5, epochs=5, lr=0.05, sample=1e-3, export="sum", seed=seed)
    return train_on_ids(joint.for_training(), options, team).matrix


def measure_changes(joint: JointCorpus, white: Floats, words: Int64s, seed: int, team: ThreadTeam) -> Changes:
    """Test each of `words`. No word's figures depend on another's, so threads may share them out."""
    rows, sides = use_rows(white, joint.vocabulary.counts), shuffled_sides(joint.in_second, seed)
    dim, in_first = white.shape[1], int(np.count_nonzero(~joint.in_second))
    result = Changes(np.empty(len(words)), np.empty(len(words)), np.empty((2, len(words), dim), np.float32))
    passes_a_thread = math.ceil(len(words) / (_WORDS_A_PASS * team.size))
    passes, drift = min(passes_a_thread * team.size, len(words)), _drift(joint, rows, team)

    def test_share(share: int) -> None:
        sums = sum_uses(joint, rows, words[share::passes], team)
        for place, own in zip(range(share, len(words), passes), sums, strict=True):
            own -= own[:, -1:] * drift
            result.change[place], result.p[place] = permutation_test(own, sides)
        for side, groups in enumerate(np.split(sums, [in_first], axis=1)):
            result.directions[side, share::passes] = unit_rows(groups[..., :dim].sum(axis=1))
        advance(len(sums))

    with progress("testing", len(words), "words") as advance:
        team.map(test_share, range(passes))
    return result


def _drift(joint: JointCorpus, rows: UseRows, team: ThreadTeam) -> Floats:
    """Estimate the shift that all uses in each group share, from as many common words as one pass holds."""
    common = np.flatnonzero(joint.vocabulary.counts >= _COMMON_COUNT)
    if len(common) < _FEWEST_COMMON:
        return np.zeros(1, np.float32)
    return group_drift(sum_uses(joint, rows, common[:: math.ceil(len(common) / _WORDS_A_PASS)], team))
