import pytest

from wordvec_cli.core.messages import WordvecError
from wordvec_cli.formats.word_lists import read_questions, read_rated_pairs


def read(reader, folder, text):
    (folder / "set.txt").write_bytes(text.encode())
    return reader("set.txt")


@pytest.mark.parametrize(
    "text",
    [
        ": first part\na b c d\n#tag :) 1,000 女王\n",
        "\ufeff# a comment\r\n: first part \r\n\r\na\tb c  d\r\n#tag\t:)\t1,000\t女王",
        ': first part,,,\na,b,c,d\n,,,\n#tag,:),"1,000",女王\n',
        '": first part";;;\n"a";"b";"c";"d"\n#tag;:);1,000;女王\n',
        ":\tfirst part\na\u3000b\u3000c\u3000d\n#tag :) 1,000 女王\n",
        ',type,word1,word2,word3,target\n0,first part,a,b,c,d\n1,first part,#tag,:),"1,000",女王\n',
        '{"first part": [["a", "b", "c", "d"], ["#tag", ":)", "1,000", "女王"]]}',
    ],
)
def test_questions_as_people_save_them(folder, text):
    expected = [("a", "b", "c", "d"), ("#tag", ":)", "1,000", "女王")]
    assert read(read_questions, folder, text) == {"first part": expected}


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\t7.5\n#tag\t1999\t0\n",
        "# Word 1\tWord 2\tHuman\n#no space\na b 7.50\n#tag 1999 0",
        "word1\tword2\tPOS\tSimLex999\tconc\na\tb\tA\t7.5\t2\n#tag\t1999\tN\t0\t3\n",
        ",word1,word2,similarity\n0,a,b,7.5\n1,#tag,1999,0\n",
        "word1,word2,mean,rater1\r\na,b,7.5,3\r\n#tag,1999,0,4\r\n",
        '\ufeffsep=;\n"Word 1";"Word 2";"Score"\na;b;7,5\n;;\n#tag;1999;0\n',
        'Word 1,Word 2,Human (mean)\na,b,"7,5"\n#tag,1999,0e0\n',
        ",similarity,word1,word2,relation\n0,7.5,a,b,near\n1,0,#tag,1999,far\n2,,,,\n",
        "word1,word2,rating1,n_ratings,mean\na,b,,1,7.5\n#tag,1999,3,1,0\n",
        "Our ratings\n\nleft\tright\tvalue\na\tb\t7.5\n#tag\t1999\t0\n",
        "Pair,,Rating\nword1,word2,score\na,b,7.5\n#tag,1999,0\n",
        "1,a,b,7.5\n2,#tag,1999,0\n",
        "a\tb\t7.5\t7\t8\n#tag\t1999\t0\n",
        "a\t\tb\t7.5\n#tag\t1999\t0\n",
        '[["a", "b", 7.5], ["#tag", "1999", 0]]',
    ],
)
def test_rated_pairs_as_people_save_them(folder, text):
    assert read(read_rated_pairs, folder, text) == {"": [("a", "b", 7.5), ("#tag", "1999", 0)]}


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_questions, ": s\na b c d\na b c\n", "line 3: expected four words"),
        (read_questions, "a\tb\t7.5\n", "line 1: expected four words"),
        (read_questions, ": s\n# nothing\n", "holds no questions"),
        (read_rated_pairs, "a b 1\nc d\n", "line 2: expected two words and then a score"),
        (read_rated_pairs, "word1,word2,score,raters\na,b,8.5,10\nc,d,,12\n", "line 3: no score"),
        (read_rated_pairs, "a\tb\t8.5\t\nc\td\t\t12\n", "line 2: no score"),
        (read_rated_pairs, "word1,word2,score,raters\na,b,,10\nc,d,,12\n", "line 2: no score"),
        (read_rated_pairs, "a,b,,10\nc,d,,12\n", "line 1: no score"),
        (read_rated_pairs, "a,b,1,10\n#tag,d,,12\n", "line 2: no score"),
        (read_rated_pairs, "word1 word2 score raters\na b 8.5 10\nc d 12\n", "line 3: expected two words"),
        (read_rated_pairs, "a,b,1,2\nc,,3,4\n", "line 2: expected two words"),
        (read_rated_pairs, "a b 1\nc d nan\n", "line 2"),
        (read_rated_pairs, "cat dog high\ncup mug 7\n", "line 1: expected .* name that column 'score'"),
        (read_rated_pairs, "average,mean,n/a\ncup,mug,7\n", "line 1: expected two words and then a score"),
        (read_rated_pairs, "a b 1e999\nc d 1\n", "line 1"),
        (read_rated_pairs, ": s\na b c d\ne f g h\n", "expected two words and then a score"),
    ],
)
def test_a_bad_line_is_named(folder, reader, text, message):
    with pytest.raises(WordvecError, match=f"set.txt: .*{message}"):
        read(reader, folder, text)


def test_words_that_end_like_a_header_are_words(folder):
    pairs = read(read_rated_pairs, folder, "long-term short-term 5\ncat dog 7\n")
    assert pairs == {"": [("long-term", "short-term", 5), ("cat", "dog", 7)]}


def test_python_values_stand_for_files():
    assert read_questions([("a", "b", "c", "d")]) == {"": [("a", "b", "c", "d")]}
    for value in ([("a", "b", 2)], {("a", "b"): 2.0}, {"word1": ["a"], "word2": ["b"], "score": [2]}):
        assert read_rated_pairs(value) == {"": [("a", "b", 2)]}
    with pytest.raises(WordvecError, match="the rated pairs: entry 2: no score"):
        read_rated_pairs([("a", "b", 2), ("c", "d", float("nan"))])
