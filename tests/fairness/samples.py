"""Vectors with a planted bias, and the files that define its axis."""

import numpy as np

from wordvec_cli.api.vectors import Vectors

METHODS = ["hard", "soft", "inlp", "leace", "transport"]

SMALL = b"f1 4 3 0\nm1 -4 0 3\nf2 4 0 3\nm2 -4 3 0\nf3 3 4 0\nm3 -3 4 0\njob 3 0 4\nq 4 3 0\nk 0 0 5\n"
PAIRS = b"f1 m1\nf2 m2\nf3 m3\n"
PAIR_WORDS = PAIRS.decode().split()


def planted(count=3000, dim=24, names=PAIR_WORDS):
    """The lean is coordinate 0. It also shifts coordinate 1, and sets the spread of coordinates 2 to 9."""
    random = np.random.default_rng(3)
    matrix = random.standard_normal((count, dim))
    side = np.tanh(2 * matrix[:, :1])
    matrix[:, 1:2] += 2 * matrix[:, :1]
    matrix[:, 2:6] *= 1 + 0.6 * side
    matrix[:, 6:10] *= 1 - 0.6 * side
    paired = np.repeat(matrix[: len(names) // 2], 2, axis=0) + 0.1 * matrix[: len(names)]
    paired[:, 0] = [4, -4] * (len(names) // 2)
    words = [*names, *(f"w{row}" for row in range(count))]
    return Vectors(words, np.vstack([paired, matrix]).astype(np.float32))


def units(matrix):
    wide = np.asarray(matrix, np.float64)
    return wide / np.linalg.norm(wide, axis=-1, keepdims=True)
