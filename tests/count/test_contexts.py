import numpy as np
import pytest

from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.count import contexts
from wordvec_cli.streams import Scratch
from wordvec_cli.text.token_ids import TokenIds

WORDS = 12


def reference(ids, vectors, counts):
    weights = 1e-3 / (1e-3 + counts / counts.sum()) * vectors.any(axis=1)
    sums, totals = np.zeros(vectors.shape), np.zeros(WORDS)
    for line in np.split(ids, np.flatnonzero(ids < 0) + 1):
        for i, word in enumerate(line[:-1]):
            for j, neighbour in enumerate(line[:-1]):
                if 0 < abs(i - j) <= 5:
                    weight = weights[neighbour] / np.sqrt(abs(i - j))
                    sums[word] += weight * vectors[neighbour]
                    totals[word] += weight
    return sums, totals


@pytest.mark.parametrize("at_once", [3, 50, 298, 1000])
def test_means_match_the_reference_wherever_the_stream_is_cut_and_at_any_thread_count(monkeypatch, at_once):
    monkeypatch.setattr(contexts, "IDS_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    ids = rng.integers(WORDS - 1, size=300).astype(np.int32)  # the last word never occurs
    ids[rng.random(300) < 0.1] = ids[-1] = -1
    vectors, counts = (
        rng.standard_normal((WORDS, 19), np.float32),
        np.bincount(ids[ids >= 0], minlength=WORDS),
    )
    vectors[0] = 0
    with Scratch() as store:
        store.write(ids)
        corpus = TokenIds(Vocabulary(list("abcdefghijkl"), counts), store, counts, "sample")
        (means, weights), (again, _) = (contexts.context_means(corpus, vectors, n) for n in (1, 5))
    sums, totals = reference(ids, vectors, counts)
    np.testing.assert_allclose(means[:-1], sums[:-1] / totals[:-1, None], atol=1e-5)
    np.testing.assert_allclose(weights, totals, rtol=1e-5)
    assert not means[-1].any()
    assert means.tobytes() == again.tobytes()
