"""Negative sampling: eight pairs a step, which share their noise words.

For input x, target t and noise words n, the loss is -log s(x.t) - w * sum(log s(-x.n)), where s is the
sigmoid. Its gradient on each score is (label - s(score)), times w for noise. A step takes every score
first and then moves every row, so the slow parts (sums across lanes, the sigmoid) overlap each other.

A *slot* is a column of the step: slot 0 holds each pair's own target, and slot k the k-th noise word.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Doubles, Floats, Int32s, Int64s, aligned_zeros
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import (
    Lanes,
    Row,
    add_product,
    clamp,
    eight_dots,
    fma,
    fold,
    load,
    replace_matches,
    row,
    sigmoid,
    softplus,
    splat,
    store,
)
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.board import Claimant, claim, release
from wordvec_cli.kernels.train.draws import derived_key, draw_alias, random_bits

STEP = 8
INPUT, TARGET = 0, 1
# The score that stands for a noise word equal to the target. It leaves no gradient and no loss.
_DROPPED = -1e30


class Workspace(NamedTuple):
    """One thread's scratch."""

    noise: Int32s  # this step's noise words, then the next step's
    tail: Int32s  # a last step of fewer than eight pairs, filled up with repeats
    scores: Floats  # per slot: each pair's score, in two parts
    gains: Floats  # per slot and pair: the rate times the gradient
    places: Floats  # 0 to 7, twice: the pair that each lane of two slots belongs to


class Model(NamedTuple):
    inputs: Floats
    outputs: Floats


class Noise(NamedTuple):
    table: Int32s  # an alias table of the noise words
    weight: float


class Pace(NamedTuple):
    rate: float
    key: int  # of the random draws
    loss_mask: int  # one step in this many, plus one, reports its loss


class PairBlocks(NamedTuple):
    """A round's work. Block b has `pairs[starts[b]:starts[b + 1]]`, and the noise of its output class."""

    pairs: Int32s
    starts: Int64s
    tables: Int32s  # per output class, as in `Noise`
    noise_weights: Doubles
    rates: Doubles  # per phase
    key: int
    loss_mask: int


def new_workspace(negative: int) -> Workspace:
    slots = (negative + 2) // 2 * 2  # sixteen lanes hold two slots
    return Workspace(
        aligned_zeros((2, negative), np.int32),
        aligned_zeros((STEP, 2), np.int32),
        aligned_zeros((slots, LANES)),
        aligned_zeros((1, slots * STEP)),
        np.tile(np.arange(STEP, dtype=np.float32), (1, 2)),
    )


@inline
def _rows(matrix: Floats, step: Int32s, side: int) -> Row:
    words = step[:, side]
    return row(matrix, (words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]))


@inline
def _slot_gains(gains: Row, slot: int) -> Lanes:
    at = slot * STEP
    low = (gains[at], gains[at + 1], gains[at + 2], gains[at + 3])
    return splat(low + (gains[at + 4], gains[at + 5], gains[at + 6], gains[at + 7]))  # noqa: RUF005


@inline
def _set_gains(work: Workspace, size: int, rate: float, noise_weight: float) -> None:
    """From scores to gains. Repeats that fill up a short step get none."""
    live_rate = clamp(np.float32(size) - load(row(work.places, 0), 0), 0.0, 1.0) * rate
    labels, weights = fold(0.5, 0.0), fold(0.5, noise_weight / 2)  # slot 0 in the low half, noise in the high
    for slot in range(0, len(work.scores), 2):
        keep_rolled()
        scores = fold(load(row(work.scores, slot), 0), load(row(work.scores, slot + 1), 0))
        store(row(work.gains, 0), slot * STEP, (labels - sigmoid(scores)) * (weights * live_rate))
        labels, weights = splat(0.0), splat(noise_weight)


@inline
def _move_rows(sources: Row, targets: Row, coming: Row, outputs: Floats, work: Workspace) -> None:
    """Apply the gains to every row. Fetches for the next step are spread over this long loop."""
    noise, next_noise, gains = work.noise[0], work.noise[1], row(work.gains, 0)
    pull = _slot_gains(gains, 0)
    for column in range(0, outputs.shape[1], LANES):
        prefetch(coming, column)
        x = load(sources, column)
        change = fma(pull, load(targets, column), 0.0)
        add_product(targets, column, pull, x)
        for k in range(len(noise)):
            keep_rolled()
            prefetch(row(outputs, next_noise[k]), column)
            noise_row, push = row(outputs, noise[k]), _slot_gains(gains, k + 1)
            n = load(noise_row, column)
            change = fma(push, n, change)
            n = fma(push[3], x[3], fma(push[2], x[2], fma(push[1], x[1], fma(push[0], x[0], n))))
            n = fma(push[7], x[7], fma(push[6], x[6], fma(push[5], x[5], fma(push[4], x[4], n))))
            store(noise_row, column, n)
        add_product(sources, column, change, 1.0)


@inline
def _step_loss(work: Workspace, size: int, noise_weight: float) -> float:
    loss = 0.0
    for slot in range(work.noise.shape[1] + 1):
        for pair in range(size):
            keep_rolled()
            score = work.scores[slot, 2 * pair] + work.scores[slot, 2 * pair + 1]
            loss += softplus(score if slot else -score) * (noise_weight if slot else 1.0)
    return loss


@inline
def train_pairs(model: Model, pairs: Int32s, source: Noise, pace: Pace, work: Workspace) -> tuple[float, int]:
    """Train on `pairs` in order. Return the loss of a sample of them, and its size."""
    (inputs, outputs), (table, noise_weight), (rate, key, loss_mask) = model, source, pace
    noise, next_noise, width = work.noise[0], work.noise[1], inputs.shape[1]
    left_over = len(pairs) % STEP
    for place in range(STEP if left_over else 0):
        keep_rolled()
        for side in (INPUT, TARGET):
            work.tail[place, side] = pairs[len(pairs) - left_over + min(place, left_over - 1), side]

    loss, sampled, ahead = 0.0, 0, pairs if len(pairs) >= STEP else work.tail
    for first in range(-STEP, len(pairs), STEP):  # noise is drawn a step ahead, to be fetched in time
        for k in range(len(noise)):
            keep_rolled()
            noise[k] = next_noise[k]
            next_noise[k] = draw_alias(table, random_bits(key, (first + STEP) // STEP * len(noise) + k))
        if first < 0:
            continue
        step, size = ahead, min(STEP, len(pairs) - first)
        ahead = pairs[first + STEP :] if first + 2 * STEP <= len(pairs) else work.tail
        sources, targets = _rows(inputs, step, INPUT), _rows(outputs, step, TARGET)
        store(row(work.scores, 0), 0, eight_dots(sources, targets, width))
        for k in range(len(noise)):
            keep_rolled()
            scores = eight_dots(sources, row(outputs, noise[k]), width)
            store(row(work.scores, k + 1), 0, replace_matches(step, noise[k], _DROPPED, scores))
        _set_gains(work, size, rate, noise_weight)
        if random_bits(key, -1 - first) & np.uint64(loss_mask) == 0:
            loss, sampled = loss + _step_loss(work, size, noise_weight), sampled + size
        _move_rows(
            sources, targets, _rows(inputs, ahead, INPUT) + _rows(outputs, ahead, TARGET), outputs, work
        )
    return loss, sampled


@kernel
def train_blocks(
    claimant: Claimant, model: Model, blocks: PairBlocks, work: Workspace, losses: Doubles
) -> int:
    """Train blocks from the board until it is FINISHED or BLOCKED."""
    last = claimant.own[0]
    while True:
        block, last = claim(claimant.board, claimant.own, last)
        if block < 0:
            return block
        input_class, output_class = divmod(block, len(blocks.tables))
        pairs = blocks.pairs[blocks.starts[block] : blocks.starts[block + 1]]
        noise = Noise(blocks.tables[output_class], blocks.noise_weights[output_class])
        pace = Pace(
            blocks.rates[input_class ^ output_class], derived_key(blocks.key, block), blocks.loss_mask
        )
        losses[block, 0], losses[block, 1] = train_pairs(model, pairs, noise, pace, work)
        release(claimant.board, block)
