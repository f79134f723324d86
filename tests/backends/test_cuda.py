"""The contract on a GPU or its simulator, and what is particular to that backend."""

import numpy as np
import pytest

from tests.backends.contract import TRAINERS, BackendContract, losses, prepare, small_run
from tests.corpora import many_topics, topic_precision, two_topics
from tests.kernels.cuda.devices import SIMULATED, need_device, simulate
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.formats.checkpoint import read_checkpoint


def leave_free(monkeypatch, *sizes):
    """Have the card report these bytes beyond the spare ones: each in turn, and then always the last."""
    from wordvec_cli.backends.cuda.trainer import SPARE_BYTES
    from wordvec_cli.kernels.cuda.runtime import Gpu

    left = iter(sizes)
    monkeypatch.setattr(Gpu, "free_bytes", lambda gpu: SPARE_BYTES + next(left, sizes[-1]))


def longest_row(checkpoint):
    return max(np.linalg.norm(rows, axis=1).max() for rows in read_checkpoint(checkpoint)[1].values())


class TestCuda(BackendContract):
    @pytest.fixture
    def backend_flags(self, monkeypatch):
        need_device(monkeypatch)
        return ["--device", "cuda"]

    def test_skipgram_holds_back_an_absurd_rate(self, wordvec, folder, backend_flags):
        run = small_run(wordvec, folder, "train-sgns", two_topics(lines=20), epochs=2)
        trained = wordvec(*run, "--lr", 1e38, "--checkpoint", "state", *backend_flags).ok()
        assert losses(trained)[-1] < 3 * np.log(2)
        assert longest_row("state") < 10

    @pytest.mark.parametrize("command", TRAINERS)
    def test_streaming_trains_the_same_model(self, wordvec, folder, backend_flags, monkeypatch, command):
        """So few words get one warp, whose runs do repeat."""
        monkeypatch.setattr("wordvec_cli.backends.cuda.glove._CELLS_PER_WARP", 5)
        monkeypatch.setattr("wordvec_cli.backends.cuda.skipgram._MOST_TURNS", 1)  # a job takes two batches
        monkeypatch.setattr("wordvec_cli.backends.cuda.skipgram.IDS_AT_ONCE", 100)
        run = [*small_run(wordvec, folder, command, two_topics(lines=35), epochs=1), *backend_flags]
        run += ["--sample", 0.01] if command == "train-sgns" else []
        resident = wordvec(*run, "-o", "resident.bin").ok()
        leave_free(monkeypatch, 10**6, 0)
        streamed = wordvec(*run, "-o", "streamed.bin").ok()
        assert "stream" in streamed.err and "stream" not in resident.err
        assert np.array_equal(load_vectors("streamed.bin").matrix, load_vectors("resident.bin").matrix)
        assert losses(streamed) == losses(resident)
        assert command == "train-glove" or ", 280 tokens in" in streamed.err

    def test_jobs_that_share_a_batch_are_each_trained_once(self, wordvec, folder, backend_flags, monkeypatch):
        text = "".join(f"w{line % 40}\n" for line in range(3_000)) + "w1 w2"
        run = [*small_run(wordvec, folder, "train-sgns", text.encode(), epochs=1), *backend_flags]
        assert ", 3,002 tokens in" in wordvec(*run).ok().err
        leave_free(monkeypatch, 10**6, 0)
        assert ", 3,002 tokens in" in wordvec(*run).ok().err

    @pytest.mark.parametrize("streams", [False, True])
    def test_glove_on_one_warp_gives_the_weights_of_the_cpu(
        self, wordvec, folder, backend_flags, monkeypatch, streams
    ):
        """Each word has one cell, since the CPU takes several of a word's cells in one step."""
        monkeypatch.setattr("wordvec_cli.backends.cuda.glove._CELLS_PER_WARP", 7)
        leave_free(monkeypatch, 10**6, 0 if streams else 10**6)
        text = "".join(f"a{pair} b{pair}\n" * (2 + 3 * pair) for pair in range(6))
        run = small_run(wordvec, folder, "train-glove", text.encode(), epochs=2)
        wordvec(*run, "--checkpoint", "cpu").ok()
        wordvec(*run, "--checkpoint", "gpu", *backend_flags).ok()
        (cpu_state, cpu), (gpu_state, gpu) = read_checkpoint("cpu"), read_checkpoint("gpu")
        assert (gpu_state, gpu.keys()) == (cpu_state, cpu.keys())
        for name in cpu:
            np.testing.assert_allclose(
                gpu[name], cpu[name], rtol=5e-2, atol=2e-2
            )  # the CPU's roots are rough

    @pytest.mark.parametrize(("command", "size"), [("train-sgns", "8 MB"), ("train-glove", "8 MB")])
    def test_a_model_too_large_is_refused_with_the_sizes(
        self, wordvec, folder, backend_flags, monkeypatch, command, size
    ):
        leave_free(monkeypatch, 5_000_000)
        run = small_run(wordvec, folder, command, " ".join(map(str, range(1000))).encode(), epochs=1)
        refused = wordvec(*run, "--dim", 1000, "-o", "v.txt", *backend_flags)
        refused.failed("1,000 words", size, "542 MB free", "--dim")
        assert "training on" not in refused.err

    @pytest.mark.parametrize("command", TRAINERS)
    @pytest.mark.parametrize("fault", [1.001, np.nan])
    def test_a_card_that_computes_wrongly_is_refused(
        self, wordvec, folder, backend_flags, monkeypatch, command, fault
    ):
        from wordvec_cli.kernels.cuda.runtime import Gpu

        def read(gpu, array, values, read=Gpu.read):
            read(gpu, array, values)
            values[..., 0] *= fault

        monkeypatch.setattr(Gpu, "read", read)
        run = small_run(wordvec, folder, command, two_topics(lines=4), epochs=1)
        refused = wordvec(*run, "-o", "v.txt", *backend_flags).failed("differently from NumPy", "--device")
        assert "training on" not in refused.err and not (folder / "v.txt").exists()

    @pytest.mark.parametrize("step", ["__init__", "launch"])
    def test_running_out_of_memory_is_called_that(self, wordvec, folder, backend_flags, monkeypatch, step):
        def fail(*_):
            kind = type("CudaAPIError", (Exception,), {"__module__": "numba.cuda.cudadrv.driver"})
            raise kind("[2] Call to cuMemAlloc results in CUDA_ERROR_OUT_OF_MEMORY")

        monkeypatch.setattr(f"wordvec_cli.kernels.cuda.runtime.Gpu.{step}", fail)
        run = small_run(wordvec, folder, "train-sgns", two_topics(lines=4), epochs=1)
        assert "no usable" not in wordvec(*run, *backend_flags).failed("ran out of memory", "nvidia-smi").err

    def test_a_launch_of_costly_windows_is_short(self, wordvec, folder, backend_flags, monkeypatch):
        """A stop signal waits for the launches under way, so each warp gets a single centre."""
        from wordvec_cli.backends.cuda.skipgram import GpuSkipGramTrainer

        def stop(trainer, runs, rates, key):
            launches.append((len(rates), runs.kept.shape[1] - 2 * trainer._plan.margin))
            raise KeyboardInterrupt

        launches, run = [], prepare(wordvec, folder, "train-sgns", two_topics())
        monkeypatch.setattr(GpuSkipGramTrainer, "_queue_training", stop)
        assert wordvec(*run, "--window", 100, "--negative", 1000, *backend_flags).status == 130
        assert launches == [(1, 1)]


def skewed():
    """Nine tokens in ten are one word."""
    rng = np.random.default_rng(0)
    words = np.where(rng.random((2_000, 100)) < 0.9, 0, rng.integers(1, 5_000, (2_000, 100)))
    return "".join(" ".join(map(str, line)) + "\n" for line in words.tolist()).encode()


@pytest.mark.skipif(SIMULATED, reason="the simulator runs one warp at a time")
class TestRacingWarps:
    @pytest.fixture(autouse=True)
    def card(self, monkeypatch):
        need_device(monkeypatch)

    @pytest.mark.parametrize("command", TRAINERS)
    def test_topics_are_learnt_as_on_the_cpu(self, wordvec, folder, command):
        run = prepare(wordvec, folder, command, many_topics())
        for device in "cpu", "cuda":
            wordvec(*run, "--device", device, "-o", f"{device}.bin").ok()
        cpu, gpu = (topic_precision(load_vectors(name)) for name in ("cpu.bin", "cuda.bin"))
        assert gpu > max(cpu - 0.03, 0.5)

    @pytest.mark.parametrize("corpus", [many_topics, skewed])
    @pytest.mark.parametrize(("rate", "negative"), [(0.25, 5), (0.05, 200), (0.25, 15)])
    def test_hard_options_stay_stable(self, wordvec, folder, corpus, rate, negative):
        run = [*prepare(wordvec, folder, "train-sgns", corpus()), "--lr", rate, "--negative", negative]
        trained = wordvec(
            *run, "--sample", 0, "--device", "cuda", "--checkpoint", "state", "-o", "v.bin"
        ).ok()
        assert losses(trained)[-1] < (1 + negative) * np.log(2)
        assert longest_row("state") < 100


def test_under_the_simulator(request):
    simulate(request, TestCuda)
