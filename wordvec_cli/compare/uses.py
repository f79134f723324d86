"""Each use of a word as a vector, summed for each group of documents."""

import numpy as np

from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.core.arrays import AnyArray, Floats, Int64s, row_ranges
from wordvec_cli.core.weighting import smooth_inverse_frequency
from wordvec_cli.count.contexts import with_margins
from wordvec_cli.kernels.text.contexts import UNWANTED, USE_REACH, UseRows, UseSums, add_uses
from wordvec_cli.schedule.team import ThreadTeam

# A window tells the topic. The next word on each side tells the grammar, for which a few directions serve.
_BESIDE_DIM = 24
_BESIDE_LENGTH = 0.5
_FAINTEST_VARIANCE = 1e-3  # of the strongest: a tiny vocabulary leaves directions that hold only rounding


def whitened(vectors: Floats, counts: Int64s) -> Floats:
    """Unit vectors along axes that all vary alike among the words of a window, the strongest axis first."""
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
    """In one pass over the text: words x groups x columns, where the last column is the uses' weight."""
    slots = np.full(len(rows.around), UNWANTED, np.int32)
    slots[words] = np.arange(len(words))
    columns = rows.around.shape[1] + 2 * rows.beside.shape[1] + 1
    into = UseSums(
        slots,
        np.zeros((len(words), len(joint.in_second), columns), np.float32),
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
    """For each group, how its uses of these words lean away from each word's own mean. Words count alike."""
    sums = sums[sums[..., -1].any(axis=1)]
    shares = sums / sums[..., -1].sum(axis=1)[:, None, None]
    deviations = shares.sum(axis=0) - shares[..., -1].T @ shares.sum(axis=1)
    weights = shares[..., -1].sum(axis=0)[:, None]
    drift: Floats = deviations / np.where(weights > 0, weights, np.float32(1))
    drift[:, -1] = 0
    return drift
