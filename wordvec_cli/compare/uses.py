"""Describes each use of a word by a vector of its context, and finds the words nearest to such vectors."""

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.core.arrays import AnyArray, Floats, Int64s, row_ranges
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.weighting import smooth_inverse_frequency
from wordvec_cli.count.contexts import with_margins
from wordvec_cli.kernels.text.contexts import UNWANTED, USE_REACH, UseRows, UseSums, add_uses
from wordvec_cli.schedule.team import ThreadTeam

# A window shows a use's topic. The words next to it show its grammar, for which few dimensions are enough.
_BESIDE_DIM = 24
_BESIDE_LENGTH = 0.5
FEWEST_USES = 10  # in an era, for a word to be a neighbour there, or to start its time line there
_MOST_CANDIDATES = 30_000
_FAINTEST_VARIANCE = 1e-3  # of the strongest: a tiny vocabulary leaves directions that hold only rounding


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
    for ids in with_margins(joint.stream, USE_REACH, team):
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
