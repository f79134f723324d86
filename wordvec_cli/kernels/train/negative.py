"""Negative sampling. A step takes eight pairs, which share five noise words.

For input x, target t and noise words n, the loss is -log s(x.t) - w * sum(log s(-x.n)), where s is the
sigmoid. A row moves by rate * weight * (label - s(score)) times the other row of each of its scores. More
than five noise words take more steps on the same pairs, each with its share of the target's term.

Both loops over columns take two pairs at a time, which is what sixteen registers hold.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Doubles, Floats, Int32s, Int64s, UInt32s, aligned_zeros
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import (
    REGISTER,
    Lanes,
    Row,
    add_product,
    clamp,
    differ,
    first_lane,
    fma,
    load,
    load_register,
    magnitude,
    multiply,
    row,
    sigmoid,
    sixteen_totals,
    softplus,
    splat,
    splat_register,
    store,
    total,
)
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch_to_write
from wordvec_cli.kernels.train.board import Claimant, claim, is_called_off, release
from wordvec_cli.kernels.train.draws import derived_key, draw_alias, random_bits

STEP_PAIRS, STEP_NOISE = 8, 5
# A step's terms lie slot by slot: each pair with its own target, then each with the first noise word, ...
_TERMS = (1 + STEP_NOISE) * STEP_PAIRS
# A gain moves a score by itself times a squared norm, so long rows overshoot, and then grow longer still.
# Large scores are their sign. A step is scaled down until sum |gain| * (1 + RMS score) is within this.
MOST_STRAIN = 3.0
# A step's words: its inputs, its targets, one that matches no word, and its noise.
_INPUTS, _TARGETS, _SLOTS, _WORDS = 0, STEP_PAIRS, 2 * STEP_PAIRS, 3 * STEP_PAIRS
# Multiply-adds between two looks at whether the run was stopped: some hundredths of a second.
_WORK_PER_STRETCH = 1 << 28


class Model(NamedTuple):
    inputs: Floats
    outputs: Floats
    dim: int  # rows are padded beyond it with zeros
    mobility: Floats | None = None  # per input row, a factor on its moves


class Noise(NamedTuple):
    table: Int32s  # an alias table of the noise words
    weight: float


class Pace(NamedTuple):
    rate: float
    key: int  # of the random draws
    loss_mask: int  # one step in this many, plus one, reports its loss


class PairBlocks(NamedTuple):
    """A round's work. Block (p, q) has `pairs[starts[q, p]:starts[q, p + 1]]`, and the noise of class q."""

    pairs: Int32s
    starts: Int64s
    tables: Int32s  # per output class, as in `Noise`
    noise_weights: Doubles
    rates: Doubles  # per phase
    key: int
    loss_mask: int


class Workspace(NamedTuple):
    """One thread's scratch. Most of it has an entry for each term of a step."""

    shares: Floats  # per step on the same pairs: 1 for noise in use, and the targets' share
    labels: Floats
    places: Floats  # the term's pair
    sums: Floats  # its score, in sixteen parts
    scores: Floats
    weights: Floats
    gains: Floats
    words: UInt32s
    next_words: UInt32s


def new_workspace(negative: int) -> Workspace:
    steps, (slots, places) = -(-negative // STEP_NOISE), np.divmod(np.arange(_TERMS), STEP_PAIRS)
    in_use = np.arange(steps)[:, None] * STEP_NOISE + slots <= negative
    words, next_words = both = aligned_zeros(
        (2, 2 * _WORDS), np.uint32
    )  # on lines that no other thread writes
    both.fill(2**32 - 1)
    return Workspace(
        shares=np.where(slots, in_use, 1 / steps).astype(np.float32),
        labels=(slots == 0).astype(np.float32),
        places=places.astype(np.float32),
        sums=aligned_zeros((_TERMS * LANES,)),
        scores=aligned_zeros((_TERMS,)),
        weights=aligned_zeros((_TERMS,)),
        gains=aligned_zeros((_TERMS,)),
        words=words,
        next_words=next_words,
    )


@inline
def _two(words: UInt32s, at: int) -> tuple[np.uint32, np.uint32]:
    return words[np.uint64(at)], words[np.uint64(at + 1)]


@inline
def _score_two(inputs: Row, targets: Row, noise: Row, coming: Row, dim: int, sums: Row) -> None:
    """Lane i sums columns i, i + 16, ... whatever a register's width, so every processor rounds alike."""
    for lane in range(0, LANES, REGISTER):
        own = a = b = c = d = e = splat_register((0.0, 0.0))
        for column in range(lane, dim, LANES):
            keep_rolled()
            if lane == 0:
                prefetch_to_write(coming, column)
            x = load_register(inputs, column)
            own = fma(x, load_register(targets, column), own)
            a = fma(x, load_register(noise[0], column), a)
            b = fma(x, load_register(noise[1], column), b)
            c = fma(x, load_register(noise[2], column), c)
            d = fma(x, load_register(noise[3], column), d)
            e = fma(x, load_register(noise[4], column), e)
        for slot in range(1 + STEP_NOISE):
            at = slot * STEP_PAIRS * LANES + lane
            store(sums, (at, at + LANES), (own, a, b, c, d, e)[slot])


@inline
def _set_gains(work: Workspace, shares: Row, size: int, rate: float, noise_weight: float) -> None:
    """Sixteen terms at a time. Noise that is the pair's target, and a pair past the end, weigh nothing."""
    is_live = clamp(np.float32(size) - load(row(work.places, 0), 0), 0.0, 1.0)
    spent = squares = splat(0.0)
    for term in range(0, _TERMS, LANES):
        slot, label = _SLOTS + term // STEP_PAIRS, load(row(work.labels, 0), term)
        weight = load(shares, term) * fma(1.0 - label, noise_weight, label) * is_live
        weight = weight * differ(work.words[_TARGETS:], work.words[slot], work.words[slot + 1])
        score = sixteen_totals(row(work.sums, term * LANES))
        gain = rate * weight * (label - sigmoid(score))
        store((row(work.scores, 0), row(work.weights, 0), row(work.gains, 0)), term, (score, weight, gain))
        spent, squares = spent + magnitude(gain), fma(weight * score, score, squares)
    strain = first_lane(total(spent)) * (1 + np.sqrt(first_lane(total(squares)) / _TERMS))
    if strain > MOST_STRAIN:
        for term in range(0, _TERMS, LANES):
            store(row(work.gains, 0), term, load(row(work.gains, 0), term) * (MOST_STRAIN / strain))


@inline
def _gains_of_two(gains: Row, slot: int) -> Lanes:
    return splat_register((gains[slot * STEP_PAIRS], gains[slot * STEP_PAIRS + 1]))


@inline
def _push(noise: Row, column: int, gains: Lanes, x: Lanes, changes: Lanes) -> Lanes:
    n = load_register(noise, column)
    changes = fma(gains, n, changes)
    store(noise, column, fma(gains[1], x[1], fma(gains[0], x[0], n)))
    return changes


@inline
def _move_two(
    inputs: Row, targets: Row, noise: Row, coming: Row, dim: int, gains: Row, mobility: Lanes
) -> None:
    own, a, b = _gains_of_two(gains, 0), _gains_of_two(gains, 1), _gains_of_two(gains, 2)
    c, d, e = _gains_of_two(gains, 3), _gains_of_two(gains, 4), _gains_of_two(gains, 5)
    for column in range(0, dim, REGISTER):
        keep_rolled()
        prefetch_to_write(coming, column)
        x = load_register(inputs, column)
        changes = multiply(own, load_register(targets, column))
        add_product(targets, column, own, x)
        changes = _push(noise[0], column, a, x, changes)
        changes = _push(noise[1], column, b, x, changes)
        changes = _push(noise[2], column, c, x, changes)
        changes = _push(noise[3], column, d, x, changes)
        changes = _push(noise[4], column, e, x, changes)
        add_product(inputs, column, changes, mobility)


@inline
def mobility_of(mobility: Floats | None, word: int) -> np.float32:
    if mobility is None:
        return np.float32(1)
    return np.float32(mobility[word])


@inline
def _step(model: Model, size: int, shares: Row, rate: float, noise_weight: float, work: Workspace) -> None:
    """Train the first `size` pairs of `work.words`, and fetch the rows of the next step meanwhile."""
    (inputs, outputs, dim, mobility), words, next_words = model, work.words, work.next_words
    noise = row(outputs, _two(words, _SLOTS + 1) + _two(words, _SLOTS + 3) + (words[_SLOTS + 5],))
    for pair in range(0, size, 2):
        keep_rolled()
        x, t = row(inputs, _two(words, _INPUTS + pair)), row(outputs, _two(words, _TARGETS + pair))
        coming = row(inputs, _two(next_words, _INPUTS + pair)) + (
            row(outputs, next_words[np.uint64(_SLOTS + 1 + pair // 2)]),
        )
        _score_two(x, t, noise, coming, dim, row(work.sums, pair * LANES))
    for column in range(0, dim, LANES):
        keep_rolled()
        prefetch_to_write(row(outputs, next_words[_SLOTS + STEP_NOISE]), column)
    _set_gains(work, shares, size, rate, noise_weight)
    for pair in range(0, size, 2):
        keep_rolled()
        x, t = row(inputs, _two(words, _INPUTS + pair)), row(outputs, _two(words, _TARGETS + pair))
        coming = row(outputs, _two(next_words, _TARGETS + pair))
        factors = (
            mobility_of(mobility, words[_INPUTS + pair]),
            mobility_of(mobility, words[_INPUTS + pair + 1]),
        )
        _move_two(x, t, noise, coming, dim, row(work.gains, pair), factors)


@inline
def _queue_step(
    pairs: Int32s, first: int, stride: int, noise: Noise, key: int, draw: int, work: Workspace
) -> None:
    """Move the next step's words up, and list the following one's. Past the end, the last pair stands in."""
    for at in range(_WORDS):
        work.words[at] = work.next_words[at]
    for place in range(STEP_PAIRS):
        pair = np.uint64(min(first + place * stride, len(pairs) - 1))
        work.next_words[_INPUTS + place], work.next_words[_TARGETS + place] = pairs[pair, 0], pairs[pair, 1]
    for slot in range(STEP_NOISE):
        work.next_words[_SLOTS + 1 + slot] = draw_alias(noise.table, random_bits(key, draw + slot))


@inline
def _step_loss(work: Workspace) -> float:
    loss = 0.0
    for term in range(_TERMS):
        keep_rolled()
        if work.weights[term]:
            loss += work.weights[term] * softplus((1 - 2 * work.labels[term]) * work.scores[term])
    return loss


@inline
def train_pairs(model: Model, pairs: Int32s, noise: Noise, pace: Pace, work: Workspace) -> tuple[float, int]:
    """Train on `pairs`. Return the loss of a sample of them, and its size.

    A step takes pairs that lie far apart, since neighbours often repeat a word, and would overshoot together.
    """
    loss, sampled, draw, steps, stride = 0.0, 0, 0, len(work.shares), -(-len(pairs) // STEP_PAIRS)
    if len(pairs):
        _queue_step(pairs, 0, stride, noise, pace.key, draw, work)
    for first in range(stride):
        size = STEP_PAIRS
        while first + (size - 1) * stride >= len(pairs):
            size -= 1
        is_sampled = random_bits(pace.key, -1 - first) & np.uint64(pace.loss_mask) == 0
        for step in range(steps):
            draw += STEP_NOISE
            _queue_step(pairs, first + (step == steps - 1), stride, noise, pace.key, draw, work)
            _step(model, size, row(work.shares, step), pace.rate, noise.weight, work)
            if is_sampled:
                loss += _step_loss(work)
        sampled += size * is_sampled
    return loss, sampled


@kernel
def train_blocks(
    claimant: Claimant, model: Model, blocks: PairBlocks, work: Workspace, losses: Doubles
) -> int:
    """Train blocks from the board until it is FINISHED or BLOCKED."""
    last = claimant.own[0]
    stretch = STEP_PAIRS * (1 + _WORK_PER_STRETCH // (3 * _TERMS * len(work.shares) * model.dim))
    while True:
        block, last = claim(claimant.board, claimant.own, last)
        if block < 0:
            return block
        p, q = divmod(block, len(blocks.tables))
        pairs = blocks.pairs[blocks.starts[q, p] : blocks.starts[q, p + 1]]
        noise, key = Noise(blocks.tables[q], blocks.noise_weights[q]), derived_key(blocks.key, block)
        for first in range(0, len(pairs), stretch):
            if is_called_off(claimant.board, block):
                break
            pace = Pace(blocks.rates[p ^ q], derived_key(key, first), blocks.loss_mask)
            loss, sampled = train_pairs(model, pairs[first : first + stretch], noise, pace, work)
            losses[block, 0] += loss
            losses[block, 1] += sampled
        release(claimant.board, block)
