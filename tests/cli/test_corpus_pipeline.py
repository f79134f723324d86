"""Awkward corpora, followed through every step to the vectors."""

import gzip
from pathlib import Path

import pytest

from tests.text.corpora import C, saved

SMALL = ("--dim", 4, "--epochs", 1)
SGNS = ("train-sgns", "--min-count", 1, "--sample", 0, *SMALL)


def all_outputs(wordvec, *corpus, stdin=b""):
    saved("v", wordvec("vocab", *corpus, "--min-count", 1, stdin=stdin).ok().out)
    saved("x", wordvec("cooccur", *corpus, "--vocab", "v", stdin=stdin).ok().out)
    return Path("v").read_bytes(), Path("x").read_bytes(), wordvec(*SGNS, *corpus, stdin=stdin).ok().out


def test_every_route_gives_the_same_outputs(wordvec):
    expected = all_outputs(wordvec, saved("c", C))
    assert wordvec(*SGNS, "c", "--vocab", "v").ok().out == expected[2]
    assert all_outputs(wordvec, "-", stdin=C) == expected
    assert all_outputs(wordvec, saved("c.gz", gzip.compress(C))) == expected
    assert all_outputs(wordvec, saved("d/1", C[:299]), saved("d/2", C[300:-1])) == expected
    assert all_outputs(wordvec, "d") == expected
    assert all_outputs(wordvec, saved("dos", b"\xef\xbb\xbf" + C.replace(b"\n", b"\r\n"))) == expected


@pytest.mark.parametrize(
    "line",
    ["x\u2009y x\xa0y 猫\u3000犬 x\x85y", "<unk> a </s> <unk>", "猫" * 2000 + " a"],
    ids=["spaces", "markers", "long"],
)
def test_odd_tokens_survive_both_trainers(wordvec, line):
    skipgram = all_outputs(wordvec, saved("c", (line + "\n") * 50))[2]
    for vectors in (skipgram, wordvec("train-glove", "x", "--vocab", "v", *SMALL).ok().out):
        rows = wordvec("convert", "-", stdin=vectors).ok().text.split("\n")[1:-1]
        assert sorted(row.split(" ")[0] for row in rows) == sorted(set(line.split(" ")))


@pytest.mark.parametrize("command", [("tokenize",), ("phrases",), ("cooccur", "--vocab", "v"), SGNS])
@pytest.mark.parametrize("data", [b"", b" \n"])
def test_no_command_takes_a_corpus_without_tokens(wordvec, command, data):
    saved("v", "a 1\n")
    wordvec(*command, saved("c", data), "-o", "out").failed("c: has no tokens")
    assert not Path("out").exists()
