"""Hierarchical softmax: a logistic choice at each node on the Huffman tree's path to the target.

`links[node]` is 2 * parent + label, where the label is 1 if the parent's sigmoid should choose this child.
The V words are nodes 0 to V - 1. Inner node V + i owns row i of the outputs, and the root is the last.
"""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import LANES, Floats, Int32s, aligned_zeros
from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.simd.lanes import eight_totals, fma, fold, load, row, sigmoid, softplus, splat, store
from wordvec_cli.kernels.simd.primitives import keep_rolled
from wordvec_cli.kernels.train.negative import Model

# A Huffman path grows no faster than the Fibonacci numbers' index: under 128 for any sum of 64-bit counts.
_DEEPEST = 128 + LANES


class TreeWorkspace(NamedTuple):
    """One thread's scratch, with an entry for each node of a path."""

    rows: Int32s
    labels: Floats
    scores: Floats
    gradients: Floats


def new_tree_workspace() -> TreeWorkspace:
    values = (aligned_zeros((1, _DEEPEST)) for _ in range(3))
    return TreeWorkspace(aligned_zeros((_DEEPEST,), np.int32), *values)


@inline
def train_paths(
    model: Model, pairs: Int32s, links: Int32s, rate: float, measured: bool, work: TreeWorkspace
) -> float:
    """Train on `pairs` in order. Return their loss, if it is to be `measured`."""
    inputs, outputs = model.inputs, model.outputs
    path = work.rows
    labels = row(work.labels, 0)
    scores = row(work.scores, 0)
    gradients = row(work.gradients, 0)
    words, width, loss = len(outputs), inputs.shape[1], 0.0
    for pair in range(len(pairs)):
        source, node, depth = row(inputs, pairs[pair, 0]), pairs[pair, 1], 0
        while node < len(links):
            node, labels[depth] = links[node] >> 1, links[node] & 1
            path[depth] = node - words
            depth += 1
        for first in range(0, depth, 8):  # past the path's end lie older rows, whose scores go unused
            at, sums = path[first:], splat((0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
            nodes = row(outputs, (at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]))
            for column in range(0, width, LANES):
                keep_rolled()
                sums = fma(load(nodes, column), load(source, column), sums)
            score = fold(eight_totals(sums), 0.0)
            store(scores, first, score)
            store(gradients, first, (load(labels, first) - sigmoid(score)) * rate)
        if measured:
            for step in range(depth):
                loss += softplus(-scores[step] if labels[step] else scores[step])
        for column in range(0, width, LANES):
            x = load(source, column)
            change = splat(0.0)
            for step in range(depth):
                keep_rolled()
                choice = row(outputs, path[np.uint64(step)])
                u = load(choice, column)
                change = fma(gradients[step], u, change)
                store(choice, column, fma(gradients[step], x, u))
            store(source, column, x + change)
    return loss
