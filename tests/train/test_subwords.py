"""Rows that belong to the same words are held as one."""

import numpy as np
import pytest

from wordvec_cli import api
from wordvec_cli.backends.local import LocalBackend
from wordvec_cli.text.sources import find_sources
from wordvec_cli.train.protocol import SgnsJob
from wordvec_cli.train.word2vec.subwords import _merge_rows
from wordvec_cli.train.word2vec.word_rows import WordRows

OPTIONS = api.SgnsOptions(dim=5, subwords="2-3", buckets=1000)


@pytest.fixture
def trainer():
    corpus = [["banana", "bandana", "cabana", "kiwi"]] * 20
    job = SgnsJob(find_sources(corpus), None, api.VocabOptions(), OPTIONS)
    with LocalBackend(api.RunOptions(threads=1)).sgns(job) as trainer:
        yield trainer


def test_rows_merge_only_if_they_have_the_same_owners_as_often():
    owners_of = [[0, 1], [2], [0, 1], [0, 0, 1], [0], [2]]
    rows = np.repeat(np.arange(len(owners_of)), [*map(len, owners_of)])
    numbers = _merge_rows(rows, np.concatenate(owners_of)).tolist()
    assert [numbers.index(number) for number in numbers] == [0, 1, 0, 3, 4, 1]


def test_a_checkpoint_with_unequal_rows_keeps_every_words_vector(trainer):
    planned = WordRows(trainer.vocabulary.words, *OPTIONS.ngram_lengths, OPTIONS.buckets)
    given = {name: rows.copy() for name, rows in trainer.weights().items()}
    given["inputs"] = np.random.default_rng(0).normal(size=given["inputs"].shape).astype(np.float32)
    trainer.restore(given)
    kept = trainer.weights()["inputs"]
    assert len(np.unique(kept, axis=0)) < len(kept)
    before, after = (
        np.add.reduceat(rows[planned.rows], planned.starts[:-1]) for rows in (given["inputs"], kept)
    )
    np.testing.assert_allclose(after, before, atol=1e-5)
