"""Sums the vectors of the words around each word."""

from collections.abc import Iterator

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, padded_width
from wordvec_cli.core.vocabulary import Vocabulary, smooth_inverse_frequency
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.kernels.text.contexts import CONTEXT_REACH, UNWANTED, ContextSums, add_contexts
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import PathLike
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, IdStore, TokenIds, read_padded


def with_margins(store: IdStore, margin: int, team: ThreadTeam) -> Iterator[Int32s]:
    """Yield the ids a piece at a time, with `margin` more at both ends. The pieces share one buffer."""
    buffer = np.empty(IDS_AT_ONCE + 2 * margin, np.int32)
    for start in range(0, store.size // ID_BYTES, IDS_AT_ONCE):
        if team.stopping.is_set():
            return
        read_padded(store, piece := buffer[: store.size // ID_BYTES - start + 2 * margin], start - margin)
        yield piece


def corpus_contexts(corpus: TokenIds, team: ThreadTeam, vectors: Floats) -> Floats:
    """For each word, sum the `vectors` of its neighbours. Common and distant ones weigh less."""
    words, dim = vectors.shape
    rows = np.zeros((words, padded_width(dim)), np.float32)
    np.multiply(vectors, smooth_inverse_frequency(corpus.occurrences)[:, None], out=rows[:, :dim])
    sums, everyone = np.zeros_like(rows), np.arange(words, dtype=np.int32)

    # Threads share out the words and not the text, so each sum is added up in one order.
    def add_share(share: int) -> None:
        slots = np.where(everyone % team.size == share, everyone, np.int32(UNWANTED))
        into = ContextSums(slots, sums, np.empty_like(rows[:1]))
        for ids in with_margins(corpus.store, CONTEXT_REACH, team):
            add_contexts(ids, rows, into)

    team.each(add_share)
    return sums[:, :dim]


def cell_contexts(path: PathLike, vocabulary: Vocabulary, vectors: Floats) -> Floats:
    """For each word, sum the `vectors` of the words that a file of co-occurrences pairs it with."""
    from scipy import sparse  # slow to import, and seldom needed

    rows, sums = vectors * smooth_inverse_frequency(vocabulary.counts)[:, None], np.zeros_like(vectors)
    with open_cooccurrences(path, vocabulary) as reader:
        for block in reader.blocks():
            words, places = np.unique(block["word1"] - 1, return_inverse=True)
            cells = block["value"].astype(np.float32), (places, block["word2"] - 1)
            sums[words] += sparse.csr_array(cells, shape=(len(words), len(rows))) @ rows
    return sums
