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
    """Tell each target from the noise words, which the pairs share. Noise that is the target is dropped."""
    pushes = [(source, word, 0, noise_weight) for word in noise for source, target in pairs if word != target]
    return [(source, target, 1, 1.0) for source, target in pairs] + pushes


def path_terms(source: int, target: int, links: Int32s) -> list[Term]:
    """Make the right choice at each node above the target."""
    words, terms = len(links) // 2 + 1, []
    while target < len(links):
        target, label = divmod(int(links[target]), 2)
        terms.append((source, target - words, label, 1.0))
    return terms


def sigmoid(score: float) -> float:
    return float(1 / (1 + np.exp(-score)))


def logistic_loss(inputs: Doubles, outputs: Doubles, terms: list[Term]) -> float:
    return float(
        sum(-w * np.log(sigmoid((2 * label - 1) * inputs[i] @ outputs[o])) for i, o, label, w in terms)
    )


def logistic_step(inputs: Doubles, outputs: Doubles, terms: list[Term], rate: float) -> None:
    """One step down `logistic_loss`, with every gradient taken before any row moves."""
    old_inputs, old_outputs = inputs.copy(), outputs.copy()
    for i, o, label, weight in terms:
        gain = rate * weight * (label - sigmoid(old_inputs[i] @ old_outputs[o]))
        inputs[i] += gain * old_outputs[o]
        outputs[o] += gain * old_inputs[i]


def safe_rate(inputs: Doubles, outputs: Doubles, terms: list[Term], rate: float, most_strain: float) -> float:
    """The rate of a step of 48 terms or fewer, lowered if its gains and its scores are large together."""
    scores = [(inputs[i] @ outputs[o], label, weight) for i, o, label, weight in terms]
    gains = sum(rate * weight * abs(label - sigmoid(score)) for score, label, weight in scores)
    strain = gains * (1 + np.sqrt(sum(weight * score**2 for score, _, weight in scores) / 48))
    return float(rate * min(1, most_strain / strain))
