"""What stands around each word: the weighted mean of its neighbours' vectors (Khodak et al., 2018)."""

from collections.abc import Iterator

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, padded_width
from wordvec_cli.core.weighting import smooth_inverse_frequency
from wordvec_cli.kernels.text.contexts import CONTEXT_REACH, UNWANTED, ContextSums, add_contexts
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, IdStore, TokenIds


def with_margins(store: IdStore, margin: int, team: ThreadTeam) -> Iterator[Int32s]:
    """A stream's pieces in one reused buffer, each with `margin` more ids at both ends. Ctrl-C ends it."""
    buffer = np.empty(IDS_AT_ONCE + 2 * margin, np.int32)
    for start in range(0, store.size // ID_BYTES, IDS_AT_ONCE):
        if team.stopping.is_set():
            return
        before_start = max(margin - start, 0)
        offset = (start + before_start - margin) * ID_BYTES
        filled = before_start + store.read_into(buffer[before_start:], offset) // ID_BYTES
        buffer[:before_start] = buffer[filled:] = LINE_END
        yield buffer[: filled + margin]


def context_means(corpus: TokenIds, vectors: Floats, threads: int) -> tuple[Floats, Floats]:
    """Each word's mean context, and the weight of the neighbours behind it. Both are zero if it has none.

    `vectors` has a row for each word of the corpus's vocabulary: zeros for one that has no vector yet.
    """
    words, dim = vectors.shape
    # One more column holds the weight itself, so that one pass sums both.
    rows = np.zeros((words, padded_width(dim + 1)), np.float32)
    rows[:, dim] = smooth_inverse_frequency(corpus.occurrences) * vectors.any(axis=1)
    np.multiply(vectors, rows[:, dim, None], out=rows[:, :dim])
    sums, everyone = np.zeros_like(rows), np.arange(words, dtype=np.int32)

    # Threads share out the words and not the text, so each sum is added up in one order.
    def add_share(share: int) -> None:
        slots = np.where(everyone % threads == share, everyone, np.int32(UNWANTED))
        into = ContextSums(slots, sums, np.empty_like(rows[:1]))
        for ids in with_margins(corpus.store, CONTEXT_REACH, team):
            add_contexts(ids, rows, into)

    with ThreadTeam(threads) as team:
        team.each(add_share)
    weights = sums[:, dim].copy()
    means = sums[:, :dim].copy()
    means[weights > 0] /= weights[weights > 0, None]
    return means, weights
