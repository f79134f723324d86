"""GloVe's step, on the rows of `kernels.train.glove`. A warp takes one cell at a time."""

import functools
import math

import numpy as np

from wordvec_cli.kernels.cuda.jit import DeviceArray, Kernel, cuda, device
from wordvec_cli.kernels.cuda.runtime import LOSS
from wordvec_cli.kernels.cuda.warp import (
    ONE,
    ZERO,
    add_part,
    dot_parts,
    load_part,
    own_column,
    part_length,
    sum_over_lanes,
)
from wordvec_cli.kernels.train.cells import CELL

# The same layout. Without the promise of alignment, Numba reads a cell byte by byte.
ALIGNED_CELL = np.dtype(CELL.descr, align=True)


@device
def _adagrad(
    sums: DeviceArray, columns: int, part: DeviceArray, rates: DeviceArray, factor: np.float32
) -> None:
    """Turn the other row's `part` into this row's change.

    The atomic add returns the sum with every earlier step in it, so steps that meet on a row shrink
    just as they would one after another.
    """
    for place in range(len(part)):
        if own_column(place) < columns:
            step = factor * (part[place] * rates[place])
            squares = cuda.atomic.add(sums, own_column(place), step * step) + step * step
            part[place] = step / math.sqrt(squares)


@functools.cache
def cell_trainer(columns: int) -> Kernel:
    """The training kernel for rows of `columns` values, the bias and the constant included."""
    part = part_length(columns)

    def train_cells(
        cells: DeviceArray, words: DeviceArray, contexts: DeviceArray, rates: DeviceArray, totals: DeviceArray
    ) -> None:
        """Train an equal part of `cells` in each warp. They lie by block, so the parts share few rows."""
        word_part, word_rates = cuda.local.array(part, np.float32), cuda.local.array(part, np.float32)
        context_part, context_rates = cuda.local.array(part, np.float32), cuda.local.array(part, np.float32)
        score = cuda.local.array(1, np.float32)
        load_part(rates[0], columns, word_rates)
        load_part(rates[1], columns, context_rates)
        width, warp, warps, loss = rates.shape[1], cuda.blockIdx.x, cuda.gridDim.x, ZERO
        for at in range(len(cells) * warp // warps, len(cells) * (warp + 1) // warps):
            cell = cells[at]
            word, context = words[np.uint32(cell["word"])], contexts[np.uint32(cell["context"])]
            load_part(word, columns, word_part)
            load_part(context, columns, context_part)
            score[0] = dot_parts(word_part, context_part)
            sum_over_lanes(score)
            error = cell["log_count"] - score[0]
            factor = error * cell["weight"]
            loss += factor * error
            _adagrad(word[width:], columns, context_part, word_rates, factor)
            _adagrad(context[width:], columns, word_part, context_rates, factor)
            add_part(word, columns, context_part, ONE)
            add_part(context, columns, word_part, ONE)
        if cuda.threadIdx.x == 0:
            cuda.atomic.add(totals, LOSS, np.float64(loss) / 2)

    return Kernel(train_cells)
