import json
import os
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from tests.analysis.samples import V, as_text, random_vectors

ODD_WORDS = ["1999", "#tag", "-ish", "女王", "-ness", "-1", "-", "x\xa0y"]


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "v.txt").write_bytes(V)
    (folder / "odd.txt").write_bytes(as_text(random_vectors([*ODD_WORDS, "-n", "--help"])))


@pytest.mark.filterwarnings("error")
def test_query_words_are_excluded_and_a_zero_vector_scores_0(wordvec):
    outcome = wordvec("analogy", "v.txt", "a", "b", "c").ok()
    assert (outcome.text, outcome.err) == ("d\t0.5615\nz\t0.0000\n", "")
    assert wordvec("analogy", "v.txt", "a", "b", "c", "--keep-query-words", "-n1").text == "c\t0.7941\n"
    assert wordvec("analogy", "v.txt", "a", "b", "c", "--method", "mul").text == "d\t0.8536\nz\t0.5000\n"


def test_neighbors_add_and_subtract(wordvec):
    assert wordvec("neighbors", "v.txt", "a", "-n", 1).text == "b\t0.7071\n"
    assert wordvec("neighbors", "v.txt", "b", "--minus", "a", "c").text == "d\t0.5615\nz\t0.0000\n"
    assert wordvec("neighbors", "v.txt", "a", "--top", 1).ok().text == ""


def test_a_zero_or_missing_word_is_named(wordvec, folder):
    wordvec("analogy", "v.txt", "a", "z", "c").failed("v.txt", "'z' is a zero vector")
    wordvec("analogy", "v.txt", "nope", "B", "c", "-o", "out").failed(
        "'nope' is missing", "did you mean 'b'?"
    )
    assert not (folder / "out").exists()


@pytest.mark.parametrize(
    "arguments", [["v.txt", "a", "b"], ["-"], ["v.txt", "a", "b", "c", "-n"], ["v.txt", "a", "b", "--cuont"]]
)
def test_wrong_usage(wordvec, arguments):
    wordvec("analogy", *arguments).failed(status=2)


@pytest.mark.parametrize("word", ODD_WORDS)
def test_odd_words_are_arguments(wordvec, word):
    assert wordvec("neighbors", "odd.txt", word, "-n", 1, "--keep-query-words").text == f"{word}\t1.0000\n"
    assert f"\n{word}\t" not in "\n" + wordvec("neighbors", "odd.txt", "--minus", word, "--", "-n").ok().text


def test_the_c_locale(wordvec_process):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    outcome = wordvec_process("neighbors", "odd.txt", "女王", "--keep-query-words", "-n", 1, env=environment)
    assert outcome.ok().text == "女王\t1.0000\n"


def test_a_batch_goes_on_past_bad_lines(wordvec):
    batch = b'\xef\xbb\xbfa b c\r\n\na nope c\na b\n"b",a,c\n\xff b c\nd\tb c'
    outcome = wordvec("analogy", "v.txt", "-n", 1, stdin=batch)
    assert outcome.text == "a\tb\tc\td\t0.5615\nb\ta\tc\tz\t0.0000\nd\tb\tc\ta\t0.5615\n"
    assert outcome.status == 1
    first, second, third = outcome.err.splitlines()
    assert "line 3: v.txt: 'nope'" in first
    assert "line 4: expected 3 words, found 2" in second
    assert "line 6" in third


def test_a_batch_of_neighbors(wordvec):
    assert (
        wordvec("neighbors", "v.txt", "-n", 1, stdin=b"a\na d\n").ok().text
        == "a\tb\t0.7071\na d\tb\t1.0000\n"
    )
    wordvec("neighbors", "v.txt", "--minus", "nope", stdin=b"a\nb\n").failed("'nope'")
    wordvec("neighbors", "v.txt", stdin="a\n".encode("utf-16")).failed("line 1", "UTF-8")


@pytest.mark.parametrize("end", [b"\r", b"\r\n", b"\n"])
@pytest.mark.parametrize("piece", [1, 6, 1 << 16])
def test_a_batch_takes_any_line_ends(wordvec, monkeypatch, end, piece):
    monkeypatch.setattr("wordvec_cli.formats.word_lists._READ_BYTES", piece)
    outcome = wordvec("analogy", "v.txt", "-n", 1, stdin=end.join([b"a b c", b"a b nope", b"b a d", b""]))
    assert [line[:5] for line in outcome.text.splitlines()] == ["a\tb\tc", "b\ta\td"]
    outcome.failed("line 2:")


def test_similarity(wordvec, folder):
    assert wordvec("similarity", "v.txt", "a", "b").ok().text == "0.7071\n"
    assert json.loads(wordvec("similarity", "v.txt", "a", "a", "--json").out)["score"] == 1
    batch = wordvec("similarity", "v.txt", "-o", "s.csv", stdin=b"a b\na,c\na z\n")
    batch.failed("line 3", "zero vector")
    assert (folder / "s.csv").read_text() == "a,b,0.7071\na,c,0.0000\n"
    wordvec("similarity", "v.txt", "a").failed("A B", status=2)


def save(words, name="t.safetensors", **tokenizer):
    replace(random_vectors(words), meta={"tokenizer": tokenizer}).save(name)


@pytest.mark.parametrize("name", ["t.safetensors", "t.txt"])
def test_a_word_that_is_absent_as_typed_goes_through_the_tokeniser(wordvec, name):
    save(["trump", "new", "york", "los_angeles", "izmir", "x"], name, tokenizer="words", lowercase=True)
    for typed, meant in [
        ("Trump", ["trump"]),
        ("“Trump,”", ["trump"]),
        ("İzmir", ["izmir"]),
        ("Los Angeles", ["los_angeles"]),
        ("New York", ["new", "york"]),
    ]:
        ours, plain = wordvec("neighbors", name, typed).ok(), wordvec("neighbors", name, *meant).ok()
        assert (ours.out, plain.err) == (plain.out, "")
        assert all(f"'{word}'" in ours.err for word in [typed, *meant])
    wordvec("neighbors", name, "New Delhi").failed("'New Delhi' is missing")
    wordvec("neighbors", name, "...").failed("'...' is missing")


def test_a_word_that_is_present_is_taken_as_typed(wordvec):
    save(["Trump", "trump"], lowercase=True)
    assert wordvec("neighbors", "t.safetensors", "Trump").ok().text.startswith("trump\t")


def test_an_inflected_japanese_word_finds_its_dictionary_form(wordvec):
    save(["走る", "た", "歩く"], tokenizer="ja", dictionary_forms=True)
    for typed in ("走った", "走りました"):
        assert wordvec("similarity", "t.safetensors", typed, "走る").ok().text == "1.0000\n"


@pytest.mark.parametrize("tokenizer", [{}, {"delimiter": ","}])
def test_words_with_spaces_can_be_asked_for(wordvec, tokenizer):
    save(["whole milk", "rye bread", "whole", "milk"], **tokenizer)
    asked = ["neighbors", "t.safetensors", "-n", 1, "--keep-query-words"]
    assert wordvec(*asked, "whole milk").ok().text == "whole milk\t1.0000\n"
    assert wordvec(*asked, stdin=b"whole milk\n").ok().text == "whole milk\twhole milk\t1.0000\n"
    pairs = wordvec("similarity", "t.safetensors", stdin=b"whole milk\trye bread\nwhole milk,rye bread\n")
    first, second = pairs.ok().text.splitlines()
    assert first == second


def test_answers_from_other_vectors(wordvec, folder):
    (folder / "other.txt").write_bytes(b"x 0 1 0\na 1 0.1 0\ny 1 0 0\n")
    outcome = wordvec("neighbors", "v.txt", "a", "--in", "other.txt").ok()
    assert (outcome.text, outcome.err) == ("y\t1.0000\na\t0.9950\nx\t0.0000\n", "")
    wordvec("neighbors", "v.txt", "x", "--in", "other.txt").failed("v.txt", "'x' is missing")
    wordvec("neighbors", "v.txt", "a", "--in", "odd.txt").failed("8 dimensions", "align")
    vectors = random_vectors(60, 30)
    vectors.save("one.bin")
    replace(vectors, matrix=vectors.matrix[:, ::-1]).save("turned.bin")
    assert "align" in wordvec("neighbors", "one.bin", "w1", "--in", "turned.bin").ok().err
    assert not wordvec("neighbors", "one.bin", "w1", "--in", "one.bin").ok().err


@pytest.mark.parametrize(
    "arguments",
    [
        "neighbors v.txt a -o v.txt",
        "neighbors v.npy a -o v.words.txt",
        "neighbors v.npy a -o v.npy.meta.json",
        "neighbors v.npy a --in v.txt -o v.txt",
        "analogy v.txt a b c -o v.txt",
        "similarity v.txt a b -o v.txt",
        "evaluate v.npy v.txt -o v.txt",
        "evaluate v.txt --similarity list.txt -o list.txt",
        "plot v.txt a -o v.txt",
        "plot v.txt --pairs list.txt -o list.txt",
        "info v.txt -o v.txt",
        "convert v.npy -o v.words.txt",
        "convert v.npy --top 2 -o v.npy.gz",
        "convert v.txt --words list.txt -o list.txt",
        "convert v.txt --words v.words.txt -o v.npy",
    ],
)
def test_no_output_destroys_an_input(wordvec, folder, arguments):
    (folder / "list.txt").write_text("a b\n")
    wordvec("convert", "v.txt", "-o", "v.npy").ok()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    wordvec(*arguments.split()).failed(status=2)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_json(wordvec):
    report = json.loads(wordvec("neighbors", "v.txt", "a", "-n", 1, "--json").out)
    assert report == {"version": 1, "query": ["a"], "answers": [{"word": "b", "score": 0.707107}]}


def test_each_line_is_answered_before_the_next_is_sent():
    command = [sys.executable, "-m", "wordvec_cli", "neighbors", "v.txt", "-n", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        watchdog = threading.Timer(60, process.kill)  # a failure, in place of a hang
        watchdog.daemon = True
        watchdog.start()
        for word in (b"a", b"d"):
            process.stdin.write(word + b"\n")
            assert process.stdout.readline() == word + b"\tb\t0.7071\n"
    watchdog.cancel()
    assert process.returncode == 0


def test_a_query_imports_nothing_heavy(wordvec_process):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    outcome = wordvec_process("analogy", "v.txt", "a", "b", "c", env=environment).ok()
    imported = {line.split("|")[-1].strip() for line in outcome.err.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "scipy", "sklearn", "matplotlib", "tqdm"}
