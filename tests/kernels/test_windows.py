import numpy as np
import pytest

from tests.kernels import reference
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.kernels.train.windows import Layout, Selection, place_pairs, select_inputs
from wordvec_cli.streams import Scratch
from wordvec_cli.train.word2vec.plan import keep_chances, plan_corpus
from wordvec_cli.train.word2vec.sampling import Sampler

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
def test_jobs_draw_the_pairs_of_the_whole_corpus(options, line_ends, held):
    rng = np.random.default_rng(0)
    ids = np.append(np.where(rng.random(1500) < line_ends, -1, rng.integers(WORDS, size=1500)), -1).astype(
        np.int32
    )
    counts = np.bincount(ids[ids >= 0], minlength=WORDS)
    plan = plan_corpus(options, counts, counts, len(ids))
    input_block, output_class = rng.integers(CLASSES, size=(2, WORDS), dtype=np.int32) * np.int32(
        [[CLASSES], [1]]
    )
    with Scratch() as store:
        store.write(ids)
        kept, tokens = Sampler(plan, store).sample(np.arange(0, len(ids), plan.job_size), 5)
    input_row, output_row = (rng.permutation(WORDS).astype(np.int32) for _ in range(2))
    input_row[rng.random(WORDS) > held] = -1
    selection = Selection(kept, np.empty(len(kept) + 1, np.int32), np.empty((len(kept), 2), np.int32))
    select_inputs(selection, Layout(input_row, input_block))
    sizes, outputs = np.zeros(CLASSES**2, np.int64), Layout(output_row, output_class)
    place_pairs(selection, outputs, sizes, np.empty((0, 2), np.int32))
    pairs = np.empty((sizes.sum(), 2), np.int32)
    place_pairs(selection, outputs, sizes.cumsum() - sizes, pairs)

    expected = reference.window_pairs(ids.tolist(), plan.keep, *plan.reach, 5)
    expected.sort(key=lambda pair: input_block[pair[0]] + output_class[pair[1]])
    assert len(ids) > 3 * plan.job_size
    assert tokens == counts.sum()
    assert pairs.tolist() == [[input_row[i], output_row[o]] for i, o in expected if input_row[i] >= 0]


def test_subsampling_follows_word2vec_past_32_bits():
    counts = np.array([5_000_000_000, 3_000_000_000, 1])
    ratios = 1e-3 / np.array([5 / 8, 3 / 8])
    np.testing.assert_allclose(keep_chances(counts, 1e-3), [*(np.sqrt(ratios) + ratios), 1])
    assert keep_chances(counts, 0).tolist() == [1, 1, 1]
