"""The weights of the word2vec models, their Huffman tree, and the base class of their trainers."""

import math

import numpy as np

from wordvec_cli.core.arrays import Flags, Int32s, Int64s, aligned_zeros, padded_width
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.kernels.train.negative import Model
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import COPIES, Trainer, TrainingData, Weights, fill_uniform
from wordvec_cli.train.word2vec.plan import CorpusPlan

_NO_COPIES = np.empty(0, np.int32)


class CorpusModel:
    """Both matrices at their seeded start, padded for the kernels. Copies of common words come last."""

    def __init__(self, data: TrainingData, options: SgnsOptions, threads: int) -> None:
        self._dim, self._words = options.dim, len(data.vocabulary)
        shape = self._words + len(data.copied), padded_width(options.dim)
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


def corpus_data(corpus: TokenIds, plan: CorpusPlan, copied: Int32s) -> TrainingData:
    """Describe a corpus for the epoch loop. Untrained, each logistic term of the loss is log 2."""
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
    basics = corpus.vocabulary, corpus.tokens, plan.rounds, corpus.digest
    return TrainingData(*basics, untrained, tolerance, copied, plan.options)


class CorpusTrainer(Trainer):
    def __init__(
        self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, copied: Int32s = _NO_COPIES
    ) -> None:
        data = corpus_data(corpus, plan, copied)
        super().__init__(data, CorpusModel(data, plan.options, team.size))
        self._plan, self._team = plan, team
        self._model = Model(self.parameters.matrices[0], self.parameters.matrices[1], plan.options.dim)

    def hold(self, held: Flags) -> None:
        rates = (~held).astype(np.float32)
        self._model = self._model._replace(row_rates=np.append(rates, rates[self.data.copied]))


def huffman_links(counts: Int64s) -> Int32s:
    """Build the tree, and return 2 * parent + label for each node but the root. The lighter child is 1.

    Inner nodes are made in order of weight, so the lightest node left is the next leaf or the next of them.
    """
    words = len(counts)
    weights: list[int] = np.maximum(counts, 1).tolist()
    leaves: list[int] = np.argsort(-counts, kind="stable").tolist()
    links, merged = [0] * (2 * words - 2), words
    for parent in range(words, 2 * words - 1):
        weight = 0
        for label in (1, 0):
            if leaves and (merged == parent or weights[leaves[-1]] < weights[merged]):
                child = leaves.pop()
            else:
                child, merged = merged, merged + 1
            links[child] = 2 * parent + label
            weight += weights[child]
        weights.append(weight)
    return np.array(links, np.int32)


def path_lengths(links: Int32s) -> Int64s:
    """Each word's depth in the tree."""
    nodes = np.arange(len(links) // 2 + 1)
    depths = np.zeros_like(nodes)
    while (below_root := nodes < len(links)).any():
        nodes[below_root] = links[nodes[below_root]] // 2
        depths += below_root
    return depths
