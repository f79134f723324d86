import numpy as np
import pytest

from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.text import token_ids
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.continuing import corpus_contexts

WORDS = 12


def reference(ids, vectors, counts):
    weights = 1e-3 / (1e-3 + counts / counts.sum())
    sums = np.zeros(vectors.shape)
    for line in np.split(ids, np.flatnonzero(ids < 0) + 1):
        for i, word in enumerate(line[:-1]):
            for j, neighbour in enumerate(line[:-1]):
                if 0 < abs(i - j) <= 5:
                    weight = weights[neighbour] / np.sqrt(abs(i - j))
                    sums[word] += weight * vectors[neighbour]
    return sums


@pytest.mark.parametrize("at_once", [3, 50, 298, 1000])
def test_sums_match_the_reference_wherever_the_stream_is_cut_and_at_any_thread_count(monkeypatch, at_once):
    monkeypatch.setattr(token_ids, "IDS_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    ids = rng.integers(WORDS - 1, size=300).astype(np.int32)  # the last word never occurs
    ids[rng.random(300) < 0.1] = ids[-1] = -1
    vectors, counts = (
        rng.standard_normal((WORDS, 19), np.float32),
        np.bincount(ids[ids >= 0], minlength=WORDS),
    )
    vectors[0] = 0
    with Scratch() as store, ThreadTeam(1) as one, ThreadTeam(5) as five:
        store.write(ids)
        corpus = TokenIds(Vocabulary(list("abcdefghijkl"), counts), store, counts, "sample")
        sums, again = (corpus_contexts(corpus, team, vectors) for team in (one, five))
    np.testing.assert_allclose(sums, reference(ids, vectors, counts), atol=1e-5)
    assert not sums[-1].any()
    assert sums.tobytes() == again.tobytes()
