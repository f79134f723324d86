import json
import os
import subprocess
import sys
import threading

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
