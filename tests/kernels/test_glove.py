import itertools

import numpy as np
import pytest

from tests.kernels import reference
from wordvec_cli.core.arrays import RECORD
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.kernels.simd.lanes import INVERSE_ROOT_BITS
from wordvec_cli.kernels.train.cells import BLOCK_CELL, CELL, expand_cells, place_cells, survey_records
from wordvec_cli.kernels.train.glove import STEP_CELLS, Batch, Side
from wordvec_cli.schedule.team import ThreadTeam, block_order
from wordvec_cli.train.glove import reference as plain_glove
from wordvec_cli.train.glove.plan import GloveModel, deal_words, glove_classes, hyperparameters, with_row_sums
from wordvec_cli.train.glove.trainer import order_block, train_batch


def random_records(count, words):
    rng, records = np.random.default_rng(0), np.empty(count, RECORD)
    records["word1"], records["word2"] = np.add(
        np.divmod(rng.choice(words**2, count, replace=False), words), 1
    )
    records["value"] = np.exp(rng.uniform(-4, 4, count))
    return records


def as_batch(records, classes):
    blocks, cells = block_order(len(classes.members)), np.empty(len(records), BLOCK_CELL)
    sizes, cursors = np.zeros((2, len(blocks)), np.int64)
    survey_records(records, 0, classes, sizes)
    starts = np.append(0, sizes[blocks].cumsum())
    cursors[blocks] = starts[:-1]
    place_cells(records, classes, cursors, cells)
    for start, stop in itertools.pairwise(starts):
        order_block(cells[start:stop])
    return Batch(blocks, starts, cells)


def plain_blocks(batch, classes):
    for block, (start, stop) in zip(batch.blocks, itertools.pairwise(batch.starts), strict=True):
        plain, members = np.empty(stop - start, CELL), classes.members[[*divmod(block, len(classes.members))]]
        expand_cells(batch.cells[start:stop], *members, np.log(10), 0.75, plain)
        yield plain


def rough_inverse_root(sums):
    return (INVERSE_ROOT_BITS - (sums.astype(np.float32).view(np.int32) >> 1)).view(np.float32)


@pytest.mark.parametrize(("words", "count"), [(30, 4), (3_000, 8), (1 << 16, 1), (3_000_000, 64)])
def test_cells_of_eight_bytes_keep_their_words_logarithm_and_weight(words, count):
    records, classes = random_records(500, words), deal_words(words, count)
    records[0] = words, words, 1.0
    cells = np.concatenate(list(plain_blocks(as_batch(records, classes), classes)))
    cells, records = np.sort(cells), np.sort(records)
    assert BLOCK_CELL.itemsize == 8
    assert np.array_equal([cells["word"] + 1, cells["context"] + 1], [records["word1"], records["word2"]])
    np.testing.assert_allclose(cells["log_count"], np.log(records["value"]), rtol=1e-6)
    np.testing.assert_allclose(cells["weight"], np.minimum(records["value"] / 10, 1) ** 0.75, rtol=1e-6)


@pytest.mark.parametrize(("words", "classes"), [(1, 1), (65_536, 1), (65_537, 2), (100_000_000, 2_048)])
def test_few_cells_of_many_words_get_classes_whose_places_fit(words, classes):
    assert glove_classes(words, 100) == classes


def test_the_checksum_ignores_cuts_and_notices_changes():
    records, classes = random_records(50, 9), deal_words(9, 1)

    def checksum(part, first=0):
        return int(survey_records(part.copy(), first, classes, np.zeros(1, np.int64)))

    whole = checksum(records)
    assert (checksum(records[:20]) + checksum(records[20:], 20)) % 2**64 == whole != checksum(records[::-1])
    records["value"][7] += 1e-9
    assert checksum(records) != whole


def test_the_rough_inverse_root_is_as_near_as_promised():
    sums = np.geomspace(1, 1e30, 10_000)
    ratios = rough_inverse_root(sums) / plain_glove.inverse_root(sums)
    assert ratios[0] == 1
    assert 1 - 1e-6 < ratios.min() < ratios.max() < 1.09


@pytest.mark.parametrize(
    ("dim", "count"), [(1, 1), (6, 2), (7, 1), (12, 2), (13, 1), (14, 2), (15, 1), (50, 2)]
)
def test_agrees_with_the_reference(dim, count, monkeypatch):
    """Steps have every size here."""
    monkeypatch.setattr(plain_glove, "inverse_root", rough_inverse_root)
    options, classes = GloveOptions(dim=dim, lr=0.2), deal_words(24, count)
    model, batch = GloveModel(24, options, 1), as_batch(random_records(250, 24), classes)
    lanes = {"input": [*range(dim), dim], "output": [*range(dim), dim + 1]}

    def parameters():
        weights = model.weights()
        return [
            part.astype(float)
            for side, own in lanes.items()
            for part in (weights[side + "s"][:, own], weights[side + "_sums"])
        ]

    expected, loss = parameters(), 0.0
    words, contexts = (list(map(plain_glove.Row, *side)) for side in (expected[:2], expected[2:]))
    for cells in plain_blocks(batch, classes):
        for run in np.split(cells, np.flatnonzero(np.diff(cells["word"])) + 1):
            for step in np.split(run, range(STEP_CELLS, len(run), STEP_CELLS)):
                rows = words[step["word"][0]], [contexts[one] for one in step["context"]]
                loss += plain_glove.step(*rows, np.exp(step["log_count"]), 0.2, 10, 0.75)

    sides, losses = tuple(Side(matrix, classes.members) for matrix in model.matrices), np.zeros(count**2)
    with ThreadTeam(2) as team:
        train_batch(team, sides, hyperparameters(options), batch, losses)
    assert losses.sum() == pytest.approx(loss, rel=1e-4)
    for trained, wanted in zip(parameters(), expected, strict=True):
        np.testing.assert_allclose(trained, wanted, rtol=1e-3, atol=2e-4)
    assert (model.words[:, dim + 1] == 1).all()
    assert (model.contexts[:, dim] == 1).all()


def test_the_references_gradients_match_finite_differences():
    word, context = np.random.default_rng(0).normal(size=(2, 6))
    cell = (word, context, 4.0, 10, 0.75)
    for values, gradient in zip((word, context), plain_glove.gradients(*cell), strict=True):
        numeric = reference.finite_differences(lambda: plain_glove.loss(*cell), values)
        np.testing.assert_allclose(gradient, numeric, atol=1e-6)


def test_an_old_checkpoints_sums_are_averaged_for_each_row():
    old = {"input_sums": np.float32([[2, 4, 9, 1]]), "output_sums": np.float32([[1, 2, 1, 7]])}
    new = with_row_sums(old)
    assert [sums.tolist() for sums in new.values()] == [[[3, 9]], [[1.5, 7]]]
    assert all(np.array_equal(sums, new[name]) for name, sums in with_row_sums(new).items())
