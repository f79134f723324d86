"""GloVe on records that `cooccur` did not write, and the loss that a run must beat."""

import numpy as np
import pytest

from tests.kernels.test_glove import random_records
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove.trainer import GloveTrainer, sorted_cells
from wordvec_cli.train.protocol import GloveJob


def trained(folder, records, words, memory=1 << 20, **settings):
    """The trainer, and its last epoch's loss as a share of the untrained one."""
    (folder / "cells").write_bytes(records.tobytes())
    vocabulary = Vocabulary([f"w{word}" for word in range(words)], np.ones(words, np.int64))
    job = GloveJob(folder / "cells", vocabulary, GloveOptions(**settings), memory)
    with ThreadTeam(2) as team, sorted_cells(job, team, None) as cells:
        trainer = GloveTrainer(job, cells, team)
        totals = [trainer.train_round(epoch, 0, lambda _: None) for epoch in range(job.options.epochs)]
    return trainer, totals[-1].loss / totals[-1].samples / cells.untrained_loss


def test_neither_the_order_of_the_records_nor_the_budget_changes_the_weights(folder):
    records = random_records(5_000, 140_000)  # too many words for one class, however few the cells
    one, _ = trained(folder, records, 140_000, dim=2, epochs=2)
    other, _ = trained(folder, np.sort(records), 140_000, memory=1, dim=2, epochs=2)
    assert all(np.array_equal(rows, other.weights()[name]) for name, rows in one.weights().items())
    moved = np.flatnonzero(one.weights()["input_sums"][:, 1] > 1) + 1
    assert set(moved) <= set(records["word1"])
    assert len(moved) > 4_000


@pytest.mark.parametrize("dim", [1, 8, 300])
@pytest.mark.parametrize(("cells", "words"), [(1, 1), (8, 3), (400, 20)])
@pytest.mark.parametrize("count", [1, 1_000])
def test_a_run_at_any_sane_rate_is_no_worse_than_none(folder, cells, words, dim, count):
    records = random_records(cells, words)
    records["value"] = count
    for seed, (rate, epochs) in enumerate([(1e-9, 1), (0.05, 1), (0.05, 1), (0.25, 15)]):
        assert trained(folder, records, words, dim=dim, epochs=epochs, lr=rate, seed=seed)[1] < 1


def test_a_wild_rate_is_worse(folder):
    assert trained(folder, random_records(400, 20), 20, dim=50, epochs=2, lr=50)[1] > 1.02
