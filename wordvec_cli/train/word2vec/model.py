"""The weights of the methods that walk a corpus."""

from wordvec_cli.core.arrays import aligned_zeros, padded_width
from wordvec_cli.core.memory import require_memory
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.train.protocol import Weights
from wordvec_cli.train.weights import fill_uniform


class CorpusModel:
    """Both matrices at their seeded start, padded for the kernels."""

    def __init__(self, input_rows: int, words: int, options: SgnsOptions, threads: int) -> None:
        self._dim = dim = options.dim
        shapes = [(rows, padded_width(dim)) for rows in (input_rows, words)]
        require_memory((input_rows + words) * padded_width(dim), "the model", "lower --dim or --max-vocab")
        self.inputs, self.outputs = ordered_map(aligned_zeros, shapes, threads)
        fill_uniform(self.inputs[:, :dim], 1 / dim, options.seed, "inputs", threads)

    def weights(self) -> Weights:
        return {"inputs": self.inputs[:, : self._dim], "outputs": self.outputs[:, : self._dim]}
