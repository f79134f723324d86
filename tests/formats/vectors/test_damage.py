"""Cut, damaged and mismatched files get a one-line error from every reader."""

import json
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.vectors.samples import FORMATS, fasttext_model, load, random_vectors
from wordvec_cli.api.info import describe_file
from wordvec_cli.api.vectors import load_vectors, save_vectors
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import Subwords

pytestmark = [pytest.mark.usefixtures("folder"), pytest.mark.filterwarnings("error")]
every_reader = pytest.mark.parametrize("name", [*FORMATS, "fasttext"])


def whole_file(name):
    if name == "fasttext":
        path = Path("model.bin")
        path.write_bytes(fasttext_model(["a", "猫"], random_vectors(7, 3).matrix))
    else:
        path = Path(FORMATS[name])
        vectors = random_vectors(4, 3, subwords=Subwords(3, 6, random_vectors(5, 3).matrix))
        save_vectors(vectors, path, WriteOptions(format=name))
    return path, path.read_bytes()


@every_reader
def test_no_cut_goes_unnoticed(name, caplog):
    path, data = whole_file(name)
    # word2vec binary may lack its last newline, and is whole without it.
    for size in range(len(data) - (name == "binary")):
        caplog.clear()
        try:
            load(data[:size], path)
        except WordvecError as error:
            assert str(path) in str(error)
        else:
            assert "may be cut short" in caplog.text, size


EDITS = st.tuples(
    st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4) | st.sampled_from([b"9" * 9, b"-", b" ", b"\n"])
)


@every_reader
@settings(max_examples=15)
@given(edits=st.lists(EDITS, min_size=3, max_size=3))
def test_damage_gives_an_error_or_sound_vectors(name, edits):
    path, data = whole_file(name)
    for share, removed, inserted in edits:
        at = int(share * len(data))
        for end in (at + removed, at + len(inserted)):
            try:
                vectors = load(data[:at] + inserted + data[end:], path)
                assert np.isfinite(vectors["unseen" if vectors.subwords else vectors.words[0]]).all()
            except WordvecError as error:
                assert str(path) in str(error)
            else:
                assert np.isfinite(vectors.matrix).all()
                assert len(set(vectors.words)) == len(vectors.matrix) == describe_file(path)["words"]


def safetensors_claiming(rows):
    span = 4 * 300 * rows
    header = json.dumps(
        {
            "__metadata__": {"kind": "vectors", "format_version": "1", "meta": "{}"},
            "vectors": {"dtype": "F32", "shape": [rows, 300], "data_offsets": [0, span]},
            "words": {"dtype": "U8", "shape": [1], "data_offsets": [span, span + 1]},
        }
    ).encode()
    return struct.pack("<Q", len(header)) + header + bytes(64)


def npy_claiming(rows):
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (%d, 300)}\n" % rows
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


def fasttext_claiming(rows):
    data = bytearray(fasttext_model(["a"], np.ones((2, 300), np.float32)))
    struct.pack_into("<ii", data, 64, *[min(rows, 2**31 - 1)] * 2)
    return bytes(data)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.parametrize(("rows", "piped"), [(10**12, False), (99_000_000, False), (99_000_000, True)])
@pytest.mark.parametrize(
    "claiming",
    [
        lambda rows: b"%d 300\na%b\n" % (rows, b" 1" * 300),
        lambda rows: b"%d 300\na %b\n" % (rows, bytes(1200)),
        safetensors_claiming,
        npy_claiming,
        fasttext_claiming,
    ],
)
def test_a_huge_claim_is_refused_under_a_memory_cap(claiming, rows, piped, wordvec_process, monkeypatch):
    import resource

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    Path("v").write_bytes(claiming(rows))
    outcome = wordvec_process(
        "convert",
        "-" if piped else "v",
        stdin=claiming(rows),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    outcome.failed("standard input: " if piped else "v: ", "past the limits" if rows > 10**8 else "")
    assert "out of memory" not in outcome.err


def test_a_description_catches_a_cut_between_lines():
    path, data = whole_file("glove")
    with pytest.raises(WordvecError, match=r"has 2 words .* v.glove.meta.json says 4"):
        load(b"".join(data.splitlines(keepends=True)[:2]), path)
    Path("v.glove.meta.json").unlink()
    assert len(load_vectors(path)) == 2


@pytest.mark.parametrize(("name", "words"), [("npy", "v.words.txt"), ("projector", "v.words.tsv")])
def test_a_matrix_needs_its_own_words(name, words):
    path, _ = whole_file(name)
    for listed, message in [(b"a\nb\nc\nd\n", "other words"), (b"a\n", "4 rows, but .* 1 words")]:
        Path(words).write_bytes(listed)
        with pytest.raises(WordvecError, match=message):
            load_vectors(path)
    Path(words).unlink()
    with pytest.raises(WordvecError, match=f"put them in {words}"):
        load_vectors(path)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"kind": "checkpoint"}, "a training checkpoint, not vectors"),
        ({"kind": "vectors", "format_version": "4"}, "newer wordvec"),
        (None, "wordvec did not write"),
    ],
)
def test_other_safetensors_are_refused_by_name(metadata, message):
    with pytest.raises(WordvecError, match=message):
        load(safetensors.numpy.save({"vectors": np.ones((2, 2), np.float32)}, metadata))


def test_damaged_ngrams_are_caught_when_used():
    save_vectors(
        random_vectors(2, 2, subwords=Subwords(3, 3, np.full((1, 2), np.nan, "f4"))), "v.safetensors"
    )
    with pytest.raises(WordvecError, match=r"v\.safetensors: the n-grams of 'new'"):
        load_vectors("v.safetensors")["new"]
