"""Each GPU kernel against the NumPy reference, on warps of several lanes."""

import threading

import numpy as np
import pytest

from tests.kernels import reference
from tests.kernels.cuda.devices import SIMULATED, need_device, simulate
from wordvec_cli.core.options.training import GloveOptions, SgnsOptions
from wordvec_cli.kernels.train.windows import KEEP_ALWAYS
from wordvec_cli.train.glove import reference as plain_glove
from wordvec_cli.train.glove.plan import GloveModel
from wordvec_cli.train.word2vec import reference as plain
from wordvec_cli.train.word2vec.plan import CorpusPlan

LANES = 4 if SIMULATED else 32
KEY = 2**62 + 12345
WORDS = 6
# Words 0 and 1 give some of their draws to words 4 and 5.
NOISE_TABLE = np.array([[2**29, 0, 4], [2**28, 1, 5], [2**30, 2, 2], [2**30, 3, 3]], np.int32)
# A word and its window to the left and right. One is its own neighbour, and one lies in a margin.
RUN = np.array([[3, 0, 0], [0, 1, 2], [1, 1, 1], [0, 2, 0], [2, 0, 0]], np.int32)


def simulate_warps(monkeypatch, lanes):
    """Give the simulator the shuffle that it lacks."""
    from wordvec_cli.kernels.cuda import runtime, warp

    board, barrier = np.empty(lanes, np.float32), threading.Barrier(lanes, timeout=60)

    def shuffle(simulator, mask, value, distance):
        board[simulator.threadIdx.x] = value
        barrier.wait()
        value = board[simulator.threadIdx.x ^ distance]
        barrier.wait()
        return value

    monkeypatch.setattr("numba.cuda.simulator.kernelapi.FakeCUDAModule.shfl_xor_sync", shuffle, raising=False)
    for module in runtime, warp:
        monkeypatch.setattr(module, "WARP", lanes)


@pytest.fixture
def gpu(monkeypatch):
    need_device(monkeypatch)
    from wordvec_cli.kernels.cuda.runtime import open_card

    if SIMULATED:
        simulate_warps(monkeypatch, LANES)
    with open_card() as card:
        yield card


def run_kernel(gpu, kernel, warps, *arguments):
    """Launch with copies of the arrays, bring them back, and return the totals."""
    copies = []

    def send(value):
        if isinstance(value, tuple):
            return type(value)(*map(send, value))
        if isinstance(value, np.ndarray):
            copies.append((gpu.upload(value), value))
            return copies[-1][0]
        return value

    gpu.launch(kernel, warps, *map(send, arguments), gpu.totals)
    for array, values in copies:
        gpu.read(array, values)
    return gpu.take_totals()


def neighbours(run, centre):
    _, left, right = run[centre]
    return [run[other, 0] for other in range(centre - left, centre + right + 1) if other != centre]


def train_reference(runs, inputs, outputs, ceilings, rates, negative, group):
    from wordvec_cli.kernels.cuda.skipgram import GROWTH_IN_WINDOW, LONGEST_STEP

    loss = 0.0
    for number, centre in np.ndindex(runs.shape[:2]):
        key, target = reference.splitmix(KEY, number * runs.shape[1] + centre), runs[number, centre, 0]
        noise = [reference.draw_alias(NOISE_TABLE, reference.splitmix(key, k + 1)) for k in range(negative)]
        words = np.array([target, *noise])
        for slots in np.split(np.arange(negative + 1), range(group, negative + 1, group)):
            own = words[slots]
            held, start = outputs[own], outputs[own]
            mean_square = (np.sum(start**2) + (group - len(own)) * np.sum(outputs[target] ** 2)) / group
            for word in neighbours(runs[number], centre):
                terms = [
                    (0, at, int(s == 0), int(s == 0 or words[s] != target)) for at, s in enumerate(slots)
                ]
                source, moved = inputs[[word]], held.copy()
                rate = min(rates[number], LONGEST_STEP / (GROWTH_IN_WINDOW + np.sum(source**2) + mean_square))
                row_rates = np.minimum(ceilings, rate)
                loss += plain.logistic_loss(source, held, terms)
                plain.logistic_step(source, moved, terms, 1.0)
                inputs[word] += row_rates[0, word] * (source[0] - inputs[word])
                held += row_rates[1, own, None] * (moved - held)
            np.add.at(outputs, own, held - start)
    return loss


def row_summer():
    from wordvec_cli.kernels.cuda import warp

    def sum_rows(values, totals):
        warp.sum_over_lanes(values[warp.own_column(0)])

    return sum_rows


class TestSteps:
    @pytest.mark.parametrize(("span_ids", "run_ids", "shortest"), [(150, 128, 1), (128, 128, 3), (37, 9, 1)])
    def test_windows_are_those_of_the_whole_corpus(self, gpu, span_ids, run_ids, shortest):
        from wordvec_cli.kernels.cuda.skipgram import Runs, Spans, draw_runs

        rng, margin = np.random.default_rng(1), 40
        ids = np.where(rng.random(430) < 0.05, -1, rng.integers(WORDS, size=430)).astype(np.int32)
        keep = (np.linspace(0.4, 1, WORDS) * KEEP_ALWAYS).astype(np.int32)
        starts = rng.permutation(np.arange(0, len(ids), span_ids))
        runs = len(starts) * -(-span_ids // run_ids)
        kept, lengths = np.zeros((runs, run_ids + 2 * margin, 3), np.int32), np.zeros(runs, np.int32)
        padded = np.pad(ids, (margin + 7, margin + span_ids), constant_values=-1)
        spans = Spans(padded, np.column_stack([starts, starts + 7]), span_ids)
        plan = CorpusPlan(SgnsOptions(window=3), *np.ones((2, WORDS), np.int64), len(ids))
        sampling = plan.sampling._replace(keep=keep, shortest=shortest, margin=margin)
        drawing = (spans, sampling, KEY, Runs(kept, lengths))
        tokens, _, _ = run_kernel(gpu, draw_runs, runs // LANES + 1, *drawing)
        pairs = [
            (word, run[centre, 0])
            for run, length in zip(kept, lengths, strict=True)
            for centre in range(length)
            for word in neighbours(run, centre)
        ]
        assert sorted(pairs) == sorted(reference.window_pairs(ids.tolist(), keep, shortest, 3, KEY))
        assert tokens == np.count_nonzero(ids >= 0)

    @pytest.mark.parametrize(
        ("dim", "negative", "groups", "length"),
        [(1, 1, 1, 1), (3 * LANES + 1, 5, 1, 7), (2 * LANES, 10, 2, 2), (22 * LANES - 1, 2, 2, 4)],
    )
    def test_skipgram_step(self, gpu, dim, negative, groups, length):
        """Rows of `length` 7 are long enough to lower the rate."""
        from wordvec_cli.kernels.cuda.skipgram import Model, Noise, Runs, Settings, group_size, run_trainer

        rng, group = np.random.default_rng(dim), group_size(dim, negative)
        assert -(-(negative + 1) // group) == groups
        weights = rng.normal(0, length / dim**0.5, (2, WORDS, dim + 3)).astype(np.float32)  # padded
        runs, rates = np.stack([RUN, RUN + np.int32([2, 0, 0])]), np.float32([0.1, 0.04])
        ceilings = rng.uniform(0.01, 0.15, (2, WORDS)).astype(np.float32)
        expected = weights.astype(np.float64)
        expected_loss = train_reference(runs, *expected[:, :, :dim], ceilings, rates, negative, group)
        work = (Runs(runs, np.int32([5, 5])), Model(*weights, *ceilings), Noise(NOISE_TABLE, negative, KEY))
        _, loss, pairs = run_kernel(gpu, run_trainer.__wrapped__(dim, group), 1, *work, Settings(rates, 0))
        np.testing.assert_allclose(weights, expected, atol=2e-5)
        assert (loss, pairs) == (pytest.approx(expected_loss, rel=1e-4), 14)

    def test_warps_share_out_the_runs_and_lose_no_change(self, gpu):
        """Noise is all the centre's word, and the inputs cannot move: each pair adds one known step."""
        from wordvec_cli.kernels.cuda.skipgram import Model, Noise, Runs, Settings, run_trainer

        runs = np.tile(np.int32([[0, 0, 0], [1, 1, 0], [0, 1, 0]]), (7, 1, 1))  # the last row is left over
        inputs, outputs = np.ones((2, 4), np.float32), np.zeros((2, 4), np.float32)
        model = Model(inputs, outputs, np.zeros(2, np.float32), np.ones(2, np.float32))
        rates, noise = np.arange(1, 8, dtype=np.float32) * 1e-6, Noise(np.int32([[2**30, 1, 1]]), 1, KEY)
        work = (Runs(runs, np.full(7, 2, np.int32)), model, noise, Settings(rates, 0))
        run_kernel(gpu, run_trainer.__wrapped__(4, 2), 3, *work)
        np.testing.assert_allclose(outputs, [[0] * 4, [rates.sum() / 2] * 4], rtol=1e-3)

    @pytest.mark.parametrize(
        ("dim", "warps", "pairs"),
        [
            (LANES - 1, 1, [(0, 1), (0, 0), (2, 1), (0, 1)]),
            (3 * LANES + 1, 3, [(0, 1), (1, 0), (2, 2), (3, 5), (5, 4)]),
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
        lanes = {"inputs": [*range(dim), dim], "outputs": [*range(dim), dim + 1]}
        lanes |= {"input_sums": [0, 1], "output_sums": [0, 1]}
        expected = {name: model.weights()[name][:, own].astype(np.float64) for name, own in lanes.items()}
        cells, expected_loss = np.empty(len(pairs), ALIGNED_CELL), 0.0
        for at, ((word, context), count) in enumerate(zip(pairs, counts, strict=True)):
            cells[at] = (word, context, np.log(count), min(1, (count / options.x_max) ** options.alpha))
            rows = (expected["inputs"][word], expected["outputs"][context])
            sums = (expected["input_sums"][word], expected["output_sums"][context])
            one, other = map(plain_glove.Row, rows, sums)
            expected_loss += plain_glove.step(one, [other], [count], options.lr, *weighting)
        train = cell_trainer.__wrapped__(dim)
        _, loss, _ = run_kernel(gpu, train, warps, cells, *model.matrices, np.float32([options.lr]))
        for name, own in lanes.items():
            np.testing.assert_allclose(model.weights()[name][:, own], expected[name], rtol=1e-4, atol=1e-5)
        assert np.all(model.words[:, dim + 1] == 1) and np.all(model.contexts[:, dim] == 1)
        assert loss == pytest.approx(expected_loss, rel=1e-4)

    @pytest.mark.parametrize("dim", [1, 2 * LANES + 1])
    def test_the_check_before_training_passes_and_leaves_no_totals(self, gpu, dim):
        from wordvec_cli.backends.cuda.trainer import check_glove, check_skipgram
        from wordvec_cli.kernels.cuda.glove import cell_trainer
        from wordvec_cli.kernels.cuda.skipgram import run_trainer

        check_skipgram(gpu, run_trainer.__wrapped__(dim, 8), dim, 7)
        check_glove(gpu, cell_trainer.__wrapped__(dim), dim)
        assert not gpu.take_totals().any()

    def test_all_32_lanes_get_the_sums(self, gpu, monkeypatch):
        from wordvec_cli.kernels.cuda.jit import Kernel

        if SIMULATED:
            simulate_warps(monkeypatch, 32)
        values = np.arange(64, dtype=np.float32).reshape(32, 2) ** 2
        sums = values.sum(axis=0)
        run_kernel(gpu, Kernel(row_summer()), 1, values)
        assert np.all(values == sums)

    def test_a_damaged_cache_is_compiled_again(self, gpu, monkeypatch, tmp_path):
        from wordvec_cli.kernels.cuda.jit import Kernel

        monkeypatch.setenv("WORDVEC_CACHE_DIR", str(tmp_path))
        for _ in range(3):
            values = np.ones((LANES, 1), np.float32)
            run_kernel(gpu, Kernel(row_summer()), 1, values)
            assert np.all(values == LANES)
            kept = [path for path in tmp_path.rglob("*") if path.is_file()]
            assert bool(kept) != SIMULATED
            for path in kept:
                path.write_bytes(path.read_bytes()[:20])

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
