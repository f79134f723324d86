"""GloVe's classes, the constants of its step, and the layout of its weights."""

import math

import numpy as np

from wordvec_cli.core.arrays import AnyArray, aligned_zeros, padded_width, row_ranges
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.options.training import GloveOptions
from wordvec_cli.kernels.train.cells import PLACE_BITS, WordClasses
from wordvec_cli.kernels.train.glove import Hyperparameters
from wordvec_cli.schedule.team import power_of_two_within
from wordvec_cli.train.protocol import Weights, fill_uniform

_FEWEST_BLOCK_CELLS = 10_000
_FEWEST_CLASS_WORDS = 16
_MOST_CLASSES = 256
_DEALT_SINGLY = 64  # words of each class
_RUN_WORDS = 16
# Rows start at a length of about 0.9. Stanford's start near zero, a saddle that takes epochs to leave.
_START_SPREAD = 1.5
_START_DEVIATIONS = 2
_SAMPLED_CELLS = 1 << 16


def glove_classes(words: int, cells: int) -> int:
    """The number of classes: as many as the data keeps busy, and enough for 16 bits to index each."""
    busy = min((cells / _FEWEST_BLOCK_CELLS) ** 0.5, words / _FEWEST_CLASS_WORDS, _MOST_CLASSES)
    return max(power_of_two_within(busy), 1 << ((words - 1) >> PLACE_BITS).bit_length())


def deal_words(words: int, classes: int) -> WordClasses:
    """Assign words to classes in turns, in the same way for words and contexts.

    The common ones go singly, to even out the work. The rest go in runs, so that a block's rows lie on few
    pages. Each turn starts one class on, or a class's rows would all contend for the same cache sets.
    """
    word = np.arange(words, dtype=np.int32)
    length = np.where(word < _DEALT_SINGLY * classes, np.int32(1), np.int32(_RUN_WORDS))
    run, within = np.divmod(word, length)
    turn = run // classes
    word_class, place = (run + turn) % classes, turn * length + within
    members = np.zeros((classes, place.max() + 1), np.int32)
    members[word_class, place] = word
    return WordClasses(word_class << PLACE_BITS | place, members)


def row_width(dim: int) -> int:
    """The columns of a row: the vector, a bias, a constant, two AdaGrad sums, and padding."""
    return padded_width(dim + 4)


def hyperparameters(options: GloveOptions) -> Hyperparameters:
    columns = np.arange(row_width(options.dim))
    masks = aligned_zeros((3, len(columns)))
    masks[:] = columns < options.dim, columns < options.dim + 2, columns // 2
    rate, alpha = float(options.lr), float(options.alpha)
    return Hyperparameters(masks, options.dim, rate, math.log(options.x_max), alpha)


def untrained_loss(cells: AnyArray, options: GloveOptions) -> float:
    """An upper estimate of these cells' total loss at the start, when every score is noise around zero."""
    log_counts = cells["log_count"][:: len(cells) // _SAMPLED_CELLS + 1].astype(float)
    weights = np.exp(options.alpha * np.minimum(log_counts - math.log(options.x_max), 0))
    spread = _START_SPREAD**2 / 3
    deviation = math.sqrt((spread**2 + 2 * spread) / options.dim)  # of the product, and of two biases
    # A handful of words may all start badly, and the biases' first steps overshoot.
    errors = np.abs(log_counts) + _START_DEVIATIONS * deviation
    return float(weights @ errors**2) / 2 * len(cells) / max(len(log_counts), 1)


def with_row_sums(weights: Weights) -> dict[str, AnyArray]:
    """Convert the weights of a version 1 checkpoint, which has an AdaGrad sum for every coordinate."""
    converted = dict(weights)
    for name, bias in ("input_sums", -2), ("output_sums", -1):
        if name in weights and (sums := weights[name]).shape[1] > 2:
            converted[name] = np.column_stack([sums[:, :-2].mean(axis=1), sums[:, bias]])
    return converted


class GloveModel:
    """Both matrices at their seeded start, as `kernels.train.glove` lays them out."""

    def __init__(self, words: int, options: GloveOptions, threads: int) -> None:
        self._dim = dim = options.dim
        width = row_width(dim)
        require_memory(2 * words * width, "the model", "lower --dim, or use fewer words")
        self.words, self.contexts = self.matrices = [aligned_zeros((words, width)) for _ in range(2)]
        for name, matrix, constant in ("words", self.words, dim + 1), ("contexts", self.contexts, dim):
            fill_uniform(matrix[:, : dim + 2], _START_SPREAD / dim**0.5, options.seed, name, threads)
            for rows in row_ranges(*matrix.shape):  # in parts, so that Ctrl-C gets through
                matrix[rows, constant] = matrix[rows, dim + 2 : dim + 4] = 1

    def weights(self) -> Weights:
        """Views of the weights. A word's vector is followed by (bias, 1), and a context's by (1, bias)."""
        values, sums = slice(self._dim + 2), slice(self._dim + 2, self._dim + 4)
        return {
            "inputs": self.words[:, values],
            "outputs": self.contexts[:, values],
            "input_sums": self.words[:, sums],
            "output_sums": self.contexts[:, sums],
        }
