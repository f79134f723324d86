"""GloVe's step: AdaGrad on weight * (word . context + both biases - log count)^2 / 2.

A word's row is (vector, bias, 1) and a context's is (vector, 1, bias), so one dot product includes both
biases. Then come two AdaGrad sums: one for the whole vector, which adds up the mean square of each step,
and one for the bias.

A step takes up to eight cells of one word. It scores them together, moves each context, and moves the word
once, by the sum of their gradients. Each cell has two neighbouring lanes: for its context's vector and bias.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, AnyArray, Doubles, Floats, Int32s, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import (
    Lanes,
    Row,
    add_product,
    alternate,
    capped_exp,
    clamp,
    eight_totals,
    first_lane,
    fma,
    load,
    load_records,
    load_twos,
    rough_inverse_root,
    row,
    splat,
    store,
    store_twos,
    swap_neighbours,
    total,
)
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.board import Board, ClassRange, claim, is_cancelled, release

STEP_CELLS = 8
# Rows of a thread's scratch.
SCRATCH_ROWS = 3
_ERRORS, _CONTEXT_STEPS, _GRADIENT = range(SCRATCH_ROWS)
_CELLS_BETWEEN_STOPS = 4096


class Side(NamedTuple):
    """The words, or the contexts. The one at a place in a class has `matrix[rows[class, place]]`."""

    matrix: Floats
    rows: Int32s


class Hyperparameters(NamedTuple):
    masks: Floats  # rows of: ones over the vector; ones over the columns of a score; each lane's cell
    dim: int
    rate: float
    log_x_max: float
    alpha: float


class Batch(NamedTuple):
    """Blocks that are in memory together. `blocks[i]` has `cells[starts[i]:starts[i + 1]]`."""

    blocks: Int64s
    starts: Int64s
    cells: AnyArray


@inline
def _at(places: AnyArray, cell: int) -> np.uint16:
    """A cell's word or context. A short step is filled up with later cells or the last, at weight zero."""
    return np.uint16(places[np.uint64(min(cell, len(places) - 1))])


@inline
def _four_rows(side: Side, places: AnyArray, first: int) -> Row:
    a, b, c, d = _at(places, first), _at(places, first + 1), _at(places, first + 2), _at(places, first + 3)
    return row(side.matrix, (side.rows[a], side.rows[b], side.rows[c], side.rows[d]))


@inline
def _score(word: Row, contexts: Row, masks: Floats) -> tuple[Lanes, Lanes]:
    """Return each cell's score, and the squared length of the word's vector."""
    sums, squares = splat((0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)), splat(0.0)
    for column in range(0, masks.shape[1], LANES):
        keep_rolled()
        x, (in_vector, in_score) = load(word, column), load(row(masks, (0, 1)), column)
        sums, squares = fma(load(contexts, column), x * in_score, sums), fma(x * in_vector, x, squares)
    halves = eight_totals(sums)
    return halves + swap_neighbours(halves), total(squares)


@inline
def _move_four(
    contexts: Row, first: int, scratch: Floats, column: int, word: Lanes, gradient: Lanes
) -> Lanes:
    """Move four contexts along `word`, and add their part of the word's gradient to `gradient`."""
    errors, steps = row(scratch, (_ERRORS, _CONTEXT_STEPS))
    for at in range(4):
        context, lane = load(contexts[at], column), 2 * (first + at)
        store(contexts[at], column, fma(steps[lane], word, context))
        gradient = fma(errors[lane], context, gradient)
    return gradient


@inline
def _move(
    words: Row,
    contexts: Row,
    size: int,
    errors: Lanes,
    square: Lanes,
    hyper: Hyperparameters,
    scratch: Floats,
) -> None:
    """Take AdaGrad's steps for weighted `errors`. `words` are this step's, and the next one's to prefetch.

    A sum includes its own step before it divides it, so that no row ever moves far.
    """
    (word, coming), (masks, dim, rate, _, _) = words, hyper
    (steps, gradient), per_square = row(scratch, (_CONTEXT_STEPS, _GRADIENT)), rate * rate / dim
    sums = fma(errors * errors, alternate(square * per_square, 1.0), load_twos(contexts, dim + 2))
    context_steps = errors * alternate(rate, 1.0) * rough_inverse_root(sums)
    store((row(scratch, _ERRORS), steps), 0, (errors, context_steps))
    squares = splat(0.0)
    for column in range(0, masks.shape[1], LANES):
        keep_rolled()
        prefetch(coming, column)
        in_vector = load(row(masks, 0), column)
        x = load(word, column) * in_vector
        part = _move_four(contexts[:4], 0, scratch, column, x, splat(0.0))
        if size > 4:
            part = _move_four(contexts[4:], 4, scratch, column, x, part)
        store(gradient, column, part * in_vector)
        squares = fma(part * in_vector, part, squares)
    store_twos(contexts, dim + 2, sums)
    for at in range(STEP_CELLS):
        contexts[at][dim + 1] += steps[2 * at + 1]

    on_bias = total(errors) * 0.5
    vector_sum = fma(total(squares), per_square, word[dim + 2])
    bias_sum = fma(on_bias, on_bias, word[dim + 3])
    for column in range(0, masks.shape[1], LANES):
        keep_rolled()
        add_product(word, column, rough_inverse_root(vector_sum) * rate, load(gradient, column))
    word[dim] += first_lane(on_bias * rough_inverse_root(bias_sum))
    word[dim + 2], word[dim + 3] = first_lane((vector_sum, bias_sum))


@inline
def _train_cells(
    words: Side, contexts: Side, hyper: Hyperparameters, cells: AnyArray, scratch: Floats
) -> float:
    """Train cells of one block, and return their loss. Each side's `rows` are those of one class."""
    first, losses, places, partners = 0, splat(0.0), cells["word"], cells["context"]
    while first < len(cells):
        size = 0
        for at in range(STEP_CELLS):  # with no branch, which would seldom be predicted
            size += _at(places, first + at) == _at(places, first)
        size = min(size, len(cells) - first)
        own = row(words.matrix, (words.rows[_at(places, first)], words.rows[_at(places, first + size)]))
        rows = _four_rows(contexts, partners, first) + _four_rows(contexts, partners, first + 4)
        records, (scores, square) = load_records(cells, first), _score(own[0], rows, hyper.masks)
        log_counts = alternate(records, swap_neighbours(records))
        in_use = clamp(np.float32(size) - load(row(hyper.masks, 2), 0), 0.0, 1.0)
        errors = (log_counts - scores) * (capped_exp((log_counts - hyper.log_x_max) * hyper.alpha) * in_use)
        _move(own, rows, size, errors, square, hyper, scratch)
        first, losses = first + size, fma(errors, log_counts - scores, losses)
    return float(first_lane(total(losses))) / 4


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
            some = cells[first : first + _CELLS_BETWEEN_STOPS]
            losses[block] += _train_cells(words, contexts, hyper, some, scratch)
        release(board, block)
