"""What surrounds every task on a worker."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from distributed import get_worker

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.core.version import VERSION

Result = TypeVar("Result")

_abandoned_runs: set[str] = set()
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class TaskContext:
    """A task's first argument. A task uses all its worker's threads, so a worker runs one at a time."""

    run: str
    threads: int

    def stop_if_abandoned(self) -> None:
        """Dask cannot interrupt a task, so long ones ask between their steps."""
        if self.run in _abandoned_runs:
            raise WordvecError("the run was cancelled")


def abandon(run: str) -> None:
    _abandoned_runs.add(run)


def version_fault(who: str, theirs: str | None, ours: str) -> WordvecError:
    has = f"has wordvec {theirs}, not {ours}" if theirs else "cannot import wordvec"
    return WordvecError(f"{who} {has}; install {ours} there, with the dask extra, and restart it")


def run_task(run: str, version: str, function: Callable[..., Result], *arguments: Any) -> Result:
    worker = get_worker()
    if version != VERSION:  # a worker that joined after the client's checks
        raise version_fault(f"worker {worker.address}", VERSION, version)
    task = TaskContext(run, worker.state.nthreads)
    with _one_at_a_time:
        task.stop_if_abandoned()
        return function(task, *arguments)


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """Collect the warnings that the user would have seen in a local run."""
    warnings: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            warnings.append(record.getMessage())
        return True

    log.addFilter(note)
    try:
        yield warnings
    finally:
        log.removeFilter(note)
