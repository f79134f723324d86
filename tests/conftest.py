import gc
import io
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from wordvec_cli.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every imported library


@dataclass
class Outcome:
    status: int
    out: bytes
    err: str

    @property
    def text(self):
        return self.out.decode()

    def ok(self):
        assert self.status == 0, self.err
        return self

    def failed(self, *mentions, status=1):
        """The run ended on one error line that holds each of `mentions`."""
        errors = [line for line in self.err.splitlines() if line.startswith("wordvec: error: ")]
        assert (self.status, len(errors)) == (status, 1), self.err
        assert "Traceback" not in self.err
        for mention in mentions:
            assert str(mention) in errors[0]
        return self


@pytest.fixture(autouse=True)
def many_processors(monkeypatch):
    """A team has no more threads than processors, and tests want as many as they ask for."""
    monkeypatch.setattr("wordvec_cli.schedule.team.thread_count", lambda: 64)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def wordvec(folder):
    """Run a command line in this process, in `folder`."""

    def call(*arguments, stdin=b""):
        out, err = io.BytesIO(), io.BytesIO()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), "utf-8"))
            patch.setattr(sys, "stdout", io.TextIOWrapper(out, "utf-8", write_through=True))
            patch.setattr(sys, "stderr", io.TextIOWrapper(err, "utf-8", write_through=True))
            status = run([str(argument) for argument in arguments])
            return Outcome(status, out.getvalue(), err.getvalue().decode())

    return call


@pytest.fixture
def wordvec_process(folder):
    """Run a command line as a process of its own, in `folder`. `settings` go to `subprocess.run`."""

    def call(*arguments, stdin=b"", **settings):
        command = [sys.executable, "-m", "wordvec_cli", *map(str, arguments)]
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600} | settings
        done = subprocess.run(command, input=stdin, check=False, **settings)
        return Outcome(done.returncode, done.stdout or b"", done.stderr.decode())

    return call
