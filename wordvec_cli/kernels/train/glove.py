"""GloVe's step: AdaGrad on weight * (word . context + both biases - log count)^2 / 2.

A word's row is (vector, bias, 1) and a context's is (vector, 1, bias), so one dot product includes both
biases. The constant lanes and the padding have a rate of zero. The second half of each row holds
its AdaGrad sums.

A step takes up to eight cells of one word. It scores them together, moves each context, and moves the word
once, by the sum of their gradients.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, AnyArray, Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import (
    Lanes,
    Row,
    capped_exp,
    eight_dots,
    first_lane,
    fma,
    fold,
    load,
    rough_inverse_root,
    row,
    splat,
    store,
    total,
)
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.board import Board, ClassRange, claim, is_cancelled, release

STEP_CELLS = 8
# Rows of a thread's scratch, with a lane for each cell of the step.
SCRATCH_SHAPE = (3, LANES)
_LOG_COUNTS, _IN_USE, _WEIGHTED_ERRORS = range(3)
_CELLS_BETWEEN_STOPS = 4096


class Side(NamedTuple):
    """The words, or the contexts. The one at a place in a class has `matrix[rows[class, place]]`."""

    matrix: Floats
    rows: Int32s


class Hyperparameters(NamedTuple):
    rates: Floats  # of each lane: a row for words, and one for contexts
    log_x_max: float
    alpha: float


class Batch(NamedTuple):
    """Blocks that are in memory together. `blocks[i]` has `cells[starts[i]:starts[i + 1]]`."""

    blocks: Int64s
    starts: Int64s
    cells: AnyArray


@inline
def _begin_step(cells: AnyArray, first: int, scratch: Floats) -> int:
    """Put the step's counts in lanes, and return how many cells it has."""
    word, size = cells[np.uint64(first)]["word"], 0
    store(row(scratch, _IN_USE), 0, splat(0.0))
    while size < min(STEP_CELLS, len(cells) - first) and cells[np.uint64(first + size)]["word"] == word:
        scratch[_LOG_COUNTS, np.uint64(size)] = cells[np.uint64(first + size)]["log_count"]
        scratch[_IN_USE, np.uint64(size)] = 1
        size += 1
    return size


@inline
def _row_of(side: Side, places: AnyArray, at: int) -> Row:
    """The row of cell `at`, or of the last cell if there are fewer."""
    return row(side.matrix, side.rows[places[np.uint64(min(at, len(places) - 1))]])


@inline
def _four_rows(side: Side, places: AnyArray, at: int) -> Row:
    return (
        _row_of(side, places, at),
        _row_of(side, places, at + 1),
        _row_of(side, places, at + 2),
        _row_of(side, places, at + 3),
    )


@inline
def _adagrad(moved: Row, column: int, width: int, value: Lanes, step: Lanes) -> None:
    """Take an AdaGrad step. The sum includes this step, so no weight ever moves by much more than 1."""
    squares = fma(step, step, load(moved, width + column))
    store(moved, width + column, squares)
    store(moved, column, fma(step, rough_inverse_root(squares), value))


@inline
def _move_contexts(
    contexts: Row, factors: Floats, column: int, width: int, word: Lanes, sum_: Lanes
) -> Lanes:
    """Move four contexts along `word`, and add the word's gradient from them to `sum_`."""
    for at in range(4):
        factor, context = splat(factors[at]), load(contexts[at], column)
        _adagrad(contexts[at], column, width, context, factor * word)
        sum_ = fma(factor, context, sum_)
    return sum_


@inline
def _train_cells(
    words: Side, contexts: Side, hyper: Hyperparameters, cells: AnyArray, scratch: Floats
) -> float:
    """Train cells of one block, and return their loss. Each side's `rows` are those of one class."""
    word_rates, context_rates, width = row(hyper.rates, 0), row(hyper.rates, 1), hyper.rates.shape[1]
    word_places, context_places, factors = cells["word"], cells["context"], scratch[_WEIGHTED_ERRORS]
    first, losses = 0, splat(0.0)
    while first < len(cells):
        size = _begin_step(cells, first, scratch)
        word, next_word = _row_of(words, word_places, first), _row_of(words, word_places, first + size)
        low, high = (
            _four_rows(contexts, context_places, first),
            _four_rows(contexts, context_places, first + 4),
        )

        halves, log_counts = eight_dots(low + high, word, width), load(row(scratch, _LOG_COUNTS), 0)
        errors = log_counts - fold(halves, halves)
        weights = capped_exp((log_counts - hyper.log_x_max) * hyper.alpha) * load(row(scratch, _IN_USE), 0)
        store(row(scratch, _WEIGHTED_ERRORS), 0, weights * errors)
        losses = fma(weights * errors, errors, losses)

        for column in range(0, width, LANES):
            keep_rolled()
            prefetch(next_word, column)
            prefetch(next_word, width + column)
            value = load(word, column)
            along = value * load(context_rates, column)
            gradient = _move_contexts(low, factors, column, width, along, splat(0.0))
            if size > 4:
                gradient = _move_contexts(high, factors[4:], column, width, along, gradient)
            _adagrad(word, column, width, value, gradient * load(word_rates, column))
        first += size
    return float(first_lane(total(losses))) / 2


@kernel
def train_cell_blocks(
    board: Board,
    own: ClassRange,
    sides: tuple[Side, Side],
    hyper: Hyperparameters,
    batch: Batch,
    losses: Doubles,
    scratch: Floats,
) -> int:
    """Train blocks from the board until it is FINISHED or BLOCKED. The batch has the board's blocks."""
    last = own[0]
    while True:
        block, last = claim(board, own, last)
        if block < 0:
            return block
        at, (word_class, context_class) = board.places[block], divmod(block, len(sides[0].rows))
        words = Side(sides[0].matrix, sides[0].rows[word_class])
        contexts = Side(sides[1].matrix, sides[1].rows[context_class])
        cells = batch.cells[batch.starts[at] : batch.starts[at + 1]]
        for first in range(0, len(cells), _CELLS_BETWEEN_STOPS):
            if is_cancelled(board, block):
                break
            losses[block] += _train_cells(
                words, contexts, hyper, cells[first:][:_CELLS_BETWEEN_STOPS], scratch
            )
        release(board, block)
