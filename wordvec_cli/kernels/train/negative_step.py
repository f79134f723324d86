"""One step of negative sampling: eight pairs, which share five noise words.

For input x, target t and noise words n, the loss is -log s(x.t) - w * sum(log s(-x.n)), where s is the
sigmoid. Each term has a gradient g = rate * weight * (label - s(score)), and each of its two rows moves by g
times the other. More than five noise words take more steps on the same pairs, without their targets.

Loads and stores bound the speed, not arithmetic, so each loop keeps as much as it can in registers.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Floats, Int32s, Int64s, aligned_zeros
from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.simd.lanes import (
    REGISTER,
    Lanes,
    Row,
    add_change,
    clamp,
    differ,
    first_lane,
    fma,
    fma_in_place,
    load,
    load_register,
    magnitude,
    multiply,
    row,
    row_at,
    sigmoid,
    sixteen_totals,
    softplus,
    splat_register,
    store,
    total,
    update_both,
)
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch_to_write

STEP_PAIRS, STEP_NOISE = 8, 5
# A step's terms lie slot by slot: each pair with its own target, then each with the first noise word, ...
TERMS = (1 + STEP_NOISE) * STEP_PAIRS
_ALL_TERMS = tuple(range(0, TERMS, LANES))
# Gradient clipping. An update moves a score by g times a squared norm, so long rows overshoot, and grow.
# Large scores are the sign of that, so a step is scaled until sum |g| * (1 + RMS score) is within this.
MAX_STEP_SIZE = 3.0
# Where a step lists its words and their rows.
INPUTS, TARGETS, NOISE, LISTED = 0, STEP_PAIRS, 2 * STEP_PAIRS, 3 * STEP_PAIRS
# The columns of the five noise rows that fit the registers: 20 of AVX-512's 32, and 10 of AVX2's 16.
_TILE = tuple(range(0, (4 if REGISTER == LANES else 2) * REGISTER, REGISTER))


class Workspace(NamedTuple):
    """One thread's scratch. Most of it has an entry for each term of a step."""

    in_use: Floats  # 1 or 0, for each step on the same pairs
    labels: Floats
    places: Floats  # the term's pair
    sums: Floats  # its score, in sixteen parts
    scores: Floats
    weights: Floats
    gradients: Floats
    words: Int32s  # of two steps
    rows: Int64s  # their addresses


class Step(NamedTuple):
    listed: int  # where its words begin in the workspace
    coming: int  # the same for the next step, whose rows are fetched meanwhile
    size: int  # pairs
    number: int  # among the steps on these pairs
    dim: int


def new_workspace(negative: int) -> Workspace:
    slots, places = np.divmod(np.arange(TERMS), STEP_PAIRS)
    drawn = np.arange(0, negative, STEP_NOISE)[:, None]
    return Workspace(
        in_use=np.where(slots, drawn + slots <= negative, drawn == 0).astype(np.float32),
        labels=(slots == 0).astype(np.float32),
        places=places.astype(np.float32),
        sums=aligned_zeros((TERMS * LANES,)),
        scores=aligned_zeros((TERMS,)),
        weights=aligned_zeros((TERMS,)),
        gradients=aligned_zeros((TERMS,)),
        words=aligned_zeros((2 * LISTED,), np.int32),
        rows=aligned_zeros((2 * LISTED,), np.int64),
    )


@inline
def _row(rows: Int64s, at: int, column: int) -> Row:
    return row_at(rows[np.uint64(at)], column)


@inline
def _two_rows(rows: Int64s, at: int) -> Row:
    return _row(rows, at, 0), _row(rows, at + 1, 0)


@inline
def _noise_rows(rows: Int64s, listed: int, column: int) -> Row:
    noise = rows[np.uint64(listed + NOISE) :]
    return row_at((noise[0], noise[1], noise[2], noise[3], noise[4]), column)


@inline
def _score(step: Step, has_targets: bool, rows: Int64s, sums: Floats) -> None:
    """Put each term's dot product in `sums`, in sixteen parts, which round alike on every processor."""
    noise = _noise_rows(rows, step.listed, 0)
    for pair in range(0, step.size, 2):
        keep_rolled()
        inputs, targets = _two_rows(rows, step.listed + pair), _two_rows(rows, step.listed + TARGETS + pair)
        coming = _two_rows(rows, step.coming + pair) + (_row(rows, step.coming + NOISE + pair // 2, 0),)
        for lane in range(0, LANES, REGISTER):
            own = a = b = c = d = e = splat_register((0.0, 0.0))
            column = lane
            while column < step.dim:
                keep_rolled()
                if lane == 0:  # spread over both passes, where there are two
                    prefetch_to_write(coming[0], column)
                if lane == LANES - REGISTER:
                    prefetch_to_write(coming[1:], column - lane)
                x = load_register(inputs, column)
                if has_targets:
                    own = fma(x, load_register(targets, column), own)
                a = fma(x, load_register(noise[0], column), a)
                b = fma(x, load_register(noise[1], column), b)
                c = fma(x, load_register(noise[2], column), c)
                d = fma(x, load_register(noise[3], column), d)
                e = fma(x, load_register(noise[4], column), e)
                column += LANES
            for slot in range(1 + STEP_NOISE):
                at = slot * STEP_PAIRS * LANES + lane
                store(row(sums, pair * LANES), (at, at + LANES), (own, a, b, c, d, e)[slot])
    for column in range(0, step.dim, LANES):
        keep_rolled()
        prefetch_to_write(_row(rows, step.coming + NOISE + STEP_NOISE - 1, 0), column)


@inline
def _set_gradients(step: Step, rate: float, noise_weight: float, work: Workspace) -> None:
    """Turn the dot products into clipped gradients. A noise word that is the pair's target gets zero."""
    for term in range(0, TERMS, LANES):
        store(row(work.scores, 0), term, sixteen_totals(row(work.sums, term * LANES)))
    targets = work.words[np.uint64(step.listed + TARGETS) :]
    noise = work.words[np.uint64(step.listed + NOISE) :]
    scores, labels = load(row(work.scores, 0), _ALL_TERMS), load(row(work.labels, 0), _ALL_TERMS)
    is_live = clamp(np.float32(step.size) - load(row(work.places, 0), 0), 0.0, 1.0)
    weights = multiply(
        multiply(load(row(work.in_use, step.number), _ALL_TERMS), is_live),
        (
            differ(targets, -1, noise[0]) * fma(1.0 - labels[0], noise_weight, labels[0]),
            differ(targets, noise[1], noise[2]) * noise_weight,
            differ(targets, noise[3], noise[4]) * noise_weight,
        ),
    )
    gradients = multiply(multiply(weights, rate), fma(sigmoid(scores), -1.0, labels))
    store(row(work.weights, 0), _ALL_TERMS, weights)
    store(row(work.gradients, 0), _ALL_TERMS, gradients)
    squares = _sum(multiply(multiply(weights, scores), scores))
    step_size = _sum(magnitude(gradients)) * (1 + np.sqrt(squares * (1 / TERMS)))
    if step_size > MAX_STEP_SIZE:
        store(row(work.gradients, 0), _ALL_TERMS, multiply(gradients, MAX_STEP_SIZE / step_size))


@inline
def _sum(terms: Lanes) -> float:
    return float(first_lane(total(terms[0] + terms[1] + terms[2])))


@inline
def _at_row_rate(row_rates: Floats | None, word: int, before: Lanes, after: Lanes) -> Lanes:
    if row_rates is None:
        return after
    return fma(fma(before, -1.0, after), row_rates[word], before)


@inline
def _move_term(gradient: float, x: Lanes, moved_x: Lanes, other: Lanes) -> tuple[Lanes, Lanes]:
    return fma_in_place(gradient, other, moved_x), fma_in_place(gradient, x, other)


@inline
def _move_tile(
    step: Step, has_targets: bool, row_rates: Floats | None, work: Workspace, first: int, tile: Row
) -> None:
    """Update columns `first + tile` of all the step's rows, keeping those of the noise rows in registers."""
    rows, noise = work.rows, _noise_rows(work.rows, step.listed, first)
    a, b, c = load_register(noise[0], tile), load_register(noise[1], tile), load_register(noise[2], tile)
    d, e = load_register(noise[3], tile), load_register(noise[4], tile)
    before = a, b, c, d, e
    for pair in range(step.size):
        keep_rolled()
        source, gradients = _row(rows, step.listed + pair, first), row(work.gradients, pair)
        x = moved = load_register(source, tile)
        for column in range(0, len(tile) * REGISTER, LANES):
            prefetch_to_write(_row(rows, step.coming + TARGETS + pair, first), column)
        if has_targets:
            target = _row(rows, step.listed + TARGETS + pair, first)
            moved = update_both(target, tile, gradients[0], x)
        moved, a = _move_term(gradients[STEP_PAIRS], x, moved, a)
        moved, b = _move_term(gradients[2 * STEP_PAIRS], x, moved, b)
        moved, c = _move_term(gradients[3 * STEP_PAIRS], x, moved, c)
        moved, d = _move_term(gradients[4 * STEP_PAIRS], x, moved, d)
        moved, e = _move_term(gradients[5 * STEP_PAIRS], x, moved, e)
        store(source, tile, _at_row_rate(row_rates, work.words[np.uint64(step.listed + pair)], x, moved))
    for slot in range(STEP_NOISE):  # a noise word may also be a target, or be drawn twice
        add_change(noise[slot], tile, before[slot], (a, b, c, d, e)[slot])


@inline
def _move(step: Step, has_targets: bool, row_rates: Floats | None, work: Workspace) -> None:
    first = 0
    while first + _TILE[-1] < step.dim:
        keep_rolled()
        _move_tile(step, has_targets, row_rates, work, first, _TILE)
        first += len(_TILE) * REGISTER
    if REGISTER == LANES and first + 2 * REGISTER < step.dim:
        _move_tile(step, has_targets, row_rates, work, first, (0, REGISTER, 2 * REGISTER))
        return
    while first < step.dim:
        keep_rolled()
        _move_tile(step, has_targets, row_rates, work, first, (0,))
        first += REGISTER


@inline
def train_step(
    step: Step, rate: float, noise_weight: float, row_rates: Floats | None, work: Workspace
) -> None:
    """Score and update a step's rows. The two branches compile apart, so no loop tests `has_targets`."""
    if step.number == 0:
        _score(step, True, work.rows, work.sums)
        _set_gradients(step, rate, noise_weight, work)
        _move(step, True, row_rates, work)
    else:
        _score(step, False, work.rows, work.sums)
        _set_gradients(step, rate, noise_weight, work)
        _move(step, False, row_rates, work)


@inline
def step_loss(work: Workspace) -> float:
    loss = 0.0
    for term in range(TERMS):
        keep_rolled()
        if work.weights[term]:
            loss += work.weights[term] * softplus((1 - 2 * work.labels[term]) * work.scores[term])
    return loss
