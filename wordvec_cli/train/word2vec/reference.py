"""word2vec in plain NumPy: slow, and what the kernels are tested against.

A loss is a sum of *terms* (input row, output row, label, weight), each a logistic regression on one score.
Negative sampling and the Huffman tree differ only in the terms that they make of a pair of words.
"""

import numpy as np

from wordvec_cli.core.arrays import Doubles, Int32s

Pair = tuple[int, int]
Term = tuple[int, int, int, float]


def window_pairs(words: list[int], reaches: list[int]) -> list[Pair]:
    """The (neighbour, centre) pairs of a subsampled line, in which each centre has drawn its reach."""
    return [
        (words[other], words[centre])
        for centre, reach in enumerate(reaches)
        for other in range(max(0, centre - reach), min(len(words), centre + reach + 1))
        if other != centre
    ]


def negative_terms(pairs: list[Pair], noise: list[int], noise_weight: float = 1.0) -> list[Term]:
    """The terms of negative sampling, with noise shared by the pairs. Noise that is the target is dropped."""
    negatives = [(source, one, 0, noise_weight) for one in noise for source, target in pairs if one != target]
    return [(source, target, 1, 1.0) for source, target in pairs] + negatives


def path_terms(source: int, target: int, links: Int32s) -> list[Term]:
    """The terms of hierarchical softmax: one for each node on the path from the target to the root."""
    words, terms = len(links) // 2 + 1, []
    while target < len(links):
        target, label = divmod(int(links[target]), 2)
        terms.append((source, target - words, label, 1.0))
    return terms


def sigmoid(score: float) -> float:
    return float(1 / (1 + np.exp(-score)))


def logistic_loss(inputs: Doubles, outputs: Doubles, terms: list[Term]) -> float:
    losses = (-w * np.log(sigmoid((2 * label - 1) * inputs[i] @ outputs[o])) for i, o, label, w in terms)
    return float(sum(losses))


def logistic_step(inputs: Doubles, outputs: Doubles, terms: list[Term], rate: float) -> None:
    """One step down `logistic_loss`, with every gradient taken before any row moves."""
    old_inputs, old_outputs = inputs.copy(), outputs.copy()
    for i, o, label, weight in terms:
        gradient = rate * weight * (label - sigmoid(old_inputs[i] @ old_outputs[o]))
        inputs[i] += gradient * old_outputs[o]
        outputs[o] += gradient * old_inputs[i]
