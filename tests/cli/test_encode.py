import gzip
import io
import shutil

import numpy as np
import pandas as pd
import pytest

from tests.analysis.samples import V
from wordvec_cli import api

IDS = [[2, 0, 0], [0, 0, 0], [3, 1, 4]]
WITH_VOCAB = ("encode", "c.txt", "--vocab", "vocab.txt", "--length", 3)
WITH_VECTORS = ("encode", "c.txt", "--vectors", "v.txt", "--length", 3)


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "v.txt").write_bytes(V)
    (folder / "vocab.txt").write_bytes(b"a 3\nb 2\nc 1\n")
    (folder / "c.txt").write_bytes(b"a\n\nb nope c a")


def test_a_line_of_ids_for_each_line(wordvec):
    outcome = wordvec(*WITH_VOCAB).ok()
    assert outcome.text == "2 0 0\n0 0 0\n3 1 4\n"
    assert "3 lines, of which 1 were cut; 20.0% of 5 tokens are unknown" in outcome.err
    assert wordvec(*WITH_VOCAB, "--pad", "pre", "--truncate", "pre").text == "0 0 2\n0 0 0\n1 4 2\n"
    assert wordvec(*WITH_VOCAB, "--top", 2).text == "2 0 0\n0 0 0\n3 1 1\n"


def test_an_array_goes_to_a_file_an_archive_or_a_pipe(wordvec, folder):
    wordvec(*WITH_VOCAB, "-o", "ids.npy").ok()
    wordvec(*WITH_VOCAB, "-o", "ids.npy.gz").ok()
    ids = np.load("ids.npy")
    assert (ids.tolist(), ids.dtype) == (IDS, np.int32)
    piped = wordvec(*WITH_VOCAB, "--format", "npy").out
    assert piped == (folder / "ids.npy").read_bytes() == gzip.decompress((folder / "ids.npy.gz").read_bytes())


def test_ids_one_hot_rows_vectors_and_matrix_agree(wordvec, monkeypatch):
    monkeypatch.setattr("wordvec_cli.formats.vectors.npy._BYTES_AT_ONCE", 25)
    wordvec(*WITH_VECTORS, "-o", "ids.npy", "--matrix", "e.npy").ok()
    ids, matrix = np.load("ids.npy"), np.load("e.npy")
    hot, vectors = (
        np.load(io.BytesIO(wordvec(*WITH_VECTORS, "--as", f).out)) for f in ("one-hot", "vectors")
    )
    assert ids.tolist() == IDS
    np.testing.assert_allclose(matrix[:4], [[0, 0, 0], [0.4, 0.4, 0.2], [1, 0, 0], [1, 1, 0]])
    assert (matrix.shape, matrix.dtype, hot.shape) == ((7, 3), np.float32, (3, 3, 7))
    assert np.array_equal(matrix[ids], vectors)
    assert np.array_equal(hot @ matrix, vectors)
    assert np.array_equal(hot.sum(axis=2), ids > 0)


def test_the_unknown_row_may_be_zero(wordvec):
    wordvec(*WITH_VECTORS, "--matrix", "e.npy", "--unknown-vector", "zero", "--top", 1).ok()
    assert np.load("e.npy").tolist() == [[0, 0, 0], [0, 0, 0], [1, 0, 0]]


def test_the_tokeniser_is_inherited(wordvec):
    wordvec(
        "vocab", "-", "--tokenizer", "words", "--lowercase", "--min-count", 1, "-o", "w.txt", stdin=b"B, b a."
    ).ok()
    assert wordvec("encode", "-", "--vocab", "w.txt", "--length", 3, stdin=b"A! (B)").text == "3 2 0\n"


def test_corpus_and_vectors_have_their_own_encodings(wordvec, folder):
    (folder / "v.txt").write_bytes("café 1 0\nb 0 1\n".encode("latin-1"))
    (folder / "c.txt").write_bytes("b café".encode("utf-16"))
    wordvec(*WITH_VECTORS, "--encoding", "utf-16").failed("v.txt", "--vectors-encoding")
    wordvec(*WITH_VECTORS, "--vectors-encoding", "bogus").failed("--vectors-encoding must", status=2)
    assert wordvec(*WITH_VECTORS, "--encoding", "utf-16", "--vectors-encoding", "latin-1").text == "3 2 0\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["encode", "c.txt", "--length", 3],
        [*WITH_VOCAB, "--vectors", "v.txt"],
        [*WITH_VOCAB, "--as", "vectors"],
        [*WITH_VOCAB, "--matrix", "e.npy"],
        [*WITH_VOCAB, "--length", 0],
        [*WITH_VOCAB, "--as", "one-hot", "--format", "text"],
        [*WITH_VECTORS, "-o", "e.npy", "--matrix", "e.npy"],
    ],
)
def test_wrong_usage(wordvec, arguments):
    wordvec(*arguments).failed(status=2)


@pytest.mark.parametrize("output", ["ids.txt", "ids.npy"])
@pytest.mark.parametrize("corpus", [b"", b" \n", b"a\ncaf\xe9\n"])
def test_a_bad_corpus_leaves_no_output(wordvec, folder, corpus, output):
    (folder / "c.txt").write_bytes(corpus)
    wordvec(*WITH_VECTORS, "-o", output, "--matrix", "e.npy").failed("c.txt")
    assert sorted(path.name for path in folder.iterdir()) == ["c.txt", "v.txt", "vocab.txt"]


def test_an_array_larger_than_the_disk_is_refused(wordvec, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=40)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    wordvec(*WITH_VOCAB, "--as", "one-hot", "-o", "hot.npy").failed("hot.npy", "(3, 3, 5)", "--top")


def test_a_row_of_ids_for_each_row_of_a_table(wordvec, folder):
    (folder / "t.csv").write_text('title,text\na,"b\nc"\n,\nb,\n')
    table = ("encode", "t.csv", "--field", "title", "--field", "text", "--vocab", "vocab.txt", "--length", 3)
    assert "--per-row" in wordvec(*table).ok().err
    by_row = wordvec(*table, "--per-row").ok()
    assert by_row.text == "2 3 4\n0 0 0\n3 0 0\n" and "--per-row" not in by_row.err


def test_python_gets_the_arrays_with_no_file(wordvec):
    wordvec(*WITH_VECTORS, "--matrix", "e.npy").ok()
    ids, matrix = api.encode_text(pd.Series(["a", None, "b nope\nc a"]), length=3, vectors="v.txt")
    assert ids.tolist() == IDS and np.array_equal(matrix, np.load("e.npy"))
    hot, matrix = api.encode_text("c.txt", length=3, vocab="vocab.txt", form="one-hot")
    assert hot.argmax(axis=2).tolist() == IDS and matrix is None
