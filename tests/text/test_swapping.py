from collections import Counter
from pathlib import Path

import pytest

from tests.text.corpora import reference_vocabulary, saved, split_lines, zipf_text
from wordvec_cli import api
from wordvec_cli.text import blocks


def swapped(wordvec, line, *options):
    """The line's two forms, with how often each came of 400."""
    return Counter(wordvec("tokenize", saved("c", f"{line}\n" * 400), *options).ok().text.splitlines())


def test_half_of_the_lines_are_swapped_whole_and_keep_their_case(wordvec):
    line = "He told SHE John's mcdonald McDonald her him his hers"
    saved("p", "he she\nJohn Mary\nMcDonald Smith\nhis her\nhim her\n")
    forms = swapped(wordvec, line, "--swap", "p")
    assert set(forms) == {line, "She told HE Mary's smith Smith his her her hers"}
    assert 160 < forms[line] < 240


def test_one_long_line_is_balanced(wordvec):
    outcome = wordvec("vocab", saved("c", "he is a doctor " * 1000), "--swap", "gender").ok()
    assert "he 500\nshe 500\n" in outcome.text and "warning" not in outcome.err
    assert "far from half" in wordvec("vocab", saved("c", "he is " * 100), "--swap", "gender").ok().err


def test_a_pair_with_a_space_matches_or_is_refused(wordvec):
    saved("p", "New York,Los Angeles\n")
    assert set(swapped(wordvec, "New York", "--swap", "p", "--delimiter", ",")) == {"New York", "Los Angeles"}
    wordvec("tokenize", "c", "--swap", "p").failed("'New York'", "phrases", status=2)
    saved("p", "ex-wife ex-husband\n")
    assert "splits 'ex-wife'" in wordvec("tokenize", "c", "--swap", "p", "--tokenizer", "words").ok().err


def test_a_built_in_axis_has_words_and_names(wordvec):
    forms = swapped(
        wordvec, "The King, he's a man.", "--swap", "gender", "--tokenizer", "words", "--lowercase"
    )
    assert set(forms) == {"the king he's a man", "the queen she's a woman"}
    assert len(swapped(wordvec, "John", "--swap", "gender")) == 2


def test_the_seed_and_the_place_alone_choose_a_line(wordvec, monkeypatch):
    data = zipf_text(2000, words=8)
    (first, second, *_), lines = reference_vocabulary(data), data.splitlines(keepends=True)
    swap = ("--swap", saved("p", f"{first} {second}\n{list(reference_vocabulary(data))[2]} absent\n"))
    expected = wordvec("tokenize", saved("c", data), *swap, "--threads", 1).ok().out
    assert split_lines(expected) != split_lines(data)
    assert wordvec("tokenize", "c", *swap, "--swap-seed", 2).ok().out != expected
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 128)
    halves = saved("a", b"".join(lines[:51])), saved("b", b"".join(lines[51:]))
    assert wordvec("tokenize", *halves, *swap, "--threads", 3).ok().out == expected
    text = api.TextOptions(swap=(line.split() for line in Path("p").read_text("utf-8").splitlines()))
    counted = api.count_words(split_lines(data), options=api.VocabOptions(min_count=1), text=text)
    assert dict(zip(counted.words, counted.counts, strict=True)) == reference_vocabulary(expected)


@pytest.mark.parametrize(("pairs", "status"), [("sex", 2), ("missing.txt", 1)])
def test_unknown_pairs_are_named(wordvec, pairs, status):
    wordvec("vocab", "-", "--swap", pairs, stdin=b"a").failed(pairs, status=status)


def test_a_swap_that_does_nothing_or_is_forgotten_gets_a_warning(wordvec):
    assert "exchanged no token" in wordvec("tokenize", "-", "--swap", "gender", stdin=b"a b").ok().err
    wordvec("vocab", saved("c", "he is\n" * 50), "--swap", "gender", "-o", "v").ok()
    assert "counted with --swap gender" in wordvec("cooccur", "c", "--vocab", "v").ok().err
    assert "warning" not in wordvec("cooccur", "c", "--vocab", "v", "--swap", "gender").ok().err
