import gzip
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.vectors.samples import fasttext_model, load, random_vectors
from wordvec_cli.api.vectors import load_vectors
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.vectors import ngram_buckets

pytestmark = pytest.mark.usefixtures("folder")

WORDS = st.just("</s>") | st.text("ab<>é猫😀", min_size=1, max_size=9)
MATRIX = random_vectors(12, 4).matrix


@given(st.lists(WORDS, min_size=1, max_size=8, unique=True), st.integers(1, 4), st.integers(0, 3))
def test_a_word_is_the_mean_of_its_row_and_its_ngrams(words, shortest, more):
    stored, sizes = random_vectors(len(words) + 97, 4).matrix, (shortest, shortest + more)
    vectors = load(fasttext_model(words, stored, sizes))
    assert vectors.words == words
    for row, word in enumerate(words):
        rows = [row, *(len(words) + bucket for bucket in ngram_buckets(word, *sizes, 97))]
        np.testing.assert_allclose(vectors[word], stored[rows].mean(axis=0), atol=1e-5)


def test_agrees_with_gensim_on_seen_and_unseen_words():
    theirs, sentences = pytest.importorskip("gensim.models.fasttext"), [["where", "女王", "café", "a"]] * 9
    model = theirs.FastText(sentences, vector_size=5, bucket=50, min_count=1, workers=1)
    theirs.save_facebook_model(model, "model.bin")
    vectors = load_vectors("model.bin")
    for word in [*model.wv.index_to_key, "nowhere", "王様"]:
        np.testing.assert_allclose(vectors[word], model.wv[word], atol=1e-6)


def test_compressed_with_top():
    model = fasttext_model(["one", "two", "three"], MATRIX, version=11)
    whole, first = load(model), load(gzip.compress(model), "v.gz", top=2)
    assert first.words == ["one", "two"]
    assert (first.matrix == whole.matrix[:2]).all()
    assert (first["four"] == whole["four"]).all()


@pytest.mark.parametrize("settings", [{"sizes": (0, 0)}, {"version": 11}])
def test_a_classifier_without_ngrams(settings):
    vectors = load(fasttext_model(["one", "two"], MATRIX, model=3, labels=["__label__x"], **settings))
    assert (vectors.words, vectors.subwords) == (["one", "two"], None)
    assert (vectors.matrix == MATRIX[:2]).all()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xba\x16O/\x0c\x00\x00\x00" + bytes(64), "damaged or unsupported fastText model"),
        (fasttext_model(["a"], MATRIX, version=13), "version 13"),
        (fasttext_model(["a"], MATRIX, quantised=True), "quantised"),
        (fasttext_model(["a"], MATRIX, pruned=4), "quantised"),
        (fasttext_model(["a"], MATRIX)[8:], "no magic number"),
        (
            fasttext_model(["a"], MATRIX).replace(struct.pack("<qq", 12, 4), struct.pack("<qq", 4, 12)),
            "do not fit",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refuses(data, message):
    with pytest.raises(WordvecError, match=f"^v: .*{message}"):
        load(data)
