"""Trains one set of vectors on all eras, and tests each word."""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.compare.permutation import Course, Shuffles, course, permutation_test
from wordvec_cli.compare.uses import FEWEST_USES, group_drift, sum_uses
from wordvec_cli.core.arrays import Doubles, Floats, Int32s, Int64s
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.report import progress
from wordvec_cli.kernels.text.contexts import UseRows
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.word2vec.training import train_on_ids

_DIM = 96  # a multiple of LANES
_WORDS_A_PASS = 256  # a thread holds 150 kB for each
# The drift of a whole text is measured on common words. Among too few, one word's change would pass for it.
_COMMON_COUNT = 100
_FEWEST_COMMON = 100


class Changes(NamedTuple):
    """The results for each tested word. `directions` has its mean window in each era: eras x words x dim."""

    change: Doubles
    p: Doubles
    directions: Floats
    courses: dict[int, Course]


def train_jointly(joint: JointCorpus, seed: int, team: ThreadTeam) -> Floats:
    """Train skip-gram vectors on all the text. They ignore the eras, so they serve every shuffle."""
    options = SgnsOptions(dim=_DIM, window=5, epochs=5, lr=0.05, sample=1e-3, export="sum", seed=seed)
    corpus = TokenIds(joint.vocabulary, joint.stream, joint.vocabulary.counts, "the corpora")
    return train_on_ids(corpus, options, team).matrix


def measure_changes(joint: JointCorpus, rows: UseRows, words: Int64s, seed: int, team: ThreadTeam) -> Changes:
    """Test each word's uses. Its figures depend on no other in `words`, so threads may split them anyhow."""
    shuffles, dim = Shuffles(joint.group_eras, seed), rows.around.shape[1]
    directions = np.empty((len(joint.eras), len(words), dim), np.float32)
    result = Changes(np.empty(len(words)), np.empty(len(words)), directions, {})
    passes_a_thread = math.ceil(len(words) / (_WORDS_A_PASS * team.size))
    passes, drift = min(passes_a_thread * team.size, len(words)), _drift(joint, rows, team)

    def test_share(share: int) -> None:
        sums = sum_uses(joint, rows, words[share::passes], team)
        for place, own in zip(range(share, len(words), passes), sums, strict=True):
            own -= own[:, -1:] * drift
            remainder, result.p[place], spread = permutation_test(own, shuffles)
            is_frequent = joint.counts[:, words[place]] >= FEWEST_USES
            result.courses[place] = path = course(own, shuffles.membership, is_frequent, spread)
            # A mean over all pairs of eras would understate a shift that has few uses on one side.
            result.change[place] = remainder * path.shift
            directions[:, place] = unit_rows(shuffles.membership @ own[:, :dim])
        advance(len(sums))

    with progress("testing", len(words), "words") as advance:
        team.map(test_share, range(passes))
    return result


def measure_frequencies(
    joint: JointCorpus, words: Int64s, seed: int, team: ThreadTeam
) -> tuple[Doubles, Doubles]:
    """Test each word's rate. Return its change, which is log2(highest / lowest) less chance, and its p."""
    shuffles = Shuffles(joint.group_eras, seed)
    lengths = joint.group_tokens / joint.group_tokens.mean()

    def test(counts: Int32s) -> tuple[float, float]:
        outcome = permutation_test(np.column_stack([counts, lengths]).astype(np.float32), shuffles)
        # Half a use keeps the ratio finite. It is shared by length, so that a small era gains no more.
        sizes = shuffles.membership @ lengths
        rates = (shuffles.membership @ counts) / sizes + 0.5 / sizes.mean()
        return outcome.remainder * math.log2(rates.max() / rates.min()), outcome.p

    change, p = np.array(team.map(test, joint.counts_by_group(words))).T
    return change, p


def _drift(joint: JointCorpus, rows: UseRows, team: ThreadTeam) -> Floats:
    """Estimate the shift that all uses in each group share, from as many common words as one pass holds."""
    common = np.flatnonzero(joint.vocabulary.counts >= _COMMON_COUNT)
    if len(common) < _FEWEST_COMMON:
        return np.zeros(1, np.float32)
    return group_drift(sum_uses(joint, rows, common[:: math.ceil(len(common) / _WORDS_A_PASS)], team))
