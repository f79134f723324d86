import numpy as np
import pytest

from tests.kernels.test_negative import random_rows
from wordvec_cli.kernels.text.bags import Bags, add_bags
from wordvec_cli.kernels.train.products import add_sums, multiply_matrices
from wordvec_cli.train.word2vec import subwords


@pytest.mark.parametrize("rows", [1, 8, 21])
def test_the_dense_product(rows):
    rng = np.random.default_rng(0)
    left, right, out = random_rows(rng, rows, 19), random_rows(rng, 19, 37), random_rows(rng, rows, 37)
    multiply_matrices(left, right, out)
    np.testing.assert_allclose(out, left[:, :19] @ right, atol=1e-5)


def test_the_sparse_products():
    rng = np.random.default_rng(0)
    groups = Bags(np.array([0, 3, 3, 4]), np.int32([2, 0, 2, 4]), np.float32([1, 1, 1, 0.5]))
    ones = np.array([[1, 0, 2, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0.5]])
    source, out, factors = random_rows(rng, 5, 20), random_rows(rng, 3, 20), np.float32([2, 3, 4])
    expected = out + factors[:, None] * (ones @ source)
    add_sums(groups, source, factors, out)
    np.testing.assert_allclose(out, expected, atol=1e-5)
    assert add_bags(groups, np.float32([1, 2, 3, 4, 5])[:, None], factors[:, None]).tolist() == [3, 0, 0.5]
    assert factors.tolist() == [9, 3, 6.5]


def test_the_preconditioner_inverts_the_curvature():
    outputs = random_rows(np.random.default_rng(0), 50, 21)
    moment, k = outputs[:, :21].T @ outputs[:, :21] / 50, subwords._CURVATURE
    expected = 2 * k * np.linalg.inv(k * np.eye(21) + subwords._CURVATURE_PER_MOMENT * moment)
    found = subwords._preconditioner(outputs, 21)
    np.testing.assert_allclose(found[:, :21], expected, atol=1e-5)
    assert not found[:, 21:].any()
