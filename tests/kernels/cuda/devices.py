"""Tests that need a device skip without one, and `simulate` runs them again under the simulator."""

import os
import subprocess
import sys

import pytest

from wordvec_cli.core.messages import WordvecError

SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"


def need_extra():
    pytest.importorskip("numba_cuda", reason="the 'cuda' extra is not installed")


def need_device(monkeypatch):
    need_extra()
    if SIMULATED:
        # The simulator polls its threads without a pause, which takes half of the time from them.
        thread = "numba.cuda.simulator.kernel.BlockThread"
        monkeypatch.setattr(f"{thread}.is_alive", lambda lane: bool(lane.join()))
    from wordvec_cli.kernels.cuda.runtime import open_card

    try:
        with open_card():
            pass
    except WordvecError:
        pytest.skip("no GPU; the cases that the simulator can take run in test_under_the_simulator")


def simulate(request, test_class):
    """The simulator must be chosen before Numba loads, so this takes a process of its own."""
    need_extra()
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"{request.path}::{test_class.__name__}"],
        env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"},
        cwd=request.config.rootpath,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" not in done.stdout, done.stdout
