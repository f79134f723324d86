"""What was written against a release, or stored by one, still works.

Each folder here holds files that the commit of its name wrote. The checkpoints come from the commands
below, stopped after two of their four epochs.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.backends.contract import losses
from tests.released.interface import flags, parameters
from wordvec_cli import api

HERE = Path(__file__).parent
RELEASES = ["22fc042", "e5677e6"]
SGNS = "train-sgns corpus.txt --vocab vocab.txt --dim 8 --sample 0 --epochs 4 --threads 1"
CHECKPOINTS = {
    "skipgram": SGNS,
    "cbow": f"{SGNS} --model cbow",
    "subwords": f"{SGNS} --subwords 2-3 --buckets 50",
    "tree": f"{SGNS} --loss hierarchical",
    "glove": "train-glove cells.bin --vocab vocab.txt --dim 8 --epochs 4",
}


def released(group):
    interfaces = {name: json.loads((HERE / name / "interface.json").read_bytes()) for name in RELEASES}
    return [
        pytest.param(key.split()[1], value, id=f"{name} {key}")
        for name, interface in interfaces.items()
        for key, value in interface.items()
        if key.split()[0] == group
    ]


@pytest.fixture(params=RELEASES)
def stored(folder, request):
    shutil.copytree(HERE / request.param, folder, dirs_exist_ok=True)


@pytest.mark.parametrize(("command", "then"), released("commands"))
def test_flags_and_their_choices_remain(command, then):
    now = flags(command)
    assert not [flag for flag in then if flag not in now or set(then[flag]) - set(now[flag])]


@pytest.mark.parametrize(("name", "then"), released("api"))
def test_public_names_take_the_same_calls(name, then):
    now = parameters(getattr(api, name))
    assert name in api.__all__
    if any(old.startswith("_") for old in then["positional"]):  # a result, which only wordvec could build
        public = [old for old in then["positional"] if not old.startswith("_")]
        assert all(old in now["positional"] or hasattr(getattr(api, name), old) for old in public)
        return
    for old, new in zip(then["positional"], now["positional"][: len(then["positional"])], strict=True):
        assert new in (old, old + "=")
    was, present = ({*one["positional"], *one["keyword"]} for one in (then, now))
    assert not [old for old in was if not old.startswith("_") and not {old, old + "="} & present]
    assert not [new for new in present - was if not new.endswith("=")]


def test_public_classes_keep_their_properties():
    assert api.SgnsOptions().is_plain_skipgram
    assert not api.SgnsOptions(subwords="3-6").is_plain_skipgram
    options = api.SgnsOptions(), api.SgnsOptions(subwords="3-6"), api.GloveOptions(export="word")
    assert [one.adds_contexts for one in options] == [True, False, False]
    counts = {"pairs_used": 1, "pairs_given": 1, "missing": [], "variance_explained": 1.0}
    assert api.Direction(method="pca", positive="she", negative="he", **counts).rows_are == "pairs"


def test_vectors_open_whole(wordvec, stored):
    vectors, text = api.load_vectors("v.safetensors"), api.load_vectors("v.txt")
    assert vectors.words == text.words
    assert np.array_equal(vectors.matrix, text.matrix)
    assert vectors.meta["tokenizer"]["lowercase"] is text.meta["tokenizer"]["lowercase"] is True
    assert wordvec("neighbors", "v.safetensors", "a9", "-n", 3).ok().out == Path("unseen.tsv").read_bytes()


@pytest.mark.parametrize("stored", ["e5677e6"], indirect=True)
@pytest.mark.parametrize("dtype", ["int8", "float16"])
def test_compact_vectors_open_with_their_counts_and_ngrams(stored, dtype):
    whole, compact = api.load_vectors("v.safetensors"), api.load_vectors(f"{dtype}.safetensors")
    assert compact.counts.tolist() == api.load_vocabulary("vocab.txt")[0].counts.tolist()
    words = [*whole.words, "a9"]
    assert np.allclose(compact[words], whole[words], atol=np.abs(whole.matrix).max() / 100)


@pytest.mark.parametrize("stored", ["e5677e6"], indirect=True)
@pytest.mark.parametrize("embedded", [[], ["--embedded", "documents.npy"]])
def test_a_search_of_a_corpus_keeps_its_output(wordvec, stored, embedded):
    found = wordvec("search", "v.safetensors", "corpus.txt", "a1", "a2", "-n", 3, *embedded).ok()
    assert found.out == Path("hits.tsv").read_bytes()


def test_a_vocabulary_keeps_its_tokeniser(wordvec, stored, folder):
    (folder / "upper.txt").write_bytes((folder / "corpus.txt").read_bytes().upper())
    wordvec("cooccur", "upper.txt", "--vocab", "vocab.txt", "--window", 3, "-o", "again.bin").ok()
    assert (folder / "again.bin").read_bytes() == (folder / "cells.bin").read_bytes()


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_checkpoints_resume(wordvec, stored, name):
    run = CHECKPOINTS[name].split()
    resumed = wordvec(*run, "--checkpoint", f"{name}.ckpt", "--resume").ok()
    assert "resuming after 2 epochs" in resumed.err
    (third, _), afresh = losses(resumed), losses(wordvec(*run).ok())
    assert abs(third - afresh[2]) < abs(third - afresh[0])
