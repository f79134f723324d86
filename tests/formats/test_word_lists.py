import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.formats import word_lists
from wordvec_cli.formats.word_lists import read_named_sets, read_pairs, read_words

READERS = [read_words, read_pairs, read_named_sets]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "list.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        "#tag he\n女 男\n",
        "#tag\the\n女\t男",
        "\ufeff#tag he\r\n\r\n  女   男  \r\n",
        "#tag he\r女 男\r",
        "#tag,he\n女,男\n",
        "#tag, he\n女 , 男\n",
        "sep=;\n#tag;he;;\n;;;\n女;男;;\n",
        '"#tag","he"\n"",""\n"女","男"\n',
        '"#tag";"he"\n"女"; "男"\n',
        '"#tag" "he"\n"女"\t"男"\n',
        ",#tag,he\n,女,男\n",
        "#tag,he\n女\u3000男\n",
        "#tag he\n女、男\n",
        gzip.compress("#tag he\n女 男\n".encode(), mtime=0),
    ],
)
def test_pairs_as_people_save_them(saved, content):
    assert read_pairs(saved(content)) == [("#tag", "he"), ("女", "男")]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("1,000 many\na b\n", ("1,000", "many")),
        ("red fox,wolf\na,b\n", ("red fox", "wolf")),
        ('"1,000",many\n', ("1,000", "many")),
        ('"open close\n', ('"open', "close")),
        ("x\xa0y z\n", ("x\xa0y", "z")),
    ],
)
def test_a_word_of_a_pair_may_hold_a_separator(saved, content, first):
    assert read_pairs(saved(content))[0] == first


@pytest.mark.parametrize(
    "content",
    [
        "#tag\n1999\n-ish\n",
        "\ufeff#tag\r\n\r\n 1999 \r\n-ish\r\n#tag",
        "#tag,,\n1999,,\n,,\n-ish,,\n",
        '"#tag";\n"1999";\n"-ish";\n',
        "#tag\t\n\t1999\n-ish\n",
    ],
)
def test_words_as_people_save_them(saved, content):
    assert read_words(saved(content)) == ["#tag", "1999", "-ish"]


@pytest.mark.parametrize("words", [["red fox", "1,000", ",", '"', "x\x85y"], ["1,000"]])
def test_odd_words_stay_whole(saved, words):
    assert read_words(saved("\n".join(words))) == words


@pytest.mark.parametrize(
    "content",
    [
        "A b: x y\n\nC: z\n",
        "A b:, x, y\r\nC: z,,\r\n,,\r\n",
        '"A b:";"x";"y"\n"C:";"z";""\n',
        "A b：x、y\nC:\tz",
    ],
)
def test_named_sets(saved, content):
    assert read_named_sets(saved(content)) == [("A b", ["x", "y"]), ("C", ["z"])]


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_pairs, "a b\n\nc\n", "line 3: expected 2 words, found 1"),
        (read_pairs, "a,b,c\n", "line 1: expected 2 words, found 3"),
        (read_pairs, ",,\n", "holds no pairs"),
        (read_words, "a b\nc d\n", "line 1: expected 1 word, found 2"),
        (read_words, "a, b, c\n", "line 1: expected 1 word, found 3"),
        (read_words, "a\nb\tc\n", "line 2: expected 1 word, found 2"),
        (read_words, " \n", "holds no words"),
        (read_words, b"a\ncaf\xe9\n", "line 2: not UTF-8"),
        (read_words, "a\n".encode("utf-16-le"), "line 1: not UTF-8"),
        pytest.param(read_words, "a" * 200_000, "line 1: too long", id="long"),
        (read_named_sets, "a b c\n", "line 1: expected a name, a colon"),
    ],
)
def test_bad_lists_name_the_file_and_the_line(saved, reader, content, message):
    with pytest.raises(WordvecError, match=f"list.txt: {message}"):
        reader(saved(content))


def test_a_huge_file_is_refused(saved, monkeypatch):
    monkeypatch.setattr(word_lists, "MAX_LIST_BYTES", 8)
    with pytest.raises(WordvecError, match="larger than"):
        read_words(saved("a\n" * 5))


@given(st.sampled_from(READERS), st.text('ab:",; \t\r\n\0') | st.binary())
def test_damaged_lists_are_read_or_refused(saved, reader, content):
    try:
        entries = reader(saved(content))
    except WordvecError as error:
        assert "list.txt" in str(error)
    else:
        assert all(entries)
