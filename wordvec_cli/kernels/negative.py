"""Negative sampling: eight pairs a step, which share their noise words.

For input x, target t and noise words n, the loss is -log s(x.t) - w * sum(log s(-x.n)), where s is the
sigmoid. Its gradient on each score is (label - s(score)), times w for noise. A step takes every score
first and then moves every row, so the slow parts (sums across lanes, the sigmoid) overlap each other.

A *slot* is a column of the step: slot 0 holds each pair's own target, and slot k the k-th noise word.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Doubles, Floats, Int32s, Int64s, aligned_zeros
from wordvec_cli.kernels.board import claim, release
from wordvec_cli.kernels.draws import draw_alias, random_bits
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.lanes import (
    Lanes,
    Row,
    add_product,
    eight_dots,
    fma,
    fold,
    load,
    prefetch,
    row,
    sigmoid,
    softplus,
    splat,
    store,
)

STEP = 8
INPUT, TARGET = 0, 1


class Workspace(NamedTuple):
    """One thread's scratch."""

    noise: Int32s  # this step's noise words, then the next step's
    sums: Floats  # per slot: each pair's score, in two parts
    gains: Floats  # per slot and pair: the rate, and then the rate times the gradient


def new_workspace(negative: int) -> Workspace:
    slots = (negative + 2) // 2 * 2  # sixteen lanes hold two slots
    return Workspace(
        aligned_zeros((2, negative), np.int32), aligned_zeros((slots, LANES)), aligned_zeros((slots, STEP))
    )


@inline
def _four_words(pairs: Int32s, first: int, last: int, side: int) -> tuple[int, int, int, int]:
    """One side of four pairs. Past the end the last pair repeats, and gets a rate of zero."""
    return (
        pairs[np.uint64(min(first, last)), side],
        pairs[np.uint64(min(first + 1, last)), side],
        pairs[np.uint64(min(first + 2, last)), side],
        pairs[np.uint64(min(first + 3, last)), side],
    )


@inline
def _four_gains(gains: Floats, slot: int, first: int) -> Lanes:
    own = row(gains, slot)
    return splat((own[first], own[first + 1], own[first + 2], own[first + 3]))


@inline
def _move_four(
    sources: Row, targets: Row, coming: Row, outputs: Floats, noise: Int32s, gains: Floats, first: int
) -> None:
    """Apply the gains of four pairs to their rows and the noise rows, and prefetch the `coming` rows."""
    pull = _four_gains(gains, 0, first)
    for column in range(0, outputs.shape[1], LANES):
        prefetch(coming, column)
        x = load(sources, column)
        change = fma(pull, load(targets, column), 0.0)
        for k in range(len(noise)):
            noise_row, push = row(outputs, noise[k]), _four_gains(gains, k + 1, first)
            n = load(noise_row, column)
            change = fma(push, n, change)
            n = fma(push[1], x[1], fma(push[0], x[0], n))
            store(noise_row, column, fma(push[3], x[3], fma(push[2], x[2], n)))
        add_product(targets, column, pull, x)
        add_product(sources, column, change, 1.0)


@inline
def _step_loss(work: Workspace, rate: float) -> float:
    loss = 0.0
    for slot in range(work.noise.shape[1] + 1):
        for pair in range(STEP):
            score = work.sums[slot, 2 * pair] + work.sums[slot, 2 * pair + 1]
            loss += softplus(score if slot else -score) * work.gains[slot, pair] / rate
    return loss


@inline
def train_pairs(
    inputs: Floats,
    outputs: Floats,
    pairs: Int32s,
    table: Int32s,
    noise_weight: float,
    rate: float,
    key: np.uint64,
    loss_mask: int,
    work: Workspace,
) -> tuple[float, int]:
    """Train on `pairs` in order. Return the loss of a sample (one step in `loss_mask` + 1), and its size."""
    sums, gains = work.sums, work.gains
    noise, next_noise = work.noise[0], work.noise[1]
    negative, width, last = len(noise), inputs.shape[1], len(pairs) - 1
    loss, sampled = 0.0, 0
    for k in range(negative):
        next_noise[k] = draw_alias(table, random_bits(key, k))

    for first in range(0, len(pairs), STEP):
        for k in range(negative):
            noise[k] = next_noise[k]
            next_noise[k] = draw_alias(table, random_bits(key, (first // STEP + 1) * negative + k))
        low_words = _four_words(pairs, first, last, TARGET)
        high_words = _four_words(pairs, first + 4, last, TARGET)
        low, low_targets = row(inputs, _four_words(pairs, first, last, INPUT)), row(outputs, low_words)
        high, high_targets = row(inputs, _four_words(pairs, first + 4, last, INPUT)), row(outputs, high_words)

        size = min(STEP, len(pairs) - first)
        words = low_words + high_words
        store(row(sums, 0), 0, eight_dots(low + high, low_targets + high_targets, width))
        for pair in range(STEP):
            gains[0, pair] = rate if pair < size else 0.0
        for k in range(negative):
            for column in range(0, width, LANES):
                prefetch(row(outputs, next_noise[k]), column)
            store(row(sums, k + 1), 0, eight_dots(low + high, row(outputs, noise[k]), width))
            for pair in range(STEP):
                gains[k + 1, pair] = rate * noise_weight if (pair < size) & (words[pair] != noise[k]) else 0.0
        if random_bits(key, -1 - first) & np.uint64(loss_mask) == 0:
            loss, sampled = loss + _step_loss(work, rate), sampled + size

        labels = fold(0.5, 0.0)
        for slot in range(0, negative + 1, 2):
            scores = fold(load(row(sums, slot), 0), load(row(sums, slot + 1), 0))
            store(row(gains, slot), 0, (labels - sigmoid(scores)) * load(row(gains, slot), 0))
            labels = splat(0.0)

        for half in range(2):
            ahead = first + STEP + 4 * half
            coming = row(inputs, _four_words(pairs, ahead, last, INPUT)) + row(
                outputs, _four_words(pairs, ahead, last, TARGET)
            )
            sources, targets = (high, high_targets) if half else (low, low_targets)
            _move_four(sources, targets, coming, outputs, noise, gains, 4 * half)
    return loss, sampled


@kernel
def train_blocks(
    board: Int64s,
    blocks: Int64s,
    inputs: Floats,
    outputs: Floats,
    pairs: Int32s,
    starts: Int64s,
    tables: Int32s,
    noise_weights: Doubles,
    rates: Doubles,
    key: int,
    loss_mask: int,
    losses: Doubles,
    work: Workspace,
) -> int:
    """Train blocks from the board until it is FINISHED or BLOCKED. Noise comes from the output class."""
    classes = len(tables)
    while True:
        ticket = claim(board, blocks)
        if ticket < 0:
            return ticket
        block = blocks[ticket]
        output_class = block % classes
        losses[block, 0], losses[block, 1] = train_pairs(
            inputs,
            outputs,
            pairs[starts[block] : starts[block + 1]],
            tables[output_class],
            noise_weights[output_class],
            rates[(block // classes) ^ output_class],
            random_bits(key, block),
            loss_mask,
            work,
        )
        release(board, block)
