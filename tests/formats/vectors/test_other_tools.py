"""Files as other programs write them, faults and all."""

import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.formats.vectors.samples import as_dict, assert_same, fasttext_model, load, random_vectors
from wordvec_cli import api

pytestmark = pytest.mark.usefixtures("folder")


def binary(vectors, line_end):
    rows = (b"%b %b%b" % (word.encode(), vectors[word].tobytes(), line_end) for word in vectors)
    return b"%d %d\n" % vectors.matrix.shape + b"".join(rows)


@pytest.mark.parametrize("line_end", [b"\n", b"", b"\r\n"])
@pytest.mark.parametrize("dim", [1, 2, 50])
@pytest.mark.parametrize("word", ["red fox", " ", "a b", "Apollo 11", "New York City", "猫 と 犬", "end "])
@pytest.mark.parametrize("row", [0, 1, 2])
def test_binary_words_with_spaces_load_whole(word, row, dim, line_end):
    words = ["cat", "dog"]
    words.insert(row, word)
    for matrix in (random_vectors(3, dim).matrix, np.arange(1, 3 * dim + 1).reshape(3, dim)):
        vectors = api.Vectors(words, matrix)
        assert_same(load(binary(vectors, line_end), "v.bin"), vectors)


@pytest.mark.parametrize("line_end", [b"\n", b""])
def test_a_long_binary_file_with_some_spaces(line_end):
    plain = random_vectors(12_000, 50)
    words = [f"{word} {'abcde'[: row % 6]}x" if 5000 < row < 7000 else word for row, word in enumerate(plain)]
    vectors = api.Vectors(words, plain.matrix)
    assert_same(load(binary(vectors, line_end)), vectors)


@pytest.mark.parametrize("header", [b"2 2\n", b""])
def test_a_word_that_ends_in_a_number_needs_its_option(wordvec, header):
    data = b"moon 0 1\nApollo 11 0.5 0.5\n"
    with pytest.raises(api.WordvecError, match="if the word is 'Apollo 11', give `spaced_words`"):
        load(header + data)
    assert wordvec("similarity", "v", "Apollo 11", "moon", "--spaced-words").ok().text == "0.7071\n"
    swapped = load(header + b"Apollo 11 0.5 0.5\nmoon 0 1\n", spaced_words=True)
    assert as_dict(swapped) == {"Apollo 11": [0.5, 0.5], "moon": [0, 1]}


def test_stanfords_header_leaves_out_its_last_row():
    assert as_dict(load(b"2 1\na 1\nb 2\n<unk> 1.5\n")) == {"a": [1], "b": [2], "<unk>": [1.5]}
    for rows in (b"a 1.5\n<unk> 2.5\nb 1.5\n", b"a 1.5\nb 2.5\nc 3.5\n<unk> 1.5\n"):
        with pytest.raises(api.WordvecError, match="header says 2 rows"):
            load(b"2 1\n" + rows)


def test_stanfords_header_counts_one_of_two_vectors(caplog):
    rows = b"".join(word + b" -0.250000" * 8 + b"\n" for word in (b"a", b"b", b"<unk>"))
    assert load(b"2 3\n" + rows).matrix.shape == (3, 8)
    assert "-model 2" in caplog.text


def test_stanfords_raw_weights_are_named():
    with pytest.raises(api.WordvecError, match="-binary 0 or 2"):
        load(np.random.default_rng(1).normal(size=400).tobytes(), "v.bin")


def test_an_archive_is_named(wordvec):
    Path("v.txt").write_bytes(b"a 1 0\nb 0 1\n")
    with tarfile.open("v.tar.gz", "w:gz") as packed, zipfile.ZipFile("v.zip", "w") as zipped:
        packed.add("v.txt")
        zipped.write("v.txt")
    wordvec("neighbors", "v.tar.gz", "a").failed("v.tar.gz", "tar archive")
    wordvec("info", "v.zip").failed("v.zip", "zip archive")


def test_a_fasttext_model_keeps_its_counts():
    assert load(fasttext_model(["a", "b"], random_vectors(9, 2).matrix)).counts.tolist() == [7, 7]


@pytest.mark.parametrize("fingerprint", [True, False])
def test_a_stale_record_lends_no_tokeniser(wordvec, fingerprint):
    api.Vectors(["a", "b"], np.eye(2), meta={"tokenizer": {"lowercase": True}}).save("v.txt")
    record = Path("v.txt.meta.json")
    if not fingerprint:  # as the first release wrote it
        record.write_text(
            json.dumps({k: v for k, v in json.loads(record.read_text()).items() if k != "fingerprint"})
        )
    wordvec("neighbors", "v.txt", "A").ok()
    Path("v.txt").write_bytes(b"2 2\na 1 0\nB 0 1\n")
    assert "describes an earlier v.txt" in wordvec("neighbors", "v.txt", "A").failed("'A' is missing").err
    assert wordvec("info", "v.txt").ok().err.count("describes an earlier") == 1
