"""What stands around each word: the weighted mean of its neighbours' vectors (Khodak et al., 2018)."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Floats, padded_width
from wordvec_cli.core.weighting import smooth_inverse_frequency
from wordvec_cli.kernels.text.contexts import REACH, UNWANTED, ContextSums, add_contexts
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, IdStore, TokenIds


class Contexts:
    """Sums contexts over a stream of ids. `vectors` has a row for each id; a row of zeros has no weight.

    A line end of `-1 - g` in the stream puts the next line in group g. Threads may share one of these.
    """

    def __init__(self, store: IdStore, vectors: Floats, counts: AnyArray, groups: int = 1) -> None:
        self._store, self._groups, self._dim = store, groups, vectors.shape[1]
        weights = smooth_inverse_frequency(counts) * vectors.any(axis=1)
        # One more column holds the weight itself, so that one pass sums both.
        self._rows = np.zeros((len(vectors), padded_width(self._dim + 1)), np.float32)
        np.multiply(vectors, weights[:, None], out=self._rows[:, : self._dim])
        self._rows[:, self._dim] = weights
        self._stopping = threading.Event()

    def sums(self, words: AnyArray) -> tuple[Floats, Floats]:
        """In one pass: the weighted sums (words x groups x dim), and their weights (words x groups)."""
        slots, width = np.full(len(self._rows), UNWANTED, np.int32), self._rows.shape[1]
        slots[words] = np.arange(len(words))
        sums = np.zeros((len(words), self._groups, width), np.float32)
        into, group = ContextSums(slots, sums, np.empty(width, np.float32)), 0
        buffer = np.empty(IDS_AT_ONCE + 2 * REACH, np.int32)
        for start in range(0, self._store.size // ID_BYTES, IDS_AT_ONCE):
            if self._stopping.is_set():
                raise CancelledError
            before_start = max(REACH - start, 0)
            offset = (start + before_start - REACH) * ID_BYTES
            filled = before_start + self._store.read_into(buffer[before_start:], offset) // ID_BYTES
            buffer[:before_start] = buffer[filled:] = LINE_END
            group = add_contexts(buffer[: filled + REACH], group, self._rows, into)
        return sums[..., : self._dim], sums[..., self._dim]

    def share_out(self, work: Callable[[int], None], parts: range, threads: int) -> None:
        """Call `work`, which makes passes, for each part. Ctrl-C does not wait for a pass to end."""
        with ThreadPoolExecutor(threads) as pool:
            try:
                list(pool.map(work, parts))
            except BaseException:
                self._stopping.set()
                raise


def context_means(corpus: TokenIds, vectors: Floats, threads: int) -> tuple[Floats, Floats]:
    """Each word's mean context, and the weight of the neighbours behind it. Both are zero if it has none.

    `vectors` has a row for each word of the corpus's vocabulary: zeros for one that has no vector yet.
    """
    contexts = Contexts(corpus.store, vectors, corpus.occurrences)
    means, weights = np.zeros(vectors.shape, np.float32), np.zeros(len(vectors), np.float32)

    def fill(share: int) -> None:
        # Threads share out the words and not the text, so each sum is added up in one order.
        sums, totals = contexts.sums(np.arange(share, len(vectors), threads))
        weights[share::threads] = totals[:, 0]
        np.divide(sums[:, 0], totals, out=means[share::threads], where=totals > 0)

    contexts.share_out(fill, range(threads), threads)
    return means, weights
