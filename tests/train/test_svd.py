import numpy as np
import pytest

from tests.backends.contract import prepare
from tests.corpora import C, many_words, topic_gap, two_topics
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.core.arrays import RECORD
from wordvec_cli.core.options.training import SvdOptions
from wordvec_cli.train.svd import positive_pmi, svd_vectors


@pytest.mark.parametrize(
    "settings", [{}, {"smoothing": 1.0, "exponent": 1.0}, {"shift": 1.5, "exponent": 0.0}]
)
def test_agrees_with_a_dense_decomposition(settings):
    rng, options = np.random.default_rng(0), SvdOptions(dim=5, iterations=30, **settings)
    counts = rng.gamma(0.5, 10, (40, 40)) * (rng.random((40, 40)) < 0.5)
    records = np.array([(i + 1, j + 1, counts[i, j]) for i, j in np.argwhere(counts)], RECORD)
    contexts = counts.sum(axis=0) ** options.smoothing
    ratios = counts * contexts.sum() / np.outer(counts.sum(axis=1), contexts) / options.shift
    expected_pmi = np.log(np.maximum(ratios, 1))
    left, singular, _ = np.linalg.svd(expected_pmi)
    expected = left[:, :5] * singular[:5] ** options.exponent
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)

    pmi = positive_pmi(np.array_split(rng.permutation(records), 3), 40, options)
    vectors = svd_vectors(pmi, options, 2)
    np.testing.assert_allclose(pmi.toarray(), expected_pmi, atol=1e-5)
    np.testing.assert_allclose(vectors @ vectors.T, expected @ expected.T, atol=1e-3)


def train_svd(wordvec, folder, text, *flags):
    return wordvec("train-svd", *prepare(wordvec, folder, "train-svd", text)[1:], *flags)


def test_tells_two_topics_apart(wordvec, folder):
    train_svd(wordvec, folder, two_topics(), "--dim", 2, "-o", "v.txt").ok()
    assert topic_gap(load_vectors("v.txt")) > 0.9


def test_more_dimensions_than_words_are_zero(wordvec, folder):
    train_svd(wordvec, folder, C, "-o", "v.txt").ok()
    matrix = load_vectors("v.txt").matrix
    assert matrix.shape == (3, 100)
    assert matrix[:, :3].any()
    assert not matrix[:, 3:].any()


def test_same_bytes_at_any_thread_count(wordvec, folder):
    outputs = {train_svd(wordvec, folder, many_words(), "--dim", 20, "--threads", n).ok().out for n in (1, 7)}
    assert len(outputs) == 1


def test_a_shift_that_leaves_nothing_is_an_error(wordvec, folder):
    train_svd(wordvec, folder, C, "--shift", 1000).failed("cells.bin", "--shift")
