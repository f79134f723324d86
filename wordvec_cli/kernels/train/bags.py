"""Trainers that walk the windows in order, a chunk of centres at a time: CBOW, and the two softmaxes.

A centre's *bag* is the word itself or, for CBOW, its window. The bags' means are gathered into a small
matrix, which a loss trains as it would word vectors. Each change is then added, undivided, to the bag's rows.
Windows overlap, so both ways go through running sums, and each token's row is touched once.
"""

from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Floats, Int32s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import Row, add_product, load, row, store
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch_to_write
from wordvec_cli.kernels.train.draws import derived_key, random_bits
from wordvec_cli.kernels.train.hierarchical import train_paths
from wordvec_cli.kernels.train.negative import Model, Noise, Settings, train_pairs
from wordvec_cli.kernels.train.windows import LEFT, RIGHT, WORD, neighbour, window_size


class Bags(NamedTuple):
    model: Model
    cbow: bool  # the window predicts its centre; otherwise the centre predicts each word of its window


class BagWorkspace(NamedTuple):
    """One thread's scratch."""

    means: Floats
    before: Floats  # the means as gathered
    running: Floats  # a row for each token under the chunk's windows, and one more
    pairs: Int32s  # (row of `means`, target word)
    step: Any  # the loss's own workspace


@inline
def _span(bags: Bags, kept: Int32s, first: int, stop: int) -> tuple[int, int]:
    """The range of `kept` that the bags of these centres cover."""
    low, high = first, stop
    for centre in range(first, stop if bags.cbow else first):
        keep_rolled()
        low, high = min(low, centre - kept[centre, LEFT]), max(high, centre + kept[centre, RIGHT] + 1)
    return low, high


@inline
def _edges(bags: Bags, kept: Int32s, centre: int, low: int, running: Floats) -> tuple[Row, int]:
    """The rows of `running` at which the two halves of a centre's bag begin and end, and the bag's size."""
    at, left, right = centre - low, kept[centre, LEFT], kept[centre, RIGHT]
    if bags.cbow:
        return row(running, (at - left, at, at + 1, at + 1 + right)), int(left + right)
    return row(running, (at, at + 1, at, at)), int(left + right > 0)


@kernel
def gather(bags: Bags, kept: Int32s, first: int, chunk: BagWorkspace) -> int:
    """Fill the chunk from centre `first` on. Return the number of its pairs."""
    (inputs, outputs, dim, _), stop = bags.model, min(first + len(chunk.means), len(kept))
    low, high = _span(bags, kept, first, stop)
    for column in range(0, dim, LANES):
        keep_rolled()
        store(row(chunk.running, 0), column, 0.0)
    for at in range(low, high):
        so_far, word = row(chunk.running, (at - low, at - low + 1)), row(inputs, kept[at, WORD])
        for column in range(0, dim, LANES):
            keep_rolled()
            store(so_far[1], column, load(so_far[0], column) + load(word, column))

    widest = 0
    for centre in range(first, stop):
        edges, size = _edges(bags, kept, centre, low, chunk.running)
        means, part = (row(chunk.means, centre - first), row(chunk.before, centre - first)), 1 / max(size, 1)
        target = row(outputs, kept[centre, WORD])
        for column in range(0, dim, LANES):
            keep_rolled()
            prefetch_to_write(target, column)
            a, b, c, d = load(edges, column)
            store(means, column, ((b - a) + (d - c)) * part)
        widest = max(widest, window_size(kept, centre))

    # Centres vary fastest, so that the pairs which share a step's noise have different inputs.
    count = 0
    for number in range(1 if bags.cbow else widest):
        for centre in range(first, stop):
            keep_rolled()
            if number < window_size(kept, centre):
                chunk.pairs[count, 0] = centre - first
                chunk.pairs[count, 1] = kept[centre, WORD] if bags.cbow else neighbour(kept, centre, number)
                count += 1
    return count


@inline
def _row_rate(row_rates: Floats | None, word: int) -> np.float32:
    if row_rates is None:
        return np.float32(1)
    return np.float32(row_rates[word])


@kernel
def spread(bags: Bags, kept: Int32s, first: int, chunk: BagWorkspace) -> None:
    """Add each mean's change to the rows in its bag, through a difference array and its running sum."""
    (inputs, _, dim, row_rates), stop = bags.model, min(first + len(chunk.means), len(kept))
    low, high = _span(bags, kept, first, stop)
    for at in range(high - low + 1):
        for column in range(0, dim, LANES):
            keep_rolled()
            store(row(chunk.running, at), column, 0.0)
    for centre in range(first, stop):
        edges, _ = _edges(bags, kept, centre, low, chunk.running)
        after, before = row(chunk.means, centre - first), row(chunk.before, centre - first)
        coming = row(inputs, kept[min(high + centre - first, len(kept) - 1), WORD])
        for column in range(0, dim, LANES):
            keep_rolled()
            prefetch_to_write(coming, column)
            add_product(edges, column, load(after, column) - load(before, column), (1.0, -1.0, 1.0, -1.0))
    for at in range(low, high):
        change, later = row(chunk.running, (at - low, at - low + 1))
        word, factor = row(inputs, kept[at, WORD]), _row_rate(row_rates, kept[at, WORD])
        for column in range(0, dim, LANES):
            keep_rolled()
            add_product((later, word), column, load(change, column), (np.float32(1), factor))


@kernel
def train_bags(
    bags: Bags,
    kept: Int32s,
    centres: tuple[int, int],
    noise: Noise | None,
    links: Int32s | None,
    settings: Settings,
    chunk: BagWorkspace,
) -> tuple[float, int]:
    """Train against `noise`, or on the Huffman tree `links`. Return the loss of a sample, and its size."""
    (rate, key, loss_mask), loss, samples = settings, 0.0, 0
    model = Model(chunk.means, bags.model.outputs, bags.model.dim, None)
    for first in range(centres[0], centres[1], len(chunk.means)):
        pairs = chunk.pairs[: gather(bags, kept, first, chunk)]
        if noise is not None:
            own = Settings(rate, derived_key(key, first), loss_mask)
            part = train_pairs(model, pairs, noise, own, chunk.step)
            loss, samples = loss + part[0], samples + part[1]
        if links is not None:
            measured = random_bits(key, first) & np.uint64(loss_mask) == 0
            loss += train_paths(model, pairs, links, rate, measured, chunk.step)
            samples += len(pairs) * measured
        spread(bags, kept, first, chunk)
    return loss, samples
