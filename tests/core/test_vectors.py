import os
import pickle
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.analysis.samples import as_gensim, random_vectors
from wordvec_cli import api

V = random_vectors(50)


def test_it_behaves_as_a_collection():
    assert (len(V), list(V), "w3" in V, "nope" in V) == (50, V.words, True, False)
    assert np.array_equal(V[["w3", "w1"]], V.matrix[[3, 1]])
    assert np.array_equal(V[np.array(["w3"])], V.matrix[3:4])
    assert V[[]].shape == (0, 8)
    assert repr(V) == "<Vectors: 50 words of 8 dimensions: 'w0', 'w1', 'w2' and 47 more>"
    assert pickle.loads(pickle.dumps(V)).most_similar("w1") == V.most_similar("w1")


def test_it_takes_what_users_hold():
    vectors = api.Vectors(np.array(["a", "b"]), [[1, 2], [3, 4]], counts=(5, 2))
    assert (list(map(type, vectors.words)), vectors.matrix.dtype) == ([str, str], np.float32)
    assert vectors.counts.tolist() == [5, 2]


def test_counts_follow_their_words_through_replace():
    vectors = api.Vectors(["a", "b", "c"], np.eye(3), counts=[3, 2, 1])
    assert replace(vectors, words=["c", "a"], matrix=vectors[["c", "a"]]).counts.tolist() == [1, 3]
    assert replace(vectors, words=["a", "b", "new"]).counts is None


@pytest.mark.parametrize(
    ("words", "matrix", "counts", "message"),
    [
        (["a", "b", "c"], np.ones((2, 3)), None, "3 words and a matrix of shape"),
        (["a", "b"], np.ones(2), None, "one row"),
        (["a", "a"], np.ones((2, 3)), None, "'a' has 2 rows"),
        (["a", 7], np.ones((2, 3)), None, "a string, not int"),
        (["a", "b"], [[1], [2, 3]], None, "array of real numbers"),
        (["a", "b"], np.ones((2, 3)), [1], "counts must be 2"),
        (["a", "b"], np.ones((2, 3)), [1, -1], "counts must be 2"),
    ],
)
def test_parts_that_do_not_fit_are_refused(words, matrix, counts, message):
    with pytest.raises(api.OptionError, match=message):
        api.Vectors(words, matrix, counts=counts)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w1"},
        {"positive": ["w1", "w2"], "negative": ["w3"], "topn": 3},
        {"negative": "w1"},
        {"positive": V["w1"] * 3},
        {"positive": [V["w1"], "w2"], "negative": [V["w4"]]},
        {"positive": V[["w1", "w2"]]},
        {"positive": [("w1", 2.5), ("w2", -0.5)]},
        {"positive": "w40", "restrict_vocab": 20},
        {"positive": ["w1"], "negative": [("w2", -1.0), "w3", ("w4", 0.5)]},
    ],
)
def test_most_similar_is_gensims(query):
    ours, theirs = V.most_similar(**query), as_gensim(V).most_similar(**query)
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-6)


def test_cosines_are_gensims():
    theirs = as_gensim(V)
    assert V.most_similar("w1", topn=None) == pytest.approx(theirs.most_similar("w1", topn=None), abs=1e-6)
    assert V.similarity("w1", V["w2"]) == pytest.approx(theirs.similarity("w1", "w2"), abs=1e-6)


def test_many_queries_may_be_words_or_rows():
    assert V.most_similar_each(V, 2) == [V.most_similar(word, topn=2) for word in V]
    assert [best.word for (best,) in V.most_similar_each(V.matrix, 1)] == V.words


def test_an_unseen_word_with_no_ngram_fails_as_any_unknown_word():
    vectors = api.Vectors(V.words, V.matrix, api.Subwords(5, 5, V.matrix))
    assert vectors["longer"].any()
    for ask in (vectors.__getitem__, vectors.most_similar, V.__getitem__, lambda word: V[["w1", word]]):
        with pytest.raises(KeyError, match=r"^the vectors: '猫犬' is missing") as caught:
            ask("猫犬")
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), api.WordvecError)


def test_values_that_are_not_finite_give_no_answer():
    with pytest.raises(api.WordvecError, match="'b' is not a finite"):
        api.Vectors(["a", "b", "c"], [[1, 0], [np.nan, 1], [1, 1]]).most_similar("a")
    with pytest.raises(api.QueryError, match="not a finite"):
        V.most_similar(np.full(8, np.inf))


@pytest.mark.parametrize("name", ["v.safetensors", "v.npy"])
@pytest.mark.parametrize("rows", [2, 50])
def test_copying_over_an_open_file_is_an_error_and_renaming_is_not(folder, name, rows):
    V.save(name)
    renamed_over = api.searcher(name)
    V.save(name)
    os.utime(name, (0, 0))  # the clock may not tick before the copy
    search, vectors = api.searcher(name), api.load_vectors(name)
    api.Vectors(V.words[:rows], -V.matrix[:rows]).save(f"new-{name}")
    shutil.copyfile(Path(f"new-{name}"), name)
    for use in (lambda: search.neighbors("w1"), lambda: vectors["w1"], lambda: vectors.matrix):
        with pytest.raises(api.WordvecError, match=f"{name}: changed while it was open"):
            use()
    assert renamed_over.neighbors("w1") == V.most_similar("w1")


def test_gensims_names_have_gensims_meanings():
    theirs = as_gensim(V)
    for name in ("index_to_key", "key_to_index", "vector_size"):
        assert getattr(V, name) == getattr(theirs, name)
    assert np.array_equal(V.vectors, theirs.vectors)
    for start in range(0, 45, 5):
        words = [*V.words[start : start + 5], "nope"]
        assert V.doesnt_match(words) == theirs.doesnt_match(words)
        assert V.n_similarity(words, ["w7", "w9"]) == pytest.approx(
            theirs.n_similarity(words, ["w7", "w9"]), abs=1e-6
        )
    with pytest.raises(ValueError, match="one known word"):
        V.doesnt_match(["nope"])


def test_changing_a_row_leaves_the_model_alone():
    before, row = V.matrix.copy(), V["w1"]
    row /= 2
    assert np.array_equal(V.matrix, before)


@pytest.mark.parametrize("key", ["cat_NOUN", "/c/en/cat", "Cat|NN", "cat.n.01"])
def test_a_missing_word_suggests_its_tagged_key(key):
    with pytest.raises(KeyError, match=re.escape(f"(did you mean '{key}'?)")):
        random_vectors(["car", "cat_food", "bobcat_NOUN", key]).most_similar("cat")
