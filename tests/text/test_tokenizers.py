import re
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import saved, split_lines, zipf_text
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.text import sources
from wordvec_cli.text.segmenters import Segmenter
from wordvec_cli.text.tokenizers import Tokenizer

WORDS = ("--tokenizer", "words")
JA = ("--tokenizer", "ja")


def tokenize(wordvec, text, *options):
    return wordvec("tokenize", "-", *options, stdin=text.encode()).ok()


def test_only_ascii_whitespace_splits(wordvec):
    line = "x\u2009y x\xa0y 猫\u3000犬 x\x85y x\x1cy x\u2028y\n"
    outcome = tokenize(wordvec, line.replace(" ", " \t"))
    assert (outcome.text, outcome.err.count("warning")) == (line, 0)


def test_a_line_for_a_line(wordvec):
    assert tokenize(wordvec, "\n a  B \r\n\t\n...\rc", *WORDS).text == "\na B\n\n\nc\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Hello, World!" (she said)—twice…', "hello world she said twice"),
        ("Don’t, 'tis the kings' 1990's l'été", "don't tis the kings 1990's l'été"),
        ("well-known new_york _stress_ ____", "well known new_york stress"),
        ("3.14, 1,000. U.S. end.Next $5", "3.14 1,000 u s end next 5"),
        ("नमस्ते, हिन्दी भाषा।", "नमस्ते हिन्दी भाषा"),
        ("می\u200cخواهم، عَرَبِيّ", "می\u200cخواهم عَرَبِيّ"),
        ("ΟΔΟΣ Привет col·lecció צה״ל", "οδος привет col·lecció צה״ל"),
        (unicodedata.normalize("NFD", "CAFÉ Việt 한국어 a≠b"), "café việt 한국어 a b"),
        ("hy\xadphen \u200eleft a\xa0b c\u200bd e\u3000f", "hyphen left a b c d e f"),
        ("ok👍 ❤\ufe0f 𠮷田 \u0301x", "ok 𠮷田 x"),
    ],
)
def test_words(wordvec, text, expected):
    assert tokenize(wordvec, text, *WORDS, "--lowercase").text == expected + "\n"


@given(st.text("aé猫𠮷7\u0301'_.,- \n", max_size=30))
def test_words_agree_with_a_regular_expression(text):
    reference = r"[^\W_](?:[^\W_]|\u0301|['_](?=[^\W_]|\u0301)|(?<=\d)[.,](?=\d))*|\n"
    split = Tokenizer(TextOptions(tokenizer="words")).split(text.encode()).decode()
    assert re.findall(r"[^ \n]+|\n", split) == re.findall(reference, text)


def test_spellings_that_fold_together_are_one_word(wordvec):
    text = "Café CAFÉ cafe\u0301".encode()
    assert wordvec("vocab", "-", *WORDS, "--lowercase", "--min-count", 3, stdin=text).ok().text == "café 3\n"


@pytest.mark.parametrize("options", [(), WORDS])
@pytest.mark.parametrize("line_end", [b"\n", b" "])
def test_blocks_leave_no_mark(wordvec, monkeypatch, options, line_end):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 64)
    data = zipf_text(1500).replace(b"\n", line_end)
    expected = "".join(" ".join(line) + "\n" for line in split_lines(data))
    assert wordvec("tokenize", saved("c", data), *options, "--threads", 3).ok().text == expected


def test_a_long_line_without_whitespace(wordvec):
    outcome = wordvec("vocab", saved("c", "один,два," * 200_000), *WORDS)
    assert outcome.ok().text == "два 200000\nодин 200000\n"


def test_unspaced_japanese_gets_one_warning(wordvec):
    outcome = wordvec("tokenize", saved("c", "猫が走る\n"), "c").ok()
    assert (outcome.text, outcome.err.count("--tokenizer ja")) == ("猫が走る\n" * 2, 1)
    assert "warning" not in tokenize(wordvec, "猫 が 走り出す 。\n").err


def test_japanese(wordvec):
    text = unicodedata.normalize("NFD", "猫が走る\n\n「犬は走った。」\u3000ABC\n")
    outcome = tokenize(wordvec, text, *JA)
    assert (outcome.text, outcome.err.count("warning")) == ("猫 が 走る\n\n犬 は 走っ た ABC\n", 0)
    folded = tokenize(wordvec, text, *JA, "--dictionary-forms", "--lowercase")
    assert folded.text == "猫 が 走る\n\n犬 は 走る た abc\n"


def test_one_long_japanese_line_on_several_processes(wordvec, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 1 << 14)
    outcome = wordvec("vocab", saved("c", "猫が走る。" * 5000), *JA, "--threads", 3)
    assert outcome.ok().text == "が 5000\n猫 5000\n走る 5000\n"


def test_japanese_without_punctuation_loses_nothing(wordvec):
    text = "猫が走る" * 1300
    assert tokenize(wordvec, text, *JA).text.replace(" ", "") == text + "\n"


def test_a_dead_segmenter_is_one_line():
    segment = Segmenter(dictionary_forms=False)
    with pytest.raises(WordvecError, match=r"MeCab stopped \(UnicodeDecodeError"):
        segment(b"\xff")
    segment.close()


def test_a_missing_extra_gives_the_install_command(wordvec, monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    wordvec("tokenize", "-", *JA, stdin=b"a").failed("pip install 'wordvec-cli[ja]'")


@pytest.mark.parametrize("options", [(), WORDS])
def test_dictionary_forms_need_japanese(wordvec, options):
    wordvec("tokenize", "-", "--dictionary-forms", *options, stdin=b"a").failed("--tokenizer ja", status=2)
