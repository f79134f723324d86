"""Negative sampling on a list of pairs, and on the blocks of a round. `negative_step` has the arithmetic."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import address_of, row
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.board import Board, ClassRange, claim, is_cancelled, release
from wordvec_cli.kernels.train.draws import derived_key, draw_alias, even_bits, random_bits
from wordvec_cli.kernels.train.negative_step import (
    INPUTS,
    LISTED,
    NOISE,
    STEP_NOISE,
    STEP_PAIRS,
    TARGETS,
    TERMS,
    Step,
    Workspace,
    step_loss,
    train_step,
)

# Multiply-adds between two looks at whether the run was stopped: some hundredths of a second.
_WORK_PER_CHUNK = 1 << 28
_PREFETCHED_NUMBERS = 2_048


class Model(NamedTuple):
    inputs: Floats
    outputs: Floats
    dim: int  # rows are padded beyond it with zeros
    row_rates: Floats | None = None  # per input row, a factor on the learning rate


class Noise(NamedTuple):
    table: Int32s  # an alias table of the noise words
    weight: float


class Settings(NamedTuple):
    rate: float
    key: int  # of the random draws
    loss_mask: int  # one step in this many, plus one, reports its loss


class PairBlocks(NamedTuple):
    """A round's pairs. Block (p, q) has `pairs[starts[q, p]:starts[q, p + 1]]`, and the noise of class q."""

    pairs: Int32s
    starts: Int64s
    tables: Int32s  # per output class, as in `Noise`
    noise_weights: Doubles
    rates: Doubles  # per phase
    key: int
    loss_mask: int


@inline
def _list_word(work: Workspace, at: int, matrix: Floats, word: int) -> None:
    work.words[np.uint64(at)], work.rows[np.uint64(at)] = word, address_of(row(matrix, np.uint32(word)))


@inline
def _list_pairs(model: Model, pairs: Int32s, first: int, stride: int, work: Workspace, at: int) -> int:
    """Put every `stride`th pair from `first` on in the workspace, and return how many there are."""
    size = 0
    while first < len(pairs):
        keep_rolled()
        source, target = pairs[np.uint64(first), 0], pairs[np.uint64(first), 1]
        _list_word(work, at + INPUTS + size, model.inputs, source)
        _list_word(work, at + TARGETS + size, model.outputs, target)
        first, size = first + stride, size + 1
    if size % 2:  # pairs are scored two at a time
        for last in at + INPUTS + size - 1, at + TARGETS + size - 1:
            work.rows[last + 1] = work.rows[last]
    return size


@inline
def train_pairs(
    model: Model, pairs: Int32s, noise: Noise, settings: Settings, work: Workspace
) -> tuple[float, int]:
    """Train on `pairs`. Return the loss of a sample of them, and its size.

    A step takes pairs that lie far apart, since neighbours often repeat a word, and would overshoot together.
    Each turn lists one step, and trains the one before it.
    """
    loss, sampled, steps, stride = 0.0, 0, len(work.in_use), -(-len(pairs) // STEP_PAIRS)
    step, first, number, is_sampled = Step(LISTED, 0, 0, 0, model.dim), 0, 0, False
    for turn in range(stride * steps + (stride > 0)):
        size = _list_pairs(model, pairs, min(first, stride - 1), stride, work, step.coming)
        for slot in range(STEP_NOISE):
            word = draw_alias(noise.table, even_bits(settings.key, turn * STEP_NOISE + slot))
            _list_word(work, step.coming + NOISE + slot, model.outputs, word)
        if step.size:
            train_step(step, settings.rate, noise.weight, model.row_rates, work)
            if step.number == 0:
                is_sampled = random_bits(settings.key, turn) & np.uint64(settings.loss_mask) == 0
                sampled += step.size * is_sampled
            if is_sampled:
                loss += step_loss(work)
        step = Step(step.coming, step.listed, size, number, model.dim)
        first, number = (first + 1, 0) if number == steps - 1 else (first, number + 1)
    return loss, sampled


@inline
def _prefetch_start(numbers: Int32s) -> None:
    """Prefetch the start of an array that is about to be read in an order that hardware cannot predict."""
    for at in range(0, min(numbers.size, _PREFETCHED_NUMBERS), LANES):
        keep_rolled()
        prefetch(numbers, at)


@kernel
def train_blocks(
    board: Board, own: ClassRange, model: Model, blocks: PairBlocks, work: Workspace, losses: Doubles
) -> int:
    """Train blocks from the board until it is FINISHED or BLOCKED."""
    last = own[0]
    chunk = STEP_PAIRS * (1 + _WORK_PER_CHUNK // (3 * TERMS * len(work.in_use) * model.dim))
    while True:
        block, last = claim(board, own, last)
        if block < 0:
            return block
        p, q = divmod(block, len(blocks.tables))
        pairs = blocks.pairs[blocks.starts[q, p] : blocks.starts[q, p + 1]]
        noise, key = Noise(blocks.tables[q], blocks.noise_weights[q]), derived_key(blocks.key, block)
        _prefetch_start(pairs)
        _prefetch_start(noise.table)
        for first in range(0, len(pairs), chunk):
            if is_cancelled(board, block):
                break
            settings = Settings(blocks.rates[p ^ q], derived_key(key, first), blocks.loss_mask)
            loss, sampled = train_pairs(model, pairs[first : first + chunk], noise, settings, work)
            losses[block, 0] += loss
            losses[block, 1] += sampled
        release(board, block)
