"""The Huffman tree of hierarchical softmax."""

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s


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
