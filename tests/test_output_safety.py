"""Outputs against inputs, drafts against killed runs, and metadata against their files."""

import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.text.corpora import C, saved
from wordvec_cli import api
from wordvec_cli.core.messages import OptionError, WordvecError
from wordvec_cli.formats.meta import open_with_meta, read_meta
from wordvec_cli.streams import check_output, open_input, open_output, outputs, replacing
from wordvec_cli.text.sources import find_sources

pytestmark = pytest.mark.usefixtures("folder")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, locks and terminals")


@pytest.mark.parametrize(
    "command",
    [
        "vocab c -o ./c",
        "vocab c --swap p -o p",
        "vocab d -o d/v.txt",
        "vocab d -o d/sub/../new",
        "vocab x.meta.json -o x",
        "tokenize c -o c",
        "phrases c --list c",
        "phrases d -o d/out",
        "cooccur c --vocab v -o v",
        "cooccur c --vocab v -o v.meta.json",
        "encode c --vocab v --length 2 -o v",
        "encode c --vectors w --length 2 --matrix w",
        "encode c --vectors w --length 2 -o ids --matrix ids.meta.json",
        "similarity w a a -o w",
        "embed w d -o d/e.txt",
        "embed w c -o w",
        "search w c a -o c",
        "search w c a --embedded v -o v",
        "compare c d -o d/out",
        "compare c d --words p -o p",
        "align w v -o v",
        "align w v --pairs p -o p",
    ],
)
def test_an_output_never_destroys_or_joins_an_input(wordvec, folder, command):
    files = {"c": C, "d/sub/c": C, "x.meta.json": C, "v": b"a 1\nb 1\n", "w": b"a 1 0\n", "p": b"a b\n"}
    for name, data in files.items():
        saved(name, data)
    wordvec(*command.split()).failed(status=2)
    found = {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
    assert found == files


@posix
def test_links_and_redirections_hide_nothing(monkeypatch):
    saved("d/c", C), saved("outside/c", C), saved("alone", C)
    os.symlink("d/c", "soft"), os.link("d/c", "hard"), os.symlink("d", "alias")
    os.symlink("../outside", "d/more"), os.symlink("../alone", "d/alone"), os.symlink("d/new", "dangling")
    for output in ("soft", "hard", "alias/new", "outside/new", "alone", "dangling"):
        with pytest.raises(OptionError, match="input"):
            check_output(output, inputs=[None, [["a"]], ["d"]])
    for harmless in ("new", "d/.hidden", os.devnull):
        check_output(harmless, inputs=["d", os.devnull])
    with open("d/c") as read, open("d/c", "a") as appended:
        monkeypatch.setattr(sys, "stdin", read)
        monkeypatch.setattr(sys, "stdout", appended)
        for output, given in (("d/c", "-"), ("d/c", read), ("-", "d")):
            with pytest.raises(OptionError, match="also the input"):
                check_output(output, inputs=[given])


@pytest.mark.parametrize("size", [0, 100_000])
def test_a_file_that_shrinks_while_it_is_read_is_an_error(size):
    with open_input(saved("c", C * 1000)) as stream, pytest.raises(WordvecError, match=r"^c: changed"):
        os.truncate("c", size)
        stream.read()


def test_a_file_that_shrinks_before_its_turn_is_an_error():
    sources = find_sources([saved("a", C), saved("b", C)])
    saved("b", "")
    with pytest.raises(WordvecError, match=r"^b: changed"):
        api.count_words(sources)


HOLDING_DRAFTS = """
import sys
from wordvec_cli.backends.dask.files import new_file
from wordvec_cli.streams import open_output
from wordvec_cli.streams.temporary import temporary_folder
with open_output("out"), temporary_folder(".", "") as folder, new_file(folder):
    print(flush=True)
    sys.stdin.read()
"""


def test_drafts_go_with_the_next_run_but_never_while_their_owner_lives():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDING_DRAFTS], **pipes) as owner:
        owner.stdout.readline()
        drafts = sorted(os.listdir())
        check_output("out")
        assert sorted(os.listdir()) == drafts != []
        owner.kill()
    with replacing("out") as draft:
        saved(draft, "new")
        check_output("out")  # nor while it is this very process
    assert os.listdir() == ["out"]


KILLED_AT_THE_CHECKPOINT = """
import os, sys
from wordvec_cli.cli.main import run
replace = os.replace
os.replace = lambda old, new: os.kill(os.getpid(), 9) if new.endswith("state") else replace(old, new)
run(sys.argv[1:])
"""


@posix
def test_a_kill_while_a_checkpoint_is_written_leaves_nothing_after_the_next_run(wordvec, folder):
    command = ["train-sgns", saved("c", C), "--dim", "4", "--checkpoint", "state", "-o", "v.safetensors"]
    subprocess.run([sys.executable, "-c", KILLED_AT_THE_CHECKPOINT, *command], check=False)
    assert list(folder.glob(".wordvec-*.tmp"))
    wordvec(*command).ok()
    assert sorted(os.listdir()) == ["c", "state", "v.safetensors"]


def test_a_closed_pipe_on_windows_is_a_closed_pipe(monkeypatch):
    class Closed(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Closed()))
    for on_windows, expected in ((True, BrokenPipeError), (False, WordvecError)):
        monkeypatch.setattr(outputs, "_ON_WINDOWS", on_windows)
        with pytest.raises(expected), open_output("-") as stream:
            stream.write(b"a")


def test_escape_codes_never_reach_a_terminal(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Terminal()))
    with open_output("-") as stream:
        for byte in "猫\x1b[2J\x9b\t1\n".encode():
            stream.write(bytes([byte]))
            stream.flush()
    assert sys.stdout.buffer.getvalue().decode() == "猫\\x1b[2J\\x9b\t1\n"


def vocab(wordvec, *options):
    return wordvec("vocab", saved("c", "Apple apple Apple pear\n"), "--min-count", 1, *options).ok().out


def as_the_release_wrote(name):
    record = json.loads(Path(name).read_text())
    saved(
        name,
        json.dumps({key: value for key, value in record.items() if key not in ("fingerprint", "sample")}),
    )


@pytest.mark.parametrize("released", [False, True])
def test_a_stale_record_gives_no_tokeniser(wordvec, released):
    vocab(wordvec, "--lowercase", "-o", "v")
    if released:
        as_the_release_wrote("v.meta.json")
    outcome = wordvec("cooccur", "c", "--vocab", saved("v", vocab(wordvec)), "--format", "tsv").ok()
    assert "Apple\tpear" in outcome.text
    assert "warning: v.meta.json: describes an earlier v" in outcome.err


def test_a_new_count_is_known_by_its_counts_where_its_words_would_fit(wordvec):
    vocab(wordvec, "--tokenizer", "words", "-o", "v")
    saved("v", vocab(wordvec, "--lowercase"))
    assert "earlier v" in wordvec("cooccur", "c", "--vocab", "v", "--lowercase").ok().err


@pytest.mark.parametrize(
    ("edited", "released"),
    [
        ("apple 3\n", False),
        ("apple 3\n", True),
        ("pear,1\r\napple,3\r\n", False),
        ("apple 30\npear 1\n", True),
        ("apple 3\npear 1\nParis 1\n", False),
    ],
)
def test_an_edited_vocabulary_keeps_its_tokeniser(wordvec, edited, released):
    vocab(wordvec, "--lowercase", "-o", "v")
    if released:
        as_the_release_wrote("v.meta.json")
    outcome = wordvec("cooccur", "c", "--vocab", saved("v", edited), "--format", "tsv", "--window", 1).ok()
    assert "apple\tapple\t4\n" in outcome.text
    assert "earlier" not in outcome.err


def test_any_other_changed_file_keeps_only_what_its_reader_checks(caplog):
    with open_with_meta("w", "vectors") as (stream, meta):
        stream.write(b"a 1\n")
        meta.update(words=1, tokenizer={"lowercase": True}, debias={})
    assert read_meta("w").keys() == {"meta_version", "kind", "written_by", "words", "tokenizer", "debias"}
    assert read_meta(saved("w", "A 1\n")).keys() == {"meta_version", "kind", "words"}
    assert "w.meta.json: describes an earlier w" in caplog.text
