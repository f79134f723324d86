"""Compiles the real kernels, for the very arguments that a run gives them. This needs no GPU."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from tests.backends.contract import prepare
from tests.corpora import two_topics
from tests.kernels.cuda.devices import SIMULATED, need_extra
from wordvec_cli.backends.cuda.backend import LIMITS

HOPPER, TURING = (9, 0), (7, 5)

pytestmark = pytest.mark.skipif(SIMULATED, reason="the simulator compiles nothing")


@pytest.fixture
def compile_run(wordvec, folder, monkeypatch):
    """Run a trainer on the simulator's arrays, compiling each kernel in place of launching it."""
    need_extra()
    from numba import cuda, typeof, types
    from numba.cuda import dispatcher, simulator

    from wordvec_cli.kernels.cuda import runtime

    def type_of(value):
        """The simulator's arrays stand in for the card's."""
        if isinstance(value, tuple):
            return types.BaseTuple.from_types([type_of(one) for one in value], type(value))
        return typeof(value if np.isscalar(value) else np.asarray(value).view(value.dtype))

    def call(command, capability, *flags):
        card = SimpleNamespace(name="card", MULTIPROCESSOR_COUNT=132, compute_capability=capability)
        compiled = {}

        def launch(gpu, kernel, warps, *arguments):
            key = function, signature = kernel.function, tuple(map(type_of, arguments))
            if key not in compiled:
                compiled[key], _ = cuda.compile_ptx(function, signature, fastmath=True, cc=capability)

        context = SimpleNamespace(device=card, get_memory_info=simulator.current_context().get_memory_info)
        monkeypatch.setattr(simulator, "current_context", lambda: context)
        monkeypatch.setattr(dispatcher, "get_current_device", lambda: card)
        monkeypatch.setattr(runtime, "cuda", simulator)
        monkeypatch.setattr(runtime.Gpu, "launch", launch)
        monkeypatch.setattr("wordvec_cli.backends.cuda.trainer._compare", lambda *_: None)  # nothing runs
        wordvec(
            *prepare(wordvec, folder, command, two_topics()), "--device", "cuda", "--epochs", 1, *flags
        ).ok()
        by_name = {function.__name__: ptx for (function, _), ptx in compiled.items()}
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


@pytest.mark.parametrize(("command", "name"), [("train-sgns", "train_runs"), ("train-glove", "train_cells")])
class TestCompiling:
    def test_usual_rows_stay_in_registers(self, compile_run, command, name):
        check_training_kernel(compile_run(command, HOPPER, "--dim", 100)[name])

    def test_the_widest_rows_compile_for_the_oldest_card(self, compile_run, command, name):
        assert "shfl.sync" in compile_run(command, TURING, "--dim", LIMITS["dim"])[name]
