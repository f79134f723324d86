import csv
import gzip
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordvec_cli.core.messages import OptionError, WordvecError
from wordvec_cli.formats import lists
from wordvec_cli.formats.word_lists import read_groups, read_named_sets, read_pairs, read_scores, read_words

READERS = [read_words, read_pairs, read_named_sets, read_groups, read_scores]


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
        "#tag he\n女\u3000男\n",
        "#tag、he\n女、男\n",
        "target\tsource\nhe\t#tag\n男\t女\n",
        "source\ttarget\tscore\n#tag\the\t0.9\n女\t男\t1\n",
        "#tag he 0.9\n女 男 1\n",
        ",female,male\n3,#tag,he\n8,女,男\n",
        "word1,word2\n#tag,he\n女,男\n",
        "Word 2;note;Word 1\nhe;;#tag\n男;x;女\n",
        ",female,male\n0,#tag,he\n1,女,男\n",
        ",0,1\n0,#tag,he\n1,女,男\n",
        "0,1\n#tag,he\n女,男\n",
        '"f" "m"\n"1" "#tag" "he"\n"2" "女" "男"\n',
        "1. #tag he\n2. 女 男\n",
        "Gender pairs\n#tag,he\n女,男\n",
        "pairs,\n,\nword1,word2\n#tag,he\n女,男\n",
        "My own pairs\n\n#tag he\n女 男\n",
        '[\n  ["#tag", "he"],\n  ["女", "男"]\n]',
        '["#tag", "he"]\n["女", "男"]\n',
        '{"#tag": "he", "女": "男"}',
        '[{"word2": "he", "word1": "#tag"}, {"word1": "女", "word2": "男"}]',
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
        ("long-term short-term 5\ncat dog 7\n", ("long-term", "short-term")),
        ("long-term short-term\ncat dog\n", ("long-term", "short-term")),
        ('"""",";"\n', ('"', ";")),
        ("word1,word2\na;b,c\nd;e,f\n", ("a;b", "c")),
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
        '["#tag", 1999, "-ish"]',
        '{"keep": ["#tag", "1999", "-ish"]}',
        ",word\n0,#tag\n1,1999\n2,-ish\n",
        "count,word\n7,#tag\n7,1999\n,-ish\n",
        '"x"\n"1" "#tag"\n"2" "1999"\n"3" "-ish"\n',
        '"","x"\n"1","#tag"\n"2","1999"\n"3","-ish"\n',
        "Words to keep\n\nword,note\n#tag,\n1999,a year\n-ish,\n",
        "#tag\t9\n1999\t5\n-ish\t1\n",
    ],
)
def test_words_as_people_save_them(saved, content):
    assert read_words(saved(content)) == ["#tag", "1999", "-ish"]


@pytest.mark.parametrize(
    "words",
    [
        ["red fox", "1,000", ",", '"', "x\x85y"],
        ["1,000"],
        ["[CLS]", "]"],
        ["word", "b"],
        ["term limit", "health care", "tax cut"],
        ["3 Musketeers", "7 Up"],
        ["1 Timothy", "2 Kings"],
        ["iPhone 11"],
        ["New York", "cat", "dog"],
    ],
)
def test_odd_words_stay_whole(saved, words):
    assert read_words(saved("\n".join(words))) == words


@pytest.mark.parametrize(
    "content",
    [
        "A b: x y\n\nC: z\n",
        "A b:, x, y\r\nC: z,,\r\n,,\r\n",
        '"A b:";"x";"y"\n"C:";"z";""\n',
        "A b：x、y\nC:\tz",
        "A b,C\nx,z\ny,\n",
        '{"A b": ["x", "y"], "C": ["z"]}',
    ],
)
def test_named_sets(saved, content):
    assert read_named_sets(saved(content)) == [("A b", ["x", "y"]), ("C", ["z"])]


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_pairs, "a b\n\nc\n", "line 3: expected 2 words.* found 'c'"),
        (read_pairs, "a,b,c\n", "line 1: expected 2 words.* found 'a,b,c'"),
        (read_pairs, "she,\nwoman,man\ngirl,boy\n", "line 1: expected 2 words.* found 'she,'"),
        (read_pairs, "word1,word2,note\nshe,,x\n", "line 2: expected 2 words.* found 'she,,x'"),
        (read_pairs, "word1,word2\n", "holds only a header"),
        (read_pairs, '[["a", "b"], ["c"]]', "entry 2: expected .* found 'c'"),
        (read_words, "\n['a', 'b']", "line 2: not valid JSON"),
        (read_words, '["a", true]', "expected .* found bool"),
        (read_groups, "x,y,z\na,b,c\nd,,f\n", "line 3: expected a word for each group.* found 'd,,f'"),
        (read_groups, "x,x\na,b\n", "the header must give each column a name"),
        (read_scores, "word,share,n\na,1,2\nb,,3\n", "line 3: no score"),
        (read_pairs, ",,\n", "holds no pairs"),
        (read_pairs, "f1 4 3 0\nm1 -4 0 3\n", "line 1: expected 2 words"),
        (read_pairs, "a,b\nc,d\ne f\n", "line 3: expected 2 words"),
        (read_pairs, "a b\niPhone 11 7\n", "line 2: expected 2 words"),
        (read_scores, 'word,score\nnurse,"1,200"\ncook,950\n', "line 2: the separator in '1,200' is ambig"),
        (read_scores, "word;score\nnurse;1.103\ncook;44,5\n", "line 2: the separator in '1.103' is ambig"),
        (read_scores, "cook;950\nnurse;1.103\n", "line 2: the separator"),
        (read_scores, "word,score\ncook,950\nnurse,1,200\n", "line 3: expected a word and a score"),
        (read_scores, "cook 2\niPhone 11 0.5\n", "line 2: expected a word and a score"),
        (read_scores, "nurse 0,9\ncook 0,5\n", "line 1: the separator is ambiguous"),
        (read_scores, "cook,1\nnurse,NA\n", "line 2: .*'nurse,NA'"),
        (read_words, "a\nb\0\n", "line 2: a NUL byte"),
        (read_words, "a, b, c\n", "line 1: expected one word a line"),
        (read_words, "a\nb\tc\n", "line 2: expected one word a line"),
        (read_words, " \n", "holds no words"),
        (read_words, b"a\ncaf\xe9\n", "line 2: not UTF-8"),
        (read_words, "a\n".encode("utf-16-le"), "line 1: a NUL byte.*UTF-8"),
        pytest.param(read_words, "a" * 200_000, "line 1: too long", id="long"),
        (read_named_sets, "a b c\n", "line 1: expected a name, a colon"),
    ],
)
def test_bad_lists_name_the_file_and_the_line(saved, reader, content, message):
    with pytest.raises(WordvecError, match=f"list.txt: {message}"):
        reader(saved(content))


@pytest.mark.parametrize("title", ["", 'Words to keep\n""\n'])
def test_a_one_column_table_has_a_header(tmp_path, title):
    (tmp_path / "words.csv").write_text(title + "word\na\nb\n")
    assert read_words(tmp_path / "words.csv") == ["a", "b"]


@pytest.mark.parametrize(
    "content",
    [
        "x y z\na b c\nd e f\n",
        "My groups\n,x,y,z\n0,a,b,c\n,,,\n1,d,e,f\n",
        '{"x": ["a", "d"], "y": ["b", "e"], "z": ["c", "f"]}',
    ],
)
def test_groups_take_their_names_from_the_header(saved, content):
    assert read_groups(saved(content)) == (["x", "y", "z"], [("a", "b", "c"), ("d", "e", "f")])


@pytest.mark.parametrize(
    "content",
    [
        "a 90\nb -2.5\n",
        "job;women\na;90%\nb;-2,5%\n",
        "a\t90\nb\t−2.5\n",
        "year,occupation,share\n2000,a,80\n2010,a,100\n2010,b,-2.5\n",
        '{"a": 90, "b": -2.5}',
    ],
)
def test_scores_as_people_save_them(saved, content):
    assert read_scores(saved(content)) == {"a": 90, "b": -2.5}


@pytest.mark.parametrize(("last", "score", "warned"), [("Female", 90, True), ("score", 0.25, False)])
def test_a_guess_among_columns_of_numbers_gets_a_warning(saved, caplog, last, score, warned):
    assert read_scores(saved(f"Year,Occupation,Total,{last}\n2007,judge,90,0.25\n")) == {"judge": score}
    assert ("'Total' is taken as the scores" in caplog.text) == warned


def test_python_values_stand_for_files():
    words, pairs = ["a b", "word"], [("a", "b"), ("c", "d")]
    for value in (words, set(words), iter(words), np.array(words), dict.fromkeys(words).keys()):
        assert read_words(value) == words
    for value in (pairs, dict(pairs), np.array(pairs), zip("ac", "bd", strict=True), io.StringIO("a b\nc d")):
        assert read_pairs(value) == pairs
    assert read_scores({"a": np.float32(0.5)}) == {"a": 0.5}


@pytest.mark.parametrize("value", [5, None, b"a", [1, 2], [[object()]], np.array(3)])
@pytest.mark.parametrize("reader", READERS)
def test_a_wrong_type_is_told_what_is_accepted(reader, value):
    with pytest.raises(OptionError, match="a file's path or"):
        reader(value)


def test_a_huge_file_is_refused(saved, monkeypatch):
    monkeypatch.setattr(lists, "MAX_LIST_BYTES", 8)
    with pytest.raises(WordvecError, match="larger than"):
        read_words(saved("a\n" * 5))


def test_punctuation_makes_pairs(saved):
    assert read_pairs(saved(',\t,\n;\t;\n#\t#\n"\t"\na\ta\n')) == [(mark, mark) for mark in ',;#"a']


def test_python_rows_are_warned_that_the_first_names_the_groups(caplog):
    assert read_groups({"north": ["northern"], "south": ["southern"]})[0] == ["north", "south"]
    assert not caplog.text
    assert read_groups([["north", "south"], ["northern", "southern"]])[1] == [("northern", "southern")]
    assert "the first row, 'north', 'south', is read as group names" in caplog.text


# Any text that has no line end and no space at either end.
WORDS = st.text(st.sampled_from("aB7 ,;\"'#:.-[猫、"), min_size=1, max_size=6).map(str.strip).filter(bool)
SCORES = st.integers(-50_000, 50_000).map(lambda eighths: eighths / 8)
LISTS = {
    read_words: (["word"], st.tuples(WORDS), lambda rows: [word for (word,) in rows]),
    read_pairs: (["word1", "word2"], st.tuples(WORDS, WORDS), list),
    read_scores: (["word", "score"], st.tuples(WORDS, SCORES), dict),
}


@settings(max_examples=150)
@given(st.data(), st.sampled_from(list(LISTS)), st.sampled_from(["\t", ";", ",", "json"]), st.booleans())
def test_any_list_reads_back_as_it_was_written(tmp_path, data, reader, separator, with_header):
    header, row, expected = LISTS[reader]
    rows = data.draw(st.lists(row, min_size=1, max_size=6, unique_by=lambda row: row[0]))
    with open(path := tmp_path / "list.csv", "w", encoding="utf-8", newline="") as file:
        if separator == "json":
            json.dump([dict(zip(header, row, strict=True)) for row in rows] if with_header else rows, file)
        else:  # with no header to show the separator, only quotes can tell it from a word's own
            quoting = csv.QUOTE_MINIMAL if with_header and len(header) > 1 else csv.QUOTE_NONNUMERIC
            csv.writer(file, delimiter=separator, quoting=quoting).writerows([header] * with_header + rows)
    assert reader(path) == expected(rows)


@given(st.lists(st.text("aB7 .#-猫", min_size=1).map(str.strip).filter(bool), min_size=1, unique=True))
def test_in_a_plain_list_a_line_is_one_entry(saved, words):
    assert read_words(saved("\n".join(words))) == read_words(saved("\n\n".join(words))) == words


@given(st.sampled_from(READERS), st.text('aB1[]:",; \t\r\n') | st.binary())
def test_damaged_lists_are_read_or_refused(saved, reader, content):
    try:
        entries = reader(saved(content))
    except WordvecError as error:
        assert "list.txt" in str(error)
    else:
        assert all(entries)
