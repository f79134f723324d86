import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.text.corpora import C, reference_vocabulary, saved, zipf_text

MANY = " ".join(map(str, range(50_000)))


@pytest.mark.parametrize("threads", [1, 7])
def test_counts_match_the_reference(wordvec, threads):
    data = zipf_text(150_000, words=90_000)
    expected = "".join(f"{word} {count}\n" for word, count in reference_vocabulary(data, 2).items())
    assert wordvec("vocab", saved("c", data), "--min-count", 2, "--threads", threads).ok().text == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("e d c b b a a a\n", ["--max-vocab", 3], "a 3\nb 2\nc 1\n"),
        ("é z 𠮷 Z ｚ\n", ["--max-vocab", 9], "Z 1\nz 1\né 1\nｚ 1\n𠮷 1\n"),
        ("<unk> a </s> <unk>\n" * 50, [], "<unk> 100\n</s> 50\na 50\n"),
        ("猫" * 2000 + " a\n", [], "a 1\n" + "猫" * 2000 + " 1\n"),
        ("x" * 65_536, [], "x" * 65_536 + " 1\n"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_words_and_their_order(wordvec, text, options, expected):
    assert wordvec("vocab", saved("c", text), "--min-count", 1, *options).ok().text == expected


def test_no_word_is_frequent_enough(wordvec):
    wordvec("vocab", saved("c", "a b a\n")).failed("c:", "minimum count of 5", "highest count is 2")


def test_the_description_records_the_tokeniser(wordvec):
    assert wordvec("vocab", saved("c", C), "--lowercase", "-o", "v", "-q").ok().err == ""
    meta = json.loads(Path("v.meta.json").read_text())
    assert meta["tokenizer"] == {"tokenizer": "whitespace", "lowercase": True, "dictionary_forms": False}
    assert (meta["kind"], meta["words"]) == ("vocabulary", 3)


@pytest.mark.parametrize("command", [["vocab"], ["tokenize"], ["phrases"], ["cooccur", "--vocab", "c"]])
@pytest.mark.parametrize("output", ["missing/out.txt", "."])
def test_the_output_is_checked_before_the_corpus_is_read(wordvec, command, output):
    wordvec(*command, saved("c", b"\0"), "-o", output).failed(f"{output}: cannot write")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk(wordvec_process):
    with open("/dev/full", "wb") as full:
        wordvec_process("vocab", saved("c", C), stdout=full).failed("standard output", "No space left")


@pytest.mark.parametrize("command", [["vocab", "--min-count", "1"], ["tokenize"]])
def test_a_closed_pipe_ends_it_quietly(folder, command):
    line = [sys.executable, "-m", "wordvec_cli", *command, saved("c", MANY), "-q"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(2) == b"0 "
        process.stdout.close()
        assert process.stderr.read() == b""
