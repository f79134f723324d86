"""Compiles the real kernels, for the very arguments that a run gives them. This needs no GPU."""

import re
from types import SimpleNamespace

import pytest

from tests.backends.contract import prepare
from tests.corpora import two_topics
from tests.kernels.cuda.devices import SIMULATED, need_extra

HOPPER, TURING = (9, 0), (7, 5)

pytestmark = pytest.mark.skipif(SIMULATED, reason="the simulator compiles nothing")


@pytest.fixture
def compile_run(wordvec, folder, monkeypatch):
    """Run a trainer on the simulator's arrays, compiling each kernel in place of launching it."""
    need_extra()
    from numba import cuda
    from numba.cuda import dispatcher, simulator

    from wordvec_cli.kernels.cuda import runtime

    def call(command, capability, *flags):
        card = SimpleNamespace(name="card", MULTIPROCESSOR_COUNT=132, compute_capability=capability)
        compiled = {}

        def launch(gpu, kernel, warps, *arguments):
            types = tuple(map(kernel.typeof_pyval, arguments))
            if (kernel, types) not in compiled:
                compiled[kernel, types], _ = cuda.compile_ptx(kernel, types, fastmath=True, cc=capability)

        context = SimpleNamespace(device=card, get_memory_info=simulator.current_context().get_memory_info)
        monkeypatch.setattr(simulator, "current_context", lambda: context)
        monkeypatch.setattr(dispatcher, "get_current_device", lambda: card)
        monkeypatch.setattr(runtime, "cuda", simulator)
        monkeypatch.setattr(runtime.Gpu, "launch", launch)
        wordvec(*prepare(wordvec, folder, command, two_topics()), "--device", "cuda", *flags).ok()
        by_name = {kernel.__name__: ptx for (kernel, _), ptx in compiled.items()}
        assert len(by_name) == len(compiled), "a kernel was compiled twice"
        return by_name

    return call


def check_training_kernel(ptx):
    instructions = set(re.findall(r"^\s+(?:@\S+ )?([a-z][\w.]*)\s", ptx, re.MULTILINE))
    assert {"shfl.sync.bfly.b32", "ld.global.cg.b32", "atom.global.add.f32"} <= instructions
    # No row has left the registers, no weight is written but atomically, and nothing is read by the byte.
    assert not [one for one in instructions if re.match(r"call|st\.|ld\.local|ld\.global\.u8", one)]
    # Doubles serve only the totals.
    assert len(re.findall(r"\.f64\s", ptx)) - ptx.count(".reg .f64") <= 4


@pytest.mark.parametrize(
    ("capability", "flags"),
    [(HOPPER, []), (HOPPER, ["--dim", 300, "--negative", 15]), (TURING, ["--dim", 1, "--negative", 100])],
)
def test_skipgram_compiles_to_ptx(compile_run, capability, flags):
    kernels = compile_run("train-sgns", capability, *flags)
    assert set(kernels) == {"draw_runs", "train_runs"}
    check_training_kernel(kernels["train_runs"])


@pytest.mark.parametrize(("capability", "dim"), [(HOPPER, 100), (TURING, 300)])
def test_glove_compiles_to_ptx(compile_run, capability, dim):
    check_training_kernel(compile_run("train-glove", capability, "--dim", dim)["train_cells"])


@pytest.mark.parametrize("command", ["train-sgns", "train-glove"])
def test_the_widest_rows_compile(compile_run, command):
    from wordvec_cli.backends.cuda.backend import LIMITS

    assert any("shfl.sync" in ptx for ptx in compile_run(command, HOPPER, "--dim", LIMITS["dim"]).values())
