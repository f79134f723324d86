"""Training that has blown up is never written, and a stop is prompt."""

import math
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.backends.contract import assert_sane_or_refused, losses, prepare
from tests.corpora import C, many_topics
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.skipgram import SkipGramTrainer


def skewed(tokens=30_000):
    """Nine tokens in ten are one word."""
    rng = np.random.default_rng(0)
    words = np.where(rng.random(tokens) < 0.9, 0, rng.integers(300, size=tokens)).reshape(-1, 100)
    return "".join(" ".join(f"w{word}" for word in line) + "\n" for line in words.tolist()).encode()


CASES = [
    (many_topics(3000), ["--lr", 0.25]),
    (many_topics(500), ["--negative", 200]),
    (skewed(), ["--sample", 0, "--lr", 0.25]),
    (skewed(), ["--sample", 0, "--negative", 15]),
]
METHODS = [[], ["--model", "cbow"], ["--subwords", "2-3", "--buckets", 500]]


@pytest.mark.parametrize("method", [*METHODS, ["--loss", "hierarchical"]], ids=str)
@pytest.mark.parametrize(("text", "flags"), CASES, ids=["rate", "noise", "skew and rate", "skew and noise"])
def test_hard_settings_learn(wordvec, folder, text, flags, method):
    run = [*prepare(wordvec, folder, "train-sgns", text), *method, *flags, "--dim", 32, "--epochs", 2]
    untrained = losses(wordvec(*run, "--lr", 1e-9, "--epochs", 1).ok())[0]
    assert losses(wordvec(*run, "-o", "v.bin").ok())[-1] < untrained
    assert np.linalg.norm(load_vectors("v.bin").matrix, axis=1).max() < 100


@pytest.mark.parametrize("method", [*METHODS, ["--loss", "hierarchical"], ["--loss", "softmax"]], ids=str)
def test_a_wild_rate_learns_or_is_an_error(wordvec, folder, method):
    run = [*prepare(wordvec, folder, "train-sgns", many_topics(300, topics=5)), *method, "--dim", 16]
    untrained = losses(wordvec(*run, "--lr", 1e-9, "--epochs", 1).ok())[0]
    assert_sane_or_refused(wordvec(*run, "--lr", 50, "-o", "v.txt"), untrained)


def test_a_loss_above_the_untrained_one_writes_no_vectors_and_no_checkpoint(wordvec, folder, monkeypatch):
    monkeypatch.setattr(SkipGramTrainer, "train_round", lambda *_: Totals(1, 9 * math.log(2), 1))
    run = [*prepare(wordvec, folder, "train-sgns", C), "--sample", 0, "--checkpoint", "state", "-o", "v.txt"]
    wordvec(*run).failed("diverged", "6.238", "4.159 before training", "--lr")
    assert [path.name for path in folder.iterdir()] == ["corpus.txt"]


def test_sigterm_ends_a_block_that_would_take_hours(wordvec, folder):
    run = [*prepare(wordvec, folder, "train-sgns", b"a b c " * 20_000), "--sample", 0, "--window", 100]
    command = [sys.executable, "-m", "wordvec_cli", *map(str, run), "--negative", "1000", "--dim", "4000"]
    with subprocess.Popen([*command, "-o", "v.txt"], stderr=subprocess.PIPE) as process:
        try:
            assert any(b"training on" in line for line in process.stderr)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1.5)
            process.terminate()
            assert process.wait(60) == 128 + signal.SIGTERM
        finally:
            process.kill()
