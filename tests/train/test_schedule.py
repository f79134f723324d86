"""What the block schedule must not cost: quality, and a prompt stop."""

import signal
import subprocess
import sys

import pytest

from tests.backends.contract import TRAINERS, classes, prepare
from tests.corpora import many_topics, many_words, topic_precision
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.train.glove import plan as glove_plan
from wordvec_cli.train.word2vec import classes as word2vec_classes


@pytest.mark.parametrize(("command", "plan"), [("train-sgns", word2vec_classes), ("train-glove", glove_plan)])
def test_many_classes_learn_as_well_as_one(wordvec, folder, monkeypatch, command, plan):
    text = many_topics() if command == "train-sgns" else many_topics(topics=10, strays=0.2)
    run = [*prepare(wordvec, folder, command, text), "--dim", 16, "--export", "word", "-o", "v.bin"]
    run += ["--epochs", 2] if command == "train-sgns" else ["--epochs", 30]
    monkeypatch.setattr(plan, "_FEWEST_BLOCK_PAIRS" if command == "train-sgns" else "_FEWEST_BLOCK_CELLS", 50)
    assert classes(wordvec(*run).ok()) >= 16
    with_many = topic_precision(load_vectors("v.bin"))
    monkeypatch.setattr(plan, "_MOST_CLASSES", 1)
    assert classes(wordvec(*run).ok()) == 1
    with_one = topic_precision(load_vectors("v.bin"))
    assert with_one > 0.5
    assert with_many > with_one - 0.03


def test_a_team_has_no_more_threads_than_processors(monkeypatch):
    monkeypatch.setattr("wordvec_cli.schedule.team.thread_count", lambda: 2)
    with ThreadTeam(16) as many, ThreadTeam(1) as one:
        assert (many.size, one.size) == (2, 1)


@pytest.mark.parametrize("command", TRAINERS)
def test_ctrl_c_stops_a_real_process_and_leaves_nothing(wordvec, folder, command):
    run = [*prepare(wordvec, folder, command, many_words()), "--epochs", 100_000, "-o", "v.txt"]
    (folder / "v.txt").write_bytes(b"old")
    before = set(folder.iterdir())
    with subprocess.Popen(
        [sys.executable, "-m", "wordvec_cli", *map(str, run)],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            assert any(b"epoch 1/" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert set(folder.iterdir()) == before
    assert (folder / "v.txt").read_bytes() == b"old"
