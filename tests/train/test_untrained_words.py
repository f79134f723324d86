import numpy as np
import pytest

from tests.backends.contract import prepare
from wordvec_cli import api

LONE = ["lone1", "lone2", "lone3"]
WALKS = np.random.default_rng(0).integers(-3, 4, (300, 10)).cumsum(axis=1) + np.arange(300)[:, None]
TEXT = "".join(" ".join(f"n{node % 200}" for node in walk) + "\n" for walk in WALKS)
TEXT = (TEXT + "".join(f"{word}\n" for word in LONE) * 10).encode()


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("train-sgns", []),
        ("train-sgns", ["--model", "cbow", "--sample", 0]),
        ("train-sgns", ["--loss", "hierarchical"]),
        ("train-sgns", ["--subwords", "3-6"]),
        ("train-sgns", ["--init", "old.bin"]),
        ("train-sgns", ["--init", "old.bin", "--freeze"]),
        ("train-glove", ["--center"]),
        ("train-glove", ["--init", "old.bin"]),
        ("train-svd", []),
    ],
    ids=str,
)
def test_words_with_no_context_are_counted_and_are_not_neighbours(wordvec, folder, command, flags):
    old = 1 + np.random.default_rng(0).standard_normal((150, 100))
    api.Vectors([f"n{node}" for node in range(150)], old).save("old.bin")
    said = wordvec(*prepare(wordvec, folder, command, TEXT), *flags, "-o", "v.bin").ok().err
    assert "3 of 203 words never had a context" in said
    assert "lone2" in said
    rows = api.load_vectors("v.bin")[LONE]
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-30)
    assert np.abs(np.triu(units @ units.T, 1)).max() < 0.3


def test_a_resumed_run_knows_them_too(wordvec, folder):
    run = [*prepare(wordvec, folder, "train-sgns", TEXT), "--checkpoint", "state", "--resume"]
    first, again = wordvec(*run).ok(), wordvec(*run).ok()
    assert first.out == again.out
    assert "3 of 203 words" in again.err
