"""Makes debiased vectors comparable with the original ones, and says what debiasing cost."""

from collections.abc import Sequence

import numpy as np

from wordvec_cli.analysis.alignment import fit_rotation, rotated
from wordvec_cli.analysis.evaluation import Evaluation
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness.axis import Axis, pair_differences
from wordvec_cli.fairness.findings import Change
from wordvec_cli.fairness.lexicon import some

_FEWEST_ANSWERED = 20
_SAME_SPACE = 0.5  # the least cosine between the pairs' old differences and their new ones


def with_shared_words(old: WordVectors, new: WordVectors | None) -> tuple[WordVectors, WordVectors | None]:
    """Both sets of vectors with only the words that they share, in the order of the old."""
    remedy = "--after takes the same vectors, debiased"
    if new is not None and old.dim != new.dim:
        raise WordvecError(f"{new.name} has {new.dim} dimensions and {old.name} {old.dim}; {remedy}")
    if new is None or old.words == new.words:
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
        f"{new.name}: its pairs point elsewhere than in {old.name}, as after training anew; "
        "it is rotated onto that file to measure its leans"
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
