"""GloVe's step, on the rows of `kernels.train.glove`. A warp takes one cell at a time."""

import functools
import math

import numpy as np

from wordvec_cli.kernels.cuda.jit import DeviceArray, Kernel, cuda, device
from wordvec_cli.kernels.cuda.runtime import LOSS
from wordvec_cli.kernels.cuda.warp import ZERO, add_part, dot_parts, load_part, part_length, sum_over_lanes
from wordvec_cli.kernels.train.cells import CELL

# The same layout. Without the promise of alignment, Numba reads a cell byte by byte.
ALIGNED_CELL = np.dtype(CELL.descr, align=True)


@device
def _adagrad(row: DeviceArray, dim: int, bias: int, error: np.float32, square: np.float32) -> np.float32:
    """Move a row's bias, and return the factor on its vector's step, whose mean square is `error² * square`.

    The atomic add returns the sum with every earlier step in it, so steps that meet on a row shrink
    just as they would one after another.
    """
    on_bias, on_vector = error * error, error * error * square
    cuda.atomic.add(row, bias, error / math.sqrt(cuda.atomic.add(row, dim + 3, on_bias) + on_bias))
    return np.float32(error / math.sqrt(cuda.atomic.add(row, dim + 2, on_vector) + on_vector))


@functools.cache
def cell_trainer(dim: int) -> Kernel:
    """Build the training kernel for vectors of `dim` values."""
    part = part_length(dim)

    def train_cells(
        cells: DeviceArray, words: DeviceArray, contexts: DeviceArray, rates: DeviceArray, totals: DeviceArray
    ) -> None:
        """Train an equal part of `cells` in each warp. They lie by block, so the parts share few rows."""
        x, y = cuda.local.array(part, np.float32), cuda.local.array(part, np.float32)
        x_bias, y_bias = cuda.local.array(1, np.float32), cuda.local.array(1, np.float32)
        dots, steps = cuda.local.array(3, np.float32), cuda.local.array(2, np.float32)
        rate, warp, warps, loss = rates[0], cuda.blockIdx.x, cuda.gridDim.x, ZERO
        per_square = rate * rate / np.float32(dim)
        for at in range(len(cells) * warp // warps, len(cells) * (warp + 1) // warps):
            cell = cells[at]
            word, context = words[np.uint32(cell["word"])], contexts[np.uint32(cell["context"])]
            load_part(word, dim, x)
            load_part(context, dim, y)
            load_part(word[dim:], 1, x_bias)
            load_part(context[dim + 1 :], 1, y_bias)
            dots[0], dots[1], dots[2] = (
                dot_parts(x, y) + x_bias[0] + y_bias[0],
                dot_parts(x, x),
                dot_parts(y, y),
            )
            sum_over_lanes(dots)
            error = (cell["log_count"] - dots[0]) * cell["weight"]
            loss += error * (cell["log_count"] - dots[0])
            steps[0] = steps[1] = ZERO
            if cuda.threadIdx.x == 0:
                steps[0] = _adagrad(word, dim, dim, error, dots[2] * per_square)
                steps[1] = _adagrad(context, dim, dim + 1, error, dots[1] * per_square)
            sum_over_lanes(steps)  # gives the first lane's values to all
            add_part(word, dim, y, rate * steps[0])
            add_part(context, dim, x, rate * steps[1])
        if cuda.threadIdx.x == 0:
            cuda.atomic.add(totals, LOSS, np.float64(loss) / 2)

    return Kernel(train_cells)
