"""The skip-gram step, from the NumPy reference to the real kernel, one technique at a time.

python -m benchmarks.stages CORPUS

CORPUS is tokenised text. Every stage trains the first round's pairs from the same start, at the defaults.
It prints the table of docs/fast-skipgram.md.
"""

import argparse
import importlib.util
import math
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

from benchmarks.measure import print_table
from wordvec_cli.core.arrays import LANES, Int32s
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.numba_internals import compile_lazily
from wordvec_cli.kernels.simd.lanes import Row, add_product, first_lane, fma, load, row, splat, store, total
from wordvec_cli.kernels.train import negative
from wordvec_cli.kernels.train.draws import draw_alias, random_bits
from wordvec_cli.kernels.train.negative import Model, Noise, Settings
from wordvec_cli.kernels.train.negative_step import STEP_PAIRS, new_workspace
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.sources import find_sources
from wordvec_cli.text.token_ids import TokenIds, read_token_ids
from wordvec_cli.train.word2vec import reference
from wordvec_cli.train.word2vec.classes import plan_classes, whole_noise_table
from wordvec_cli.train.word2vec.model import CorpusModel, corpus_data
from wordvec_cli.train.word2vec.plan import CorpusPlan, Sampler, plan_walk
from wordvec_cli.train.word2vec.skipgram import PairDrawer, train_pair_blocks

HEADER = ("Stage", "Nanoseconds a pair", "Gain", "Times the reference", "Loss")
DIM, NEGATIVE, RATE = 100, 5, np.float32(0.05)
_REFERENCE_PAIRS, _PAIRS_A_CALL, _TEST_PAIRS = 20_000, 10_000, 100_000
_MOST_REPEATS, _REPEAT_SECONDS = 3, 3.0

Train = Callable[[Model, Int32s, Int32s, int], object]


def numpy_reference(model: Model, pairs: Int32s, table: Int32s, key: int) -> None:
    """The reference copies the matrices that it is given, so it gets only the pair's seven rows."""
    terms = reference.negative_terms([(0, 0)], list(range(1, 1 + NEGATIVE)))
    noise = np.random.default_rng(key).integers(len(table), size=(len(pairs), NEGATIVE))  # only timed
    for source, words in zip(pairs[:, 0], np.column_stack([pairs[:, 1], noise]), strict=True):
        outputs = model.outputs[words]
        reference.logistic_step(model.inputs[source : source + 1], outputs, terms, RATE)
        model.outputs[words] = outputs


@inline
def _gradient(score: float, label: int) -> np.float32:
    return RATE * (np.float32(label) - np.float32(1) / (np.float32(1) + math.exp(-score)))


@njit
def compiled(model: Model, pairs: Int32s, table: Int32s, key: int) -> None:
    """The loop of word2vec.c."""
    change = np.empty(DIM, np.float32)
    for at in range(len(pairs)):
        x, change[:] = model.inputs[pairs[at, 0]], 0
        for k in range(1 + NEGATIVE):
            word = draw_alias(table, random_bits(key, 8 * at + k)) if k else pairs[at, 1]
            y, score = model.outputs[word], np.float32(0)
            for column in range(DIM):
                score += x[column] * y[column]
            gradient = _gradient(score, k == 0)
            for column in range(DIM):
                change[column] += gradient * y[column]
                y[column] += gradient * x[column]
        for column in range(DIM):
            x[column] += change[column]


@inline
def _train_pair(model: Model, pair: Int32s, table: Int32s, key: int, draw: int, change: Row) -> None:
    """As `compiled`, sixteen columns at a time. The noise words depend only on `key` and `draw`."""
    x = row(model.inputs, pair[0])
    for k in range(1 + NEGATIVE):
        word = draw_alias(table, random_bits(key, 8 * draw + k)) if k else pair[1]
        y, sums = row(model.outputs, word), splat(0.0)
        for column in range(0, DIM, LANES):
            sums = fma(load(x, column), load(y, column), sums)
        gradient = _gradient(first_lane(total(sums)), k == 0)
        for column in range(0, DIM, LANES):
            add_product((change, y), column, gradient, load((y, x), column))
    for column in range(0, DIM, LANES):
        store((x, change), column, (load(x, column) + load(change, column), splat(0.0)))


@njit
def simd(model: Model, pairs: Int32s, table: Int32s, key: int) -> None:
    change = np.zeros_like(model.inputs[:1])
    for at in range(len(pairs)):
        _train_pair(model, pairs[at], table, key, at, row(change, 0))
    assert not change.any()  # this also keeps the array alive


@njit
def shared_noise(model: Model, pairs: Int32s, table: Int32s, key: int) -> None:
    change, stride = np.zeros_like(model.inputs[:1]), -(-len(pairs) // STEP_PAIRS)
    for step in range(stride):
        for at in range(step, len(pairs), stride):
            _train_pair(model, pairs[at], table, key, step, row(change, 0))
    assert not change.any()


def _copy_of(name: str) -> Any:
    """A second instance of a kernel module, whose helpers compile apart from the first's."""
    spec = importlib.util.find_spec(f"wordvec_cli.kernels.train.{name}")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def real_step(prefetches: bool) -> Train:
    """The product's own step, on pairs in the text's order."""
    module = negative
    if not prefetches:
        step, module = _copy_of("negative_step"), _copy_of("negative")
        step.prefetch_to_write = inline(lambda rows, column: None)
        module.Step, module.train_step = step.Step, step.train_step
    train_pairs, work = module.train_pairs, new_workspace(NEGATIVE)
    call = compile_lazily(
        lambda model, pairs, noise, settings, work: train_pairs(model, pairs, noise, settings, work)
    )
    return lambda model, pairs, table, key: call(
        model, pairs, Noise(table, 1.0), Settings(0.05, key, 1023), work
    )


def text_pairs(corpus: TokenIds, plan: CorpusPlan, number: int) -> Int32s:
    """A round's (neighbour, centre) pairs, in the text's order."""
    now = plan.round(0, number)
    kept, _ = Sampler(plan, corpus.store).sample(now.job_starts, now.window_key)
    words, left, right = kept.T
    centres = np.repeat(np.arange(len(kept)), left + right)
    offsets = np.arange(len(centres)) - np.searchsorted(centres, centres) - left[centres]
    return np.column_stack([words[centres + offsets + (offsets >= 0)], words[centres]])


class Stages:
    def __init__(self, corpus: TokenIds) -> None:
        self._corpus, self._plan = corpus, plan_walk(SgnsOptions(dim=DIM, negative=NEGATIVE), corpus)
        self._classes, self._table = plan_classes(self._plan), whole_noise_table(self._plan)
        self._pairs, later = (text_pairs(corpus, self._plan, number) for number in (0, 1))
        rng = np.random.default_rng(0)
        self._test = rng.choice(later, _TEST_PAIRS)
        self._test_noise = rng.choice(len(self._plan.noise), (NEGATIVE, _TEST_PAIRS), p=self._plan.noise)

    def _time(self, train: Callable[[Model], int]) -> tuple[float, Model]:
        """The least seconds for a pair, and the trained model. `train` returns its number of pairs."""
        data, times, began = corpus_data(self._corpus, self._plan, self._classes.copied), [], time.monotonic()
        while len(times) < _MOST_REPEATS and time.monotonic() - began < _REPEAT_SECONDS:
            model = Model(*CorpusModel(data, self._plan.options, 1).matrices, DIM)
            started = time.perf_counter()
            pairs = train(model)
            times.append((time.perf_counter() - started) / pairs)
        return min(times), model

    def in_text_order(self, train: Train, limit: int = sys.maxsize) -> tuple[float, Model]:
        def run(model: Model, pairs: Int32s = self._pairs[:limit]) -> int:
            for first in range(0, len(pairs), _PAIRS_A_CALL):
                train(model, pairs[first : first + _PAIRS_A_CALL], self._table, (first + 1) ** 2 * 7919)
            return len(pairs)

        self._time(lambda model: run(model, self._pairs[:1]))  # compiles
        return self._time(run)

    def in_blocks(self, threads: int) -> tuple[float, Model]:
        classes, rows = self._classes, np.arange(len(self._classes.input_class), dtype=np.int32)
        now = self._plan.round(0, 0, classes.classes)._replace(rates=np.full(classes.classes, 0.05))
        with ThreadTeam(threads) as team:
            drawer, works = (
                PairDrawer(classes, self._corpus.store, rows, team),
                [new_workspace(NEGATIVE) for _ in range(threads)],
            )
            blocks, _ = drawer.draw(now, classes.assign(now.class_key), rows)

            def run(model: Model) -> int:
                train_pair_blocks(model, blocks, np.arange(classes.classes**2), works, team)
                return int(blocks.starts[-1, -1])

            self._time(run)  # may compile
            return self._time(run)

    def loss(self, model: Model) -> float:
        """The mean loss of pairs from the next round."""
        x = model.inputs[self._test[:, 0]]
        signed = [(-1, self._test[:, 1]), *((1, noise) for noise in self._test_noise)]
        return sum(
            np.logaddexp(0, sign * np.einsum("ij,ij->i", x, model.outputs[words])).mean()
            for sign, words in signed
        )

    def rows(self) -> Iterator[tuple[str, ...]]:
        stages = {
            "1. Compile the loop": lambda: self.in_text_order(compiled),
            "2. SIMD": lambda: self.in_text_order(simd),
            "3. Share the noise": lambda: self.in_text_order(shared_noise),
            "4. Tile for the registers": lambda: self.in_text_order(real_step(prefetches=False)),
            "5. Prefetch": lambda: self.in_text_order(real_step(prefetches=True)),
            "6. Sort into blocks": lambda: self.in_blocks(1),
            "7. A second thread": lambda: self.in_blocks(2),
        }
        first = before = self.in_text_order(numpy_reference, _REFERENCE_PAIRS)[0]
        yield "The NumPy reference", f"{first * 1e9:,.0f}", "", "", ""
        for name, stage in stages.items():
            seconds, model = stage()
            gains = f"{before / seconds:.1f}x", f"{first / seconds:,.0f}x"
            yield name, f"{seconds * 1e9:,.0f}", *gains, f"{self.loss(model):.2f}"
            before = seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    with read_token_ids(find_sources(parser.parse_args().corpus), None, VocabOptions()) as corpus:
        print_table(HEADER, Stages(corpus).rows())


if __name__ == "__main__":
    main()
