"""The Dask backend, on a cluster of worker processes that these tests start on loopback."""

import gzip
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from distributed import Client, LocalCluster

from tests.backends.contract import TRAINERS, SameBytesContract, interrupt, prepare
from tests.corpora import C, many_words
from wordvec_cli.backends.dask import cluster as cluster_module
from wordvec_cli.backends.dask import trainer
from wordvec_cli.backends.dask.trainer import ClusterTrainer


@contextmanager
def local_cluster(workers, threads=1):
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def shared_client():
    with local_cluster(2) as client:
        yield client


@pytest.fixture
def client(shared_client):
    shared_client.wait_for_workers(2)
    return shared_client


def flags_for(client, folder):
    (folder / "shared").mkdir(exist_ok=True)
    return ["--scheduler", client.scheduler.address, "--temp-dir", "shared"]


@pytest.fixture
def backend_flags(client, folder):
    yield flags_for(client, folder)
    assert not os.listdir(folder / "shared")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_idle(client):
    """No task is known, running or holding a result, anywhere."""
    on_workers = client.run(lambda dask_worker: len(dask_worker.state.tasks) + len(dask_worker.data))
    return not any(on_workers.values()) and not client.cluster.scheduler.tasks


def training(wordvec, folder, command, epochs=None):
    """By default several rounds: skip-gram has eight in an epoch, and GloVe one."""
    epochs = epochs or {"train-sgns": 1, "train-glove": 3}[command]
    return [*prepare(wordvec, folder, command, many_words()), "--dim", 20, "--epochs", epochs, "--digits", 9]


def before_round(monkeypatch, step, action):
    """Run `action` as a cluster's round number `step` is asked for."""
    train_round = ClusterTrainer.train_round

    def hooked(self, epoch, number, advance):
        if epoch * self.rounds + number == step:
            action()
        return train_round(self, epoch, number, advance)

    monkeypatch.setattr(ClusterTrainer, "train_round", hooked)


def kill_a_worker(client):
    """Its nanny then starts another."""
    address, process = min(client.run(os.getpid).items())
    os.kill(process, getattr(signal, "SIGKILL", signal.SIGTERM))
    eventually(lambda: address not in client.nthreads())


class TestContract(SameBytesContract):
    test_checkpoints_move_to_and_from_threads = None  # a test below demands the same bytes of that move


def test_same_bytes_for_any_number_of_workers_and_one_that_joins(wordvec, folder, monkeypatch):
    skipgram, *others = [
        *(training(wordvec, folder, command) for command in TRAINERS),
        ["vocab", "corpus.txt"],
    ]
    expected = [wordvec(*run).ok().out for run in others]
    with local_cluster(3, threads=2) as client:
        flags = flags_for(client, folder)
        assert [wordvec(*run, *flags).ok().out for run in others] == expected
        before_round(monkeypatch, 3, lambda: (client.cluster.scale(4), client.wait_for_workers(4)))
        joined = wordvec(*skipgram, *flags).ok()
        assert [wordvec(*run, *flags).ok().out for run in others] == expected
    assert joined.err.index("using 2 of 3 workers") < joined.err.index("using 4 of 4 workers")
    assert "too short for 2 workers" in joined.err
    assert joined.out == wordvec(*skipgram).ok().out


def test_more_workers_than_classes(wordvec, folder, backend_flags):
    run = [*prepare(wordvec, folder, "train-sgns", C), "--digits", 9, "--epochs", 1]
    outcome = wordvec(*run, *backend_flags).ok()
    assert "using 1 of 2 workers; word classes: 1\n" in outcome.err
    assert outcome.out == wordvec(*run).ok().out


@pytest.mark.parametrize(
    ("command", "step", "snapshot_seconds"), [("train-sgns", 5, 1e9), ("train-glove", 2, 0)]
)
def test_a_killed_worker_changes_no_byte(
    wordvec, folder, client, backend_flags, monkeypatch, command, step, snapshot_seconds
):
    run, before = training(wordvec, folder, command), set(client.nthreads())
    monkeypatch.setattr(trainer, "SNAPSHOT_SECONDS", snapshot_seconds)
    monkeypatch.setattr(trainer, "_SNAPSHOT_SHARE", 1e9)
    before_round(monkeypatch, step, lambda: kill_a_worker(client))
    assert wordvec(*run, *backend_flags).ok().out == wordvec(*run).ok().out
    assert before - set(client.nthreads())


def test_snapshots_bound_what_the_scheduler_remembers(wordvec, folder, client, backend_flags, monkeypatch):
    monkeypatch.setattr(trainer, "SNAPSHOT_SECONDS", 0)
    monkeypatch.setattr(trainer, "_SNAPSHOT_SHARE", 1e9)
    known = []
    before_round(monkeypatch, 7, lambda: known.append(len(client.cluster.scheduler.tasks)))
    wordvec(*training(wordvec, folder, "train-sgns"), *backend_flags).ok()
    assert known[0] < 60  # a round has 12


@pytest.mark.parametrize("command", TRAINERS)
@pytest.mark.parametrize("starts_here", [True, False])
def test_a_moved_checkpoint_ends_on_the_same_bytes(wordvec, folder, backend_flags, command, starts_here):
    run = training(wordvec, folder, command)
    saved = [*run, "--checkpoint", "state", "--checkpoint-every", 0]
    first, second = (backend_flags, []) if starts_here else ([], backend_flags)
    interrupt(wordvec, [*saved, *first], saves=2)
    assert wordvec(*saved, "--resume", *second).ok().out == wordvec(*run).ok().out


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_frees_the_workers(wordvec, folder, client, backend_flags):
    run = [*training(wordvec, folder, "train-sgns", epochs=100_000), "-o", "v.txt", *backend_flags]
    with subprocess.Popen(
        [sys.executable, "-m", "wordvec_cli", *map(str, run)],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        assert any(line.startswith("epoch 1/") for line in process.stderr)
        assert not is_idle(client)
        process.send_signal(signal.SIGINT)
        assert all(line.startswith("epoch") for line in process.stderr)
    assert process.returncode == 130
    eventually(lambda: is_idle(client))
    assert not (folder / "v.txt").exists()


def mixed_corpus(folder):
    """Plain and packed files, an empty one, every kind of line end, and a line longer than a shard."""
    lines = many_words(30_000, 3_000).splitlines(keepends=True)
    (folder / "corpus").mkdir()
    files = {
        "a.txt": b"\xef\xbb\xbf" + b"".join(lines[:300]).replace(b"\n", b"\r\n\r\n"),
        "b.txt.gz": gzip.compress(b"".join(lines[300:400])),
        "c.txt": b"",
        "d.txt": b"".join(lines[400:600]).replace(b"\n", b" ") + b"\n" + "é 猫\n".encode() * 500,
        "e.txt": b"".join(lines[600:]).replace(b"\n", b"\r"),
    }
    for name, data in files.items():
        (folder / "corpus" / name).write_bytes(data)


@pytest.mark.parametrize("limits", [[], ["--max-vocab", 100, "--tokenizer", "words"]])
def test_vocab_matches(wordvec, folder, backend_flags, limits):
    mixed_corpus(folder)
    local = wordvec("vocab", "corpus", *limits).ok()
    remote = wordvec("vocab", "corpus", *limits, *backend_flags).ok()
    assert (remote.out, remote.err) == (local.out, local.err)


@pytest.mark.parametrize(
    ("name", "options"),
    [("c.bin", []), ("c.bin", ["--memory", "100K", "--context", "left"]), ("c.tsv", []), ("c.bin.gz", [])],
)
def test_cooccur_matches(wordvec, folder, backend_flags, name, options):
    mixed_corpus(folder)
    wordvec("vocab", "corpus", "--min-count", 2, "-o", "vocab.txt").ok()
    results = []
    for place, flags in ("local", []), ("remote", backend_flags):
        (folder / place).mkdir()
        wordvec("cooccur", "corpus", "--vocab", "vocab.txt", *options, "-o", f"{place}/{name}", *flags).ok()
        unpack = gzip.decompress if name.endswith(".gz") else bytes
        assert sorted(os.listdir(place)) == [name, name + ".meta.json"]
        results.append([unpack((folder / place / name).read_bytes())])
        results[-1].append((folder / place / f"{name}.meta.json").read_bytes())
    assert results[0] == results[1]


def test_cooccur_needs_a_file_and_leaves_it_untouched_on_failure(wordvec, folder, backend_flags):
    (folder / "corpus.txt").write_text("a\nb\n")
    (folder / "vocab.txt").write_text("a 1\nb 1\n")
    (folder / "c.bin").write_text("old")
    run = ["cooccur", "corpus.txt", "--vocab", "vocab.txt", *backend_flags]
    wordvec(*run).failed("standard output", "-o FILE", status=2)
    wordvec(*run, "-o", "c.bin").failed("no line has two")
    assert (folder / "c.bin").read_text() == "old"
    assert sorted(os.listdir(folder)) == ["c.bin", "corpus.txt", "shared", "vocab.txt"]


@pytest.mark.parametrize("given_vocabulary", [True, False])
def test_training_on_mixed_files_matches(wordvec, folder, backend_flags, given_vocabulary):
    mixed_corpus(folder)
    wordvec("vocab", "corpus", "--max-vocab", 700, "-o", "vocab.txt").ok()
    run = ["train-sgns", "corpus", "--dim", 8, "--epochs", 1, "--digits", 9, "--fixed-window"]
    run += ["--vocab", "vocab.txt"] * given_vocabulary
    assert wordvec(*run, *backend_flags).ok().out == wordvec(*run).ok().out


def test_glove_reads_packed_records_in_small_stretches(wordvec, folder, backend_flags):
    run = training(wordvec, folder, "train-glove")
    expected = wordvec(*run).ok().out
    (folder / "cells.bin").write_bytes(gzip.compress((folder / "cells.bin").read_bytes(), 1))
    assert wordvec(*run, "--memory", "1M", *backend_flags).ok().out == expected


@pytest.mark.parametrize(
    "text",
    [
        b"one two\r\nthree\rfour\n" * 400 + b"bad \xff byte\n" + b"more\n" * 9,
        b"one\n" * 9 + b"\0\n" + b"two three\n" * 400 + b"\xff\n",
        b"short line\n" * 9_000 + b"x" * 70_000 + b"\n",
        b" \n" * 50,
        b"rare words only\n",
        "これは分かち書きされていない文章です。\n".encode() * 50,
    ],
    ids=["late fault", "two faults", "long token", "no tokens", "too rare", "warning"],
)
def test_messages_about_the_corpus_match(wordvec, folder, backend_flags, text):
    (folder / "corpus.txt").write_bytes(text)
    local, remote = wordvec("vocab", "corpus.txt"), wordvec("vocab", "corpus.txt", *backend_flags)
    assert "wordvec: " in local.err
    assert (remote.status, remote.err) == (local.status, local.err)


def test_a_bad_record_is_named(wordvec, folder, backend_flags):
    run = prepare(wordvec, folder, "train-glove", C)
    (folder / "cells.bin").write_bytes((folder / "cells.bin").read_bytes()[:-8] + bytes(8))
    wordvec(*run, *backend_flags).failed("cells.bin: record 8:")


class TestRefusals:
    @pytest.fixture(autouse=True)
    def corpus(self, folder):
        (folder / "corpus.txt").write_bytes(C)

    def test_unreachable_scheduler(self, wordvec, monkeypatch):
        monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
            outcome = wordvec("vocab", "corpus.txt", "--scheduler", address).failed(address, "cannot reach")
        assert len(outcome.err.splitlines()) == 1

    @pytest.mark.parametrize(("address", "status"), [("", 2), ("nonsense://x", 1)])
    def test_malformed_address(self, wordvec, address, status):
        wordvec("vocab", "corpus.txt", "--scheduler", address).failed("address", status=status)

    def test_no_workers(self, wordvec, folder, monkeypatch):
        monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 2)
        with local_cluster(0) as client:
            wordvec("train-sgns", "corpus.txt", *flags_for(client, folder)).failed("dask worker")

    @pytest.mark.parametrize("option", [("--model", "cbow"), ("--loss", "softmax"), ("--preset", "items")])
    def test_missing_option(self, wordvec, backend_flags, option):
        wordvec("train-sgns", "corpus.txt", *option, "-o", "v.safetensors", *backend_flags).failed(
            option[0], "cluster", status=2
        )

    def test_standard_input(self, wordvec, backend_flags):
        wordvec("train-sgns", "-", *backend_flags, stdin=C).failed("standard input", "pipe", status=2)

    def test_missing_extra(self, wordvec, backend_flags, monkeypatch):
        monkeypatch.setitem(sys.modules, "distributed", None)
        wordvec("train-sgns", "corpus.txt", *backend_flags).failed("'dask' extra")

    @pytest.mark.parametrize(("hidden", "remedy"), [("corpus.txt", "same path"), ("shared", "--temp-dir")])
    def test_a_path_that_one_worker_cannot_see(self, wordvec, folder, client, backend_flags, hidden, remedy):
        def hide(prefix):
            """As if this worker had not mounted it."""
            import os

            real = os.real_access = getattr(os, "real_access", os.access)
            os.access = (
                (lambda path, mode: not path.startswith(prefix) and real(path, mode)) if prefix else real
            )

        worker = max(client.nthreads())
        client.run(hide, str(folder / hidden), workers=[worker])
        try:
            wordvec("train-sgns", "corpus.txt", *backend_flags).failed(hidden, worker, remedy)
        finally:
            client.run(hide, None, workers=[worker])

    def test_another_version_on_one_worker(self, wordvec, client, backend_flags):
        def claim(version):
            import wordvec_cli.backends.dask.cluster  # so that it keeps the real one
            import wordvec_cli.core.version

            wordvec_cli.core.version.VERSION = version

        worker = max(client.nthreads())
        client.run(claim, "0.0.0", workers=[worker])
        try:
            wordvec("train-sgns", "corpus.txt", *backend_flags).failed(worker, "has wordvec 0.0.0")
        finally:
            client.run(claim, cluster_module.VERSION, workers=[worker])
