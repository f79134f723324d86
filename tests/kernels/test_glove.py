import numpy as np
import pytest

from tests.kernels import reference
from tests.kernels.test_negative import alone
from wordvec_cli.core.cooccurrences import RECORD
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.kernels.train.cells import CELL, place_cells, shuffle_cells, survey_records
from wordvec_cli.kernels.train.glove import GloveWeights, train_cell_blocks
from wordvec_cli.train.glove import reference as plain_glove
from wordvec_cli.train.glove.plan import GloveModel, lane_rates


def random_records(count, words):
    rng, records = np.random.default_rng(0), np.empty(count, RECORD)
    records["word1"], records["word2"] = rng.integers(1, words + 1, size=(2, count))
    records["value"] = rng.uniform(0.1, 30, count)
    return records


def as_cells(records, classes):
    sizes, cells = np.zeros(classes**2, np.int64), np.empty(len(records), CELL)
    survey_records(records, 0, classes, sizes)
    place_cells(records, classes, 10.0, 0.75, sizes.cumsum() - sizes, cells)
    return cells


def test_cells_are_sorted_by_block_with_their_logarithm_and_weight():
    records = random_records(500, 30)
    cells = as_cells(records, 4)
    expected = records[np.argsort((records["word1"] - 1) % 4 * 4 + (records["word2"] - 1) % 4, kind="stable")]
    assert np.array_equal([cells["word"] + 1, cells["context"] + 1], [expected["word1"], expected["word2"]])
    np.testing.assert_allclose(cells["log_count"], np.log(expected["value"]), rtol=1e-6)
    np.testing.assert_allclose(cells["weight"], np.minimum(expected["value"] / 10, 1) ** 0.75, rtol=1e-6)


def test_the_checksum_ignores_cuts_and_notices_changes():
    records = random_records(50, 9)

    def checksum(part, first=0):
        return int(survey_records(part.copy(), first, 1, np.zeros(1, np.int64)))

    whole = checksum(records)
    assert (checksum(records[:20]) + checksum(records[20:], 20)) % 2**64 == whole != checksum(records[::-1])
    records["value"][7] += 1e-9
    assert checksum(records) != whole


def test_shuffling_is_fisher_yates():
    halves, expected = np.arange(40).reshape(20, 2), np.arange(40).reshape(20, 2)
    shuffle_cells(halves, 5, 3)
    for at in range(1, 20):
        other = (reference.splitmix(reference.splitmix(5, 3), at) >> 32) * (at + 1) >> 32
        expected[[at, other]] = expected[[other, at]]
    assert np.array_equal(halves, expected)


@pytest.mark.parametrize("dim", [1, 14, 15, 50])
def test_agrees_with_the_reference(dim):
    options, records = GloveOptions(dim=dim, lr=0.2), random_records(60, 8)
    model, losses = GloveModel(8, options, 1), np.zeros(1)
    lanes = {"input": [*range(dim), dim], "output": [*range(dim), dim + 1]}

    def parameters():
        weights = model.weights()
        return [
            weights[side + part][:, lanes[side]].astype(float) for side in lanes for part in ("s", "_sums")
        ]

    expected = words, word_sums, contexts, context_sums = parameters()
    rates, loss = np.append(np.full(dim, 0.2), 1), 0.0
    for i, j, count in records.tolist():
        cell = (words[i - 1], contexts[j - 1], count, 10, 0.75)
        loss += plain_glove.loss(*cell)
        on_word, on_context = plain_glove.gradients(*cell)
        plain_glove.adagrad(words[i - 1], word_sums[i - 1], on_word, rates)
        plain_glove.adagrad(contexts[j - 1], context_sums[j - 1], on_context, rates)

    weights = GloveWeights(model.words, model.contexts, lane_rates(options))
    train_cell_blocks(alone(), weights, np.array([0, 60]), as_cells(records, 1), losses)
    assert losses[0] == pytest.approx(loss, rel=3e-3)
    for trained, wanted in zip(parameters(), expected, strict=True):
        # The kernel's inverse root is within 0.2%, of moves that add up to about 0.5.
        np.testing.assert_allclose(trained, wanted, rtol=1e-2, atol=1e-3)
    assert (model.words[:, dim + 1] == 1).all()
    assert (model.contexts[:, dim] == 1).all()


def test_the_references_gradients_match_finite_differences():
    word, context = np.random.default_rng(0).normal(size=(2, 6))
    cell = (word, context, 4.0, 10, 0.75)
    for values, gradient in zip((word, context), plain_glove.gradients(*cell), strict=True):
        numeric = reference.finite_differences(lambda: plain_glove.loss(*cell), values)
        np.testing.assert_allclose(gradient, numeric, atol=1e-6)
