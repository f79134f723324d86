import tracemalloc

import numpy as np
import pytest

from tests.analysis.samples import as_gensim, random_vectors
from wordvec_cli.analysis.lookup import Suggester
from wordvec_cli.api.queries import analogy, neighbors, searcher
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.queries import AnalogyOptions, QueryOptions
from wordvec_cli.core.vectors import Subwords


@pytest.fixture(scope="module")
def large():
    return random_vectors(30_011, 300)


def assert_same(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # gensim calls its own old methods
def test_answers_agree_with_gensim(large):
    theirs, query = as_gensim(large), {"positive": ["w2", "w30010"], "negative": ["w1"]}
    assert_same(analogy(large, "w1", "w2", "w30010"), theirs.most_similar(**query))
    assert_same(
        analogy(large, "w1", "w2", "w30010", options=AnalogyOptions(method="mul")),
        theirs.most_similar_cosmul(**query),
    )
    assert_same(neighbors(large, "w5"), theirs.most_similar("w5"))
    assert_same(
        neighbors(large, ["w2", "w30010"], minus="w1", options=QueryOptions(top=100)),
        theirs.most_similar(**query, restrict_vocab=100),
    )


def test_threads_and_earlier_queries_change_nothing(large):
    kept = searcher(large, options=QueryOptions(threads=7))
    for word in large.words[:20]:
        assert kept.neighbors(word) == neighbors(large, word, options=QueryOptions(threads=1))


@pytest.mark.parametrize("method", ["add", "mul"])
def test_many_queries_get_the_very_answers_of_single_ones(method, monkeypatch):
    monkeypatch.setattr("wordvec_cli.analysis.search._COSINES_AT_ONCE", 20_000)
    vectors = random_vectors(3000, 70)
    vectors.matrix[1000:1040] = vectors.matrix[1] + vectors.matrix[2]  # ties
    vectors.matrix[50:53] *= np.float32([[0], [1e30], [1e-25]])
    search = searcher(vectors, options=AnalogyOptions(method=method))
    triples = [vectors.words[row : row + 3] for row in range(30)]
    assert search.analogy_each(triples) == [search.analogy(*triple) for triple in triples]
    assert search.neighbors_each(triples) == [search.neighbors(triple) for triple in triples]


def test_one_query_copies_no_matrix_and_builds_no_index(large):
    fresh = Vectors(large.words, large.matrix)
    tracemalloc.start()
    analogy(fresh, "w1", "w2", "w3")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.matrix.nbytes / 20
    assert "index" not in vars(fresh)


@pytest.mark.filterwarnings("error")
def test_huge_and_tiny_rows_keep_their_cosines():
    plain = random_vectors(4)
    scaled = Vectors(plain.words, plain.matrix * np.float32([[1e37], [1e-30], [1e37], [1e-25]]))
    assert_same(neighbors(scaled, "w0"), neighbors(plain, "w0"))
    assert_same(neighbors(scaled, "w1"), neighbors(plain, "w1"))


def test_equal_scores_keep_the_order_of_the_file():
    same = Vectors([f"w{row}" for row in range(50)], np.ones((50, 3), np.float32))
    assert [word for word, _ in neighbors(same, "w1", options=QueryOptions(count=3))] == ["w0", "w2", "w3"]


def test_a_query_without_direction_is_refused():
    with pytest.raises(WordvecError, match="cancel out"):
        neighbors(random_vectors(4), "w1", minus="w1")


def test_subwords_answer_for_an_unseen_word():
    ngrams = Subwords(3, 5, random_vectors(5000, 50).matrix)
    words = ["table", "walking", "banana"]
    vectors = Vectors(words, np.stack([ngrams.compose(word) for word in words]), ngrams)
    assert neighbors(vectors, "walkings")[0].word == "walking"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("paris", ["Paris", "PARIS"]),
        ("teh", ["the", "ten"]),
        ("qeen", ["queen", "been"]),
        ("wueen", ["queen"]),
        ("acomodate", ["accommodate"]),
        ("new york", ["New_York"]),
        ("cafe\u0301", ["café"]),
        ("ｔｈｅ", ["the"]),
        ("女王様", ["女王"]),
        ("xylophone", []),
        ("", []),
    ],
)
def test_suggestions(typed, meant):
    words = [
        "the",
        "been",
        "ten",
        "Paris",
        "parts",
        "queen",
        "accommodate",
        "New_York",
        "PARIS",
        "café",
        "女王",
    ]
    assert Suggester(words).suggest(typed) == meant
