"""What we write reads back, here and in other tools."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.formats.vectors.samples import FORMATS, assert_same, load, random_vectors
from wordvec_cli.api.vectors import Vectors, load_vectors, save_vectors
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import Subwords

pytestmark = pytest.mark.usefixtures("folder")
every_format = pytest.mark.parametrize("name", FORMATS)

WORDS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\v\f"), min_size=1, max_size=6)
AWKWARD = st.sampled_from(["1999", "0.5", "nan", "#tag", "-ish", "女王", "\ufeffa", "x\xa0y", '"', "</s>"])


@st.composite
def any_vectors(draw):
    words = draw(
        st.lists(
            AWKWARD | WORDS.filter(lambda word: word.replace("\ufeff", "").strip()),
            min_size=1,
            max_size=8,
            unique=True,
        )
    )
    values = st.floats(width=32, allow_nan=False, allow_infinity=False)
    return Vectors(words, draw(arrays(np.float32, (len(words), draw(st.integers(1, 6))), elements=values)))


def save(vectors, name, suffix="", **options):
    save_vectors(vectors, FORMATS[name] + suffix, WriteOptions(format=name, **options))
    return FORMATS[name] + suffix


@every_format
@given(vectors=any_vectors(), suffix=st.sampled_from(["", "", ".gz", ".bz2", ".xz", ".zst"]))
def test_round_trip(name, vectors, suffix):
    assert_same(load_vectors(save(vectors, name, suffix, digits=9)), vectors)


@every_format
def test_one_word_that_looks_like_a_header(name):
    vectors = Vectors(["7", "8"], np.array([[1], [2]], np.float32))
    assert_same(load_vectors(save(vectors, name)), vectors)


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "projector"])
def test_unicode_spaces_are_words(name):
    vectors = load(b"3 2\nx\xc2\xa0y 1 0\n\xc2\xa0 0 1\n\xc2\x85 1 1\n")
    assert load_vectors(save(vectors, name)).words == ["x\xa0y", "\xa0", "\x85"]


@every_format
def test_meta_follows_the_vectors(name):
    meta = {"tokenizer": {"tokenizer": "ja"}, "options": {"seed": 1}}
    assert load_vectors(save(random_vectors(3, 2, meta=meta), name)).meta == meta


@pytest.mark.parametrize("name", ["v.txt", "v.safetensors", "v.safetensors.gz"])
def test_a_record_may_hold_a_large_user_dictionary(name):
    meta = {"tokenizer": {"tokenizer": "ja", "user_dict": [f"自然言語{n}" for n in range(50_000)]}}
    Vectors(["猫"], [[1, 2]], meta=meta).save(name)
    found = load_vectors(name)
    assert (found.meta["tokenizer"], found["猫"].tolist()) == (meta["tokenizer"], [1, 2])


@every_format
def test_top(name):
    vectors = random_vectors(5, 3)
    path = save(vectors, name, digits=9)
    assert_same(load_vectors(path, top=2), Vectors(vectors.words[:2], vectors.matrix[:2]))
    assert_same(load_vectors(path, top=9), vectors)


@pytest.mark.parametrize("name", ["text", "binary", "safetensors", "npy"])
def test_a_strided_view_is_not_copied_whole(name):
    padded = random_vectors(20_000, 320)
    vectors = Vectors(padded.words, padded.matrix[:, :300])
    save(random_vectors(2000, 300), name)  # compiles
    tracemalloc.start()
    save_vectors(vectors, FORMATS[name], WriteOptions(digits=9), threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < vectors.matrix.nbytes * 0.75
    assert_same(load_vectors(FORMATS[name]), vectors)


@pytest.mark.parametrize("name", ["text", "glove", "binary"])
def test_spaces_become_underscores_and_words_stay_distinct(name, caplog):
    vectors = Vectors(["red fox", "a b", "a_b"], np.eye(3, dtype=np.float32))
    assert load_vectors(save(vectors, name)).words == ["red_fox", "a_b_", "a_b"]
    (warning,) = caplog.messages
    assert "'red fox'" in warning


@pytest.mark.parametrize("name", ["safetensors", "npy", "projector"])
def test_other_formats_keep_spaces(name):
    assert load_vectors(save(Vectors(["red fox"], np.ones((1, 2), np.float32)), name)).words == ["red fox"]


@pytest.mark.parametrize("name", ["text", "glove", "binary"])
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_gensim_and_we_read_each_other(name):
    vectors = Vectors(["女王", "x\xa0y", "1999"], random_vectors(3, 7).matrix)
    binary, header = name == "binary", name != "glove"
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        save(vectors, name, digits=9), binary=binary, no_header=not header
    )
    assert_same(Vectors(theirs.index_to_key, theirs.vectors), vectors)
    theirs.save_word2vec_format("theirs", binary=binary, write_header=header)
    assert_same(load_vectors("theirs"), vectors)


def test_the_safetensors_package_and_we_read_each_other():
    ngrams = Subwords(2, 4, random_vectors(11, 3).matrix)
    vectors = random_vectors(4, 3, subwords=ngrams)
    path = save(vectors, "safetensors")
    tensors = safetensors.numpy.load_file(path)
    assert_same(Vectors(tensors["words"].tobytes().decode().split("\n"), tensors["vectors"]), vectors)
    with safetensors.safe_open(path, "numpy") as opened:
        safetensors.numpy.save_file(tensors, "theirs", opened.metadata())
    for found in map(load_vectors, (path, "theirs")):
        assert_same(found, vectors)
        assert (found["unseen"] == ngrams.compose("unseen")).all()


def test_numpy_and_we_read_each_other():
    vectors = random_vectors(4, 3)
    matrix = np.load(save(vectors, "npy"))
    assert_same(Vectors(Path("v.words.txt").read_text("utf-8").split(), matrix), vectors)
    np.save("theirs.npy", np.asfortranarray(matrix, ">f8"))
    Path("theirs.words.txt").write_bytes(b"\xef\xbb\xbfw0\r\nw1\r\n\r\nw2\r\nw3")
    assert_same(load_vectors("theirs.npy"), vectors)


def test_projector_files_have_no_header_and_no_blank_label(caplog):
    save(Vectors(["a\tb", "\xa0"], np.array([[1, 0.5], [0, -2]], np.float32)), "projector")
    assert Path("v.tsv").read_bytes() == b"1\t0.5\n0\t-2\n"
    assert Path("v.words.tsv").read_bytes() == b"a_b\nU+00A0\n"
    assert len(caplog.messages) == 2


def test_exact_bytes():
    vectors = Vectors(["a"], np.array([[1 / 3, -1e-5]], np.float32))
    assert Path(save(vectors, "text")).read_bytes() == b"1 2\na 0.333333 -1e-05\n"
    assert Path(save(vectors, "glove", digits=2)).read_bytes() == b"a 0.33 -1e-05\n"
    assert Path(save(vectors, "binary")).read_bytes() == b"1 2\na " + vectors.matrix.tobytes() + b"\n"
    assert json.loads(Path("v.txt.meta.json").read_bytes()).items() >= {"words": 1, "dim": 2}.items()


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a", "b"], [[1.0], [np.nan]], "'b' is not a finite"),
        (["a"], [[1e99]], "'a' is not a finite"),
        (["a"], [[1.0], [2.0]], "one row"),
        (["\udc80"], [[1.0]], "not valid Unicode"),
    ],
)
def test_bad_vectors_are_not_written(words, matrix, message, folder):
    with pytest.raises(WordvecError, match=message):
        save_vectors(Vectors(words, np.array(matrix)), "v.txt")
    assert not list(folder.iterdir())
