import numpy as np
import pytest

from tests.kernels import reference
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.word2vec import classes
from wordvec_cli.train.word2vec.plan import CorpusPlan, Sampler, keep_chances
from wordvec_cli.train.word2vec.skipgram import PairDrawer

WORDS, CLASSES = 40, 4


@pytest.mark.parametrize("held", [1, 0.5], ids=["all words", "a group"])
@pytest.mark.parametrize("line_ends", [0, 0.02, 0.4])
@pytest.mark.parametrize(
    "options",
    [
        SgnsOptions(sample=0.005),
        SgnsOptions(sample=0, window=3, fixed_window=True),
        SgnsOptions(window=1, sample=0.01),
    ],
)
def test_jobs_draw_the_pairs_of_the_whole_corpus(monkeypatch, options, line_ends, held):
    rng = np.random.default_rng(0)
    ids = np.append(np.where(rng.random(1500) < line_ends, -1, rng.integers(WORDS, size=1500)), -1).astype(
        np.int32
    )
    counts = np.bincount(ids[ids >= 0], minlength=WORDS)
    plan = CorpusPlan(options, counts, counts, len(ids))
    for name, value in ("_FEWEST_CLASS_WORDS", WORDS / CLASSES), ("_FEWEST_BLOCK_PAIRS", 1e-9):
        monkeypatch.setattr(classes, name, value)
    monkeypatch.setattr(classes, "_HEAVIEST_PART_OF_CLASS", CLASSES)  # no copies
    if line_ends:
        monkeypatch.setattr("wordvec_cli.train.word2vec.skipgram._JOBS_IN_BATCH", 2)
    planned = classes.plan_classes(plan)
    now = plan.round(0, 0)._replace(job_starts=np.arange(0, len(ids), plan.job_size), window_key=5)
    assigned, is_held = planned.assign(1), rng.random(WORDS) <= held
    input_row, output_row = (
        np.int32(np.where(is_held, is_held.cumsum() - 1, -1)),
        np.int32(rng.permutation(WORDS)),
    )
    with Scratch() as store, ThreadTeam(3) as team:
        store.write(ids)
        blocks, tokens = PairDrawer(planned, store, input_row, team).draw(now, assigned, output_row)

    expected = reference.window_pairs(ids.tolist(), plan.sampling.keep, *plan.reach, 5)
    assert len(ids) > 3 * plan.job_size
    assert (planned.classes, tokens) == (CLASSES, counts.sum())
    for p, q in np.ndindex(CLASSES, CLASSES):
        assert blocks.pairs[blocks.starts[q, p] : blocks.starts[q, p + 1]].tolist() == [
            [input_row[i], output_row[o]]
            for i, o in expected
            if is_held[i] and (planned.input_class[i], assigned.output_class[o]) == (p, q)
        ]


def test_a_heavy_words_tokens_are_shared_evenly_among_its_copies():
    rng = np.random.default_rng(0)
    ids = np.int32(np.where(rng.random(200_000) < 0.3, 5, rng.integers(1000, size=200_000)))
    counts = np.bincount(ids)
    planned = classes.plan_classes(CorpusPlan(SgnsOptions(sample=0), counts, counts, len(ids)))
    with Scratch() as store:
        store.write(ids)
        sampler = Sampler(planned.corpus, store, planned.sampling)
        kept, _ = sampler.sample(np.arange(0, len(ids), planned.corpus.job_size), 5)
    drawn = np.bincount(kept[kept[:, 1:].any(axis=1), 0])
    assert set(planned.copied) == {5}
    assert np.array_equal(np.delete(drawn[:1000], 5), np.delete(counts, 5))
    np.testing.assert_allclose([drawn[5], *drawn[1000:]], counts[5] / (len(planned.copied) + 1), rtol=0.05)


def test_subsampling_follows_word2vec_past_32_bits():
    counts = np.array([5_000_000_000, 3_000_000_000, 1])
    ratios = 1e-3 / np.array([5 / 8, 3 / 8])
    np.testing.assert_allclose(keep_chances(counts, 1e-3), [*(np.sqrt(ratios) + ratios), 1])
    assert keep_chances(counts, 0).tolist() == [1, 1, 1]
