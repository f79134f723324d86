"""Text and binary vector files as people and other tools save them."""

import codecs
import gzip
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.vectors.samples import as_dict, assert_same, load, random_vectors
from wordvec_cli.api.vectors import load_vectors, save_vectors
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.messages import OptionError, WordvecError, naming_flags
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.formats.vectors import text
from wordvec_cli.formats.vectors.text import parse_compiled, parse_lines

pytestmark = pytest.mark.usefixtures("folder")

AB = {"a": [1, 0], "b": [0, 1]}
ONE, TWO = struct.pack("<f", 1), struct.pack("<f", 2)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"a 1 0\nb 0 1\n", AB),
        (b"\xef\xbb\xbf2 2\r\na 1 0 \r\nb 0 1 \r\n", AB),
        (b"\xef\xbb\xbfa\t1\t0\nb\t0\t1\n", AB),
        (b"2\t2\t\na\t1 0\nb\t0 1\n", AB),
        (b"\n\n2 2\n\n  a  1.  +0\n \t\nb 0e0 1E+0\n\n", AB),
        (b"2 2\ra 1 0\rb 0 1\r", AB),
        (b"2 2\r\r\na 1 0\r\r\nb 0 1\r\r\n", AB),
        (
            b"3 2\nx\xc2\xa0y 1 0\n\xc2\xa0 0 1\n\xc2\x85 1 1\n",
            {"x\xa0y": [1, 0], "\xa0": [0, 1], "\x85": [1, 1]},
        ),
        (b"2 2\nred fox 1 0\nb 0 1\n", {"red fox": [1, 0], "b": [0, 1]}),
        (b"red fox 1 0\n. . . 0 1\n", {"red fox": [1, 0], ". . .": [0, 1]}),
        (b"1 2\nroute 66\t1\t0\n", {"route 66": [1, 0]}),
        (
            b'1999 1 0\n#tag 0 1\nnan 1 1\n" 2 2\n',
            {"1999": [1, 0], "#tag": [0, 1], "nan": [1, 1], '"': [2, 2]},
        ),
        (b"7 1 0\n3 0 1\n", {"7": [1, 0], "3": [0, 1]}),
        (b"2 2\n\x0c 1 0\na_b 0 1\n", {"\f": [1, 0], "a_b": [0, 1]}),
        (b"2 1\nab " + ONE + b"cd " + TWO, {"ab": [1], "cd": [2]}),
        (b"2 1\nab " + ONE + b"\ncd " + TWO + b"\n", {"ab": [1], "cd": [2]}),
        (
            b"2 1\nab \n \x80?\ncd  \n\x80\n\n",
            {"ab": [*struct.unpack("<f", b"\n \x80?")], "cd": [*struct.unpack("<f", b" \n\x80\n")]},
        ),
    ],
)
def test_loads_quietly(data, expected, caplog):
    assert as_dict(load(data)) == expected
    assert not caplog.messages


@pytest.mark.parametrize(
    ("data", "expected", "mentions"),
    [
        (b"a 1 0\nb 0 1\na 2 2\n", AB, ["'a'", "line 3"]),
        (b"4 2\n\na 1 0\na 3 3\nb 0 1\nb 2 2\n", AB, ["'a'", "line 4", "1 more"]),
        (b"2 1\na " + ONE + b"a " + TWO, {"a": [1]}, ["'a'", "row 2"]),
        (b"3 2\na 1 0\n 5 5\nb 0 1\n", AB, ["line 3", "no word"]),
        (b"2 2\na 1 0\nb 0.5 0.25", {"a": [1, 0], "b": [0.5, 0.25]}, ["no newline", "cut short"]),
    ],
)
def test_loads_with_one_warning(data, expected, mentions, caplog):
    assert as_dict(load(data)) == expected
    (warning,) = caplog.messages
    assert all(mention in warning for mention in ["v: ", *mentions])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"2 2\na 1 0 0\nb 0 1\n", "line 2: expected 3 fields .* found 4"),
        (b"a 1 0\nb 0 1 c 1 1\nd 1 1\n", "line 2: expected 3 fields .* found 6"),
        (b"a 1 x 0\nb 0 1 0\nc 1 1 1\n", "line 1: 'x' is not a number"),
        (b"2 2\na 1 0\nb 1_0 1\n", "line 3: '1_0' is not a number"),
        (b"2 2\na 1,5 0,5\nb 0,5 1,5\n", "line 2: '1,5' .* not a comma"),
        ("a 1 −2 3\nb 1 −2 3\n".encode(), "line 1: '−2' is not a number"),
        (b"3 2\na 1 0\nb 0 1\n", "says 3 rows but 2 were found"),
        (b"1 2\na 1 0\nb 0 1\n", "says 1 rows but 2 were found"),
        (b"2 2\n", "says 2 rows but 0 were found"),
        (b"3 1\na " + ONE + b"b " + TWO, "says 3 rows but 2 were found"),
        (b"1 1\na " + ONE + b"b " + TWO, "says 1 rows but 2 were found"),
        (b"a 1 0\nb nan 1\n", "line 2: .*'b' is not a finite float32"),
        (b"a 1 0\nb -inf 1\n", "line 2: .*'b' is not a finite float32"),
        (b"a 1 0\n\nb 1e99 1\n", "line 3: .*'b' is not a finite float32"),
        (b"1 1\nb \x00\x00\xc0\x7f\n", "row 1: .*'b' is not a finite float32"),
        (b"2 2\na 1 0\nb 0.5", "line 3: .*cut short"),
        (b"1 2\nab \x00\x00\x80?\x00\x00", "row 1 .*ends early"),
        (b"1 1\nx\xe7\x8c \x00\x00\x80?\n", "row 1: .*--encoding.*--errors"),
        (b"a 1 0\ncaf\xe9 0 1\n", "line 2: .*--encoding.*--errors"),
        ("a 1 0\nb 0 1\n".encode("utf-16"), "line 1: .*--encoding utf-16"),
        ("2 2\na 1 0\nb 0 1\n".encode("utf-16-le"), "line 1: .*--encoding utf-16"),
        (b"", "is empty"),
        (b"0 5\n", "holds no vectors"),
        (b"the 50\nof 30\n", "vocabulary"),
        (b"0 50000\nthe 40\nof 30\n", "vocabulary"),
        (b"cat dog 7.5\ncup mug 9\n", "several words and one number"),
        (b"0.5 0.25\n0.1 0.2\n", "no words"),
        (b"a,1.5,0\nb,0,1\n", "commas"),
        (b"It was a dark night.\n", "not a vector file"),
        (struct.pack("<iid", 1, 2, 3.0) * 3, "co-occurrences"),
        (pickle.dumps({"a": 1}), "pickle"),
        (b"PK\x03\x04" + bytes(40), "zip"),
        (gzip.compress(b"a 1 0\nb 0 1\n", mtime=0)[:-6], "cut short"),
        pytest.param(b"a" + b" 1" * 20_000 + b"\n", "past the limits", id="dimensions"),
        pytest.param(b"a" * (MAX_TOKEN_BYTES + 1) + b" 1 0\n", "line 1: .*limit", id="word"),
        pytest.param(b"1 2\n" + b"a 1 " * 800_000, "line 2: longer than", id="line"),
        pytest.param(b"2 1\na " + ONE + bytes(3 << 20), "row 2 .*damaged", id="zeros"),
    ],
)
def test_refuses(data, message):
    with naming_flags(), pytest.raises(WordvecError, match=f"^v: .*{message}"):
        load(data)


def test_errors_replace():
    assert load(b"1 1\nx\xe7\x8c \x00\x00\x80?\n", errors="replace").words == ["x\ufffd"]


@pytest.mark.parametrize("encoding", ["cp932", "euc-jp", "utf-16", "utf-16-be", "utf-32", "utf-8-sig"])
def test_encodings(encoding):
    vectors = load("2 2\r\n女王 1 0\r\n表 0 1\r\n".encode(encoding), encoding=encoding)
    assert as_dict(vectors) == {"女王": [1, 0], "表": [0, 1]}


@pytest.mark.parametrize("encoding", ["nope", "base64"])
def test_encoding_must_be_one_for_text(encoding):
    with pytest.raises(OptionError, match="`encoding`"):
        ReadOptions(encoding=encoding)


def test_top_stops_before_a_fault():
    assert as_dict(load(b"9 2\na 1 0\nb 0 1\nc oops\n", top=2)) == AB
    assert load(b"9 1\na " + ONE + b"b \0", top=1).words == ["a"]


def test_huge_values_are_finite():
    assert load(b"a 3e38 3e38\n").matrix[0, 0] == np.float32(3e38)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Vectors, and their lines, which fill several blocks."""
    vectors, path = random_vectors(6000, 40), tmp_path_factory.mktemp("large") / "v.txt"
    save_vectors(vectors, path, WriteOptions(format="glove", digits=9))
    return vectors, path.read_bytes().splitlines()


@pytest.mark.parametrize(
    "restyle",
    [
        lambda line: line + b"\n",
        lambda line: line + b" \r\n",
        lambda line: line + b"\r",
        lambda line: line.replace(b" ", b"\t") + b"\n",
        lambda line: line.replace(b" ", b"\t", 1) + b"\n",
    ],
)
def test_common_layouts_stay_on_the_compiled_parser(large, restyle, monkeypatch):
    vectors, lines = large
    monkeypatch.delattr(text, "parse_lines")
    assert_same(load(codecs.BOM_UTF8 + b"".join(map(restyle, lines))), vectors)


def test_odd_rows_deep_in_a_large_file(large, caplog):
    vectors, lines = large
    odd = [*lines[:3000], b"", lines[0], b"red " + lines[3000], *lines[3001:], b""]
    found = load(b"\n".join(odd))
    assert found.words[2999:3002] == ["w2999", "red w3000", "w3001"]
    assert (found.matrix == vectors.matrix).all()
    assert "line 3002: repeated word 'w0'" in caplog.text


@pytest.mark.parametrize("value", [b"x", b"", b"nan", b"1e99", b"1 1"])
def test_a_fault_deep_in_a_large_file_names_its_line(large, value):
    _, lines = large
    bad = lines[5000].rsplit(b" ", 1)[0] + b" " + value
    with pytest.raises(WordvecError, match="line 5002: "):
        load(b"\n".join([b"6000 40", *lines[:5000], bad, *lines[5001:], b""]))


def test_binary_rows_span_blocks():
    vectors = random_vectors(3000, 301)
    save_vectors(vectors, "v.bin.gz")
    assert_same(load_vectors("v.bin.gz"), vectors)
    assert_same(load(gzip.decompress(Path("v.bin.gz").read_bytes())), vectors)


KEYS = st.sampled_from(
    [b"a", b"", b'"', b"1", b"a b", b"a\tb", b"\xef\xbb\xbfa", b"\x0c", b"\\", b"\0", b"a\r"]
)
VALUES = st.sampled_from(
    [b"1", b"-.5", b"+2", b"1e-50", b"1e99", b"NaN", b"inf", b"0x1", b"1d0", b"1e", b"1_0", b""]
)
GAPS = st.sampled_from([b" ", b" ", b" ", b"\t", b"  "])
LINES = st.tuples(KEYS, GAPS, VALUES, GAPS, VALUES, st.sampled_from([b"\n", b" \n", b"\r\n", b"\t\n"]))


@given(st.lists(LINES, min_size=30, max_size=30))
def test_the_compiled_parser_accepts_only_what_the_careful_one_reads_alike(lines):
    for fields in lines:
        block = b"".join(fields) * 2
        if quick := parse_compiled(block, range(1, 3), 2):
            careful = parse_lines(block, range(1, 3), 2)
            assert (quick.keys, None) == (careful.keys, careful.problem)
            np.testing.assert_array_equal(quick.values, careful.values)
