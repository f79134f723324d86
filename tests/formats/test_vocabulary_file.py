import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import saved
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.vocabulary import (
    read_listed_words,
    read_vocabulary,
    without_counts,
    write_vocabulary,
)

pytestmark = pytest.mark.usefixtures("folder")

words = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f\0\ufeff"), min_size=1)


def entries(data):
    vocabulary = read_vocabulary(saved("v", data))
    return list(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))


@given(st.dictionaries(words, st.integers(1, 10**14), min_size=1))
def test_round_trip(counts):
    write_vocabulary("out", Vocabulary(list(counts), np.array(list(counts.values()))), {})
    with open("out", "rb") as written:
        data = written.read()
    assert entries(data) == entries(data.replace(b" ", b"\t")) == list(counts.items())


@pytest.mark.parametrize(
    "data",
    [
        "a 5000000000\n1,5 2",
        "\ufeffa\t5000000000\r\n\r\n  1,5   2 \r\n",
        "a 5000000000\r1,5 2\r",
        'word,count\na,5000000000\n"1,5",2\n,\n',
        '"a";"5000000000";\n"1,5";"2";\n',
        "Word\tFrequency\na\t5000000000.0\n1,5\t2.0\n",
        gzip.compress(b"a 5000000000\n1,5 2\n", mtime=0),
    ],
)
def test_files_as_people_save_them(data):
    assert entries(data) == [("a", 5_000_000_000), ("1,5", 2)]


def test_odd_words_stay_as_they_are():
    odd = ['"', '"a"', ",", "a,", "#", "word", "\x85", "猫" * 20_000]
    assert entries("".join(f"{word}\t1\n" for word in odd)) == [(word, 1) for word in odd]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a 150\nb 100\na 50\n", "line 3: repeated word 'a'"),
        ("\na 150\n\na 50\n", r"line 4: repeated word 'a' \(first on line 2\)"),
        ("".join(f"w{n} 1\n" for n in range(200_000)) + "w7 1\n", "line 200001: repeated"),
        ("a 1\nb\n", "line 2: expected a word and its count.* found 'b'"),
        ("2 2\na 0.5 1\n", "line 2: expected a word and its count.* found 'a 0.5 1'"),
        ("a 1\nb -1\n", "line 2: expected a word and its count, a whole number"),
        ("a 1.5\n", "line 1: expected a word and its count, a whole number"),
        ("a 1,5\n", "line 1: expected a word and its count, a whole number"),
        ("a " + "9" * 30, "line 1: expected a word and its count, a whole number"),
        (b"a 1\ncaf\xe9 1\n", "line 2: not UTF-8"),
        (b"\1\0\0\0\2\0\0\0", "line 1: a NUL byte"),
        ("x" * 3_000_000 + " 1\n", "line 1: .*a word of more than 65,536 bytes"),
        ("\n", "the vocabulary is empty"),
        ("a 0\n", "every count is 0"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_faults_are_named(data, message):
    with pytest.raises(WordvecError, match="^v: " + message):
        entries(data)


@given(place=st.integers(0, 15), damage=st.binary(max_size=3), cut=st.integers(0, 20))
def test_damage_gives_an_error_or_a_usable_vocabulary(place, damage, cut):
    data = 'a 15\n猫 7\n"b",3\n'.encode()
    with suppress(WordvecError):
        found = entries((data[:place] + damage + data[place + 1 :])[:cut])
        assert len(dict(found)) == len(found) > 0
        assert all(word and word == word.strip(" \t\n") and count >= 0 for word, count in found)


def test_stanfords_words_keep_their_ids():
    assert entries(b"the 9\na\x0cb 2\n\xef\xbb\xbfthe 1\n") == [("the", 9), ("a\fb", 2), ("\ufeffthe", 1)]
    odd = ["\ufeffa", "\f", "\va", "a", "\ufeff", "b\f"]
    assert entries("".join(f"{word} 1\n" for word in odd)) == [(word, 1) for word in odd]
    assert entries("\ufeffthe 9\na 1\n") == [("the", 9), ("a", 1)]


def test_such_words_keep_their_ids_in_counting(wordvec):
    saved("v", "a\fb 2\n\f 2\nc 1\nd 1\n")
    assert wordvec("encode", saved("c", "c d"), "--vocab", "v", "--length", 2).ok().text == "4 5\n"
    assert wordvec("cooccur", "c", "--vocab", "v", "--format", "tsv").ok().text == "c\td\t1\nd\tc\t1\n"


@pytest.mark.parametrize("as_csv", [False, True])
def test_awkward_words_come_back_from_either_format(as_csv):
    words = ["whole milk", "a 1", '"', "=1+1", "a,b", '"the" end', "'tis", "-", "word"]
    write_vocabulary("out", Vocabulary(words, np.full(len(words), 5)), {}, as_csv)
    assert read_vocabulary("out").words == words


@pytest.mark.parametrize(
    ("listed", "kept"),
    [
        ("iPhone 11\n", ["iPhone 11"]),
        ("term limit\nhealth care\ntax cut\n", ["tax cut"]),
        ("3 Musketeers\n7 Up\n", ["7 Up"]),
        ("Apollo 13\niPhone 11\nWindows 10\n", ["iPhone 11"]),
        ("iPhone 12\nWindows 10\n7 Up\n", ["7 Up"]),
        ("health 12\niPhone 9\nUp 9\n", ["iPhone", "health", "Up"]),
        ("health\t1\ntax cut\t2\n", ["health", "tax cut"]),
        ("word,count\niPhone,11\n", ["iPhone"]),
    ],
)
def test_a_list_of_phrases_is_not_taken_for_a_vocabulary(listed, kept):
    known = ["iPhone", "iPhone 11", "health", "tax cut", "Up", "7 Up"]
    words = without_counts(read_listed_words(saved("list", listed)), known.__contains__)
    assert [word for word in known if word in words] == kept


def test_a_metadata_file_marks_even_a_short_vocabulary():
    write_vocabulary("out", Vocabulary(["iPhone"], np.array([11])), {})
    assert read_listed_words("out") == ["iPhone"]


def test_csv_is_safe_in_a_spreadsheet(wordvec):
    saved("c", '" =1+1 a,b\n' * 20)
    assert wordvec("vocab", "c", "--format", "csv").ok().text == 'word,count\n"""",20\n\'=1+1,20\n"a,b",20\n'
    wordvec("phrases", "c", "--threshold", 1, "--list", "l", "--format", "csv").ok()
    with open("l") as listing:
        assert [line.rsplit(",", 2)[0] for line in listing] == ['"""_=1+1"', '"\'=1+1_a,b"']


def test_a_message_quotes_little_of_a_long_word():
    with pytest.raises(WordvecError, match="repeated") as caught:
        entries(("x" * 5000 + " 1\n") * 2)
    assert len(str(caught.value)) < 160
