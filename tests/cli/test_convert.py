import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.formats.vectors.samples import FORMATS, fasttext_model, random_vectors
from wordvec_cli.api.vectors import load_vectors, save_vectors

V = b"2 2\na 1 0\nb 0.5 1\n"


@pytest.fixture(autouse=True)
def source(folder):
    Path("in.txt").write_bytes(V)


@pytest.mark.parametrize("name", [name for name in FORMATS.values() if name != "v.glove"])
def test_the_suffix_picks_the_format_and_the_input_may_be_the_output(wordvec, name):
    wordvec("convert", "in.txt", "-o", name).ok()
    assert (Path(name).read_bytes() == V) == (name == "v.txt")
    wordvec("convert", name, "-o", name, "--top", 1).ok()
    assert wordvec("convert", name).ok().out == b"1 2\na 1 0\n"


@pytest.mark.parametrize("name", ["text", "glove", "binary", "safetensors"])
def test_through_pipes(wordvec, name):
    piped = wordvec("convert", "in.txt", "--format", name).ok().out
    assert wordvec("convert", "-", stdin=piped).ok().out == V
    assert wordvec("convert", "-", stdin=gzip.compress(piped)).ok().out == V
    assert os.listdir() == ["in.txt"]


def test_only_safetensors_keeps_the_ngrams(wordvec):
    Path("model.bin").write_bytes(fasttext_model(["a"], random_vectors(9, 2).matrix))
    assert "n-grams" in wordvec("convert", "model.bin", "-o", "v.txt").ok().err
    assert "n-grams" not in wordvec("convert", "model.bin", "-o", "v.safetensors").ok().err
    assert (load_vectors("v.safetensors")["new"] == load_vectors("model.bin")["new"]).all()


def test_outputs_are_checked_before_reading(wordvec):
    wordvec("convert", "absent", "-o", "missing/v.txt").failed("missing/v.txt")
    wordvec("convert", "absent", "--format", "npy").failed("two files", "-o FILE", status=2)
    wordvec("convert", "absent", "--top", 0).failed("--top", status=2)
    wordvec("convert", "absent", "--digits", 10).failed("--digits", status=2)
    Path("v.words.txt").mkdir()
    wordvec("convert", "absent", "-o", "v.npy").failed("v.words.txt")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("name", ["v.npy", "v.tsv"])
@pytest.mark.parametrize(("rows", "word_length"), [(300, 1), (2, 3000)], ids=["matrix", "words"])
def test_a_failure_in_either_of_two_files_leaves_both(
    wordvec, wordvec_process, folder, name, rows, word_length
):
    import resource

    wordvec("convert", "in.txt", "-o", name).ok()
    Path("in.txt").write_text("".join(f"{'w' * word_length}{row} {'0.25 ' * 9}\n" for row in range(rows)))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    wordvec_process(
        "convert",
        "in.txt",
        "-o",
        name,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    ).failed("cannot write")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_text_is_the_same_at_any_thread_count(wordvec):
    save_vectors(random_vectors(6000, 100), "v.bin")
    assert len({wordvec("convert", "v.bin", "--threads", count).ok().out for count in (1, 2, 7)}) == 1


@pytest.mark.parametrize(
    ("name", "rows", "heavy"),
    [("v.txt", 9, []), ("v.txt", 6000, ["pyarrow"]), ("v.bin", 6000, []), ("v.safetensors", 9, [])],
)
def test_reading_imports_little(name, rows, heavy):
    save_vectors(random_vectors(rows, 100), name)
    script = f"import sys, wordvec_cli.api.vectors as f; f.load_vectors('{name}'); print(*sys.modules)"
    imported = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert sorted({"numba", "pyarrow", "scipy", "pandas", "tqdm"} & set(imported.split())) == heavy
