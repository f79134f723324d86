import gzip
import itertools
import os

import numpy as np
import pytest

from tests.backends.contract import TRAINERS, classes, losses, prepare
from tests.corpora import C, many_words, topic_gap, two_topics
from wordvec_cli import api
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.train.word2vec import lock_free

METHODS = [
    ["--model", model, "--loss", loss, *subwords]
    for model, loss, subwords in itertools.product(
        ["skipgram", "cbow"],
        ["negative", "hierarchical", "softmax"],
        [[], ["--subwords", "2-3", "--buckets", "500"]],
    )
]
every_method = pytest.mark.parametrize("method", METHODS, ids=" ".join)


@pytest.fixture
def sgns(wordvec, folder):
    return lambda text, *flags: wordvec(*prepare(wordvec, folder, "train-sgns", text), "--sample", 0, *flags)


@every_method
def test_each_method_learns_and_repeats_on_one_thread(sgns, method):
    text = two_topics(80 if "softmax" in method else 200)  # on eight words, its steps are short and slow
    first, second = (sgns(text, *method, "--dim", 10, "--threads", 1).ok() for _ in range(2))
    assert first.out == second.out
    assert losses(first)[-1] < losses(first)[0]
    sgns(text, *method, "--dim", 10, "--threads", 3, "-o", "v.txt").ok()
    assert topic_gap(load_vectors("v.txt")) > 0.3


@every_method
def test_each_method_reports_divergence(sgns, folder, method):
    sgns(C, *method, "--lr", 1e39, "-o", "v.txt").failed("epoch 1", "--lr")
    assert not (folder / "v.txt").exists()


@every_method
@pytest.mark.parametrize("text", [b"a a a\n", C * 100], ids=["one word", "three words"])
def test_tiny_vocabularies_stay_stable(sgns, method, text):
    text = text[:1000] if "softmax" in method else text  # on three words, its steps take one token each
    sgns(text, *method, "--dim", 50 if "--subwords" in method else 500, "-o", "v.bin").ok()
    assert 0 < np.abs(load_vectors("v.bin").matrix).max() < 10


def test_a_corpus_with_no_pairs_is_an_error(sgns):
    sgns(b"a\nb\nc\n" * 10).failed("corpus.txt", "line")


def test_ngrams_answer_for_unseen_words_only_from_safetensors(sgns, wordvec):
    text = b"walking walked walks talking\n" * 40 + b"quickly slowly sadly gladly\n" * 40
    for name in ("v.safetensors", "v.bin"):
        sgns(text, "--subwords", "3-6", "--buckets", 5000, "--dim", 10, "--threads", 1, "-o", name).ok()
    assert np.array_equal(load_vectors("v.safetensors").matrix, load_vectors("v.bin").matrix)
    assert wordvec("neighbors", "v.safetensors", "badly", "-n", 1).ok().text.split()[0].endswith("ly")
    wordvec("neighbors", "v.bin", "badly").failed("badly")


def test_a_long_softmax_says_so_at_the_start(sgns, monkeypatch):
    assert "--max-vocab" not in sgns(C, "--loss", "softmax").ok().err
    monkeypatch.setattr(lock_free, "_LONG_RUN_SECONDS", 0)
    said = sgns(C, "--loss", "softmax").ok().err
    assert said.index("will take about") < said.index("--max-vocab") < said.index("epoch 1")


def test_the_vocabulary_file_changes_nothing(wordvec, folder):
    (folder / "c.txt").write_bytes(many_words(20_000))
    wordvec("vocab", "c.txt", "-o", "vocab.txt").ok()
    assert (
        wordvec("train-sgns", "c.txt", "--vocab", "vocab.txt").ok().out
        == wordvec("train-sgns", "c.txt").ok().out
    )


@pytest.mark.parametrize(
    ("flags", "words"), [([], ["c", "a", "b"]), (["--max-vocab", 1], ["a"]), (["--min-count", 5], ["a", "b"])]
)
def test_limits_that_are_asked_for_apply_to_a_vocabulary_file(wordvec, folder, flags, words):
    (folder / "vocab.txt").write_bytes(b"c 1\na 150\nb 100\n")
    wordvec("train-sgns", "-", "--vocab", "vocab.txt", *flags, "-o", "v.txt", stdin=C).ok()
    assert load_vectors("v.txt").words == words


def test_subsampling_that_leaves_no_pair_is_pointed_out(sgns):
    assert "--sample 0" in sgns(b"a b c", "--sample", 1e-9).ok().err


def test_every_route_gives_the_same_bytes(sgns, wordvec, folder):
    expected, flags = sgns(C).ok().out, ["--min-count", 1, "--sample", 0]
    for name, data in ("1.gz", gzip.compress(C[:300])), ("2.txt", C[300:-1]):
        (folder / name).write_bytes(data)
    assert wordvec("train-sgns", "1.gz", "2.txt", *flags).ok().out == expected
    assert wordvec("train-sgns", "-", *flags, stdin=C).ok().out == expected


def test_the_seed_matters(sgns):
    assert sgns(C, "--seed", 1).ok().out != sgns(C, "--seed", 2).ok().out


def test_the_end_of_a_long_line_is_trained(sgns):
    text, flags = b"a b " * 10000 + b"y z " * 50 + b"\n", ["--export", "word", "--no-center"]
    assert sgns(text, *flags, "-o", "trained.bin").ok().err.count(" 20,100 tokens in") == 5
    sgns(text, *flags, "--lr", 1e-30, "-o", "start.bin").ok()
    trained, start = load_vectors("trained.bin"), load_vectors("start.bin")
    assert all(np.abs(trained[word] - start[word]).max() > 0.01 for word in "yz")


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_no_line_is_skipped_or_repeated(sgns, threads, model):
    outcome = sgns(b"a b " * 500 + b"\nc d\ne f\n", "--threads", threads, "--model", model).ok()
    assert outcome.err.count(" 1,004 tokens in") == 5


def test_counts_past_32_bits(sgns, folder):
    (folder / "big.txt").write_bytes(b"a 5000000000\nb 3000000000\nc 1\n")
    assert sgns(C, "--vocab", "big.txt", "--sample", 0.1, "-o", "v.txt").ok().err.count(" 300 tokens in") == 5
    assert load_vectors("v.txt").words == ["a", "b", "c"]


@pytest.mark.parametrize("command", TRAINERS)
@pytest.mark.parametrize(
    "words",
    [["<unk>", "a", "</s>"], ["猫" * 2000, "a"], ["x\u2009y", "x\xa0y", "猫\u3000犬", "x\x85y"]],
    ids=len,
)
def test_odd_words_get_one_vector_each(wordvec, folder, command, words):
    wordvec(*prepare(wordvec, folder, command, (" ".join(words) + "\n").encode() * 50), "-o", "v.txt").ok()
    assert sorted(load_vectors("v.txt").words) == sorted(words)


@pytest.mark.parametrize("command", TRAINERS)
def test_sum_adds_contexts_and_center_removes_the_mean(wordvec, folder, command):
    run = [*prepare(wordvec, folder, command, two_topics()), "-o", "v.bin"]
    results = {}
    uncentred = [] if command == "train-glove" else ["--no-center"]
    for flags in ("word", *uncentred), ("sum", *uncentred), ("sum", "--center"):
        wordvec(*run, "--export", *flags).ok()
        results[flags] = np.array(load_vectors("v.bin").matrix)
    plain, summed, centred = results.values()
    assert not np.allclose(plain, summed)
    np.testing.assert_allclose(centred, summed - summed.mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("command", TRAINERS)
def test_same_bytes_across_processes(wordvec, wordvec_process, folder, command):
    run = [*prepare(wordvec, folder, command, many_words()), "--dim", 10, "--epochs", 2]
    expected = wordvec(*run, "--threads", 2).ok()
    assert classes(expected) >= 4
    for threads, seed in (1, "1"), (8, "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        assert wordvec_process(*run, "--threads", threads, env=environment).ok().out == expected.out


def test_glove_stays_finite_on_large_counts(wordvec, folder):
    run = prepare(wordvec, folder, "train-glove", C * 1000)
    reported = losses(wordvec(*run, "--dim", 500, "--epochs", 50, "-o", "v.txt").ok())
    assert reported[-1] < reported[0] / 50
    assert np.isfinite(load_vectors("v.txt").matrix).all()


def test_glove_gives_the_same_bytes_in_little_memory_and_from_a_pipe(wordvec, folder):
    run = [*prepare(wordvec, folder, "train-glove", many_words()), "--dim", 9, "--epochs", 2]
    expected, cells = wordvec(*run).ok().out, (folder / "cells.bin").read_bytes()
    assert len(cells) > 4 << 20
    for memory in ("1K", "1M"):
        assert wordvec(*run, "--memory", memory, "--threads", 3).ok().out == expected
    assert wordvec(run[0], "-", *run[2:], stdin=gzip.compress(cells, 1)).ok().out == expected


@pytest.mark.parametrize("command", ["train-glove", "train-svd"])
@pytest.mark.parametrize(
    ("cut", "vocabulary", "described", "mentions"),
    [
        (0, None, False, ["empty"]),
        (-3, None, False, ["cut short"]),
        (-16, None, True, ["cut short", "cells.bin.meta.json"]),
        (None, b"a 150\nb 100\n", False, ["vocab.txt", "do not match"]),
        (None, b"a 150\nb 100\nx 50\n", True, ["vocab.txt", "do not match", "cells.bin.meta.json"]),
    ],
)
def test_bad_cooccurrences_fail_before_training(
    wordvec, folder, command, cut, vocabulary, described, mentions
):
    run, cells = prepare(wordvec, folder, command, C), folder / "cells.bin"
    cells.write_bytes(cells.read_bytes()[:cut])
    if vocabulary:
        (folder / "vocab.txt").write_bytes(vocabulary)
    if not described:
        (folder / "cells.bin.meta.json").unlink()
    assert "epoch" not in wordvec(*run, "-o", "v.txt").failed("cells.bin", *mentions).err
    assert not (folder / "v.txt").exists()


@pytest.mark.parametrize(
    "flags",
    [
        ["--dim", 0],
        ["--dim", 10**9],
        ["--lr", "nan"],
        ["--lr", 0],
        ["--window", 0],
        ["--subwords", "6-3"],
        ["--subwords", "x"],
        ["--resume"],
        ["--export", "sum", "--loss", "hierarchical"],
        ["--checkpoint", "-"],
        ["--checkpoint", "v.txt", "-o", "v.txt"],
    ],
    ids=str,
)
def test_wrong_options_are_refused_before_the_corpus_is_read(wordvec, flags):
    wordvec("train-sgns", "missing.txt", *flags).failed(flags[0], status=2)


def test_a_model_larger_than_memory_is_refused_at_once(sgns):
    flags = ["--subwords", "3-6", "--buckets", 100_000_000, "--dim", 16_000, "-o", "v.safetensors"]
    assert "epoch" not in sgns(C, *flags).failed("GB", "--dim").err


@pytest.mark.parametrize(("limits", "words"), [({"max_vocab": 3}, "cab"), ({"min_count": 5}, "ab")])
def test_the_api_limits_a_vocabulary_as_the_command_does(limits, words):
    vocab = {"c": 1, "a": 150, "b": 100}
    assert api.train_sgns([list("abcab")], vocab=vocab, limits=api.VocabOptions(**limits)).words == list(
        words
    )


@pytest.mark.parametrize("command", [*TRAINERS, "train-svd"])
def test_an_output_never_replaces_an_input(wordvec, folder, command):
    run = prepare(wordvec, folder, command, C)
    before = (folder / run[1]).read_bytes()
    wordvec(*run, "--format", "text", "-o", run[1]).failed(run[1], status=2)
    assert (folder / run[1]).read_bytes() == before


def test_vectors_never_join_a_corpus_folder(wordvec, folder):
    (folder / "f").mkdir()
    (folder / "f" / "c.txt").write_bytes(C)
    for flag in "-o", "--checkpoint":
        wordvec("train-sgns", "f", flag, "f/vec.txt").failed("f/vec.txt", status=2)
