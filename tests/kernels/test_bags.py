import numpy as np
import pytest

from tests.kernels import reference
from tests.kernels.test_negative import even_table, random_rows
from wordvec_cli.core.arrays import aligned_zeros
from wordvec_cli.kernels.train.bags import Bags, BagWorkspace, train_bags
from wordvec_cli.kernels.train.hierarchical import new_tree_workspace
from wordvec_cli.kernels.train.negative import Model, Noise, Settings
from wordvec_cli.kernels.train.negative_step import new_workspace
from wordvec_cli.train.word2vec import reference as plain
from wordvec_cli.train.word2vec.lock_free import softmax_step
from wordvec_cli.train.word2vec.model import huffman_links

WORDS = [f"w{n}" for n in range(20)]
LINKS = huffman_links(2 ** np.arange(20))  # paths of every length up to 19
CHUNK, RATE, KEY = 4, 0.03, 3


def train_reference(inputs, kept, cbow, train_means):
    """`train_means(means, pairs, first)` moves one chunk's means, and returns its loss."""
    loss = 0.0
    for first in range(0, len(kept), CHUNK):
        bags, targets = [], []
        for centre in range(first, min(first + CHUNK, len(kept))):
            word, left, right = kept[centre]
            window = [kept[at][0] for at in range(centre - left, centre + right + 1) if at != centre]
            sources, predicted = (window, [word]) if cbow else ([word], window)
            bags.append(sources)
            targets.append(predicted if window else [])
        means = np.array([inputs[bag].sum(axis=0) / max(len(bag), 1) for bag in bags])
        before = means.copy()
        pairs = [(i, own[n]) for n in range(4) for i, own in enumerate(targets) if n < len(own)]
        loss += train_means(means, pairs, first)
        for bag, change in zip(bags, means - before, strict=True):
            np.add.at(inputs, bag, change)
    return loss


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("cbow", [False, True])
def test_agrees_with_the_reference(cbow, loss):
    rng = np.random.default_rng(0)
    inputs, outputs = random_rows(rng, len(WORDS), 21), random_rows(rng, len(WORDS), 21)
    reaches = enumerate(rng.integers(3, size=30))
    kept = np.array([[rng.integers(20), min(r, at), min(r, 29 - at)] for at, r in reaches], np.int32)
    expected_inputs, expected_outputs = inputs.astype(float), outputs.astype(float)

    def on_noise(means, pairs, first):
        key = reference.splitmix(KEY, first)
        return reference.train_negative(means, expected_outputs, pairs, even_table(20), 3, 1.0, RATE, key)

    def on_tree(means, pairs, first):
        total = 0.0
        for terms in (plain.path_terms(*pair, LINKS) for pair in pairs):
            total += plain.logistic_loss(means, expected_outputs, terms)
            plain.logistic_step(means, expected_outputs, terms, RATE)
        return total

    *targets, work, train_means = {
        "negative": (Noise(even_table(20), 1.0), None, new_workspace(3), on_noise),
        "hierarchical": (None, LINKS, new_tree_workspace(), on_tree),
    }[loss]
    expected_loss = train_reference(expected_inputs, kept.tolist(), cbow, train_means)
    chunk = BagWorkspace(
        *(aligned_zeros((rows, 32)) for rows in (CHUNK, CHUNK, CHUNK + 5)),
        aligned_zeros((16, 2), np.int32),
        work,
    )
    bags = Bags(Model(inputs, outputs, 21), cbow)
    measured, _ = train_bags(bags, kept, (0, len(kept)), *targets, Settings(RATE, KEY, 0), chunk)

    assert measured == pytest.approx(expected_loss, rel=1e-3)
    np.testing.assert_allclose(inputs, expected_inputs, atol=5e-4)
    np.testing.assert_allclose(outputs, expected_outputs, atol=5e-4)


def test_the_trees_chances_add_up_to_one():
    rng = np.random.default_rng(0)
    mean, nodes = rng.normal(size=(1, 5)), rng.normal(size=(20, 5))
    losses = [plain.logistic_loss(mean, nodes, plain.path_terms(0, word, LINKS)) for word in range(20)]
    assert np.exp(-np.array(losses)).sum() == pytest.approx(1)


def test_the_softmax_step_follows_the_gradient_of_its_loss():
    rng = np.random.default_rng(0)
    means, outputs = random_rows(rng, 4, 6), random_rows(rng, 9, 6)
    pairs = np.array([[0, 1], [0, 1], [0, 5], [1, 8], [3, 0]], np.int32)
    before = means.astype(float), outputs.astype(float)

    assert softmax_step(means, outputs, pairs, 1.0) == pytest.approx(reference.softmax_loss(*before, pairs))
    for old, new in zip(before, (means, outputs), strict=True):
        gradient = reference.finite_differences(lambda: reference.softmax_loss(*before, pairs), old)
        np.testing.assert_allclose(old - new, gradient, atol=1e-5)
