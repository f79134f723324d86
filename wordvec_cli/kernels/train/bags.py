"""Inputs that are the mean of a bag of rows: CBOW's window, a word's n-grams, or both.

A chunk of centres has its means gathered into a small matrix, a loss trains that matrix as it would plain
word vectors, and each mean's change is added to every row of its bag, undivided, as in word2vec.
"""

from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import add_product, load, row, store
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.draws import derived_key, random_bits
from wordvec_cli.kernels.train.hierarchical import train_paths
from wordvec_cli.kernels.train.negative import Model, Noise, Pace, train_pairs
from wordvec_cli.kernels.train.windows import WORD, neighbour, window_size


class Bags(NamedTuple):
    inputs: Floats
    outputs: Floats
    starts: Int64s  # word w owns rows[starts[w]:starts[w + 1]] of `inputs`
    rows: Int32s
    cbow: bool  # the window predicts its centre; otherwise the centre predicts each word of its window


class BagWorkspace(NamedTuple):
    """One thread's scratch."""

    means: Floats
    before: Floats  # the means as gathered
    pairs: Int32s  # (row of `means`, target word)
    step: Any  # the loss's own workspace


@inline
def _bag_words(bags: Bags, kept: Int32s, centre: int) -> int:
    size = window_size(kept, centre)
    return size if bags.cbow else min(size, 1)


@inline
def _word_rows(bags: Bags, kept: Int32s, centre: int, number: int) -> slice:
    word = neighbour(kept, centre, number) if bags.cbow else np.uint32(kept[centre, WORD])
    return slice(bags.starts[word], bags.starts[word + 1])


@inline
def _gather(bags: Bags, kept: Int32s, first: int, chunk: BagWorkspace) -> int:
    """Fill the chunk from centre `first` on. Return the number of its pairs."""
    stop, width, widest = min(first + len(chunk.means), len(kept)), bags.inputs.shape[1], 0
    for centre in range(first, stop):
        if centre + 2 < len(kept):
            word = kept[centre + 2, WORD]
            for coming in bags.rows[bags.starts[word] : bags.starts[word + 1]]:
                for column in range(0, width, LANES):
                    keep_rolled()
                    prefetch(row(bags.inputs, coming), column)
        mean, size = row(chunk.means, centre - first), 0
        for column in range(0, width, LANES):
            keep_rolled()
            store(mean, column, 0.0)
        for number in range(_bag_words(bags, kept, centre)):
            for member in bags.rows[_word_rows(bags, kept, centre, number)]:
                size += 1
                for column in range(0, width, LANES):
                    keep_rolled()
                    store(mean, column, load(mean, column) + load(row(bags.inputs, member), column))
        for column in range(0, width, LANES):
            keep_rolled()
            store((mean, row(chunk.before, centre - first)), column, load(mean, column) * (1 / max(size, 1)))
        widest = max(widest, window_size(kept, centre))

    # Centres vary fastest, so that the pairs which share a step's noise have different inputs.
    count = 0
    for number in range(1 if bags.cbow else widest):
        for centre in range(first, stop):
            if number < window_size(kept, centre):
                chunk.pairs[count, 0] = centre - first
                chunk.pairs[count, 1] = kept[centre, WORD] if bags.cbow else neighbour(kept, centre, number)
                count += 1
    return count


@inline
def _spread(bags: Bags, kept: Int32s, first: int, chunk: BagWorkspace) -> None:
    width = bags.inputs.shape[1]
    for centre in range(first, min(first + len(chunk.means), len(kept))):
        change = row(chunk.means, centre - first)
        for column in range(0, width, LANES):
            keep_rolled()
            store(change, column, load(change, column) - load(row(chunk.before, centre - first), column))
        for number in range(_bag_words(bags, kept, centre)):
            for member in bags.rows[_word_rows(bags, kept, centre, number)]:
                for column in range(0, width, LANES):
                    keep_rolled()
                    add_product(row(bags.inputs, member), column, load(change, column), 1.0)


@kernel
def gather(bags: Bags, kept: Int32s, first: int, chunk: BagWorkspace) -> int:
    return _gather(bags, kept, first, chunk)


@kernel
def spread(bags: Bags, kept: Int32s, first: int, chunk: BagWorkspace) -> None:
    _spread(bags, kept, first, chunk)


@kernel
def train_bags_on_noise(
    bags: Bags, kept: Int32s, centres: tuple[int, int], noise: Noise, pace: Pace, scratch: BagWorkspace
) -> tuple[float, int]:
    loss, samples, model = 0.0, 0, Model(scratch.means, bags.outputs)
    for first in range(centres[0], centres[1], len(scratch.means)):
        pairs = scratch.pairs[: _gather(bags, kept, first, scratch)]
        own_pace = Pace(pace.rate, derived_key(pace.key, first), pace.loss_mask)
        part = train_pairs(model, pairs, noise, own_pace, scratch.step)
        _spread(bags, kept, first, scratch)
        loss, samples = loss + part[0], samples + part[1]
    return loss, samples


@kernel
def train_bags_on_tree(
    bags: Bags, kept: Int32s, centres: tuple[int, int], links: Int32s, pace: Pace, scratch: BagWorkspace
) -> tuple[float, int]:
    loss, samples, model = 0.0, 0, Model(scratch.means, bags.outputs)
    for first in range(centres[0], centres[1], len(scratch.means)):
        pairs = scratch.pairs[: _gather(bags, kept, first, scratch)]
        measured = random_bits(pace.key, first) & np.uint64(pace.loss_mask) == 0
        loss += train_paths(model, pairs, links, pace.rate, measured, scratch.step)
        samples += len(pairs) * measured
        _spread(bags, kept, first, scratch)
    return loss, samples
