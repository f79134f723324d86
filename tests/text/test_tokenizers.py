import os
import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import saved, split_lines, zipf_text
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.spelling import lower_case, prose_words
from wordvec_cli.text import blocks
from wordvec_cli.text.query_words import query_tokens
from wordvec_cli.text.segmenters import Segmenter, part_of_speech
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
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 64)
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
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 14)
    outcome = wordvec("vocab", saved("c", "猫が走る。" * 5000), *JA, "--threads", 3)
    assert outcome.ok().text == "が 5000\n猫 5000\n走る 5000\n"


def test_japanese_without_punctuation_loses_nothing(wordvec):
    text = "猫が走る" * 1300
    assert tokenize(wordvec, text, *JA).text.replace(" ", "") == text + "\n"


def test_a_dead_segmenter_is_one_line():
    segment = Segmenter("ja", False, "", [])
    with pytest.raises(WordvecError, match=r"MeCab stopped \(UnicodeDecodeError"):
        segment(b"\xff")
    segment.close()


def test_a_missing_extra_gives_the_install_command(wordvec, monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    wordvec("tokenize", "-", *JA, stdin=b"a").failed("'ja' extra")


@pytest.mark.parametrize("options", [(), WORDS])
def test_dictionary_forms_need_japanese(wordvec, options):
    wordvec("tokenize", "-", "--dictionary-forms", *options, stdin=b"a").failed("--tokenizer ja", status=2)


@given(st.text("aİ猫𠮷7\u0301\xad\ufe0f'’_.,- 👍", max_size=20))
def test_a_query_follows_the_rules_of_the_kernel(text):
    assert (
        prose_words(text) == Tokenizer(TextOptions(tokenizer="words")).split(text.encode()).decode().split()
    )


def test_a_query_word_goes_through_the_recorded_tokeniser_without_numba():
    assert query_tokens("Trump!", {"tokenizer": "words", "lowercase": True}) == ["trump"]
    assert query_tokens(" Ｗhole Milk", {"delimiter": ",", "normalize": "nfkc"}) == ["Whole Milk"]
    program = (
        "import sys; from wordvec_cli.text.query_words import query_tokens as q; "
        "assert q('走った', {'tokenizer': 'ja', 'dictionary_forms': True}) == ['走る', 'た']; "
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_same_word_stays_the_same_and_different_ones_differ(wordvec):
    text = "İzmir izmir I\u0307zmir i\u0307zmir\n".encode()
    for options in ((), WORDS):
        assert (
            wordvec("vocab", "-", *options, "--lowercase", "--min-count", 1, stdin=text).text == "izmir 4\n"
        )
    assert lower_case("Maße MASSE Kır kir") == "maße masse kır kir"


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        (
            "今天天气很好，我们去公园散步。",
            "Chinese without spaces between words; to segment it, pass --tokenizer zh",
        ),
        ("วันนี้อากาศดีมาก เราไปเดินเล่นที่สวน", "Thai"),
        ("ມື້ນີ້ອາກາດດີຫຼາຍ", "Lao"),
        ("ថ្ងៃនេះអាកាសធាតុល្អណាស់", "Khmer"),
        ("ဒီနေ့ရာသီဥတုကောင်းတယ်", "Burmese"),
        ("今天 天气 很 好 ， 我们 去 公园 散步 。", None),
        ("วันนี้ อากาศ ดี มาก", None),
        ("오늘은 날씨가 좋습니다", None),
    ],
)
def test_any_script_without_spaces_gets_a_warning(wordvec, text, mention):
    err = tokenize(wordvec, f"{text}\n" * 50).err
    assert err.count("warning") == bool(mention)
    assert not mention or (mention in err and "segment" in err)


def test_chinese(wordvec):
    outcome = tokenize(wordvec, "今天天气很好，我们去公园散步。\n\n涨了3.5倍 OK\n", "--tokenizer", "zh")
    assert (outcome.text, outcome.err.count("warning")) == (
        "今天天气 很 好 我们 去 公园 散步\n\n涨 了 3.5 倍 OK\n",
        0,
    )


def test_a_user_dictionary_and_numbers_stay_whole_in_later_steps_too(wordvec):
    saved("c", "鬼滅の刃と自然言語処理は3.5倍、1,000円、2. 5人\n")
    saved("d.csv", "鬼滅の刃,,,100,名詞,固有名詞\n自然言語処理,,,100,名詞,一般\n")
    wordvec("vocab", "c", *JA, "--dictionary-forms", "--user-dict", "d.csv", "--min-count", 1, "-o", "v").ok()
    with open("v", encoding="utf-8") as vocabulary:
        assert {"鬼滅の刃", "自然言語処理", "3.5", "1,000", "2", "5"} <= set(vocabulary.read().split())
    assert " 0.0% of" in wordvec("encode", "c", "--vocab", "v", "--length", 3).ok().err
    os.remove("d.csv")
    wordvec("encode", "c", "--vocab", "v", "--length", 3).failed("--user-dict", "gone")


def test_traditional_chinese_is_cut_as_simplified_and_a_users_words_stay_whole(wordvec):
    saved("d.txt", "蓝鲸云盘\n创新办 3 i\n2,4-二氯苯\n")
    text = "我們去臺灣大學\n我们去台湾大学\n藍鯨雲盤和蓝鲸云盘的创新办用2,4-二氯苯。\n"
    assert tokenize(wordvec, text, "--tokenizer", "zh", "--user-dict", "d.txt").text == (
        "我們 去 臺灣大學\n我们 去 台湾大学\n藍鯨雲盤 和 蓝鲸云盘 的 创新办 用 2,4-二氯苯\n"
    )


def test_a_users_entry_keeps_its_punctuation(wordvec):
    saved("d.txt", 'C#\nC#言語\n"2,4-ジクロロベンゼン"\n1,1,2,2-テトラクロロエタン\nWeb 2.0\n')
    text = "C#言語と2,4-ジクロロベンゼン、1,1,2,2-テトラクロロエタン。ABC#とWeb 2.01とWeb 2.0とC#\n"
    assert tokenize(wordvec, text, *JA, "--user-dict", "d.txt", "--lowercase").text == (
        "c#言語 と 2,4-ジクロロベンゼン 1,1,2,2-テトラクロロエタン abc と web 2.01 と web_2.0 と c#\n"
    )


def test_a_japanese_words_part_of_speech():
    assert part_of_speech("太郎") == ["名詞", "固有名詞", "人名"]


def test_quotes_around_an_item_get_a_warning(wordvec):
    assert "quotes of" in tokenize(wordvec, 'bread,"jam, apricot"\n', "--delimiter", ",").err
    assert not tokenize(wordvec, 'bread,"jam, apricot"\n', "--delimiter", ",", "--no-quoting").err
    assert not tokenize(wordvec, '5" disk,3" disk\n', "--delimiter", ",").err


def test_nfkc(wordvec):
    assert (
        tokenize(wordvec, "ＡＢＣ\u3000ｶﾞｽ ﬁn\n", "--normalize", "nfkc", "--lowercase").text
        == "abc ガス fin\n"
    )


@given(text=st.text("aé ,、\t\n", max_size=30), delimiter=st.sampled_from(",、\t "))
def test_a_delimiter_agrees_with_split_and_strip(text, delimiter):
    lines = Tokenizer(TextOptions(delimiter=delimiter)).split(text.encode()).split(b"\n")
    found = [[item.replace(b"\xff", b" ").decode() for item in line.split()] for line in lines]
    items = [[item.strip().replace("\t", " ") for item in line.split(delimiter)] for line in text.split("\n")]
    assert found == [list(filter(None, line)) for line in items]


def test_items_with_spaces_survive_every_step(wordvec):
    saved("baskets.csv", "Whole Milk, rye bread,jam\n" * 20)
    split = ("--delimiter", ",", "--lowercase")
    assert wordvec("tokenize", "baskets.csv", *split).ok().text == "whole milk,rye bread,jam\n" * 20
    assert "warning" not in wordvec("vocab", "baskets.csv", *split, "-o", "v").ok().err
    cells = wordvec("cooccur", "baskets.csv", "--vocab", "v", "--format", "tsv").ok().text
    assert "whole milk\trye bread\t20\n" in cells
    wordvec("train-sgns", "baskets.csv", *split, "--dim", 8, "--sample", 0, "-o", "v.safetensors").ok()
    assert "rye bread\t" in wordvec("neighbors", "v.safetensors", "whole milk").ok().text
    assert wordvec("encode", "baskets.csv", "--vectors", "v.safetensors", "--length", 3).text[:6] == "4 3 2\n"
    joined = wordvec("phrases", "baskets.csv", "--token-delimiter", ",", "--delimiter", "+", "--threshold", 1)
    assert joined.ok().text == "Whole Milk+rye bread,jam\n" * 20
    wordvec("phrases", "baskets.csv", "--token-delimiter", "ab").failed("--token-delimiter must be", status=2)
    wordvec("phrases", "baskets.csv", "--token-delimiter", ",", *WORDS).failed(
        "--token-delimiter does", status=2
    )


@pytest.mark.parametrize(
    "options", [("--delimiter", ", "), ("--delimiter", ""), ("--delimiter", ",", *WORDS)]
)
def test_a_delimiter_is_one_character_and_the_only_splitter(wordvec, options):
    wordvec("vocab", "-", *options).failed("--delimiter", status=2)
