"""What every backend must do. A subclass supplies the fixture `backend_flags`."""

import os
import re

import numpy as np
import pytest

from tests.corpora import C, many_words, topic_gap, two_topics
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.train.epochs import Checkpointer

TRAINERS = ["train-sgns", "train-glove"]
REPEATABLE = [
    (
        "train-sgns",
        ["--negative", 7, "--sample", 0, "--epochs", 1, "--round-pairs", 400_000],
    ),  # heavy words have copies
    ("train-sgns", ["--subwords", "2-3", "--buckets", 900, "--epochs", 1]),
    ("train-glove", []),
]


def prepare(wordvec, folder, command, text):
    """Write the trainer's inputs, and return the start of its command line."""
    (folder / "corpus.txt").write_bytes(text)
    if command == "train-sgns":
        return [command, "corpus.txt", "--min-count", 1]
    wordvec("vocab", "corpus.txt", "--min-count", 1, "-o", "vocab.txt").ok()
    wordvec("cooccur", "corpus.txt", "--vocab", "vocab.txt", "--window", 3, "-o", "cells.bin").ok()
    return [command, "cells.bin", "--vocab", "vocab.txt"]


def small_run(wordvec, folder, command, text, epochs):
    extra = ["--sample", 0, "--window", 2, "--negative", 2] if command == "train-sgns" else []
    return [*prepare(wordvec, folder, command, text), "--dim", 8, "--epochs", epochs, *extra]


def losses(outcome):
    return [float(loss) for loss in re.findall(r"loss ([\d.]+),", outcome.err)]


def classes(outcome):
    return int(re.search(r"word classes: (\d+)", outcome.err)[1])


def assert_sane_or_refused(outcome, untrained):
    """For a run that writes v.txt."""
    if outcome.status:
        outcome.failed("diverged in epoch", "--lr")
        assert not os.path.exists("v.txt")
    else:
        assert losses(outcome)[-1] < 1.02 * untrained
        assert np.linalg.norm(load_vectors("v.txt").matrix, axis=1).max() < 100


def interrupt(wordvec, arguments, saves):
    """Run until Ctrl-C comes, just after checkpoint number `saves`."""
    save, done = Checkpointer.save, []

    def save_and_stop(*state):
        done.append(save(*state))
        if len(done) == saves:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Checkpointer, "save", save_and_stop)
        outcome = wordvec(*arguments)
    assert outcome.status == 130, outcome.err


class BackendContract:
    """Inputs here are tiny, so that the GPU's simulator can take them."""

    def test_skipgram_tells_two_topics_apart(self, wordvec, folder, backend_flags):
        run = small_run(wordvec, folder, "train-sgns", two_topics(lines=40), epochs=3)
        reported = losses(wordvec(*run, "--lr", 0.1, "-o", "v.txt", *backend_flags).ok())
        assert len(reported) == 3
        assert reported[-1] < reported[0]
        assert topic_gap(load_vectors("v.txt")) > 0.3

    def test_glove_fits_the_counts(self, wordvec, folder, backend_flags):
        run = small_run(wordvec, folder, "train-glove", two_topics(), epochs=10)
        reported = losses(wordvec(*run, "-o", "v.txt", *backend_flags).ok())
        assert reported[-1] < reported[0] / 10
        assert load_vectors("v.txt").matrix.shape == (8, 8)

    def test_every_token_is_trained_once_an_epoch(self, wordvec, folder, backend_flags):
        run = small_run(wordvec, folder, "train-sgns", b"a b " * 140 + b"\nc d\ne f", epochs=1)
        assert ", 284 tokens in" in wordvec(*run, *backend_flags).ok().err

    def test_no_window_crosses_a_line_end(self, wordvec, folder, backend_flags):
        run = small_run(wordvec, folder, "train-sgns", b"a b\nalone\n" * 10, epochs=2)
        for rate, name in (0.01, "slow.bin"), (0.2, "fast.bin"):
            wordvec(*run, "--lr", rate, "--export", "word", "--no-center", "-o", name, *backend_flags).ok()
        slow, fast = load_vectors("slow.bin"), load_vectors("fast.bin")
        assert np.array_equal(slow["alone"], fast["alone"])
        assert not np.array_equal(slow["a"], fast["a"])

    @pytest.mark.parametrize("command", TRAINERS)
    @pytest.mark.parametrize("rate", [50, 1e39])
    def test_a_wild_rate_learns_or_is_an_error(self, wordvec, folder, backend_flags, command, rate):
        run = small_run(wordvec, folder, command, C[:120], epochs=2)
        run += ["--dim", 50] if command == "train-glove" else []  # in fewer, its start varies too much
        untrained = losses(wordvec(*run, "--lr", 1e-9).ok())[0]
        assert_sane_or_refused(wordvec(*run, "--lr", rate, "-o", "v.txt", *backend_flags), untrained)

    @pytest.mark.parametrize("command", TRAINERS)
    @pytest.mark.parametrize("starts_here", [True, False])
    def test_checkpoints_move_to_and_from_threads(self, wordvec, folder, backend_flags, command, starts_here):
        run = [*small_run(wordvec, folder, command, two_topics(lines=10), epochs=3), "--checkpoint", "state"]
        first, second = (backend_flags, []) if starts_here else ([], backend_flags)
        interrupt(wordvec, [*run, *first], saves=2)
        resumed = wordvec(*run, "--resume", *second).ok()
        (loss,), unbroken = losses(resumed), losses(wordvec(*run).ok())
        assert "epoch 3/3" in resumed.err
        assert abs(loss - unbroken[2]) < abs(loss - unbroken[0])


class SameBytesContract(BackendContract):
    """For the backends that promise the bytes of a run on one thread."""

    @pytest.mark.parametrize(("command", "flags"), REPEATABLE)
    def test_same_bytes_as_one_thread(self, wordvec, folder, backend_flags, command, flags):
        run = [*prepare(wordvec, folder, command, many_words()), "--dim", 37, "--epochs", 2, "--digits", 9]
        run += flags
        shared, alone = wordvec(*run, *backend_flags).ok(), wordvec(*run, "--threads", 1).ok()
        assert classes(shared) == classes(alone) >= 4
        assert shared.out == alone.out

    @pytest.mark.parametrize("command", TRAINERS)
    def test_resuming_gives_the_bytes_of_an_unbroken_run(self, wordvec, folder, backend_flags, command):
        run = [*prepare(wordvec, folder, command, many_words()), "--dim", 20, "--epochs", 4, "--digits", 9]
        run += ["--sample", 0, "--window", 2, "--epochs", 2] if command == "train-sgns" else []
        saved = [*run, *backend_flags, "--checkpoint", "state", "--checkpoint-every", 0]
        interrupt(wordvec, saved, saves=3)
        resumed = wordvec(*saved, "--resume").ok()
        assert "resuming after" in resumed.err
        assert classes(resumed) >= 4
        assert resumed.out == wordvec(*run).ok().out
