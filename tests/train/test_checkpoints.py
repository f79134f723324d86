import re
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.backends.contract import TRAINERS, interrupt, prepare
from tests.corpora import C, many_words


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("train-glove", []),
        ("train-sgns", []),
        ("train-sgns", ["--model", "cbow", "--loss", "hierarchical"]),
        ("train-sgns", ["--subwords", "1-2"]),
        ("train-sgns", ["--loss", "softmax"]),
    ],
)
def test_stopping_after_two_epochs_of_four_changes_nothing(wordvec, folder, command, flags):
    run = [*prepare(wordvec, folder, command, C), *flags, "--epochs", 4, "--threads", 1, "--digits", 9]
    interrupt(wordvec, [*run, "--checkpoint", "state"], saves=2)
    resumed = wordvec(*run, "--checkpoint", "state", "--resume").ok()
    assert "epoch 2/4" not in resumed.err
    assert "epoch 3/4" in resumed.err
    assert resumed.out == wordvec(*run).ok().out


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
@pytest.mark.parametrize("command", TRAINERS)
def test_a_killed_run_resumes_to_the_same_bytes(wordvec, folder, command):
    run = [*prepare(wordvec, folder, command, many_words()), "--epochs", "12", "--dim", "20"]
    saved = [*map(str, run), "--checkpoint", "state", "--resume"]
    with subprocess.Popen(
        [sys.executable, "-m", "wordvec_cli", *saved, "-o", "v.txt"], stderr=subprocess.PIPE
    ) as process:
        next(line for line in process.stderr if line.startswith(b"epoch 2/"))
        process.kill()
    assert not (folder / "v.txt").exists()
    resumed = wordvec(*saved).ok()
    assert "resuming" in resumed.err
    assert resumed.out == wordvec(*run).ok().out


@pytest.fixture
def finished(wordvec, folder):
    run = [*prepare(wordvec, folder, "train-sgns", C), "--dim", 4, "--checkpoint", "state"]
    return [*run, "--resume"], wordvec(*run).ok().out


def test_a_finished_run_only_writes_its_vectors_again(wordvec, finished):
    run, vectors = finished
    again = wordvec(*run).ok()
    assert again.out == vectors
    assert "loss" not in again.err
    assert wordvec(*run, "--no-center").ok().out != vectors


@pytest.mark.parametrize(
    "flags", [["--dim", 5], ["--epochs", 9], ["--seed", 2], ["--lr", 0.3], ["--model", "cbow"]]
)
def test_other_options_are_refused_by_name(wordvec, finished, flags):
    wordvec(*finished[0], *flags).failed("state", flags[0], flags[1])


@pytest.mark.parametrize("text", [C + b"a\n", C.replace(b"a b c", b"b a c")], ids=["longer", "reordered"])
def test_other_data_is_refused(wordvec, folder, finished, text):
    (folder / "corpus.txt").write_bytes(text)
    wordvec(*finished[0]).failed("state", "other data")


def test_other_counts_and_another_trainer_are_refused(wordvec, folder, finished):
    run = [*prepare(wordvec, folder, "train-glove", C), "--checkpoint", "state"]
    wordvec(*run, "--resume").failed("state", "train-sgns")
    wordvec(*run).ok()
    wordvec("cooccur", "corpus.txt", "--vocab", "vocab.txt", "-o", "cells.bin").ok()
    wordvec(*run, "--resume").failed("state", "other data")


@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_a_file_that_is_no_checkpoint_is_left_alone(wordvec, folder, resume):
    (folder / "notes.txt").write_text("precious")
    wordvec(*prepare(wordvec, folder, "train-sgns", C), "--checkpoint", "notes.txt", *resume).failed(
        "not a checkpoint"
    )
    assert (folder / "notes.txt").read_text() == "precious"


def test_a_newer_format_is_refused(wordvec, folder, finished):
    state = folder / "state"
    state.write_bytes(re.sub(rb'"format_version":"\d"', b'"format_version":"9"', state.read_bytes()))
    wordvec(*finished[0]).failed("state", "upgrade")


def test_damage_is_refused_or_harmless(wordvec, folder, finished):
    (run, vectors), whole = finished, (folder / "state").read_bytes()

    @given(st.integers(0, len(whole) - 1), st.integers(0, 255))
    def check(place, flip):
        rest = bytes([whole[place] ^ flip]) + whole[place + 1 :] if flip % 3 else b""
        (folder / "state").write_bytes(whole[:place] + rest)
        outcome = wordvec(*run)
        assert outcome.out == vectors or outcome.failed("state")

    check()
