"""Trains one set of vectors on all eras, describes each use of a word by its context, and tests the words."""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.compare.permutation import Course, Shuffles, course, permutation_test
from wordvec_cli.core.arrays import AnyArray, Doubles, Floats, Int32s, Int64s, row_ranges, unit_rows
from wordvec_cli.core.messages import progress
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.vocabulary import smooth_inverse_frequency
from wordvec_cli.kernels.text.contexts import UNWANTED, USE_REACH, UseRows, UseSums, add_uses
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds, with_margins
from wordvec_cli.train.word2vec.training import train_on_ids

_DIM = 96  # a multiple of LANES
_WORDS_A_PASS = 256  # a thread holds 150 kB for each
# The drift of a whole text is measured on common words. Among too few, one word's change would pass for it.
_COMMON_COUNT = 100
_FEWEST_COMMON = 100

# A window shows a use's topic. The words next to it show its grammar, for which few dimensions are enough.
_BESIDE_DIM = 24
_BESIDE_LENGTH = 0.5
FEWEST_USES = 10  # in an era, for a word to be a neighbour there, or to start its time line there
_MOST_CANDIDATES = 30_000
_FAINTEST_VARIANCE = 1e-3  # of the strongest: a tiny vocabulary leaves directions that hold only rounding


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


def whitened(vectors: Floats, counts: Int64s) -> Floats:
    """Return the vectors after PCA whitening, at length 1. Each word weighs as much as it does in windows."""
    weights = counts * smooth_inverse_frequency(counts).astype(np.float64) ** 2
    weights /= weights.sum()
    units, parts = unit_rows(vectors), row_ranges(*vectors.shape)
    units -= np.sum([weights[part] @ units[part] for part in parts], axis=0)
    covariance = sum((units[part].T * weights[part]) @ units[part] for part in parts)
    variances, axes = np.linalg.eigh(covariance)
    spreads = np.sqrt(np.maximum(variances, _FAINTEST_VARIANCE * variances[-1] or 1))
    return unit_rows(units @ (axes / spreads)[:, ::-1].astype(np.float32))


def use_rows(white: Floats, counts: Int64s) -> UseRows:
    beside = unit_rows(white[:, :_BESIDE_DIM]) * np.float32(_BESIDE_LENGTH)
    return UseRows(white * smooth_inverse_frequency(counts)[:, None], beside)


def sum_uses(joint: JointCorpus, rows: UseRows, words: AnyArray, team: ThreadTeam) -> Floats:
    """Sum the uses of `words` in one pass, as words x groups x columns. The last column is their weight."""
    slots = np.full(len(rows.around), UNWANTED, np.int32)
    slots[words] = np.arange(len(words))
    columns = rows.around.shape[1] + 2 * rows.beside.shape[1] + 1
    into = UseSums(
        slots,
        np.zeros((len(words), len(joint.group_eras), columns), np.float32),
        np.zeros((len(words), columns), np.float32),
        np.zeros((len(words), 2), np.int64),
        np.empty_like(rows.around[:1]),
    )
    place = 0, 0
    for ids in with_margins(joint.stream, USE_REACH, team.stopping):
        place = add_uses(ids, place, rows, into)
    add_uses(np.empty(0, np.int32), place, rows, into)
    return into.sums


def group_drift(sums: Floats) -> Floats:
    """Return each group's mean deviation of these words' uses from their own means. Words count alike."""
    sums = sums[sums[..., -1].any(axis=1)]
    shares = sums / sums[..., -1].sum(axis=1)[:, None, None]
    deviations = shares.sum(axis=0) - shares[..., -1].T @ shares.sum(axis=1)
    weights = shares[..., -1].sum(axis=0)[:, None]
    drift: Floats = deviations / np.where(weights > 0, weights, np.float32(1))
    drift[:, -1] = 0
    return drift


def common_words(counts: Int64s, min_count: int) -> Int64s:
    """Return the ids of the words that are common enough in an era to be neighbours there."""
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CANDIDATES]
    return np.sort(commonest[counts[commonest] >= min(FEWEST_USES, min_count)])


def nearest(
    white: Floats, candidates: Int64s, words: Int64s, directions: Floats, count: int, threads: int = 1
) -> list[Int64s]:
    """For each of `words`, return the `count` other `candidates` nearest to its row of `directions`."""
    vectors, count = white[candidates], min(count, len(candidates))

    def search(part: slice) -> list[Int64s]:
        cosines = directions[part] @ vectors.T
        cosines[(words[part, None] == candidates) | ~directions[part].any(axis=1, keepdims=True)] = -np.inf
        found, rows = np.empty((len(cosines), count), np.int64), np.arange(len(cosines))
        for rank in range(count):
            best = cosines.argmax(axis=1)
            found[:, rank] = np.where(cosines[rows, best] > -np.inf, candidates[best], -1)
            cosines[rows, best] = -np.inf
        return [row[row >= 0] for row in found]

    parts = row_ranges(len(words), max(len(candidates), 1), 1 << 21)
    return [row for rows in ordered_map(search, parts, threads) for row in rows]
