import json
import struct
from pathlib import Path

import numpy as np
import pytest

from tests.formats.vectors.samples import FORMATS, fasttext_model, random_vectors
from wordvec_cli.api.vectors import save_vectors
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.formats.checkpoint import Checkpoint, write_checkpoint

RECORDS = struct.pack("<iid", 1, 2, 3.0) + struct.pack("<iid", 4, 1, 0.5)


def facts(wordvec, *arguments, **settings):
    return json.loads(wordvec("info", *arguments, "--json", **settings).ok().out)


def test_lines(wordvec):
    assert wordvec("info", "-", stdin="女王 3 4\n\x1b 0 0\n".encode()).ok().text.splitlines() == [
        "kind\tvectors",
        "format\tglove",
        "words\t2",
        "dim\t2",
        "norms.min\t0.0",
        "norms.median\t2.5",
        "norms.max\t5.0",
        "zero_vectors\t1",
        "first_words\t女王 \\x1b",
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_every_vector_format(wordvec, name):
    meta = {"tokenizer": {"lowercase": True}}
    save_vectors(random_vectors(3, 2, meta=meta), FORMATS[name], WriteOptions(format=name))
    assert facts(wordvec, FORMATS[name]).items() >= {"format": name, "words": 3, "meta": meta}.items()
    assert "meta.tokenizer.lowercase\ttrue\n" in wordvec("info", FORMATS[name]).text


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"a 150\nb 100\n", {"kind": "vocabulary", "words": 2, "tokens": 250, "first_words": ["a", "b"]}),
        (b"1999 15\nb 10\nc 9\n", {"kind": "vocabulary", "words": 3}),
        (b"2 1\na 1\nb 2\n", {"kind": "vectors", "words": 2}),
        (RECORDS, {"kind": "cooccurrences", "records": 2, "highest_word_id": 4, "total_weight": 3.5}),
        (
            fasttext_model(["a"], random_vectors(9, 2).matrix),
            {"format": "fasttext", "ngrams": {"shortest": 3, "longest": 6, "buckets": 8}},
        ),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_content_decides_in_a_file_and_in_a_pipe(wordvec, data, expected):
    Path("file").write_bytes(data)
    assert facts(wordvec, "file").items() >= expected.items()
    assert facts(wordvec, "-", stdin=data) == facts(wordvec, "file")


def test_a_checkpoint(wordvec):
    write_checkpoint("c", Checkpoint("sgns", {"dim": 3}, "v", "d", 2, 1, 4), {"w": np.ones((2, 3), "f4")})
    found, data = facts(wordvec, "c"), Path("c").read_bytes()
    assert (found["kind"], found["epochs_done"], found["weights"]) == ("checkpoint", 2, {"w": "2 x 3"})
    assert found["meta"]["options"] == {"dim": 3}
    assert facts(wordvec, "-", stdin=data) == found
    wordvec("info", "-", stdin=data[:-1] + b"!").failed("standard input: a damaged checkpoint")
    wordvec("convert", "c").failed("c: a training checkpoint")


def test_our_counts_keep_their_tokeniser(wordvec):
    wordvec("vocab", "-", "--lowercase", "--min-count", 1, "-o", "vocab", stdin=b"A b a\n").ok()
    for name in ("binary", "tsv"):
        wordvec("cooccur", "-", "--vocab", "vocab", "--format", name, "-o", name, stdin=b"A b\n").ok()
    for name in ("vocab", "binary", "tsv"):
        assert facts(wordvec, name)["meta"]["tokenizer"]["lowercase"]
        wordvec("convert", name).failed(f"{name}: not vectors")


def test_a_description(wordvec):
    save_vectors(random_vectors(3, 2), "v.txt")
    found = facts(wordvec, "v.txt.meta.json")
    assert (found["describes"], found["meta"]["words"]) == ("v.txt", 3)
    Path("v.txt").unlink()
    wordvec("info", "v.txt.meta.json").failed("v.txt, which is missing")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Some prose.\n", "not vectors, a vocabulary"),
        (RECORDS[:-3], "cut short"),
        (b"a 3\nb 2\na 1\n", "line 3"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_file_is_an_error(wordvec, data, cause):
    wordvec("info", "-", stdin=data).failed("standard input: ", cause)
