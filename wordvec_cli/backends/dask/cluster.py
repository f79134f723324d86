"""The connection to a scheduler: the checks before a run, and the tasks on its workers."""

import logging
import os
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar, cast

import dask
from dask.utils import funcname
from distributed import Client, KilledWorker, get_worker
from distributed.comm import CommClosedError
from distributed.versions import VersionMismatchWarning

from wordvec_cli.core.messages import OptionError, WordvecError, log, tracked
from wordvec_cli.core.version import VERSION
from wordvec_cli.kernels import processor
from wordvec_cli.streams import PathLike, input_name, is_regular_file, reporting
from wordvec_cli.streams.temporary import temporary_folder

Result = TypeVar("Result")

_abandoned_runs: set[str] = set()
_one_at_a_time = threading.Lock()
_current_run = ""  # the run id of this worker's task in progress

Future = Any

CONNECT_SECONDS = 10.0  # to reach the scheduler, and again for its first worker to arrive
_POLL_SECONDS = 2.0
_CHATTY_LOGGERS = ("distributed", "tornado", "asyncio")


def task_threads() -> int:
    """The threads that a task may use: all of its worker's, which therefore runs one task at a time."""
    return int(get_worker().state.nthreads)


def _stop_if_abandoned() -> None:
    if _current_run in _abandoned_runs:
        raise WordvecError("the run was cancelled")


def watch(items: Iterable[Result]) -> Iterator[Result]:
    """Yield `items` until the client gives up on the run. Dask itself cannot interrupt a task."""
    for item in items:
        _stop_if_abandoned()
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
    """Call `function` on this worker, after checking it: it may have joined after the client's checks."""
    global _current_run
    worker = get_worker()
    if version != VERSION:
        raise version_fault(f"worker {worker.address}", VERSION, version)
    if has_fma not in (None, processor.has_fused_multiply_add()):
        ours, theirs = f"worker {worker.address}", "the rest of the cluster"
        raise processor_fault(*((theirs, ours) if has_fma else (ours, theirs)))
    with _one_at_a_time:
        _current_run = run
        _stop_if_abandoned()
        return function(*arguments)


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


class Cluster:
    """Submits one run's tasks. They must be pure, since Dask may repeat them after a worker dies."""

    def __init__(self, client: Any, address: str, cleanup: ExitStack) -> None:
        self._client, self._address, self._cleanup = client, address, cleanup
        self._run = os.urandom(6).hex()
        self._submitted = 0
        self._has_fma: bool | None = None

    def check_workers(self) -> None:
        deadline = time.monotonic() + CONNECT_SECONDS
        while not self._client.nthreads():
            if time.monotonic() > deadline:
                raise WordvecError(f"{self._address}: has no workers; run: dask worker {self._address}")
            time.sleep(0.1)

        def version() -> str | None:  # nested, so it travels whole and needs no wordvec
            try:
                from wordvec_cli.core.version import VERSION
            except ImportError:
                return None
            return VERSION

        found = {f"worker {address}": theirs for address, theirs in self._ask_workers(version).items()}
        found[f"the scheduler {self._address}"] = self._client.run_on_scheduler(version)
        for who, theirs in found.items():
            if theirs != VERSION:
                raise version_fault(who, theirs, VERSION)
        answers = self._ask_workers(lambda: processor.has_fused_multiply_add())
        kinds = {has_fma: worker for worker, has_fma in answers.items()}
        if len(kinds) > 1:
            raise processor_fault(f"worker {kinds[True]}", f"worker {kinds[False]}")
        self._has_fma = next(iter(kinds), None)

    def _ask_workers(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        """Call `function` on every worker, and return the results of the live ones, by address."""
        return dict(sorted(self._client.run(function, *arguments, on_error="ignore").items()))

    def shared_inputs(self, paths: Sequence[PathLike]) -> list[tuple[str, int]]:
        """Each file's absolute path and size, once every worker has found the same there."""
        files = []
        for path in paths:
            if not is_regular_file(path):
                raise OptionError(
                    f"{input_name(path)}: a cluster's workers cannot read a pipe; "
                    "save it as a file that they all see, or leave out --scheduler"
                )
            with reporting(os.fspath(path), "read"):
                files.append((os.path.join(os.getcwd(), path), os.path.getsize(path)))
        for worker, index in self._ask_workers(_first_unseen, files).items():
            if index is not None:
                raise WordvecError(
                    f"{paths[index]}: worker {worker} cannot read this file as {files[index][0]}; "
                    "put it on storage that every machine mounts at the same path"
                )
        return files

    def shared_folder(self, parent: str | None, flag: str = "--temp-dir") -> str:
        """A new folder in `parent`, which lasts as long as this connection."""
        folder = self._cleanup.enter_context(temporary_folder(parent, f"hold temporary files ({flag})"))
        answers = self._ask_workers(lambda: os.access(folder, os.R_OK | os.W_OK | os.X_OK))
        for worker, usable in answers.items():
            if not usable:
                raise WordvecError(
                    f"{os.path.dirname(folder)}: worker {worker} cannot write to this folder; point {flag} "
                    "at storage that every machine mounts at the same path, and run the workers as this user"
                )
        return folder

    def threads(self) -> dict[str, int]:
        """Each live worker's number of threads. If all have died, it waits for one."""
        found: dict[str, int] = self._client.nthreads()
        if not found:
            log.warning(f"{self._address}: all workers are gone; waiting for one")
        while not found:
            time.sleep(0.2)
            found = self._client.nthreads()
        return found

    def workers(self) -> list[str]:
        return sorted(self.threads())

    def submit(self, worker: str | None, function: Callable[..., Any], *arguments: Any) -> Future:
        """Start `function(*arguments)`, on `worker` for as long as that lives."""
        self._submitted += 1
        key = (f"{funcname(function)}-{self._run}", self._submitted)
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        call = self._run, VERSION, self._has_fma, function, *arguments
        return self._client.submit(run_task, *call, key=key, **place)

    def spread(self, function: Callable[..., Any], calls: Iterable[Sequence[Any]]) -> list[Future]:
        """Submit a task for each row of arguments, to the workers in turn."""
        workers = self.workers()
        return [self.submit(workers[at % len(workers)], function, *call) for at, call in enumerate(calls)]

    def map(self, label: str, function: Callable[..., Any], calls: Sequence[Sequence[Any]]) -> list[Any]:
        """Run a task for each row of arguments, under a progress bar, and return the results."""
        return list(tracked(label, self.results(self.spread(function, calls)), "parts", len(calls)))

    def share(self, value: object) -> Future:
        """Send a value once. Unlike scattered data, it survives the workers that hold it."""
        return self.submit(None, pickle.loads, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def results(self, futures: Iterable[Future]) -> Iterator[Any]:
        """Yield results in order, so that the first fault in the input is raised, as in a local run."""
        for future in futures:
            while not future.done():
                try:
                    future.exception(timeout=_POLL_SECONDS)
                except TimeoutError:
                    self.workers()
            yield future.result()

    def result(self, future: Future) -> Any:
        return next(self.results([future]))

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run one task on any worker, and wait for its result."""
        return cast(Result, self.result(self.submit(None, function, *arguments)))

    def abandon(self) -> None:
        with suppress(Exception):  # the scheduler's loss may be the very cause
            self._client.run(abandon, self._run, on_error="ignore", callback_timeout=_POLL_SECONDS)


def even_ranges(length: int, parts: int) -> list[range]:
    """Cut `range(length)` into that many parts, or fewer if it is too short."""
    ranges = (range(length * part // parts, length * (part + 1) // parts) for part in range(parts))
    return [one for one in ranges if one]


def _first_unseen(files: list[tuple[str, int]]) -> int | None:
    for index, (path, size) in enumerate(files):
        if not os.access(path, os.R_OK) or os.path.getsize(path) != size:
            return index
    return None


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Silence Dask's logs in the client. Whatever they would say also comes back as an exception."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, _CHATTY_LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        stack.enter_context(warnings.catch_warnings(action="ignore", category=VersionMismatchWarning))
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}))
        yield


def _reach(address: str) -> Any:
    if not address.strip():  # Dask would start a cluster of its own
        raise OptionError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)
    except Exception as error:  # Dask raises many kinds for an address that it cannot use
        cause = " ".join(str(error.__cause__ or error).split()) or "no answer"
        raise WordvecError(
            f"{address}: cannot reach a Dask scheduler ({cause}); "
            "give the address that 'dask scheduler' prints, and check the TLS settings"
        ) from error


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """Connect to a scheduler. On exit, cancel unfinished tasks and remove the shared folders."""
    with _quiet_dask(), ExitStack() as cleanup:
        client = _reach(address)
        cluster = Cluster(client, address, cleanup)
        try:
            cluster.check_workers()
            yield cluster
        except BaseException as error:
            cluster.abandon()
            if isinstance(error, KilledWorker):
                raise WordvecError(
                    f"{address}: the same task killed several workers, most likely for lack of memory; "
                    "raise their --memory-limit, or add workers"
                ) from error
            is_down = isinstance(error, Exception) and client.status != "running"
            if is_down or isinstance(error, CancelledError | CommClosedError):
                raise WordvecError(
                    f"{address}: lost the scheduler, or it cancelled the run; start again once it is back"
                ) from error
            raise
        finally:
            client.close()
