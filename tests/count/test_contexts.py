import numpy as np
import pytest

from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.count import contexts
from wordvec_cli.streams import Scratch
from wordvec_cli.text.token_ids import TokenIds

WORDS = 12


def reference(ids, vectors, counts, groups):
    weights = 1e-3 / (1e-3 + counts / counts.sum()) * vectors.any(axis=1)
    sums, totals, group = np.zeros((WORDS, groups, vectors.shape[1])), np.zeros((WORDS, groups)), 0
    for line in np.split(ids, np.flatnonzero(ids < 0) + 1)[:-1]:
        for i, word in enumerate(line[:-1]):
            for j, neighbour in enumerate(line[:-1]):
                if 0 < abs(i - j) <= 5:
                    weight = weights[neighbour] / np.sqrt(abs(i - j))
                    sums[word, group] += weight * vectors[neighbour]
                    totals[word, group] += weight
        group = -1 - line[-1]
    return sums, totals


def sample(groups):
    """The last word never occurs, and the first has no vector."""
    rng = np.random.default_rng(0)
    ids = rng.integers(WORDS - 1, size=300).astype(np.int32)
    ends = np.append(np.flatnonzero(rng.random(300) < 0.1), 299)
    ids[ends] = -1 - rng.integers(groups, size=len(ends))
    vectors = rng.standard_normal((WORDS, 7)).astype(np.float32)
    vectors[0] = 0
    return ids, vectors, np.bincount(ids[ids >= 0], minlength=WORDS)


@pytest.mark.parametrize("at_once", [3, 50, 298, 1000])
def test_sums_by_group_match_the_reference_wherever_the_stream_is_cut(monkeypatch, at_once):
    monkeypatch.setattr(contexts, "IDS_AT_ONCE", at_once)
    ids, vectors, counts = sample(groups=3)
    with Scratch() as store:
        store.write(ids)
        found = contexts.Contexts(store, vectors, counts, 3).sums(np.array([7, 0, 2]))
    for ours, expected in zip(found, reference(ids, vectors, counts, 3), strict=True):
        np.testing.assert_allclose(ours, expected[[7, 0, 2]], atol=1e-5)


def test_means_match_the_reference_and_repeat_at_any_thread_count():
    ids, vectors, counts = sample(groups=1)
    with Scratch() as store:
        store.write(ids)
        corpus = TokenIds(Vocabulary(list("abcdefghijkl"), counts), store, counts, "sample")
        (means, weights), (again, _) = (contexts.context_means(corpus, vectors, n) for n in (1, 5))
    sums, totals = reference(ids, vectors, counts, 1)
    np.testing.assert_allclose(means[:-1], sums[:-1, 0] / totals[:-1], atol=1e-5)
    assert not means[-1].any() and weights[-1] == 0
    assert means.tobytes() == again.tobytes()
