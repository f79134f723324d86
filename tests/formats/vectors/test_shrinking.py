import os
import tracemalloc
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from tests.formats.vectors.samples import random_vectors
from wordvec_cli import api

pytestmark = pytest.mark.usefixtures("folder")
V = random_vectors(
    40, 12, counts=np.arange(40, 0, -1), subwords=api.Subwords(2, 3, random_vectors(30, 12).matrix)
)


def stored(vectors, dtype, name="v.safetensors"):
    vectors.save(name, api.WriteOptions(dtype=dtype))
    return api.load_vectors(name)


def metadata(name="v.safetensors"):
    with safe_open(name, "np") as file:
        return file.metadata()


@pytest.mark.parametrize(("dtype", "error"), [("float32", 0), ("float16", 2**-11), ("int8", 0.501 / 127)])
def test_each_type_keeps_values_counts_and_ngrams(dtype, error):
    found = stored(V, dtype)
    for ours, theirs in ((found.matrix, V.matrix), (found.subwords.matrix, V.subwords.matrix)):
        assert ours.dtype == np.float32
        assert (np.abs(ours - theirs) <= error * np.abs(theirs).max(axis=1, keepdims=True)).all()
    assert found["unseen"] == pytest.approx(V["unseen"], abs=4 * error)
    assert api.load_vectors("v.safetensors", top=3).counts.tolist() == [40, 39, 38]
    assert load_file("v.safetensors")["vectors"].dtype == dtype
    stored(found, dtype, "again.safetensors")
    assert Path("again.safetensors").read_bytes() == Path("v.safetensors").read_bytes()


def test_only_a_new_layout_gets_the_new_version():
    versions = []
    for counts, dtype in ((None, "float32"), (V.counts, "float32"), (None, "int8")):
        stored(replace(V, counts=counts), dtype)
        versions.append(metadata()["format_version"])
    assert versions == ["1", "2", "2"]


@pytest.mark.parametrize(("dtype", "share"), [("float16", 0.52), ("int8", 0.27)])
def test_queries_read_a_small_file_as_it_is(dtype, share):
    plain = random_vectors(10_000, 300)
    small = stored(plain, dtype)
    assert os.path.getsize("v.safetensors") < share * plain.matrix.nbytes
    tracemalloc.start()
    answers = api.neighbors("v.safetensors", "w1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < plain.matrix.nbytes / 4
    expected = api.Vectors(small.words, small.matrix).most_similar("w1")
    assert dict(answers) == pytest.approx(dict(expected), abs=1e-6)
    assert small.most_similar_each(["w1"] * 4)[3] == answers


def test_extreme_rows():
    for size in (1e6, 1e-9):
        vectors = api.Vectors(["zero", "odd"], [[0, 0], [size, -size]])
        assert stored(vectors, "int8").matrix == pytest.approx(vectors.matrix, rel=1e-6)
        with pytest.raises(api.WordvecError, match=r"'odd'.*float16"):
            stored(vectors, "float16")


@pytest.mark.parametrize(
    ("dtype", "name", "change", "message"),
    [
        ("int8", "vector_scales", lambda scales: scales[1:], "damaged"),
        ("int8", "vector_scales", lambda scales: scales * np.float32("nan"), "not a finite"),
        ("float16", "vectors", lambda values: values * np.float16("-inf"), "not a finite"),
        ("float32", "counts", np.negative, "damaged"),
    ],
)
def test_damage_is_found(dtype, name, change, message):
    stored(V, dtype)
    tensors = load_file("v.safetensors")
    save_file(tensors | {name: change(tensors[name])}, "bad.safetensors", metadata())
    with pytest.raises(api.WordvecError, match=message):
        api.load_vectors("bad.safetensors")


@pytest.mark.parametrize(
    ("old", "new"),
    [(b'"2-3"', b'"+2-3"'), (b'"2-3"', b'"2- 3"'), (b'"2-3"', b'"0002-3"'), (b"[0,", b"[0.0,")],
)
def test_a_number_that_we_never_write_so_is_damage(old, new):
    stored(V, "float32")
    data = Path("v.safetensors").read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    for header, name in (data[8:end], "same.safetensors"), (data[8:end].replace(old, new), "bad.safetensors"):
        Path(name).write_bytes((len(header) + 64).to_bytes(8, "little") + header + b" " * 64 + data[end:])
    assert api.load_vectors("same.safetensors").words == V.words
    with pytest.raises(api.WordvecError, match="damaged"):
        api.load_vectors("bad.safetensors")


def test_fewer_dimensions_are_the_principal_ones():
    small = api.shrink_vectors(V, dim=np.int64(4))
    left, strengths, _ = np.linalg.svd(V.matrix, full_matrices=False)
    assert np.abs(small.matrix) == pytest.approx(np.abs(left * strengths)[:, :4], abs=1e-4)
    axes = np.linalg.lstsq(V.matrix, small.matrix)[0]
    assert small["unseen"] == pytest.approx(V["unseen"] @ axes, abs=1e-4)
    assert np.array_equal(small.counts, V.counts)


@pytest.mark.parametrize("listed", [b"w7\nw2\nnope\n", b"w7 9\nw2 5\nnope 1\n", b'["w7", "w2", "nope"]'])
def test_only_a_lists_or_a_vocabularys_words(wordvec, listed):
    V.save("v.safetensors")
    Path("list").write_bytes(listed)
    for source in ("list", "-"):
        outcome = wordvec(
            "convert", "v.safetensors", "--words", source, "-o", "few.safetensors", stdin=listed
        )
        assert "2 of 3 words found; missing: 'nope'" in outcome.ok().err
        few = api.load_vectors("few.safetensors")
        assert (few.words, few.counts.tolist()) == (["w2", "w7"], [38, 33])
        assert np.array_equal(few.matrix, V[few])


def test_words_may_be_a_value():
    vocabulary = api.Vocabulary(["w7", "w2"], np.array([2, 1]))
    for words in (["w7", "w2"], {"w2", "w7"}, Counter(["w7", "w2"]), vocabulary, V.taking([7, 2])):
        assert api.shrink_vectors(V, words=words).words == ["w2", "w7"]


def test_refusals(wordvec):
    V.save("v.bin")
    wordvec("convert", "absent", "--dtype", "int8", "-o", "w.bin").failed(".safetensors", status=2)
    wordvec("convert", "v.bin", "--dim", 13).failed("at most 12", status=2)
    wordvec("convert", "v.bin", "--dim", 0).failed("--dim", status=2)
    wordvec("convert", "v.bin", "--words", "-", stdin=b"nope\n").failed("no word is in v.bin")
