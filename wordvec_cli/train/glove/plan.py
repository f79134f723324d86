"""GloVe's classes and the layout of its weights. Word i is in class i mod P, as a word and as a context."""

import numpy as np

from wordvec_cli.core.arrays import Floats, aligned_zeros, padded_width
from wordvec_cli.core.memory import require_memory
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.schedule.blocks import power_of_two_within
from wordvec_cli.train.protocol import Weights
from wordvec_cli.train.weights import fill_uniform, kernel_key

_FEWEST_BLOCK_CELLS = 10_000
_FEWEST_CLASS_WORDS = 16
_MOST_CLASSES = 256
# Rows start at a length of about 0.9. Stanford's start near zero, a saddle that takes epochs to leave.
_START_SPREAD = 1.5


def glove_classes(words: int, cells: int) -> int:
    return power_of_two_within(
        min((cells / _FEWEST_BLOCK_CELLS) ** 0.5, words / _FEWEST_CLASS_WORDS, _MOST_CLASSES)
    )


def shuffle_key(options: GloveOptions) -> int:
    return kernel_key(options.seed, "cells")


def lane_rates(options: GloveOptions) -> Floats:
    """The rate of each lane of a word's row and of a context's. As in Stanford's code, biases have rate 1."""
    dim = options.dim
    rates = aligned_zeros((2, padded_width(dim + 2)))
    with np.errstate(over="ignore"):  # an absurd rate shows up as divergence
        rates[:, :dim] = options.lr
    rates[0, dim] = rates[1, dim + 1] = 1
    return rates


class GloveModel:
    """Both matrices at their seeded start, as `kernels.train.glove` lays them out."""

    def __init__(self, words: int, options: GloveOptions, threads: int) -> None:
        self._dim, self._width = dim, width = options.dim, padded_width(options.dim + 2)
        require_memory(4 * words * width, "the model", "lower --dim, or use fewer words")
        self.words, self.contexts = self.matrices = [aligned_zeros((words, 2 * width)) for _ in range(2)]
        for name, matrix, constant in ("words", self.words, dim + 1), ("contexts", self.contexts, dim):
            fill_uniform(matrix[:, : dim + 2], _START_SPREAD / dim**0.5, options.seed, name, threads)
            matrix[:, constant] = matrix[:, width:] = 1

    def weights(self) -> Weights:
        """Each row is the vector and two more lanes: (bias, 1) for a word, and (1, bias) for a context."""
        values, sums = slice(self._dim + 2), slice(self._width, self._width + self._dim + 2)
        return {
            "inputs": self.words[:, values],
            "outputs": self.contexts[:, values],
            "input_sums": self.words[:, sums],
            "output_sums": self.contexts[:, sums],
        }
