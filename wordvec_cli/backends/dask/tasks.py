"""Runs a task on a worker: checks that the worker matches the rest, and lets the client cancel it."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from distributed import get_worker

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.core.version import VERSION
from wordvec_cli.kernels import processor

Result = TypeVar("Result")

_abandoned_runs: set[str] = set()
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class TaskContext:
    """A task's first argument. A task uses all its worker's threads, so a worker runs one at a time."""

    run: str
    threads: int

    def stop_if_abandoned(self) -> None:
        """Raise if the client has given up. Dask cannot interrupt a task, so long ones call this."""
        if self.run in _abandoned_runs:
            raise WordvecError("the run was cancelled")

    def watch(self, items: Iterable[Result]) -> Iterator[Result]:
        """Yield `items` until the run is abandoned."""
        for item in items:
            self.stop_if_abandoned()
            yield item


def abandon(run: str) -> None:
    _abandoned_runs.add(run)


def version_fault(who: str, theirs: str | None, ours: str) -> WordvecError:
    has = f"has wordvec {theirs}, not {ours}" if theirs else "cannot import wordvec"
    return WordvecError(f"{who} {has}; install {ours} there, with the dask extra, and restart it")


def processor_fault(with_it: str, without_it: str) -> WordvecError:
    return WordvecError(
        f"{with_it} has fused multiply-add and {without_it} has not, so results would depend on where each "
        "task ran; use workers of one kind"
    )


def run_task(
    run: str, version: str, has_fma: bool | None, function: Callable[..., Result], *arguments: Any
) -> Result:
    """Call `function(task, *arguments)`. The checks catch a worker that joined after the client's."""
    worker = get_worker()
    if version != VERSION:
        raise version_fault(f"worker {worker.address}", VERSION, version)
    if has_fma not in (None, processor.has_fused_multiply_add()):
        ours, theirs = f"worker {worker.address}", "the rest of the cluster"
        raise processor_fault(*((theirs, ours) if has_fma else (ours, theirs)))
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

    log.filters.insert(0, note)  # before flags become keywords, which is the client's to decide
    try:
        yield warnings
    finally:
        log.removeFilter(note)
