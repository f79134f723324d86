import collections
import itertools
import math
import os
from pathlib import Path

import pytest

from tests.text.corpora import saved, split_lines, zipf_text
from wordvec_cli.api.text import join_phrases
from wordvec_cli.core.options.corpus import PhraseOptions, RunOptions
from wordvec_cli.count import phrases

CITY = "".join(f"x{n} new york city y{n}\n" for n in range(20))
LOOSE = ("--min-count", 2, "--threshold", 4)


def reference_pass(lines, options):
    counts = collections.Counter(token for line in lines for token in line)
    pairs = collections.Counter(pair for line in lines for pair in itertools.pairwise(line))
    total = counts.total()

    def passes(first, second):
        together, apart = pairs[first, second], counts[first] * counts[second]
        if together < options.min_count:
            return False
        if options.score == "npmi":
            return math.log(together * total / apart) / -math.log(together / total) > options.threshold
        return (together - options.min_count) * total / apart > options.threshold

    def joined(line):
        while line:
            size = 2 if len(line) > 1 and passes(*line[:2]) else 1
            yield "_".join(line[:size])
            line = line[size:]

    return [list(joined(line)) for line in lines]


@pytest.mark.parametrize(("score", "threshold"), [("word2phrase", 0.7), ("npmi", 0.03)])
@pytest.mark.parametrize(("passes", "threads"), [(1, 1), (3, 4)])
def test_phrases_match_the_reference(folder, monkeypatch, score, threshold, passes, threads):
    monkeypatch.setattr(phrases, "IDS_AT_ONCE", 37)
    data = zipf_text(4000, words=30) + " wé1_wé1".encode()
    options = PhraseOptions(score=score, threshold=threshold, min_count=3, passes=passes)
    lines = split_lines(data)
    for _ in range(passes):
        lines = reference_pass(lines, options)
    found = join_phrases(saved("c", data), "out", options=options, run=RunOptions(threads=threads))
    assert len(found) > 10
    assert Path("out").read_bytes().decode() == "".join(" ".join(line) + "\n" for line in lines)


def test_each_pass_makes_longer_phrases(wordvec):
    assert wordvec("phrases", saved("c", CITY), *LOOSE).ok().text.startswith("x0 new_york city y0\n")
    twice = wordvec(
        "phrases", "c", "--min-count", 2, "--threshold", 3, "--passes", 2, "--delimiter", "+", "--list", "l"
    )
    assert twice.ok().text.startswith("x0 new+york+city y0\n")
    assert Path("l").read_text() == "new+york\t20\t4.5\nyork+city\t20\t4.5\nnew+york+city\t20\t3.6\n"


def test_no_phrase_crosses_a_line_end(wordvec):
    text = CITY.replace("new york city", "new\n\nyork")
    assert wordvec("phrases", "-", *LOOSE, stdin=text.encode()).ok().text == text


def test_no_phrase_passes_the_token_limit(wordvec):
    text = CITY.replace("new", "n" * 65_533)
    assert " york_city " in wordvec("phrases", "-", *LOOSE, stdin=text.encode()).ok().text


def test_the_words_tokenizer_keeps_phrases_whole(wordvec):
    wordvec("phrases", saved("c", CITY), *LOOSE, "-o", "out").ok()
    assert "new_york 20\n" in wordvec("vocab", "out", "--tokenizer", "words").ok().text


@pytest.mark.parametrize(
    "options",
    [("--score", "npmi", "--threshold", 10), ("--delimiter", "a b"), ("--passes", 0), ("--list", "./out")],
)
def test_options_that_cannot_work(wordvec, options):
    wordvec("phrases", saved("c", CITY), "-o", "out", *options).failed(options[-2], status=2)
    assert os.listdir() == ["c"]
