import csv
import io
import sys

import pytest

from tests.analysis.samples import random_vectors
from wordvec_cli import api
from wordvec_cli.cli.main import run
from wordvec_cli.core.messages import message_line, quoted, quoted_list
from wordvec_cli.formats.tables import csv_cell

ESCAPES = "\x1b]0;title\x07\x9b2J\u202e"
WORDS = ["q", '"', "=1+1", "a,b", ESCAPES]


@pytest.fixture(autouse=True)
def files(folder):
    random_vectors(WORDS).save("v.safetensors")


def test_csv_has_a_row_an_answer_and_no_formula(wordvec):
    text = wordvec("neighbors", "v.safetensors", "q", "--format", "csv").ok().text
    found = {word: float(score) for word, score in csv.reader(io.StringIO(text))}
    assert found.keys() == {'"', "'=1+1", "a,b", ESCAPES}
    assert min(found.values()) < 0


@pytest.mark.parametrize("text", ["=A1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t1", "＝A1", "-1+1", '="a",b'])
def test_what_a_spreadsheet_would_run_becomes_text(text):
    assert list(csv.reader([csv_cell(text)])) == [[f"'{text}"]]


@pytest.mark.parametrize("text", ["-0.5", "-1e-05", "-", "'s", "a;b", "a\rb", "a\nb", '"', " a", "女王"])
def test_other_cells_read_back_unchanged(text):
    assert list(csv.reader(io.StringIO(csv_cell(text), newline=""))) == [[text]]


@pytest.mark.parametrize(
    "command", ["neighbors v.safetensors q", "info v.safetensors", "evaluate v.safetensors"]
)
def test_a_suffix_picks_the_format_or_warns(wordvec, folder, command):
    for suffix, flags in {
        ".csv": ["--format", "csv"],
        ".json": ["--json"],
        ".tsv": [],
        ".txt": [],
        ".html": [],
    }.items():
        warned = f"warning: out{suffix}" in wordvec(*command.split(), "-o", f"out{suffix}").ok().err
        assert (folder / f"out{suffix}").read_bytes() == wordvec(*command.split(), *flags).ok().out
        assert warned == (suffix == ".html")


def test_a_pipe_gets_the_raw_words(wordvec, folder):
    text = wordvec("neighbors", "v.safetensors", "q").ok().text
    assert {line.split("\t")[0] for line in text.splitlines()} == set(WORDS[1:])
    wordvec("neighbors", "v.safetensors", "q", "--format", "tsv", "-o", "tabs.csv").ok()
    assert (folder / "tabs.csv").read_bytes() == text.encode()


@pytest.mark.parametrize(
    "command", ["neighbors {} q", "neighbors {} q --format csv", "neighbors {} q --json", "info {}"]
)
def test_a_terminal_gets_no_control_character(capsys, monkeypatch, command):
    for stream in sys.stdout, sys.stdout.buffer:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert run(command.format("v.safetensors").split()) == 0
    shown = capsys.readouterr().out
    assert "\\x9b2J" in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")


def test_messages_quote_a_lines_worth(wordvec):
    endless = ESCAPES + "w" * 50_000
    with pytest.raises(api.WordvecError) as caught:
        api.neighbors("v.safetensors", [f"{endless}{number}" for number in range(99)])
    printed = [
        wordvec("neighbors", "v.safetensors", stdin=endless.encode()).err,
        wordvec("analogy", "v.safetensors", endless).err,
        wordvec("neighbors", endless, "q").err,
        wordvec("neighbors", "v.safetensors", "-n", endless).err,
        wordvec("info", "-", stdin=f"2 1\na 1\nb {endless}\n".encode()).err,
    ]
    for message in [str(caught.value), *printed]:
        assert 0 < len(message) < 500
        assert message.rstrip("\n").isprintable()


def test_quoting():
    assert (quoted("it's\n"), quoted(b"caf\xe9"), quoted(7)) == ("'it's\\n'", "'caf\\xe9'", "7")
    assert quoted("a" * 61) == f"'{'a' * 57}...'"
    assert quoted_list("abcdefg") == "'a', 'b', 'c', 'd', 'e' and 2 more"
    assert message_line("a " * 9999 + "remedy").endswith("a remedy")
