import bz2
import gzip
import lzma
import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from tests.text.corpora import C, saved
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.text import blocks
from wordvec_cli.text.blocks import cut_blocks
from wordvec_cli.text.sources import find_sources

C_COUNTS = "a 150\nb 100\nc 50\n"


def counts(wordvec, *arguments, **settings):
    return wordvec("vocab", "--min-count", 1, *arguments, **settings)


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (b"a b c", [], "a 1\nb 1\nc 1\n"),
        (b"\xef\xbb\xbfa b\r\na\tb\r\n", [], "a 2\nb 2\n"),
        (b"\xef\xbb\xbfa\n\xef\xbb\xbfa\vb\f", [], "a 2\nb 1\n"),
        (b"ok\ncaf\xe9\n", ["--encoding", "latin-1"], "café 1\nok 1\n"),
        (b"caf\xe9\n", ["--errors", "replace"], "caf\ufffd 1\n"),
        (b"caf\xe9\n", ["--errors", "ignore"], "caf 1\n"),
        ("a b\n".encode("utf-16"), ["--encoding", "utf-16"], "a 1\nb 1\n"),
        ("a b\n".encode("utf-16-le"), ["--encoding", "utf-16-le"], "a 1\nb 1\n"),
        ("表 猫\r\n".encode("cp932"), ["--encoding", "cp932"], "猫 1\n表 1\n"),
    ],
)
def test_text_as_people_save_it(wordvec, data, options, expected):
    assert counts(wordvec, saved("c.txt", data), *options).ok().text == expected


@pytest.mark.parametrize(
    ("data", "mentions"),
    [
        (b"ok\ncaf\xe9\n", ["line 2", "--encoding", "--errors"]),
        (b"ok\rok\r\xe9\n", ["line 3"]),
        (b"ok\n\xe7\x8c", ["line 2"]),
        ("a b\n".encode("utf-16"), ["line 1", "--encoding", "--errors"]),
        ("a b\n".encode("utf-16-le"), ["line 1", "NUL", "--encoding"]),
        (b"a b\n" * 300_000 + b"\0", ["line 300001", "NUL"]),
        (b"a b\n" * 300_000 + b"x" * 65_537, ["line 300001", "65,536 bytes"]),
        (b"a\n" + b"x" * 3_000_000, ["line 2", "65,536 bytes"]),
        (b"", ["no tokens"]),
        (b" \n", ["no tokens"]),
        (gzip.compress(C, mtime=0)[:-9], ["cut short"]),
        (bz2.compress(C)[:-9], ["cut short"]),
        (lzma.compress(C)[:-9], ["cut short"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_text_is_named(wordvec, data, mentions):
    counts(wordvec, saved("c.txt", data), "-o", "out").failed("c.txt", *mentions)
    assert os.listdir() == ["c.txt"]


def test_utf_16_without_its_mark_is_named(wordvec):
    counts(wordvec, "-", "--encoding", "utf-16", stdin="a".encode("utf-16-le")).failed("line 1", "--encoding")


@pytest.mark.parametrize("name", ["nope", "rot13", "hex", "a\0"])
def test_an_unknown_encoding_is_wrong_usage(wordvec, name):
    counts(wordvec, "-", "--encoding", name).failed("--encoding", status=2)


@pytest.mark.parametrize("name", ["c.gz", "c.bz2", "c.xz", "c.zst"])
def test_archives(wordvec, name):
    with xopen(name, "wb", threads=0) as packed:
        packed.write(C)
    assert counts(wordvec, name).ok().text == C_COUNTS


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_with_standard_input(wordvec):
    os.mkfifo("pipe")
    feeder = threading.Thread(target=saved, args=("pipe", C[:300]), daemon=True)
    feeder.start()
    assert counts(wordvec, "pipe", "-", stdin=C[300:]).ok().text == C_COUNTS


def test_folders_are_walked_in_order_and_each_file_ends_a_line(wordvec):
    for name in ("d/b", "d/a/2", "d/a/10", "d/猫 $x", "d/.hidden", "d/.git/x", "d/b.meta.json"):
        saved(name, name)
    saved("d/empty", "")
    assert wordvec("tokenize", "d").ok().text == "d/a/10\nd/a/2\nd/b\nd/猫 $x\n"


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_link_back_up_is_not_followed(folder):
    saved("d/a", "a")
    os.symlink(folder / "d", "d/again")
    assert find_sources("d").files == ["d/a"]


def test_paths_are_checked_before_any_reading(wordvec):
    os.mkdir("empty")
    counts(wordvec, saved("bad", b"\0"), "missing").failed("missing", "cannot read")
    counts(wordvec, "bad", "empty").failed("empty", "no files")
    counts(wordvec, "-", "-").failed("once", status=2)


@given(
    text=st.text("ab猫。 \n\r", max_size=80),
    size=st.integers(1, 20),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp932"]),
)
def test_lines_are_cut_alike_however_the_bytes_arrive(monkeypatch, text, size, encoding):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 8)

    def line_pieces(chunks, encoding="utf-8"):
        cut = cut_blocks(chunks, "c", TextOptions(encoding=encoding))
        return [piece for block in cut for piece in block.data.decode().splitlines(keepends=True)]

    lines = [line + "\n" for line in text.splitlines()]
    whole = line_pieces(pieces(text.encode(encoding), size), encoding)
    alone = [piece for line in lines for piece in line_pieces([line.encode()])]
    assert "".join(whole) == "".join(lines)
    assert _texts(whole) == _texts(alone)


def _texts(line_pieces):
    return [piece.rstrip("\n") for piece in line_pieces if piece != "\n"]


@given(lines=st.integers(0, 9), size=st.integers(1, 9), end=st.sampled_from(["\n", "\r\n", "\r"]))
def test_the_bad_line_is_found_wherever_chunks_end(lines, size, end):
    data = f"猫 a{end}".encode() * lines + b"\xe7\x8c \n"
    with pytest.raises(WordvecError, match=f"^c: line {lines + 1}: "):
        list(cut_blocks(pieces(data, size), "c", TextOptions()))
