"""Vector files for tests, and a fastText model written field by field."""

import struct
from pathlib import Path

import numpy as np

from wordvec_cli.api.vectors import Vectors, load_vectors
from wordvec_cli.core.options.vector_files import ReadOptions

FORMATS = {
    "text": "v.txt",
    "glove": "v.glove",
    "binary": "v.bin",
    "safetensors": "v.safetensors",
    "npy": "v.npy",
    "projector": "v.tsv",
}


def random_vectors(rows, dim, **fields):
    matrix = np.random.default_rng(rows).standard_normal((rows, dim), np.float32)
    return Vectors([f"w{row}" for row in range(rows)], matrix, **fields)


def load(data, name="v", top=None, **options):
    Path(name).write_bytes(data)
    return load_vectors(name, ReadOptions(**options), top=top)


def as_dict(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


def assert_same(found, expected):
    assert found.words == expected.words
    assert found.matrix.dtype == np.float32
    assert found.matrix.tobytes() == expected.matrix.tobytes()


def fasttext_model(
    words, matrix, sizes=(3, 6), *, version=12, model=2, labels=(), pruned=-1, quantised=False
):
    rows, dim = matrix.shape
    options = (dim, 5, 5, 1, 5, 1, 2, model, rows - len(words), *sizes, 100, 1e-4)
    entries = [(word, 0) for word in words] + [(label, 1) for label in labels]
    outputs = len(labels or words)
    return b"".join(
        [
            struct.pack("<ii12id", 793712314, version, *options),
            struct.pack("<iiiqq", len(entries), len(words), len(labels), 100, pruned),
            *(word.encode() + struct.pack("<xqb", 7, kind) for word, kind in entries),
            struct.pack("<?qq", quantised, rows, dim) + matrix.tobytes(),
            struct.pack("<?qq", False, outputs, dim) + bytes(4 * outputs * dim),
        ]
    )
