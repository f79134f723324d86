import inspect
import os
import re
import subprocess
import sys
import typing
from pathlib import Path

import numpy as np
import pytest

from tests.analysis.samples import as_gensim, random_vectors
from tests.corpora import two_topics
from wordvec_cli import api
from wordvec_cli.core.messages import log, progress

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in sorted((ROOT / "docs").glob("*.md"))}
V = random_vectors(["man", "king", "woman", "he", "his", "she", "apple", "fruit"])


@pytest.fixture
def documented_files(folder):
    text = two_topics(lines=400).replace(b"a0", b"She").replace(b"b0", b"he")
    (folder / "corpus.txt").write_bytes(text.replace(b"a1", b"her").replace(b"b1", b"his"))
    V.save("vectors.safetensors")


def test_each_public_name_loads_and_is_documented():
    for name in api.__all__:
        assert getattr(api, name).__name__ == name
        assert f"`{name}`" in PAGES["python.md"]


def test_result_types_are_public():
    def classes(hint):
        return [hint] * inspect.isclass(hint) + [c for part in typing.get_args(hint) for c in classes(part)]

    functions = filter(inspect.isfunction, (getattr(api, name) for name in api.__all__))
    returned = {kind for function in functions for kind in classes(function.__annotations__["return"])}
    ours = {kind.__name__ for kind in returned if kind.__module__.startswith("wordvec_cli")}
    assert "Evaluation" in ours
    assert not ours - set(api.__all__)


def test_the_table_from_gensim_runs(documented_files):
    table = PAGES["python.md"].partition("## From gensim")[2].partition("\n## ")[0]
    calls = re.findall(r"\| `([^`]*)` \|$", table, re.MULTILINE)
    assert len(calls) == table.count("\n| ") - 2
    sentences = [line.split() for line in Path("corpus.txt").read_text().lower().splitlines()]
    vectors = api.train_sgns(sentences)
    for call in calls:
        eval(call, {"wordvec": api, "sentences": sentences, "v": vectors, "wv": as_gensim(vectors)})


@pytest.mark.parametrize(
    ("call", "accepted"),
    [
        (lambda: api.load_vectors(3), "a file's path"),
        (lambda: api.load_vectors("v", top=True), "of type int"),
        (lambda: api.load_vectors("v", {"encoding": "ascii"}), "ReadOptions"),
        (lambda: api.neighbors(V.matrix, "he"), "a file's path or Vectors"),
        (lambda: api.neighbors(V, 3), "a word, a vector, or a list"),
        (lambda: api.neighbors(V, [0.5] * 8), "a word, a vector, or a list"),
        (lambda: api.neighbors(V, np.ones(3)), "needs 8 values"),
        (lambda: api.neighbors(V, "he", options={"count": 3}), "QueryOptions"),
        (lambda: api.analogy(V, "he", "his", None), "a string"),
        (lambda: api.similarity(V, "he", ["she"]), "a word or a vector"),
        (lambda: V.most_similar_each("he"), "a list"),
        (lambda: V[0], "a word or a list of words"),
        (lambda: V.save(None), "a file's path"),
        (lambda: api.save_vectors({"a": [1]}, "v.txt"), "Vectors"),
        (lambda: api.evaluate(V, analogies=3), "a list of rows"),
        (lambda: api.evaluate_each("v.txt"), "a list of paths"),
        (lambda: api.plot_words(V, 3), "a word or a list of words"),
        (lambda: api.shrink_vectors(V, dim=True), "of type int"),
        (lambda: api.describe_file(V), "a file's path"),
    ],
)
def test_a_wrong_type_is_told_what_is_accepted(folder, call, accepted):
    with pytest.raises(api.OptionError, match=accepted):
        call()


def test_progress_shows_only_when_asked_for(capsys, monkeypatch):
    monkeypatch.setattr("wordvec_cli.core.console._BAR_DELAY", 0)

    def work():
        with progress("counting", 5, "words") as advance:
            advance(5)
        log.info("a note")
        return capsys.readouterr().err

    with api.show_progress():
        shown = work()
    assert ("counting" in shown, "a note" in shown, work()) == (True, True, "")


PROGRAM = """
from typing import assert_type
import wordvec_cli as wordvec
from wordvec_cli import api
from wordvec_cli.api import Answer, load_vectors

vectors = load_vectors("v.txt", api.ReadOptions(errors="replace"))
assert_type(vectors, api.Vectors)
assert_type(vectors.most_similar("a", topn=3), list[Answer])
assert_type(api.evaluate(vectors).analogies["google"].accuracy, float | None)
assert_type(api.train_sgns([["a", "b"]], api.SgnsOptions(dim=8)).similarity("a", "b"), float)
assert_type(wordvec.train_sgns("c.txt", dim=8, lowercase=True), wordvec.Vectors)
wordvec.train_sgns("c.txt", dim="8")  # wrong
wordvec.train_sgns("c.txt", vector_size=8)  # wrong
api.SgnsOptions(dim="8")  # wrong
api.load_vector("v.txt")  # wrong
vectors.most_similar("a")[0].wrod  # wrong
"""
# Other packages and our inner layers would take most of the time, and appear in no type above.
MYPY_SETTINGS = """
[mypy]
strict = True
follow_imports = silent
no_site_packages = True
ignore_missing_imports = True
[mypy-wordvec_cli.backends.*,wordvec_cli.kernels.*,wordvec_cli.train.*,wordvec_cli.count.*]
follow_imports = skip
"""


def test_mypy_sees_the_types_in_a_users_program(folder):
    (folder / "program.py").write_text(PROGRAM)
    (folder / "mypy.ini").write_text(MYPY_SETTINGS)
    command = [sys.executable, "-m", "mypy", "--cache-dir", os.devnull, "program.py"]
    done = subprocess.run(command, env=os.environ | {"MYPYPATH": str(ROOT)}, capture_output=True, text=True)
    wrong = [str(number) for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")]
    assert re.findall(r":(\d+): error", done.stdout) == wrong, done.stdout + done.stderr
    assert (ROOT / "wordvec_cli" / "py.typed").exists()
