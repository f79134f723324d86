import os
import platform

import numpy as np
import pytest

from tests.corpora import many_words
from tests.kernels import reference
from wordvec_cli.core.arrays import aligned_zeros, padded_width
from wordvec_cli.kernels.simd.lanes import REGISTER
from wordvec_cli.kernels.train.board import FINISHED, new_board
from wordvec_cli.kernels.train.negative import Model, PairBlocks, train_blocks
from wordvec_cli.kernels.train.negative_step import new_workspace
from wordvec_cli.train.word2vec import reference as plain

KEY = 7
FIRST_KEY = reference.splitmix(reference.splitmix(KEY, 0), 0)  # of the first stretch of the first block


def random_rows(rng, rows, dim):
    matrix = aligned_zeros((rows, padded_width(dim)))
    matrix[:, :dim] = rng.normal(0, dim**-0.25, (rows, dim))
    return matrix


def even_table(words):
    return np.array([[2**30, word, word] for word in range(words)], np.int32)


def alone():
    """The only thread on a board of one block."""
    return new_board(1, np.zeros(1, np.int64)), (0, 1)


def train(inputs, outputs, dim, pairs, negative, noise_weight, rate, row_rates=None):
    losses, starts = np.zeros((1, 2)), np.array([[0, len(pairs)]])
    noise = (even_table(len(outputs))[None], np.array([noise_weight]))
    blocks = PairBlocks(pairs, starts, *noise, np.array([rate]), KEY, 0)
    model = Model(inputs, outputs, dim, row_rates)
    assert train_blocks(*alone(), model, blocks, new_workspace(negative), losses) == FINISHED
    return losses[0]


@pytest.mark.parametrize(("dim", "negative"), [(1, 1), (16, 2), (37, 3), (100, 5), (300, 16)])
@pytest.mark.parametrize("count", [0, 1, 8, 13, 16, 43])
@pytest.mark.parametrize(("rate", "is_held"), [(0.02, False), (0.02, True), (0.5, False)])
def test_agrees_with_the_reference(dim, negative, count, rate, is_held):
    """Twelve words, so that steps repeat rows and draw their own targets as noise. Rate 0.5 is damped."""
    rng = np.random.default_rng(count)
    inputs, outputs = random_rows(rng, 12, dim), random_rows(rng, 12, dim)
    pairs = rng.integers(12, size=(count, 2), dtype=np.int32)
    row_rates = np.float32(np.arange(12) % 3 / 2) if is_held else None
    expected, settings = (inputs.astype(float), outputs.astype(float)), (negative, 0.8, rate)
    loss = reference.train_negative(
        *expected, pairs.tolist(), even_table(12), *settings, FIRST_KEY, row_rates
    )

    assert train(inputs, outputs, dim, pairs, *settings, row_rates) == pytest.approx([loss, count], rel=1e-3)
    np.testing.assert_allclose(inputs, expected[0], atol=5e-4)
    np.testing.assert_allclose(outputs, expected[1], atol=5e-4)


@pytest.mark.skipif(platform.machine() != "x86_64" or REGISTER == 8, reason="needs AVX-512")
def test_avx2_gives_the_bytes_of_avx512(wordvec, wordvec_process, folder):
    (folder / "c.txt").write_bytes(many_words(30_000))
    run, narrow = (
        ["train-sgns", "c.txt", "--dim", 101, "--negative", 7, "--digits", 9],
        {"NUMBA_CPU_NAME": "haswell"},
    )
    narrow = os.environ | narrow | {"NUMBA_CPU_FEATURES": "+avx2,+fma"}
    assert wordvec_process(*run, env=narrow).ok().out == wordvec(*run).ok().out


def test_a_step_follows_the_gradient_of_the_loss():
    rng = np.random.default_rng(0)
    inputs, outputs = random_rows(rng, 6, 5), random_rows(rng, 6, 5)
    pairs = rng.integers(6, size=(8, 2), dtype=np.int32)
    before = inputs.astype(float), outputs.astype(float)
    noise = [reference.draw_noise(even_table(6), FIRST_KEY, k) for k in range(3)]
    terms = plain.negative_terms(pairs.tolist(), noise)

    train(inputs, outputs, 5, pairs, 3, 1.0, 1e-3)
    for old, new in zip(before, (inputs, outputs), strict=True):
        gradient = reference.finite_differences(lambda: plain.logistic_loss(*before, terms), old)
        np.testing.assert_allclose((old - new) / 1e-3, gradient, atol=1e-2)


def test_huge_scores_stay_finite():
    inputs, outputs = aligned_zeros((2, 16)) + 1e3, aligned_zeros((2, 16)) + np.float32([[1e3], [-1e3]])
    loss, _ = train(inputs, outputs, 16, np.array([[0, 1], [1, 0]], np.int32), 4, 1.0, 0.01)
    assert np.isfinite([loss, inputs.sum(), outputs.sum()]).all()
    assert loss >= 16e6
