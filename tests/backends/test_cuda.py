"""The contract on a GPU or its simulator, and what is particular to that backend."""

import numpy as np
import pytest

from tests.backends.contract import TRAINERS, BackendContract, losses, small_run
from tests.corpora import two_topics
from tests.kernels.cuda.devices import need_device, simulate
from wordvec_cli.api.vector_files import load_vectors
from wordvec_cli.formats.checkpoint import read_checkpoint


def leave_free(monkeypatch, *sizes):
    """Have the card report these bytes beyond the spare ones: each in turn, and then always the last."""
    from wordvec_cli.backends.cuda.memory import SPARE_BYTES
    from wordvec_cli.kernels.cuda.runtime import Gpu

    left = iter(sizes)
    monkeypatch.setattr(Gpu, "free_bytes", lambda gpu: SPARE_BYTES + next(left, sizes[-1]))


class TestCuda(BackendContract):
    @pytest.fixture
    def backend_flags(self):
        need_device()
        return ["--device", "cuda"]

    @pytest.mark.parametrize("command", TRAINERS)
    def test_streaming_trains_the_same_model(self, wordvec, folder, backend_flags, monkeypatch, command):
        """So few words get one warp, whose runs do repeat."""
        monkeypatch.setattr("wordvec_cli.backends.cuda.glove._CELLS_PER_WARP", 5)
        monkeypatch.setattr("wordvec_cli.backends.cuda.skipgram._MOST_TURNS", 1)  # a job takes two batches
        monkeypatch.setattr("wordvec_cli.backends.cuda.ids.IDS_AT_ONCE", 100)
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
        monkeypatch.setattr("wordvec_cli.backends.cuda.glove._CELLS_PER_WARP", 7)
        leave_free(monkeypatch, 10**6, 0 if streams else 10**6)
        run = small_run(wordvec, folder, "train-glove", two_topics(), epochs=2)
        wordvec(*run, "--checkpoint", "cpu").ok()
        wordvec(*run, "--checkpoint", "gpu", *backend_flags).ok()
        (cpu_state, cpu), (gpu_state, gpu) = read_checkpoint("cpu"), read_checkpoint("gpu")
        assert (gpu_state, gpu.keys()) == (cpu_state, cpu.keys())
        for name in cpu:
            np.testing.assert_allclose(gpu[name], cpu[name], rtol=1e-2, atol=5e-3)

    @pytest.mark.parametrize(("command", "size"), [("train-sgns", "8 MB"), ("train-glove", "16 MB")])
    def test_a_model_too_large_is_refused_with_the_sizes(
        self, wordvec, folder, backend_flags, monkeypatch, command, size
    ):
        leave_free(monkeypatch, 5_000_000)
        run = small_run(wordvec, folder, command, " ".join(map(str, range(1000))).encode(), epochs=1)
        refused = wordvec(*run, "--dim", 1000, "-o", "v.txt", *backend_flags)
        refused.failed("1,000 words", size, "542 MB free", "--dim")
        assert "training on" not in refused.err


def test_under_the_simulator(request):
    simulate(request, TestCuda)
