"""Where one thread's time goes, each kernel's share of the processor's peak, and what more cores would give.

python -m benchmarks.kernels CORPUS

CORPUS is tokenised and uncompressed. Run it twice: the first run may compile.
"""

import argparse
import heapq
import inspect
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from benchmarks.measure import print_table
from wordvec_cli.cli.main import run
from wordvec_cli.core.arrays import LANES, Int64s
from wordvec_cli.kernels import jit
from wordvec_cli.kernels.simd.lanes import first_lane, fma, splat
from wordvec_cli.kernels.train.board import ClassRange, claim, new_board, release, split_classes

DIM, NEGATIVE, CORES = 100, 5, (16, 64)
# Multiply-adds that the formulas need, without padding: a score and two gradients for each target of a pair;
# and for a cell a dot product, the word's gradient and the context's step.
PER_PAIR, PER_CELL = 3 * (NEGATIVE + 1) * DIM, 3 * DIM
_REPLAYED_ROUNDS = 3
_SMALLEST_SHOWN = 0.01


class Profile:
    """Processor time inside each kernel. It must be in place before any kernel is defined."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()
        self.multiply_adds: Counter[str] = Counter()
        self.block_sizes: list[Int64s] = []
        self.epochs_serial = 0.0
        self._compile, jit.kernel = jit.kernel, self._timed

    def _timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        compiled, name, names = (
            self._compile(function),
            function.__name__,
            inspect.signature(function).parameters,
        )

        if name in ("gather", "spread"):  # `train_bags` calls them from compiled code
            return compiled

        def call(*arguments: Any) -> Any:
            if not compiled.signatures:  # loading is no part of the kernel's time
                compiled.compile(tuple(map(compiled.typeof_pyval, arguments)))
            started = time.thread_time()
            result = compiled(*arguments)
            self.seconds[name] += time.thread_time() - started
            self._count(name, dict(zip(names, arguments, strict=True)))
            return result

        return call

    def _count(self, name: str, given: dict[str, Any]) -> None:
        if name == "train_blocks":
            self.block_sizes.append(np.diff(given["blocks"].starts).T.ravel())
            self.multiply_adds[name] += PER_PAIR * int(self.block_sizes[-1].sum())
        elif name == "train_cell_blocks":
            self.multiply_adds[name] += PER_CELL * len(given["batch"].cells)
        elif name == "train_bags":  # CBOW: a prediction for each window, and its rows both ways
            _, left, right = given["kept"][slice(*given["centres"])].T
            self.multiply_adds[name] += PER_PAIR * np.count_nonzero(left + right)
            self.multiply_adds[name] += 2 * DIM * int((left + right).sum())

    def watch_epochs(self) -> None:
        """Keep the share of the epochs' time that is spent outside kernels."""
        from wordvec_cli.api import training

        train = training.train

        def watched(*arguments: Any, **named: Any) -> Any:
            started, before = time.process_time(), self.seconds.total()
            trained = train(*arguments, **named)
            self.epochs_serial = 1 - (self.seconds.total() - before) / (time.process_time() - started)
            return trained

        training.train = watched

    def command(self, *arguments: object) -> float:
        """Run a command on one thread, and return its processor time."""
        self.seconds.clear()
        self.multiply_adds.clear()
        started = time.process_time()
        if run(["-q", *map(str, arguments), "--threads", "1"]):
            raise SystemExit(1)
        return time.process_time() - started


def peak_rate() -> float:
    """Multiply-adds a second on one core, from twelve chains that never leave the registers."""

    @njit
    def spin(turns: int, x: float) -> float:
        sums = splat((x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7, x + 8, x + 9, x + 10, x + 11))
        for _ in range(turns):
            sums = fma(sums, x, 0.5)
        return sum(first_lane(sums))

    def seconds(turns: int) -> float:
        started = time.perf_counter()
        spin(turns, 0.5)
        return time.perf_counter() - started

    turns = 50_000_000
    return 12 * LANES * turns / min(seconds(turns) for _ in range(6))


_claim = njit(lambda board, own, last: claim(board, own, last))
_release = njit(lambda board, block: release(board, block))


def busy_share(sizes: Int64s, cores: int) -> float:
    """Replay a round on the real board, with a block's time taken as its number of pairs."""
    classes = int(len(sizes) ** 0.5)
    blocks = np.arange(classes**2)
    board, ranges = new_board(classes, blocks), split_classes(classes, blocks, cores)
    idle = {own: own[0] for own in ranges}
    running: list[tuple[int, int, ClassRange, int]] = []
    now = 0
    while True:
        for own in list(idle):
            block, last = _claim(board, own, idle[own])
            if block >= 0:
                heapq.heappush(running, (now + sizes[block], block, own, last))
                del idle[own]
        if not running:
            return float(sizes.sum() / (cores * now))
        now, block, own, last = heapq.heappop(running)
        _release(board, block)
        idle[own] = last


def scaling_rows(profile: Profile, total: float) -> Iterator[tuple[str, str]]:
    """All time outside the kernels counts as serial, although some of it runs on the threads."""
    serial, training = total - profile.seconds.total(), profile.seconds["train_blocks"]
    yield "Processor time of the process", f"{total:.1f} s"
    yield "Serial share", f"{serial / total:.1%} ({serial:.2f} s)"
    yield "Serial share of the epochs alone", f"{profile.epochs_serial:.1%}"
    for cores in CORES:
        busy = float(np.mean([busy_share(sizes, cores) for sizes in profile.block_sizes[:_REPLAYED_ROUNDS]]))
        predicted = serial + (training / busy + total - serial - training) / cores
        yield f"Predicted on {cores} cores", f"{total / predicted:.1f}x, with the schedule {busy:.0%} busy"


def kernel_rows(title: str, profile: Profile, total: float, peak: float) -> Iterator[tuple[str, ...]]:
    for name, seconds in profile.seconds.most_common():
        if seconds / total >= _SMALLEST_SHOWN:
            work = profile.multiply_adds[name]
            of_peak = f"{work / seconds / peak:.0%}" if work else ""
            yield title, f"`{name}`", f"{seconds:.2f}", f"{seconds / total:.0%}", of_peak
            title = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    corpus, profile = parser.parse_args().corpus, Profile()
    profile.watch_epochs()
    with tempfile.TemporaryDirectory() as folder:
        vocab, cells, output = (Path(folder, name) for name in ("vocab", "cells", "v.bin"))
        profile.command("train-sgns", corpus, "-o", output)
        total = time.process_time()  # since the process began
        print_table(("Skip-gram on one thread", ""), list(scaling_rows(profile, total)))
        peak = peak_rate()
        print(f"\nOne core's peak: {peak / 1e9:.0f}G multiply-adds a second.")
        commands = {
            "CBOW": ("train-sgns", corpus, "--model", "cbow", "-o", output),
            "Subwords": ("train-sgns", corpus, "--subwords", "3-6", "-o", output),
            "`vocab`": ("vocab", corpus, "-o", vocab),
            "`cooccur`": ("cooccur", corpus, "--vocab", vocab, "-o", cells),
            "GloVe": ("train-glove", cells, "--vocab", vocab, "-o", output),
        }

        def rows() -> Iterator[tuple[str, ...]]:
            yield from kernel_rows("Skip-gram", profile, total, peak)
            for title, command in commands.items():
                yield from kernel_rows(title, profile, profile.command(*command), peak)

        print_table(("Run", "Kernel", "Seconds", "Of the run", "Of the peak"), rows())


if __name__ == "__main__":
    main()
