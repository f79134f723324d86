"""GloVe's step: AdaGrad on weight * (word . context + both biases - log count)^2 / 2.

A word's row is (vector, bias, 1) and a context's is (vector, 1, bias), so one dot product includes both
biases. The constant lanes and the padding have a rate of zero. The second half of each row holds
its AdaGrad sums.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, AnyArray, Doubles, Floats, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.lanes import (
    Lanes,
    Row,
    first_lane,
    fma,
    inverse_root,
    load,
    row,
    splat,
    store,
    total,
)
from wordvec_cli.kernels.simd.primitives import keep_rolled, prefetch
from wordvec_cli.kernels.train.board import ABSENT, Claimant, claim, release

_LOOK_AHEAD = 3  # cells; any further, and the fetched rows push each other out of the nearest cache


class GloveWeights(NamedTuple):
    words: Floats
    contexts: Floats
    rates: Floats  # of each lane: a row for words, and one for contexts


@inline
def _adagrad(moved: Row, column: int, width: int, value: Lanes, step: Lanes) -> None:
    """The sum takes in this step before dividing it, so no weight ever moves by more than 1."""
    squares = fma(step, step, load(moved, width + column))
    store(moved, width + column, squares)
    store(moved, column, fma(step, inverse_root(squares), value))


@inline
def _train_cells(weights: GloveWeights, cells: AnyArray) -> float:
    words, contexts, rates = weights
    width, last, loss = rates.shape[1], len(cells) - 1, 0.0
    for at in range(len(cells)):
        cell, ahead = cells[at], cells[np.uint64(min(at + _LOOK_AHEAD, last))]
        word, context = row(words, cell["word"]), row(contexts, cell["context"])
        coming = (row(words, ahead["word"]), row(contexts, ahead["context"]))
        products = splat(0.0)
        for column in range(0, width, LANES):
            keep_rolled()
            products = fma(load(word, column), load(context, column), products)
        error = cell["log_count"] - total(products)
        pull = error * cell["weight"]
        loss += first_lane(pull * error)
        for column in range(0, width, LANES):
            keep_rolled()
            prefetch(coming, column)  # in the longer loop, where the fetches are spread out
            prefetch(coming, width + column)
            w, c = load(word, column), load(context, column)
            _adagrad(word, column, width, w, pull * (c * load(row(rates, 0), column)))
            _adagrad(context, column, width, c, pull * (w * load(row(rates, 1), column)))
    return loss / 2


@kernel
def train_cell_blocks(
    claimant: Claimant, weights: GloveWeights, starts: Int64s, cells: AnyArray, losses: Doubles
) -> int:
    """Train blocks from the board until it is FINISHED or BLOCKED. `starts` follows the board's list."""
    board, own, last = claimant.board, claimant.own, claimant.own[0]
    while True:
        block, last = claim(board, own, last)
        if block < 0:
            return block
        at = board.places[block]
        if at != ABSENT:  # else the run has just been called off
            losses[block] = _train_cells(weights, cells[starts[at] : starts[at + 1]])
        release(board, block)
