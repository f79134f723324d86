"""What the GPU backend does without a GPU: its refusals and its plans."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.backends.contract import TRAINERS, prepare
from tests.corpora import C
from tests.kernels.cuda.devices import need_extra
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.train.word2vec.plan import CorpusPlan


@pytest.mark.parametrize(
    ("command", "flag", "value"),
    [
        ("train-sgns", "--model", "cbow"),
        ("train-sgns", "--loss", "hierarchical"),
        ("train-sgns", "--loss", "softmax"),
        ("train-sgns", "--subwords", "3-6"),
        ("train-sgns", "--preset", "items"),
        ("train-sgns", "--window", 101),
        ("train-sgns", "--dim", 1025),
        ("train-glove", "--dim", 1025),
        ("train-glove", "--scheduler", "cluster"),
    ],
)
def test_an_option_that_the_gpu_lacks_is_refused(wordvec, folder, command, flag, value):
    run = prepare(wordvec, folder, command, C)
    wordvec(*run, flag, value, "--device", "cuda", "-o", "v.safetensors").failed(
        "--device cuda", flag, status=2
    )


@pytest.mark.parametrize("command", TRAINERS)
def test_without_the_extra(wordvec, folder, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    wordvec(*prepare(wordvec, folder, command, C), "--device", "cuda").failed("'cuda' extra")


@pytest.mark.parametrize("command", TRAINERS)
def test_without_a_gpu(wordvec, wordvec_process, folder, command):
    need_extra()
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "NUMBA_ENABLE_CUDASIM": "0"}
    run = prepare(wordvec, folder, command, C)
    outcome = wordvec_process(*run, "--device", "cuda", "-o", "v.txt", env=hidden).failed("no usable GPU")
    assert len(outcome.err.splitlines()) == 1
    assert not (folder / "v.txt").exists()


@pytest.mark.parametrize("command", TRAINERS)
def test_the_cpu_imports_no_cuda_code(wordvec, folder, command):
    script = "import sys, wordvec_cli.cli.main as m; assert m.run(sys.argv[1:]) == 0; print(*sys.modules)"
    run = [*map(str, prepare(wordvec, folder, command, C)), "-o", "v.txt"]
    modules = subprocess.check_output([sys.executable, "-c", script, *run], text=True).split()
    # The extra's .pth files load two redirectors and an empty package `cuda` into every Python process.
    assert [name for name in modules if "cuda" in name and not name.endswith("_redirector")] in ([], ["cuda"])


def test_only_common_words_are_slowed_and_only_among_many_warps():
    need_extra()
    from wordvec_cli.backends.cuda.skipgram import rate_ceilings

    counts, options = 10**7 // np.arange(1, 100_001), SgnsOptions()
    plan = CorpusPlan(options, counts, counts, int(counts.sum()))
    assert np.min(rate_ceilings(plan, 1)) > 1e30
    for ceilings, halved in zip(rate_ceilings(plan, 1_001), rate_ceilings(plan, 2_001), strict=True):
        assert halved[0] < options.lr < halved[1_000:].min()
        np.testing.assert_allclose(halved, ceilings / 2, rtol=1e-6)
