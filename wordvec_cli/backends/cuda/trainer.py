"""What the GPU's trainers share: the weights on the card, and the checks of its memory and its arithmetic.

Before it trains, a run checks one small step of its own kernel against the NumPy reference. That takes one
launch, so no record is kept of the cards and drivers that have passed.
"""

import numpy as np

from wordvec_cli.core.arrays import Doubles
from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.kernels.cuda.glove import ALIGNED_CELL
from wordvec_cli.kernels.cuda.jit import DeviceArray, Kernel
from wordvec_cli.kernels.cuda.runtime import Gpu
from wordvec_cli.kernels.cuda.skipgram import Model, Noise, Runs, Settings
from wordvec_cli.train.glove import reference as glove
from wordvec_cli.train.protocol import Trainer, Weights
from wordvec_cli.train.word2vec import reference as word2vec

# Left free for batches (under 400 MB at the largest --window), the kernels' code, and a display.
SPARE_BYTES = 512 << 20

_RATE = 0.1
_TOLERANCE = 0.01  # of each weight's change; rounding gives far less


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def require_room(gpu: Gpu, words: int, dim: int, word_bytes: int) -> None:
    free = gpu.free_bytes()
    if words * word_bytes + SPARE_BYTES > free:
        raise WordvecError(
            f"{words:,} words at --dim {dim} need {_megabytes(words * word_bytes)} on the GPU, and "
            f"{_megabytes(SPARE_BYTES)} more to work in, but {gpu.name} has {_megabytes(free)} free; "
            "lower --dim, use fewer words, or leave out --device cuda"
        )


def input_fits(gpu: Gpu, size: int, what: str) -> bool:
    """Whether `size` bytes of input fit beside the model, which must be on the card already."""
    fits = size + SPARE_BYTES <= gpu.free_bytes()
    if not fits:
        log.info(f"{_megabytes(size)} of {what} do not fit on the GPU, so they stream to it in every epoch")
    return fits


class GpuTrainer(Trainer):
    """A trainer whose matrices are on the card. The host's copies are updated only when they are read."""

    def _upload_model(self, gpu: Gpu) -> None:
        self._gpu, self._host_is_behind = gpu, False
        self._on_card = [gpu.upload(matrix) for matrix in self.parameters.matrices]

    def _matrices_to_train(self) -> list[DeviceArray]:
        self._host_is_behind = True
        return self._on_card

    def weights(self) -> Weights:
        if self._host_is_behind:
            for array, matrix in zip(self._on_card, self.parameters.matrices, strict=True):
                self._gpu.read(array, matrix)
            self._host_is_behind = False
        return super().weights()

    def restore(self, weights: Weights) -> None:
        super().restore(weights)
        for array, matrix in zip(self._on_card, self.parameters.matrices, strict=True):
            self._gpu.write(array, matrix)


def check_skipgram(gpu: Gpu, kernel: Kernel, dim: int, negative: int) -> None:
    """Train the pair (word 0, word 1), with word 2 as all its noise."""
    start = np.random.default_rng(0).normal(0, 0.5 / dim**0.5, (2, 3, dim)).astype(np.float32)
    expected = start.astype(float)
    word2vec.logistic_step(expected[0], expected[1], word2vec.negative_terms([(0, 1)], [2] * negative), _RATE)
    runs = Runs(np.array([[[0, 0, 0], [1, 1, 0]]], np.int32), np.array([2], np.int32))
    noise = Noise(np.full((1, 3), 2, np.int32), negative, 0)
    settings = Settings(np.full(1, _RATE, np.float32), 0)
    fields = runs, Model(*start, *np.ones((2, 3), np.float32)), noise, settings
    on_card = [gpu.upload_fields(one) for one in fields]
    gpu.launch(kernel, 1, *on_card, gpu.totals)
    _compare(gpu, on_card[1][:2], start.astype(float), expected)


def check_glove(gpu: Gpu, kernel: Kernel, dim: int) -> None:
    """Train one cell, whose count is e."""
    start = np.ones((2, 1, dim + 4))
    start[:, :, :dim] = np.random.default_rng(0).normal(0, 0.5 / dim**0.5, (2, 1, dim))
    expected, own = start.copy(), [[*range(dim), bias] for bias in (dim, dim + 1)]
    word, context = (glove.Row(expected[side, 0, own[side]], expected[side, 0, dim + 2 :]) for side in (0, 1))
    glove.step(word, [context], [np.e], _RATE, 1, 1)
    expected[0, 0, own[0]], expected[1, 0, own[1]] = word.values, context.values
    arrays = np.array([(0, 0, 1, 1)], ALIGNED_CELL), *start.astype(np.float32), np.full(1, _RATE, np.float32)
    on_card = [gpu.upload(one) for one in arrays]
    gpu.launch(kernel, 1, *on_card, gpu.totals)
    _compare(gpu, on_card[1:3], start, expected)


def _compare(gpu: Gpu, matrices: list[DeviceArray], start: Doubles, expected: Doubles) -> None:
    trained = np.empty(start.shape, np.float32)
    for array, values in zip(matrices, trained, strict=True):
        gpu.read(array, values)
    gpu.take_totals()  # so that the run's own start at zero
    if not np.all(np.abs(trained - expected) <= _TOLERANCE * np.abs(expected - start) + 1e-6):
        raise WordvecError(
            f"{gpu.name} computed a test step differently from NumPy, so its vectors would be wrong; "
            "update its driver and numba-cuda, or leave out --device cuda"
        )
