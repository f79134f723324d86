"""Small vectors for the tests of queries, evaluation and plots."""

import numpy as np
import pytest

from wordvec_cli.api.vectors import Vectors

V = b"a 1 0 0\nb 1 1 0\nc 0 0 1\nd 0 1 0\nz 0 0 0\n"


def random_vectors(words, dim=8):
    words = [f"w{row}" for row in range(words)] if isinstance(words, int) else list(words)
    return Vectors(words, np.random.default_rng(1).standard_normal((len(words), dim), np.float32))


def as_text(vectors):
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(vectors.words, vectors.matrix, strict=True))
    return "".join(f"{row}\n" for row in rows).encode()


def as_gensim(vectors):
    theirs = pytest.importorskip("gensim.models").KeyedVectors(vectors.dim)
    theirs.add_vectors(vectors.words, vectors.matrix)
    return theirs
