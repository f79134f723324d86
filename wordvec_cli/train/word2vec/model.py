"""What the trainers that walk a corpus have in common: their weights, and what they tell the epoch loop."""

import math

import numpy as np

from wordvec_cli.core.arrays import Flags, Floats, aligned_zeros, padded_width
from wordvec_cli.core.memory import require_memory
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import COPIES, Trainer, TrainingData, Weights
from wordvec_cli.train.weights import fill_uniform
from wordvec_cli.train.word2vec.huffman import huffman_links, path_lengths
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.sampling import Sampler


class CorpusModel:
    """Both matrices at their seeded start, padded for the kernels. Rows beyond the words' are copies."""

    def __init__(self, rows: int, words: int, options: SgnsOptions, threads: int) -> None:
        self._dim, self._words, shape = options.dim, words, (rows, padded_width(options.dim))
        require_memory(2 * math.prod(shape), "the model", "lower --dim or --max-vocab")
        self.inputs, self.outputs = self.matrices = list(ordered_map(aligned_zeros, [shape] * 2, threads))
        fill_uniform(self.inputs[:, : self._dim], 1 / self._dim, options.seed, "inputs", threads)

    def weights(self) -> Weights:
        weights = {}
        for name, matrix in ("inputs", self.inputs), ("outputs", self.outputs):
            weights[name] = matrix[: self._words, : self._dim]
            if len(matrix) > self._words:
                weights[name + COPIES] = matrix[self._words :, : self._dim]
        return weights


def corpus_data(corpus: TokenIds, plan: CorpusPlan) -> TrainingData:
    """With every score at zero, each of a prediction's logistic terms loses log 2."""
    match plan.options.loss:
        case "negative":
            untrained = math.log(2) * (1 + plan.options.negative)
        case "hierarchical":
            depths = path_lengths(huffman_links(corpus.vocabulary.counts))
            untrained = math.log(2) * float(depths @ plan.shares)
        case "softmax":
            untrained = math.log(len(corpus.vocabulary))
    # The loss comes from a sample, and few pairs may hold nothing to learn but their own noise.
    tolerance = 1.02 + 2 / math.sqrt(max(plan.epoch_pairs, 1))
    return TrainingData(corpus.vocabulary, corpus.tokens, plan.rounds, corpus.digest, untrained, tolerance)


class CorpusTrainer(Trainer):
    mobility: Floats | None = None

    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, input_rows: int) -> None:
        model = CorpusModel(input_rows, len(corpus.vocabulary), plan.options, team.size)
        super().__init__(corpus_data(corpus, plan), model)
        self._plan, self._team, (self._inputs, self._outputs) = plan, team, model.matrices
        self._samplers = [Sampler(plan, corpus.store) for _ in range(team.size)]

    def hold(self, held: Flags) -> None:
        mobility = (~held).astype(np.float32)
        self.mobility = np.append(mobility, mobility[self.data.copied])
