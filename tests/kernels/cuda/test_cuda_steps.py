"""Each GPU kernel against the NumPy reference, on warps of the real width."""

import numpy as np
import pytest

from tests.kernels import reference
from tests.kernels.cuda.devices import SIMULATED, need_device, simulate
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.kernels.train.windows import KEEP_ALWAYS
from wordvec_cli.train.glove import reference as plain_glove
from wordvec_cli.train.glove.plan import GloveModel, lane_rates
from wordvec_cli.train.word2vec import reference as plain

LANES = 32
KEY = 2**62 + 12345
WORDS = 6
# Words 0 and 1 give some of their draws to words 4 and 5.
NOISE_TABLE = np.array([[2**29, 0, 4], [2**28, 1, 5], [2**30, 2, 2], [2**30, 3, 3]], np.int32)
# A word and its window to the left and right. One is its own neighbour, and one lies in a margin.
RUN = np.array([[3, 0, 0], [0, 1, 2], [1, 1, 1], [0, 2, 0], [2, 0, 0]], np.int32)


@pytest.fixture
def gpu(monkeypatch):
    need_device()
    from wordvec_cli.kernels.cuda import runtime, warp

    for module in runtime, warp:
        monkeypatch.setattr(module, "WARP", LANES)
    with runtime.open_card() as card:
        yield card


def run_kernel(gpu, kernel, warps, *arguments):
    """Launch with copies of the arrays, bring them back, and return the totals."""
    sent = [gpu.upload(one) if isinstance(one, np.ndarray) else one for one in arguments]
    gpu.launch(kernel, warps, *sent, gpu.totals)
    for array, values in zip(sent, arguments, strict=True):
        if isinstance(values, np.ndarray):
            gpu.read(array, values)
    return gpu.take_totals()


def neighbours(run, centre):
    _, left, right = run[centre]
    return [run[other, 0] for other in range(centre - left, centre + right + 1) if other != centre]


def train_reference(runs, inputs, outputs, ceilings, rates, negative, group):
    loss = 0.0
    for number, centre in np.ndindex(runs.shape[:2]):
        key, target = reference.splitmix(KEY, number * runs.shape[1] + centre), runs[number, centre, 0]
        noise = [reference.draw_alias(NOISE_TABLE, reference.splitmix(key, k + 1)) for k in range(negative)]
        words, row_rates = np.array([target, *noise]), np.minimum(ceilings, rates[number])
        for slots in np.split(np.arange(negative + 1), range(group, negative + 1, group)):
            own = words[slots]
            held, start = outputs[own], outputs[own]
            for word in neighbours(runs[number], centre):
                terms = [
                    (0, at, int(s == 0), int(s == 0 or words[s] != target)) for at, s in enumerate(slots)
                ]
                source, moved = inputs[[word]], held.copy()
                loss += plain.logistic_loss(source, held, terms)
                plain.logistic_step(source, moved, terms, 1.0)
                inputs[word] += row_rates[0, word] * (source[0] - inputs[word])
                held += row_rates[1, own, None] * (moved - held)
            np.add.at(outputs, own, held - start)
    return loss


class TestSteps:
    @pytest.mark.parametrize(("span_ids", "shortest"), [(150, 1), (128, 3), (37, 1)])
    def test_windows_are_those_of_the_whole_corpus(self, gpu, span_ids, shortest):
        from wordvec_cli.kernels.cuda.skipgram import RUN_IDS, draw_runs

        rng, margin = np.random.default_rng(1), 40
        ids = np.where(rng.random(430) < 0.05, -1, rng.integers(WORDS, size=430)).astype(np.int32)
        keep = (np.linspace(0.4, 1, WORDS) * KEEP_ALWAYS).astype(np.int32)
        starts = rng.permutation(np.arange(0, len(ids), span_ids))
        runs = len(starts) * -(-span_ids // RUN_IDS)
        kept, lengths = np.zeros((runs, RUN_IDS + 2 * margin, 3), np.int32), np.zeros(runs, np.int32)
        padded = np.pad(ids, (margin + 7, margin + span_ids), constant_values=-1)
        spans = np.column_stack([starts, starts + 7])
        drawing = (span_ids, margin, keep, shortest, 3, KEY)
        tokens, _, _ = run_kernel(gpu, draw_runs, 2, padded, spans, *drawing, kept, lengths)
        pairs = [
            (word, run[centre, 0])
            for run, length in zip(kept, lengths, strict=True)
            for centre in range(length)
            for word in neighbours(run, centre)
        ]
        assert sorted(pairs) == sorted(reference.window_pairs(ids.tolist(), keep, shortest, 3, KEY))
        assert tokens == np.count_nonzero(ids >= 0)

    @pytest.mark.parametrize(
        ("dim", "negative", "groups"), [(1, 1, 1), (100, 5, 1), (64, 10, 2), (700, 2, 2)]
    )
    def test_skipgram_step(self, gpu, dim, negative, groups):
        from wordvec_cli.kernels.cuda.skipgram import group_size, run_trainer

        rng, group = np.random.default_rng(dim), group_size(dim, negative)
        assert -(-(negative + 1) // group) == groups
        weights = rng.normal(0, dim**-0.25, (2, WORDS, dim + 3)).astype(np.float32)  # padded
        runs, rates = np.stack([RUN, RUN + np.int32([2, 0, 0])]), np.float32([0.1, 0.04])
        ceilings = rng.uniform(0.01, 0.15, (2, WORDS)).astype(np.float32)
        expected = weights.astype(np.float64)
        expected_loss = train_reference(runs, *expected[:, :, :dim], ceilings, rates, negative, group)
        model = (*weights, *ceilings, NOISE_TABLE)
        train = run_trainer.__wrapped__(dim, negative)
        _, loss, pairs = run_kernel(gpu, train, 1, runs, np.int32([5, 5]), *model, rates, KEY, 0)
        np.testing.assert_allclose(weights, expected, atol=2e-5)
        assert (loss, pairs) == (pytest.approx(expected_loss, rel=1e-4), 14)

    def test_warps_share_out_the_runs_and_lose_no_change(self, gpu):
        """Noise is all the centre's word, and the inputs cannot move: each pair adds one known step."""
        from wordvec_cli.kernels.cuda.skipgram import run_trainer

        runs = np.tile(np.int32([[0, 0, 0], [1, 1, 0], [0, 1, 0]]), (7, 1, 1))  # the last row is left over
        inputs, outputs = np.ones((2, 4), np.float32), np.zeros((2, 4), np.float32)
        model = (inputs, outputs, np.zeros(2, np.float32), np.ones(2, np.float32), np.int32([[2**30, 1, 1]]))
        rates, train = np.arange(1, 8, dtype=np.float32) * 1e-6, run_trainer.__wrapped__(4, 1)
        run_kernel(gpu, train, 3, runs, np.full(7, 2, np.int32), *model, rates, KEY, 0)
        np.testing.assert_allclose(outputs, [[0] * 4, [rates.sum() / 2] * 4], rtol=1e-3)

    @pytest.mark.parametrize(
        ("dim", "warps", "pairs"),
        [
            (31, 1, [(0, 1), (0, 0), (2, 1), (0, 1)]),
            (100, 3, [(0, 1), (1, 0), (2, 2), (3, 5), (5, 4)]),
            (1, 4, [(0, 1), (1, 0)]),
        ],
    )
    def test_glove_step(self, gpu, dim, warps, pairs):
        from wordvec_cli.kernels.cuda.glove import ALIGNED_CELL, cell_trainer

        options, counts = GloveOptions(dim=dim, lr=0.3), np.linspace(0.5, 30, len(pairs))
        model, weighting = GloveModel(WORDS, options, 1), (options.x_max, options.alpha)
        for name in "inputs", "outputs":
            model.weights()[name][:, :dim] *= dim
        # The reference's rows are a vector and its bias.
        lanes = {"input": [*range(dim), dim], "output": [*range(dim), dim + 1]}
        lanes = {side + kind: own for side, own in lanes.items() for kind in ("s", "_sums")}
        expected = {name: model.weights()[name][:, own].astype(np.float64) for name, own in lanes.items()}
        cells, expected_loss = np.empty(len(pairs), ALIGNED_CELL), 0.0
        for at, ((word, context), count) in enumerate(zip(pairs, counts, strict=True)):
            cells[at] = (word, context, np.log(count), min(1, (count / options.x_max) ** options.alpha))
            rows = (expected["inputs"][word], expected["outputs"][context])
            sums = (expected["input_sums"][word], expected["output_sums"][context])
            expected_loss += plain_glove.loss(*rows, count, *weighting)
            for step in zip(rows, sums, plain_glove.gradients(*rows, count, *weighting), strict=True):
                plain_glove.adagrad(*step, np.append(np.full(dim, options.lr), 1))
        train = cell_trainer.__wrapped__(dim + 2)
        _, loss, _ = run_kernel(gpu, train, warps, cells, model.words, model.contexts, lane_rates(options))
        for name, own in lanes.items():
            np.testing.assert_allclose(model.weights()[name][:, own], expected[name], rtol=1e-4, atol=1e-5)
        assert np.all(model.words[:, dim + 1] == 1) and np.all(model.contexts[:, dim] == 1)
        assert loss == pytest.approx(expected_loss, rel=1e-4)

    def test_shuffles_give_every_lane_the_sums(self, gpu, monkeypatch):
        from wordvec_cli.kernels.cuda.jit import kernel
        from wordvec_cli.kernels.cuda.warp import own_column, sum_by_shuffles

        @kernel
        def sum_rows(values, totals):
            sum_by_shuffles(values[own_column(0)])

        def shuffle(simulator, lanes, value, flipped):
            board = simulator.shared.array(LANES, np.float32)
            board[simulator.laneid] = value
            simulator.syncthreads()
            value = board[simulator.laneid ^ flipped]
            simulator.syncthreads()
            return value

        if SIMULATED:
            target = "numba.cuda.simulator.kernelapi.FakeCUDAModule.shfl_xor_sync"
            monkeypatch.setattr(target, shuffle, raising=False)
        values = np.arange(2 * LANES, dtype=np.float32).reshape(LANES, 2) ** 2
        sums = values.sum(axis=0)
        run_kernel(gpu, sum_rows, 1, values)
        assert np.all(values == sums)

    def test_a_buffers_keeps_one_turn_while_the_next_is_sent(self, gpu):
        from wordvec_cli.kernels.cuda.runtime import DoubleBuffer

        buffers, previous, got = DoubleBuffer(gpu, (4,), np.int32), None, np.empty(3, np.int32)
        for turn in range(4):
            sent = buffers.put(np.full(3, turn))
            if previous is not None:
                gpu.read(previous, got)
                assert got.tolist() == [turn - 1] * 3
            previous = sent


def test_under_the_simulator(request):
    simulate(request, TestSteps)
