import csv
import gzip
import json
import os
from pathlib import Path

import pytest

from tests.text.corpora import C, cells_in, reference_cells, reference_vocabulary, saved, zipf_text
from wordvec_cli.count import cooccurrences


@pytest.fixture
def cooccur(wordvec):
    """Count the corpus `c` with its own vocabulary `v`."""

    def call(data, *options, min_count=1):
        wordvec("vocab", saved("c", data), "--min-count", min_count, "-o", "v").ok()
        return wordvec("cooccur", "c", "--vocab", "v", *options)

    return call


def test_a_worked_example(cooccur):
    cells = cells_in(cooccur("a b x a c\nc b a", "--window", 2, min_count=2).ok().out)
    assert cells == [(1, 1, 1), (1, 2, 3), (1, 3, 1.5), (2, 1, 3), (2, 3, 1.5), (3, 1, 1.5), (3, 2, 1.5)]


def test_no_window_crosses_a_line_end(cooccur):
    assert cooccur("a b\nc d\n", "--format", "tsv").ok().text == "a\tb\t1\nb\ta\t1\nc\td\t1\nd\tc\t1\n"


def test_the_left_word_comes_first(cooccur, wordvec):
    assert cells_in(cooccur("a b\n", "--context", "left").ok().out) == [(1, 2, 1)]
    assert "word1 is the left word" in " ".join(wordvec("cooccur", "--help").ok().text.split())


@pytest.mark.parametrize("context", ["symmetric", "left"])
@pytest.mark.parametrize(("window", "weighting"), [(1, "distance"), (15, "distance"), (4, "flat")])
def test_cells_match_the_reference_exactly(cooccur, monkeypatch, context, window, weighting):
    monkeypatch.setattr(cooccurrences, "BAND_CELLS", 500)
    data = zipf_text(3000)
    outcome = cooccur(data, "--window", window, "--weighting", weighting, "--context", context, min_count=2)
    words = reference_vocabulary(data, 2)
    expected = reference_cells(data, words, window, context == "symmetric", weighting == "distance")
    assert cells_in(outcome.ok().out) == expected


def test_the_widest_window_is_close(cooccur):
    data = zipf_text(250, words=9).replace(b"\n", b" ")
    cells = cells_in(cooccur(data, "--window", 1000).ok().out)
    expected = reference_cells(data, reference_vocabulary(data), 1000)
    assert cells == [pytest.approx(cell, rel=1e-11) for cell in expected]


@pytest.mark.parametrize("window", [3, 40])
@pytest.mark.parametrize(
    "options",
    [("--threads", 2), ("--threads", 7), ("--memory", "256G"), ("--memory", "100K"), ("--memory", "1B")],
)
def test_bytes_depend_on_neither_threads_nor_memory(cooccur, monkeypatch, options, window):
    data = zipf_text(20_000, words=200)
    expected = cooccur(data, "--window", window, "--threads", 1).ok().out
    monkeypatch.setattr(cooccurrences, "BAND_CELLS", 5000)
    outcome = cooccur(data, "--window", window, *options).ok()
    assert outcome.out == expected
    assert ("parts" in outcome.err) == (options[1] in ("100K", "1B"))


def test_a_hundred_spills_with_few_descriptors(cooccur, wordvec_process):
    resource = pytest.importorskip("resource")
    data = " ".join(map(str, range(5000))).encode()
    expected = cooccur(data, "--window", 2).ok().out
    assert cells_in(expected) == reference_cells(data, reference_vocabulary(data), 2)
    os.mkdir("temp")
    outcome = wordvec_process(
        *("cooccur", "c", "--vocab", "v", "--window", 2, "--memory", "900B", "--temp-dir", "temp"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    assert "101 parts" in outcome.ok().err
    assert (outcome.out, os.listdir("temp")) == (expected, [])


def test_the_suffix_picks_the_format(cooccur):
    cooccur('猫 "b" 猫 x', "--window", 3, "--context", "left", "-o", "x.tsv.gz").ok()
    lines = gzip.decompress(Path("x.tsv.gz").read_bytes()).decode().splitlines()
    assert lines == ["猫\t猫\t0.5", '猫\t"b"\t1', f"猫\tx\t{4 / 3}", '"b"\t猫\t1', '"b"\tx\t0.5']
    meta = json.loads(Path("x.tsv.gz.meta.json").read_text())
    assert (meta["format"], meta["records"], meta["options"]["window"]) == ("tsv", 5, 3)


def test_a_table_of_bands_without_cells(cooccur, monkeypatch):
    monkeypatch.setattr(cooccurrences, "BAND_CELLS", 1)
    assert cooccur("a\nb c\nd\n", "--format", "tsv").ok().text == "b\tc\t1\nc\tb\t1\n"


def test_the_tokeniser_follows_the_vocabulary_even_after_an_edit(wordvec):
    wordvec("vocab", saved("c", "A, b! C.\n" * 5), "--tokenizer", "words", "--lowercase", "-o", "v").ok()
    saved("v", "c 5\r\nnew 0\r\na 5")
    assert cells_in(wordvec("cooccur", "c", "--vocab", "v", "--lowercase").ok().out) == [(1, 3, 5), (3, 1, 5)]
    wordvec("cooccur", "c", "--vocab", "v", "--no-lowercase").failed("v.meta.json", "with --lowercase")
    wordvec("cooccur", "c", "--vocab", "v", "--tokenizer", "ja").failed("v.meta.json", "--tokenizer words")
    saved("v.meta.json", Path("v.meta.json").read_text().replace(': "words"', ': "runes"'))
    wordvec("cooccur", "c", "--vocab", "v").failed("v.meta.json", "unknown tokeniser")


def test_either_input_may_be_piped(cooccur, wordvec):
    expected = cooccur(C).ok().out
    assert wordvec("cooccur", "-", "--vocab", "v", stdin=C).ok().out == expected
    assert wordvec("cooccur", "c", "--vocab", "-", stdin=Path("v").read_bytes()).ok().out == expected
    wordvec("cooccur", "-", "--vocab", "-").failed("only once", status=2)


def test_failures_leave_the_output_alone(cooccur, wordvec):
    cooccur("a\nb\n", "-o", saved("x", "old")).failed("c: no line has two")
    cooccur(C, "-o", "x", "--memory", "500").failed("--memory", status=2)
    cooccur(C, "-o", "x", "--temp-dir", "missing").failed("missing", "--temp-dir")
    repeated = saved("r", "a 150\nb 100\na 50\n")
    wordvec("cooccur", "c", "--vocab", repeated, "-o", "x").failed("r: line 3", "repeated word 'a'")
    assert Path("x").read_text() == "old"


def test_csv_keeps_words_as_text(cooccur):
    rows = list(csv.reader(cooccur("=1+1 a,b\n", "--format", "csv").ok().text.splitlines()))
    assert rows == [["'=1+1", "a,b", "1"], ["a,b", "'=1+1", "1"]]
